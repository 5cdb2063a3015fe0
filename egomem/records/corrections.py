"""What the user has said of things and places. Every row has the id of the correction that added it."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from egomem.records.as_json import Record
from egomem.records.footage import Box, Floats, Span
from egomem.records.objects import Looks

REJECTION_MARGIN_S = 10.0
KEPT_ZOOM = 1.2  # an example keeps only the thing, with a small margin

CorrectionKind = Literal["name", "place", "pick", "not_it", "not_mine"]


@dataclass(frozen=True, eq=False)
class Example:
    """One picture of the thing that a name means, or one view of a place."""

    key: str
    name: str  # empty for a question by photo
    kind: Literal["thing", "place"] = "thing"
    looks: Looks | None = None  # of a thing's photo, made from the stored part alone when first needed
    scene: Floats | None = None  # of a place
    is_stale: bool = False  # `scene` is an earlier model's, and only tells one view from another
    object_id: int | None = None  # where it was chosen from the footage
    thing_id: int | None = None
    recording_id: str | None = None  # a pick has these two, and is forgotten with that frame
    offset_s: float | None = None
    replaces: bool = False  # the earlier examples of its name count no more
    renames: str | None = None  # the key of a name whose examples now count for this one
    id: str = ""
    time: datetime | None = None
    row: int = field(default=-1, repr=False)  # in the table that it was read from

    @property
    def is_pick(self) -> bool:
        return self.recording_id is not None


@dataclass(frozen=True)
class Rejection:
    """A sighting that was not what was asked for. With an object, neither is that thing at any other time."""

    key: str
    span: Span
    offset_s: float
    box: Box | None  # without one, it stands for the whole frames
    object_id: int | None = None
    words: str = ""  # that were asked for
    is_not_mine: bool = False  # it holds for every question, and has no key
    id: str = ""
    time: datetime | None = None

    @property
    def widened(self) -> Span:
        """A thing in a video was probably in view a little before and after it was recognised."""
        margin_s = REJECTION_MARGIN_S if self.box and not self.span.recording.is_photos else 0.0
        return Span(self.span.recording, self.span.first_s - margin_s, self.span.last_s + margin_s)


@dataclass(frozen=True)
class Correction(Record):
    """One thing that the user has said, which `Memory.undo` takes back."""

    id: str
    kind: CorrectionKind
    words: str  # the name, or what was asked for
    time: datetime | None  # earlier releases did not keep it


def new_correction_id() -> str:
    return secrets.token_hex(4)


def by_name(oldest_first: Sequence[Example], *, with_replaced: bool = False) -> dict[str, list[Example]]:
    """The examples that count for each key. Rows are only ever added, so that any step can be undone."""
    newest_of_view = {each.scene.tobytes(): each for each in oldest_first if each.scene is not None}
    names: dict[str, list[Example]] = {}
    for example in oldest_first:
        is_renamed_view = example.scene is not None and newest_of_view[example.scene.tobytes()] is not example
        if is_renamed_view and not with_replaced:
            continue
        earlier = names.setdefault(example.key, [])
        if example.replaces and not with_replaced:
            earlier.clear()
        if example.renames:
            earlier += names.pop(example.renames, [])
        if example.object_id is not None and not with_replaced:
            earlier[:] = [each for each in earlier if each.object_id != example.object_id]
        earlier.append(example)
    return names
