"""Turn questions with labelled boxes into examples: their candidates, and which of those show the thing."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from unittest.mock import patch

import numpy as np

from benchmarks.home_labels import MIN_OVERLAP as ROUGH_OVERLAP
from benchmarks.home_labels import Home, Question
from benchmarks.labelled import MIN_OVERLAP, Case, Clips, Data
from egomem import pictures
from egomem.models.calibration import Evidence, Fit, Way, fits
from egomem.query.thing import thing_named
from egomem.records import Embedding, Period, Pixels
from egomem.search.footage import Footage
from egomem.search.objects.by_photo import PhotoTarget, find_subject
from egomem.search.objects.by_words import WordsTarget
from egomem.search.objects.checking import Candidates, Look
from egomem.search.objects.judging import look_at
from egomem.search.objects.pool import gather
from egomem.search.objects.scoring import Scorer, Target
from egomem.sources.photos.reference import read_references
from egomem.things.embedding import embed_photo
from egomem.things.kinds import movable_evidence

BOXED_SETS = "rooms", "office"
OTHER_COLOURS = "red", "green", "blue", "black", "white", "yellow"
# These choose the candidates, so that the weights that are shipped play no part in the next fit.
ROUGH_FITS = {
    "words": Fit({"words": 0.25, "margin": 0.25}, 1.0),
    "photo": Fit({"likeness": 10.0}, -3.0),
}

# For a file's name, an offset and a box: how much that overlaps the thing. NaN where the labels cannot say.
Labels = Callable[[str, float, np.ndarray], float]


@dataclass(frozen=True)
class Example:
    fold: int  # the examples of one fold are left out of a fit together
    way: Way
    evidence: Evidence
    views: np.ndarray
    times: np.ndarray
    vectors: np.ndarray
    overlaps: np.ndarray
    clips: np.ndarray
    is_single: bool  # so that all views of the thing are one physical object
    look: Look | None

    @property
    def is_right(self) -> np.ndarray:
        return self.overlaps >= MIN_OVERLAP

    @property
    def is_wrong(self) -> np.ndarray:
        """A box that is neither right nor wrong teaches nothing."""
        return self.overlaps < ROUGH_OVERLAP

    def candidates(self, fit: Fit) -> Candidates:
        log_odds, none_told = fit.log_odds(self.evidence), np.zeros(len(self.views), bool)
        return Candidates(
            self.views, self.times, log_odds, self.vectors, self.evidence["searched"], none_told
        )


def examples(data: Data) -> list[Example]:
    with patch.dict(fits(), ROUGH_FITS):
        found = [each for fold, home in enumerate(data.homes) for each in _of_home(data, home, fold)]
        found += [each for fold, home in enumerate(data.homes) for each in _recoloured(data, home, fold)]
        for clips in map(data.clips, BOXED_SETS):
            found += [_of_case(data, clips, case) for case in clips.cases]
    return list(filter(None, found))


def _of_home(data: Data, home: Home, fold: int) -> Iterator[Example | None]:
    memory, models = data.memory_of(home), data.models
    words = {thing: WordsTarget(thing_named(name), models) for thing, name in home.names.items()}
    photos = {thing: _embedded(data, np.array(home.photo_of(thing))) for thing in home.singles}
    asked: list[tuple[Question, Target]] = [(each, words[each.thing]) for each in home.questions_in_words()]
    asked += [(each, PhotoTarget([photos[each.thing]], models)) for each in home.questions_by_photo()]
    for question, target in asked:
        thing, footage = question.thing, data.footage(memory, Period.between(*home.times_of(question)))
        yield _example(data, footage, target, home.labels_of(thing), fold, is_single=thing in home.singles)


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
                target = WordsTarget(thing_named(name), data.models)
                target.words = None  # these teach the weights of colours, for which the judge is not needed
                yield _example(data, footage, target, labels, fold, is_single=False)


def _only_it_is_wrong(labels: Labels, name: str, offset_s: float, box: np.ndarray) -> float:
    return 0.0 if labels(name, offset_s, box) >= MIN_OVERLAP else np.nan


def _of_case(data: Data, clips: Clips, case: Case) -> Example | None:
    def labels(name: str, offset_s: float, box: np.ndarray) -> float:
        return pictures.overlaps(np.float32([case["box"]]), box[None])[0, 0] if case["accept_s"] else 0.0

    if "reference" in case:
        photo = read_references([clips.reference(case)], None)[0].pixels
        target = PhotoTarget([_embedded(data, photo)], data.models)
    else:
        target = WordsTarget(clips.thing(case), data.models)
    footage = data.footage(clips.memory, clips.period(case))
    return _example(data, footage, target, labels, clips.fold(case), is_single=False)


def _embedded(data: Data, photo: Pixels) -> Embedding:
    return embed_photo(photo, find_subject(photo, data.models), data.models)


def _example(
    data: Data, footage: Footage, target: Target, labels: Labels, fold: int, *, is_single: bool
) -> Example | None:
    scorer = Scorer(footage, target, data.models)
    pool, _ = gather(scorer, footage, Period())
    if not len(pool.objects):
        return None
    views = pool.last_clear_views()
    clips = np.array([footage.reader.recording(each).source.name for each in pool.objects.recording_ids])
    overlaps = np.array(list(map(labels, clips, pool.views.offsets_s[views], pool.views.boxes_xyxy[views])))
    evidence = scorer.evidence(pool.objects)
    footage.picture = footage.reader.picture  # or each example would keep its frames
    look = look_at(pool, target, footage, data.models)
    return Example(
        fold, target.way, evidence, views, pool.times[views], pool.vectors, overlaps, clips, is_single, look
    )
