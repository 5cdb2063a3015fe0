"""Where a region becomes an object.

Each object has one exemplar, its clearest view. A region joins the object whose exemplar it resembles most,
and otherwise founds a new one. Exemplars never move: a tracker that follows a running mean drifts from one
thing to the next at a frame a second. So one thing seen from two sides is two objects, which a question
links again (things/identity.py).
"""

import hashlib
from collections.abc import Sequence

import numpy as np

from egomem import pictures
from egomem.ingest.detection import Detected
from egomem.ingest.worth import are_worth_describing
from egomem.models.regions import thresholds
from egomem.models.regions.model import RegionModel
from egomem.models.runtime import unit
from egomem.records import Exemplars, Floats, FrameViews, Mask, RecordingRow, Rows

ALWAYS_KEPT = 8  # a frame's best regions found an object however faint they are
SECOND_BOX_OVERLAP = 0.4
# A thing that was first seen from afar is described again once it is this much nearer.
MUCH_NEARER, ENOUGH_DETAIL_PX = 2.0, 100.0
# After this long an object takes no more views, which bounds the work of a frame and of a question.
LIFESPAN_S = 300.0
FULL_SIZE = 0.05  # of the frame's area; a larger view is no clearer

_NO_OBJECT = -1


class Grouper:
    """The objects of one recording that can still take views. `salt` makes the ids of new ones differ."""

    def __init__(self, recording: RecordingRow, still_open: Exemplars, salt: str = "") -> None:
        self._recording, self._open, self._salt = recording, still_open, salt
        self._min_resemblance = (
            thresholds.SAME_OBJECT_IN_PHOTOS if recording.is_photos else thresholds.SAME_OBJECT
        )

    def group(self, frames: Sequence[Detected]) -> tuple[list[FrameViews], Exemplars]:
        """The views in some frames, and the objects that are new in them.

        A first view is often a blur at the frame's edge. So it stands for its object only until these
        frames are through, and then gives way to the clearest view in them.
        """
        known = self._open[self._open.until_s >= frames[0].offset_s]
        # In an order that a resumed ingest arrives at too, since it decides between equal resemblances.
        known = known[np.argsort(known.ids)]
        objects, owners = known, []
        for frame in frames:
            owner = self._assign(frame, objects)
            founders = self._founders(frame, owner)
            owner[founders] = len(objects) + np.arange(len(founders))
            objects = Exemplars.joined([objects, self._founded(frame, founders)])
            owners.append(owner)

        new = _at_clearest(objects, len(known), frames, owners)
        objects = Exemplars.joined([known, new])
        if not self._recording.is_photos:  # whose things get no other chance
            new = new[self._are_worth_describing(new, len(known), frames, owners)]
        self._open = Exemplars.joined([known, new])
        views = [_views(frame, owner, objects) for frame, owner in zip(frames, owners, strict=True)]
        return [each.only(np.isin(each.object_ids, self._open.ids)) for each in views], new

    def _are_worth_describing(
        self, new: Exemplars, first_new: int, frames: Sequence[Detected], owners: Sequence[Rows]
    ) -> Mask:
        """Each by its exemplar. One that is left out gets another chance when it is next seen."""
        view_counts = np.bincount(np.concatenate([owner[owner != _NO_OBJECT] for owner in owners]))
        could_recur = len(frames) > 1
        worth = np.zeros(len(new), bool)
        for frame, owner in zip(frames, owners, strict=True):
            regions = np.flatnonzero(owner != _NO_OBJECT)
            glimpsed = (view_counts[owner[regions]] == 1) & could_recur
            columns = frame.boxes_xyxy[regions], frame.objectness[regions], frame.sides_px[regions]
            rows = owner[regions][are_worth_describing(*columns, glimpsed)] - first_new
            rows = rows[rows >= 0]
            worth[rows[new.offsets_s[rows] == frame.offset_s]] = True
        return worth

    def _assign(self, frame: Detected, objects: Exemplars) -> Rows:
        """For each region, the row of its object. An object has at most one view in a frame."""
        alike = _appearance(frame.vectors, frame.colours) @ _appearance(objects.regions, objects.colours).T
        much_nearer = frame.sides_px.clip(max=ENOUGH_DETAIL_PX)[:, None] > MUCH_NEARER * objects.sides_px
        possible = (alike > self._min_resemblance) & (objects.until_s >= frame.offset_s) & ~much_nearer
        regions, rows = np.nonzero(possible)
        owner = np.full(len(alike), _NO_OBJECT)
        taken = np.zeros(len(objects), bool)
        for pair in np.argsort(-alike[regions, rows], kind="stable"):
            if owner[regions[pair]] == _NO_OBJECT and not taken[rows[pair]]:
                owner[regions[pair]] = rows[pair]
                taken[rows[pair]] = True
        return owner

    def _founders(self, frame: Detected, owner: Rows) -> Rows:
        """The regions that are left over, clear enough, and not just another box on a thing that has one."""
        appearance = _appearance(frame.vectors, frame.colours)
        overlapping = pictures.overlaps(frame.boxes_xyxy, frame.boxes_xyxy) > SECOND_BOX_OVERLAP
        same_thing = overlapping & (appearance @ appearance.T > self._min_resemblance)
        clear = (frame.objectness > thresholds.FOUNDS_OBJECT) | (np.arange(len(owner)) < ALWAYS_KEPT)
        boxed = owner != _NO_OBJECT
        for region in np.flatnonzero(clear & ~boxed):
            boxed[region] = not same_thing[region, boxed].any()
        return np.flatnonzero(boxed & (owner == _NO_OBJECT))

    def _founded(self, frame: Detected, regions: Rows) -> Exemplars:
        ids = [_object_id(self._recording.id + self._salt, frame.offset_s, region) for region in regions]
        return Exemplars(
            ids=np.array(ids, np.int64),
            offsets_s=np.full(len(ids), frame.offset_s),
            boxes_xyxy=frame.boxes_xyxy[regions],
            sides_px=frame.sides_px[regions],
            regions=frame.vectors[regions],
            colours=frame.colours[regions],
            since_s=np.full(len(ids), frame.offset_s),
            until_s=np.full(len(ids), end_of_life_s(self._recording, frame.offset_s)),
        )


