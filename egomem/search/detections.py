"""Sightings from a user's own detector."""

from itertools import groupby

import numpy as np

from egomem.models.calibration import SEEN
from egomem.query.thing import Thing, thing_named
from egomem.records import Detection, RecordingRow, Span, runs_of
from egomem.search.findings import SIGHTING_GAP_S, Find
from egomem.search.footage import Footage


def find_detected(thing: Thing, footage: Footage) -> tuple[list[Find], set[str]]:
    """The sightings of the class with this name, newest first, and the ids of the detectors that know it."""

    def is_meant(label: str) -> bool:
        named = thing_named(label.replace("-", " "))
        return named is not None and named.phrase == thing.phrase.replace("-", " ")

    detections = footage.reader.detections(footage.spans, is_meant)
    detections.sort(key=lambda each: (each.recording_id, each.offset_s, each.confidence))
    finds = []
    for recording_id, group in groupby(detections, lambda each: each.recording_id):
        span, own = footage.span_of[recording_id], list(group)
        held = footage.searched(span.recording, [each.offset_s for each in own])
        own = [each for each, kept in zip(own, held, strict=True) if kept]
        times_s = [span.recording.elapsed_s(each.offset_s) for each in own]
        for run in runs_of(np.arange(len(own)), np.diff(times_s) > SIGHTING_GAP_S):
            finds.append(_find([own[row] for row in run], span.recording))
    return sorted(finds, key=lambda find: -find.time), {each.detector for each in detections}


def _find(run: list[Detection], recording: RecordingRow) -> Find:
    confidence = max(each.confidence for each in run)
    last = next(each for each in reversed(run) if each.confidence >= min(SEEN, confidence))
    span = Span(recording, run[0].offset_s, run[-1].offset_s)
    trail = {each.offset_s: each.box for each in run}
    return Find(span, last.offset_s, confidence, last.box, last.label, trail=trail)
