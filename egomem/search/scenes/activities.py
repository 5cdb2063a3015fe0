"""Find when an activity or a scene was in view, from the stored scene vectors.

A frame's score is the log-odds of the question against a list of everyday rivals. The constants were chosen
on the occurrences of benchmarks/activities.json.
"""

from dataclasses import replace

import numpy as np

from egomem.models.bundle import Models
from egomem.models.calibration import UNSURE, log_sum_exp, probability
from egomem.models.runtime import unit
from egomem.models.scene.thresholds import SAME_ACTIVITY
from egomem.models.vocabulary import caption, word_list
from egomem.records import Floats, Scenes, Span, runs_of
from egomem.search.findings import FILLER, Find
from egomem.search.footage import Footage
from egomem.search.scenes.places import place_vectors

WORDINGS = ("{}", "a photo of a person {}", "first-person view of hands {}")
# An occurrence must come near the best one, since everything in a kitchen looks a little like cooking. But
# one that is clear counts however good the best is, so that last month cannot hide today.
MIN_PEAK, BELOW_BEST, CLEAR_PEAK = -0.5, 1.0, 2.5
DROP = 2.5  # it lasts while the score stays within this of that bar
GAP_S, MARGIN_S = 9.0, 1.0
GUESS_DROP = 1.0
# Only about half of the occurrences are right, so none is given a high confidence.
CONFIDENCE_SLOPE, MAX_CONFIDENCE = 0.5, 0.75
OFTEN_WRONG = "This is judged by how single frames look, and often wrongly. Check the picture."


def activity_vectors(models: Models) -> Floats:
    activities = word_list("activities")
    by_wording = [models.fixed_scene_texts(list(map(each.format, activities))) for each in WORDINGS]
    return unit(np.sum(by_wording, axis=0))


def find_activity(words: str, footage: Footage, models: Models, limit: int | None = None) -> list[Find]:
    """Newest first. Those with a confidence below `SEEN` are guesses, with which `limit` is filled up."""
    return _occurrences(_activity_scores(words, footage, models), limit)


def likeliest_moments(words: str, footage: Footage, models: Models) -> list[Find]:
    """Best first, however poor, for an action that the question takes for granted. All are guesses."""
    scored = _activity_scores(words, footage, models)
    best = max((float(each.values.max()) for each in scored), default=-np.inf)
    if best == -np.inf:
        return []
    bar, moments = min(best, CLEAR_PEAK), []
    for scenes in scored:
        for find in _runs(scenes, bar):
            during = find.span.holds(scenes.offsets_s)
            peak = np.where(during, scenes.values, -np.inf).argmax()
            at_its_peak = replace(find, offset_s=float(scenes.offsets_s[peak]))
            moments.append((min(scenes.values[peak], best - BELOW_BEST / 2), at_its_peak))
    moments.sort(key=lambda each: (-each[0], -each[1].time))
    return [replace(find, confidence=UNSURE) for _, find in moments]


def _activity_scores(words: str, footage: Footage, models: Models) -> list[Scenes]:
    query = unit(models.scene.embed_texts([each.format(words) for each in WORDINGS]).sum(axis=0))
    return _scores(query, activity_vectors(models), footage, models, hands=True)


def find_scene(words: str, footage: Footage, models: Models, limit: int | None = None) -> list[Find]:
    (query,) = models.scene.embed_texts([caption(words)])
    rivals = np.concatenate([place_vectors(models), activity_vectors(models)])
    return _occurrences(_scores(query, rivals, footage, models, hands=False), limit)


def _scores(query: Floats, rivals: Floats, footage: Footage, models: Models, *, hands: bool) -> list[Scenes]:
    texts = np.vstack([query, rivals[rivals @ query < SAME_ACTIVITY]]) * models.scene.logit_scale

    def log_odds(vectors: Floats) -> Floats:
        logits = vectors @ texts.T
        return np.asarray(logits[:, 0] - log_sum_exp(logits[:, 1:]))

    return [_smoothed(each, footage) for each in footage.reader.scenes(footage.spans, log_odds, hands=hands)]


def _occurrences(scored: list[Scenes], limit: int | None = None) -> list[Find]:
    best = max((float(each.values.max()) for each in scored), default=-np.inf)
    bar = float(np.clip(best - BELOW_BEST, MIN_PEAK, CLEAR_PEAK))
    finds = [find for each in scored for find in _runs(each, bar)]
    finds += _next_best(scored, finds, bar, (limit or 0) - len(finds))
    return sorted(finds, key=lambda find: -find.time)


def _next_best(scored: list[Scenes], found: list[Find], bar: float, count: int) -> list[Find]:
    """The best stretch of what is left, again and again. None is likely enough to change the answer."""
    finds: list[Find] = []
    left = [_without(each, found) for each in scored] if count > 0 else []
    while left and len(finds) < count:
        best = max(range(len(left)), key=lambda number: left[number].values.max())
        if (peak := float(left[best].values.max())) == -np.inf:
            break
        find = max(_runs(left[best], peak, BELOW_BEST), key=lambda find: find.confidence)
        finds.append(replace(find, confidence=FILLER * probability(CONFIDENCE_SLOPE * (peak - bar))))
        left[best] = _without(left[best], [find])
    return finds


def _without(scenes: Scenes, finds: list[Find]) -> Scenes:
    values = scenes.values.copy()
    for find in (each for each in finds if each.span.recording.id == scenes.span.recording.id):
        values[find.span.holds(scenes.offsets_s)] = -np.inf
    return replace(scenes, values=values)


def _smoothed(scenes: Scenes, footage: Footage) -> Scenes:
    """Each frame's score with that of its neighbours, and minus infinity where it is not to be searched."""
    span, offsets_s, scores = scenes.span, scenes.offsets_s, scenes.values
    close = np.diff([span.recording.elapsed_s(each) for each in offsets_s]) <= GAP_S
    steps = np.diff(scores) * close * (not span.recording.is_photos) / 4
    scores = scores + np.r_[steps, 0] - np.r_[0, steps]
    held = footage.searched(span.recording, offsets_s)
    return Scenes(span, offsets_s, np.where(held, scores, -np.inf).astype(np.float32))


def _runs(scenes: Scenes, bar: float, drop: float = DROP) -> list[Find]:
    span, offsets_s, scores = scenes.span, scenes.offsets_s, scenes.values
    rows = np.flatnonzero(scores >= bar - drop)
    # While nothing changes no frames are stored, and that is no gap.
    apart = np.diff([span.recording.elapsed_s(each) for each in offsets_s[rows]]) > GAP_S
    apart &= (np.diff(rows) > 1) | span.recording.is_photos
    apart |= np.diff(np.cumsum(scores == -np.inf)[rows]) > 0  # across what is not to be searched
    finds = []
    for run in runs_of(rows, apart):
        if (peak := float(scores[run].max())) >= bar - GUESS_DROP:
            first_s = max(span.first_s, offsets_s[run[0]] - MARGIN_S)
            last_s = min(span.last_s, offsets_s[run[-1]] + MARGIN_S)
            clear_s = float(offsets_s[run[scores[run] >= peak - BELOW_BEST / 2][-1]])
            confidence = min(MAX_CONFIDENCE, probability(CONFIDENCE_SLOPE * (peak - bar)))
            finds.append(Find(Span(span.recording, float(first_s), float(last_s)), clear_s, confidence))
    return finds
