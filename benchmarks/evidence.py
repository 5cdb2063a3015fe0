"""Turn labelled questions into examples: their candidates, and which of those show the thing."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from unittest.mock import patch

import numpy as np

from benchmarks.home_labels import MIN_OVERLAP as ROUGH_OVERLAP
from benchmarks.home_labels import WHOLE_FRAME, Home, Question
from benchmarks.labelled import Clips, Data
from benchmarks.regression import Bag
from benchmarks.verdicts import MIN_OVERLAP, Case, Picture, Verdict, verdict_on
from egomem import pictures
from egomem.models.calibration import Evidence, Fit, Way, fits
from egomem.query.thing import thing_named
from egomem.records import Looks, Period, Pixels, Status
from egomem.search.footage import Footage
from egomem.search.objects.by_photo import NameTarget, PhotoTarget, find_subject
from egomem.search.objects.by_words import WordsTarget
from egomem.search.objects.pool import Pool, gather
from egomem.search.objects.scoring import Scorer, Target
from egomem.sources.photos.reference import read_references
from egomem.things.embedding import embed_photo
from egomem.things.holding import holds_in
from egomem.things.kinds import movable_evidence
from egomem.things.told import Told

SHARP_SETS = "rooms", "office"  # that are fitted on, beside the dim homes
OTHER_COLOURS = "red", "green", "blue", "black", "white", "yellow"
# These choose the candidates, so that the weights that are shipped play no part in the next fit.
ROUGH_FITS = {
    "words": Fit({"scene": 0.25, "rivals": -0.25, "region": 0.25}, 6.0),
    "photo": Fit({"likeness": 10.0}, -3.0),
    "name": Fit({"likeness": 10.0}, -3.0),
}

# For a file's name, an offset and a box: how much that overlaps the thing. NaN where the labels cannot say.
Labels = Callable[[str, float, np.ndarray], float]


@dataclass(frozen=True)
class Example:
    source: str  # the name of its data set
    fold: int  # the examples of one fold are left out of a fit together
    way: Way
    scorer: Scorer
    pool: Pool
    evidence: Evidence
    overlaps: np.ndarray
    clips: np.ndarray
    verdict: Callable[[Status, list[Picture]], Verdict] | None = None  # if it is a question to be scored
    is_single: bool = False  # so that all views of the thing are one physical object

    def scored(self, weights: Fit) -> Pool:
        return replace(self.pool, log_odds=weights.log_odds(self.evidence))

    @property
    def is_right(self) -> np.ndarray:
        return self.overlaps >= MIN_OVERLAP

    @property
    def is_wrong(self) -> np.ndarray:
        """A box that is neither right nor wrong teaches nothing."""
        return self.overlaps < ROUGH_OVERLAP


def examples_to_fit(data: Data) -> list[Example]:
    with patch.dict(fits(), ROUGH_FITS):
        found = [each for fold, home in enumerate(data.homes) for each in _of_home(data, home, fold)]
        found += [each for fold, home in enumerate(data.homes) for each in _recoloured(data, home, fold)]
    return [*filter(None, found), *(each for name in SHARP_SETS for each in examples_of(data, name))]


def examples_of(data: Data, name: str) -> list[Example]:
    clips = data.clips(name)
    with patch.dict(fits(), ROUGH_FITS):
        found = [_of_case(data, name, clips, case) for case in clips.cases]
        found += [_of_case(data, name, clips, case) for case in _as_taught(clips.cases)]
    return list(filter(None, found))


def _as_taught(cases: list[Case]) -> list[Case]:
    """Those with a separate photo, each with the words that another case has for the same box."""
    in_words = {
        (each["video"], str(each.get("box"))): each["question"] for each in cases if "question" in each
    }
    by_photo = [each for each in cases if isinstance(each.get("reference"), str)]
    present = [(each["reference"], (each["video"], str(each["box"]))) for each in by_photo if each.get("box")]
    words = {reference: in_words[key] for reference, key in present if key in in_words}
    return [each | {"question": words[each["reference"]]} for each in by_photo if each["reference"] in words]


def _of_home(data: Data, home: Home, fold: int) -> Iterator[Example | None]:
    memory, models = data.memory_of(home), data.models
    words = {thing: WordsTarget(thing_named(name), models) for thing, name in home.names.items()}
    asked: list[tuple[Question, Target]] = [(each, words[each.thing]) for each in home.questions_in_words()]
    unscored: list[Target] = []
    for thing in home.singles:
        photo = _embedded(data, np.array(home.photo_of(thing)))
        taught = embed_photo(np.array(home.photo_of(thing, WHOLE_FRAME)), home.first_view(thing)[1], models)
        targets = PhotoTarget([photo], models), NameTarget([taught], words[thing], models)
        # A user's own photo has other surroundings than the footage, so a name is fitted without them too.
        unscored.append(NameTarget([photo], words[thing], models))
        questions = [each for each in home.questions_by_photo() if each.thing == thing]
        asked += [(question, target) for target in (*targets, unscored[-1]) for question in questions]
    for question, target in asked:
        footage = data.footage(memory, Period.between(*home.times_of(question)))
        if example := _example(data, "homes", fold, footage, target, home.labels_of(question.thing)):
            verdict = None if target in unscored else partial(home.verdict, question)
            yield replace(example, verdict=verdict, is_single=question.thing in home.singles)


def movable_objects(data: Data, home: Home) -> tuple[Evidence, np.ndarray]:
    """For each object of a home, its evidence and how much it overlaps any labelled thing."""
    footage = data.footage(data.memory_of(home))
    objects = footage.reader.objects(footage.spans)
    clips = [footage.reader.recording(each).source.name for each in objects.recording_ids]
    overlaps = [
        list(map(home.labels_of(thing), clips, objects.offsets_s, objects.boxes_xyxy))
        for thing in home.things
    ]
    return movable_evidence(objects, data.models), np.nan_to_num(overlaps).max(axis=0)


def held_things(data: Data, home: Home) -> Iterator[Bag]:
    """The views of each labelled thing in a clip."""
    footage = data.footage(data.memory_of(home))
    spans = {span.recording.source.name: span for span in footage.spans}
    for clip in home.clips:
        span = spans[clip["file"]]
        holds = holds_in(footage.reader.views_in(span), footage.reader.objects([span]), data.models)
        for thing in clip["boxes"]:
            labels = partial(home.labels_of(thing), clip["file"])
            rows = np.flatnonzero(
                np.array(list(map(labels, holds.offsets_s, holds.boxes_xyxy))) >= MIN_OVERLAP
            )
            if len(rows):
                yield Bag(holds.evidence, rows, thing in clip["held"])


def _recoloured(data: Data, home: Home, fold: int) -> Iterator[Example | None]:
    """Few questions ask for a thing in the wrong colour. So the blue board is asked for as a red one."""
    footage = data.footage(data.memory_of(home))
    for thing in home.things:
        words = home.names[thing].split()
        if words[0] not in OTHER_COLOURS:
            continue
        labels = partial(_only_it_is_wrong, home.labels_of(thing))
        for colour in OTHER_COLOURS:
            name = " ".join([colour, *words[1:]])
            if name not in home.names.values():
                yield _example(
                    data, "homes", fold, footage, WordsTarget(thing_named(name), data.models), labels
                )


def _only_it_is_wrong(labels: Labels, name: str, offset_s: float, box: np.ndarray) -> float:
    return 0.0 if labels(name, offset_s, box) >= MIN_OVERLAP else np.nan


def _of_case(data: Data, source: str, clips: Clips, case: Case) -> Example | None:
    def labels(name: str, offset_s: float, box: np.ndarray) -> float:
        if not case.get("box"):
            return np.nan if case["accept_s"] else 0.0
        return pictures.overlaps(np.float32([case["box"]]), box[None])[0, 0]

    target = WordsTarget(clips.thing(case), data.models) if "question" in case else None
    if "reference" in case:
        photos = [_embedded(data, read_references([clips.reference(case)], None)[0].pixels)]
        target = NameTarget(photos, target, data.models) if target else PhotoTarget(photos, data.models)
    footage = data.footage(clips.memory, clips.period(case))
    example = _example(data, source, clips.fold(case), footage, target, labels)
    return example and replace(example, verdict=partial(verdict_on, case))


def _embedded(data: Data, photo: Pixels) -> Looks:
    return embed_photo(photo, find_subject(photo, data.models), data.models)


def _example(
    data: Data, source: str, fold: int, footage: Footage, target: Target, labels: Labels
) -> Example | None:
    if isinstance(target, PhotoTarget):
        footage = footage.knowing(Told(photos=target.photos))
    scorer = Scorer(footage, target, data.models)
    pool, _ = gather(scorer, footage, Period())
    del scorer._near  # which all the examples would hold in 20 GB
    if not len(pool.objects):
        return None
    views = pool.last_clear_views()
    clips = np.array([footage.reader.recording(each).source.name for each in pool.objects.recording_ids])
    overlaps = np.array(list(map(labels, clips, pool.views.offsets_s[views], pool.views.boxes_xyxy[views])))
    return Example(source, fold, target.way, scorer, pool, scorer.evidence(pool.objects), overlaps, clips)
