"""Objects, and the views that frames have of them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from egomem.records.footage import Box, Detection, Floats, Keyframe, RecordingRow
from egomem.records.words import Note

Ids = NDArray[np.int64]
Rows = NDArray[np.int64]
Mask = NDArray[np.bool_]
Seconds = NDArray[np.float64]

NO_THING = -1  # the thing id of an object that is a wall, a fixture or a blur
MAX_POOLED = 6  # frames that one object's vectors are made from


@dataclass(frozen=True)
class Columns:
    """A table whose fields are arrays of one length. Indexing it selects rows, as with one array."""

    def __len__(self) -> int:
        return len(getattr(self, fields(self)[0].name))

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The rows of all parts, of which there must be at least one."""
        filled = [part for part in parts if len(part)] or parts[:1]
        columns = zip(*(vars(part).values() for part in filled), strict=True)
        return cls(*map(np.concatenate, columns))


@dataclass(frozen=True)
class Exemplars(Columns):
    """Objects of one recording, each as its clearest view."""

    ids: Ids
    offsets_s: Seconds
    boxes_xyxy: Floats
    sides_px: Floats  # the square root of the box's area
    regions: Floats  # the region model's vectors
    colours: Floats
    since_s: Seconds  # all of an object's views lie between these two offsets
    until_s: Seconds


@dataclass(frozen=True)
class Looks(Columns):
    """The vectors by which things are compared: of objects, or of a user's photos."""

    scenes: Floats
    regions: Floats
    colours: Floats


@dataclass(frozen=True)
class Objects(Exemplars):
    """Exemplars, with what the scene model makes of their views."""

    recording_ids: NDArray[np.str_]
    scenes: Floats  # the mean over some views, comparable with words
    pooled_s: Seconds  # a row of `MAX_POOLED` offsets: the exemplar's, those views', and repeats to fill it

    @property
    def looks(self) -> Looks:
        return Looks(self.scenes, self.regions, self.colours)


@dataclass(frozen=True)
class Members(Columns):
    """Which physical thing each of some objects is."""

    object_ids: Ids
    recording_ids: NDArray[np.str_]
    offsets_s: Seconds  # of the objects' exemplars
    thing_ids: Ids
    are_samples: Mask  # the few by which the thing is recognised in later footage


@dataclass(frozen=True)
class Views(Columns):
    """Views of some objects, across frames."""

    object_ids: Ids
    offsets_s: Seconds
    boxes_xyxy: Floats
    resemblances: Floats
    ranks: Ids  # among its frame's views, of which the one that is likeliest to be a whole thing comes first
    previous_s: Seconds  # the offset of the stored frame before each, where that was read too


@dataclass(frozen=True)
class Scenery:
    """A hand in one frame, or a view that may be held by one. Formats 2 and 3 kept surfaces too."""

    name: str
    logit: float
    box: Box


@dataclass(frozen=True)
class FrameViews:
    """The objects that one frame shows."""

    offset_s: float
    object_ids: Ids
    boxes_xyxy: Floats
    resemblances: Floats  # of each view to its object's exemplar, from 0 to 1
    scenery: tuple[Scenery, ...]

    def only(self, rows: Any) -> "FrameViews":
        columns = self.object_ids[rows], self.boxes_xyxy[rows], self.resemblances[rows]
        return FrameViews(self.offset_s, *columns, self.scenery)


@dataclass(frozen=True)
class Batch:
    """What some frames of one recording add to a memory."""

    keyframes: Sequence[Keyframe] = ()
    views: Sequence[FrameViews] = ()
    objects: Sequence[Objects] = ()
    detections: Sequence[Detection] = ()
    speech: Sequence[tuple[Note, Floats]] = ()  # with each note's vector

    def __add__(self, later: "Batch") -> "Batch":
        parts = zip(vars(self).values(), vars(later).values(), strict=True)
        return Batch(*([*first, *second] for first, second in parts))

    def less_erased(self, recording: RecordingRow) -> "Batch":
        erased = recording.is_erased

        def is_kept(note: Note) -> bool:
            was_forgotten = any(
                first_s < (note.end_s or 0) and (note.offset_s or 0) < last_s
                for first_s, last_s in recording.unheard_s
            )
            return not (was_forgotten or erased(note.offset_s or 0, note.end_s))

        return Batch(
            [each for each in self.keyframes if not erased(each.offset_s)],
            [each for each in self.views if not erased(each.offset_s)],
            list(filter(len, (each[~made_from_erased(each.pooled_s, recording)] for each in self.objects))),
            [each for each in self.detections if not erased(each.offset_s)],
            [(note, vector) for note, vector in self.speech if is_kept(note)],
        )


def made_from_erased(pooled_s: Seconds, recording: RecordingRow) -> Mask:
    """Which objects hold something of a frame that has been forgotten."""
    erased_s = np.reshape(recording.erased_s, (-1, 1, 1, 2))
    return np.asarray(((pooled_s >= erased_s[..., 0]) & (pooled_s <= erased_s[..., 1])).any(axis=(0, 2)))


def runs_of(values: NDArray[Any], is_break: NDArray[Any]) -> list[NDArray[Any]]:
    """Cut an array into runs of neighbours. `is_break` has an entry between each two of them."""
    return np.split(values, np.flatnonzero(is_break) + 1) if len(values) else []