def end_of_life_s(recording: RecordingRow, since_s: float) -> float:
    return recording.offset_after(recording.elapsed_s(since_s) + LIFESPAN_S)


def _appearance(vectors: Floats, colours: Floats) -> Floats:
    """Unit vectors whose dot product is a resemblance: half of it by kind and shape, and half by colour."""
    return unit(np.hstack([RegionModel.directions(vectors), unit(colours)]))


def _at_clearest(
    objects: Exemplars, first_new: int, frames: Sequence[Detected], owners: Sequence[Rows]
) -> Exemplars:
    """The objects from that row on, each with its clearest view as its exemplar."""
    new = objects[np.arange(first_new, len(objects))]
    best = np.full(len(new), -np.inf)
    for frame, owner in zip(frames, owners, strict=True):
        clarity = _clarity(frame)
        regions = np.flatnonzero(owner >= first_new)
        regions = regions[clarity[regions] > best[owner[regions] - first_new]]
        rows = owner[regions] - first_new
        best[rows] = clarity[regions]
        new.offsets_s[rows] = frame.offset_s
        new.boxes_xyxy[rows] = frame.boxes_xyxy[regions]
        new.sides_px[rows] = frame.sides_px[regions]
        new.regions[rows] = frame.vectors[regions]
        new.colours[rows] = frame.colours[regions]
    return new


def _clarity(frame: Detected) -> Floats:
    """In logits. The region model is less sure of what is blurred or half hidden."""
    size = np.log(pictures.areas(frame.boxes_xyxy).clip(1e-5, FULL_SIZE)) / 2
    return np.asarray(frame.objectness + size - pictures.touch_edge(frame.boxes_xyxy), np.float32)


def _views(frame: Detected, owner: Rows, objects: Exemplars) -> FrameViews:
    regions = np.flatnonzero(owner != _NO_OBJECT)
    seen = objects[owner[regions]]
    appearance = _appearance(frame.vectors[regions], frame.colours[regions])
    resemblances = (appearance * _appearance(seen.regions, seen.colours)).sum(axis=1)
    return FrameViews(frame.offset_s, seen.ids, frame.boxes_xyxy[regions], resemblances, frame.scenery)


def _object_id(recording_id: str, offset_s: float, region: int) -> int:
    digest = hashlib.sha256(f"{recording_id} {offset_s:.6f} {region}".encode()).digest()
    return int.from_bytes(digest[:8]) >> 1
