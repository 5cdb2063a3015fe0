"""Turn labelled questions into bags: sets of objects, each known to hold the thing or not to.

Most labels give times, not boxes. So no single object is known to be the thing, only that one in a bag is.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from benchmarks.labelled import MIN_OVERLAP, SLACK_S, Case, Clips, Data
from egomem import pictures
from egomem.records import Objects, Views
from egomem.search.footage import Stretch
from egomem.search.objects.by_photo import PhotoTarget, find_subject
from egomem.search.objects.by_words import WordsTarget
from egomem.search.objects.calibration import Evidence, Fit
from egomem.search.objects.likeness import Likeness
from egomem.search.objects.linking import Linker
from egomem.search.objects.pool import MIN_RESEMBLANCE, POOL_SIZE
from egomem.search.objects.scoring import Scorer
from egomem.sources.photos.reference import read_references

# What a bag counts for in the fit. A false claim is worse than "not sure", and so is a later look-alike.
PRESENT, ABSENT, AFTERWARDS, RECOLOURED = 1.0, 1.5, 0.5, 0.5
STARTING_OBJECTS, ENDING_S = 3, 4.0
# Few labelled questions ask for a thing in the wrong colour, so a right colour is swapped for two of these.
OTHER_COLOURS = ("red", "green", "blue", "black", "white", "yellow")


@dataclass(frozen=True)
class Bag:
    evidence: Evidence
    present: bool
    weight: float


@dataclass(frozen=True)
class Example:
    """One question, with every object that is in view in its time."""

    group: str  # the examples of one group are left out of a fit together
    case: Case
    decision: str
    objects: Objects
    evidence: Evidence
    likeness: Likeness
    views: Views
    rows: np.ndarray  # of each view's object

    def object_bags(self) -> Iterator[Bag]:
        if self.case["accept_s"] is None:
            yield Bag(self.evidence, False, RECOLOURED if "recoloured" in self.case else ABSENT)
            return
        first_s, last_s = self.case["accept_s"]
        right = (self.views.offsets_s >= first_s - SLACK_S) & (self.views.offsets_s <= last_s + SLACK_S)
        if self.case.get("box"):
            right &= (
                pictures.overlaps(np.float32([self.case["box"]]), self.views.boxes_xyxy)[0] >= MIN_OVERLAP
            )
        yield from _bag(self.evidence, np.unique(self.rows[right]), True, PRESENT)
        yield from _bag(self.evidence, np.flatnonzero(self._share_after() > 0.8), False, AFTERWARDS)

    def link_bags(self, fit: Fit, kin: Fit | None) -> Iterator[Bag]:
        """From an object that is probably right: those in view at the end of the thing's stay, and after."""
        if self.case["accept_s"] is None or np.ptp(self.views.offsets_s) == 0:
            return
        log_odds = fit.log_odds(self.evidence)
        pool = np.argsort(-log_odds)[:POOL_SIZE]
        (first_s, last_s), offsets_s = self.case["accept_s"], self.views.offsets_s
        ending = (offsets_s >= max(first_s, last_s - ENDING_S) - SLACK_S / 2) & (
            offsets_s <= last_s + SLACK_S / 2
        )
        at_the_end = np.flatnonzero(np.isin(pool, self.rows[ending]))
        afterwards = np.flatnonzero(np.isin(pool, self.rows[offsets_s > last_s + SLACK_S]))
        for known in pool[:STARTING_OBJECTS]:
            if log_odds[known] > max(0, log_odds.max()) - 1 and self._share_after()[known] <= 0.5:
                shortfalls = log_odds[pool] - log_odds[known]
                linker = Linker(self.objects[[known]], self.objects[pool], shortfalls, self.likeness)
                evidence = linker.against_its_kin(kin) if kin else linker.against_the_known()
                yield from _bag(evidence, at_the_end, True, PRESENT)
                yield from _bag(evidence, afterwards, False, ABSENT)

    def _share_after(self) -> np.ndarray:
        """Of each object's views, how many come after the thing was last in view."""
        after = self.views.offsets_s > self.case["accept_s"][1] + SLACK_S
        return np.bincount(self.rows, after) / np.bincount(self.rows)


def examples(data: Data) -> Iterator[Example]:
    for clips in data.all_clips():
        for case in clips.cases:
            if not case.get("whole_memory"):
                for each in (case, *_recoloured(case)):
                    yield _example(data, clips, each)


def _example(data: Data, clips: Clips, case: Case) -> Example:
    if "reference" in case:
        (photo,) = read_references([clips.reference(case)], None)
        target = PhotoTarget([(photo.pixels, find_subject(photo.pixels, data.models))], data.models)
    else:
        target = WordsTarget(clips.thing(case), data.models)
    footage = data.footage(clips.memory, clips.stretch(case))
    scorer = Scorer(footage, target, data.models)
    objects, _ = scorer.scored(Stretch())
    views = footage.reader.views_of(objects.ids, footage.spans)
    views = views[views.resemblances >= MIN_RESEMBLANCE]
    ids, rows = np.unique(views.object_ids, return_inverse=True)
    objects = objects[np.intersect1d(objects.ids, ids, return_indices=True)[1]]
    evidence = scorer.evidence(objects)
    return Example(clips.group(case), case, target.decision, objects, evidence, scorer.likeness, views, rows)


def _recoloured(case: Case) -> Iterator[Case]:
    """The same question about a thing of another colour, which is assumed not to be there."""
    named = re.findall(rf"\b(?:{'|'.join(OTHER_COLOURS)})\b", case.get("question", ""))
    if case["accept_s"] is not None and not case.get("box") and len(named) == 1:
        others = [colour for colour in OTHER_COLOURS if colour != named[0]]
        for colour in np.random.default_rng(list(case["id"].encode())).choice(others, 2, replace=False):
            question = re.sub(rf"\b{named[0]}\b", colour, case["question"])
            yield case | {"question": question, "accept_s": None, "recoloured": True}


def _bag(evidence: Evidence, rows: np.ndarray, present: bool, weight: float) -> Iterator[Bag]:
    if len(rows):
        yield Bag({name: values[rows] for name, values in evidence.items()}, present, weight)
