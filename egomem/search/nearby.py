"""Limit a search to where the camera stood."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from egomem.errors import InputError
from egomem.records import RecordingRow, Span
from egomem.search.footage import Footage

# The frames of ROS's REP 105 that mean the same place in every run. Any other begins wherever the robot woke
# up.
SHARED_FRAMES = ("map", "earth")
DEFAULT_RADIUS_M = 2.0


@dataclass(frozen=True)
class Near:
    x: float
    y: float
    radius_m: float

    @staticmethod
    def of(point: Sequence[float] | None, radius_m: float | None) -> "Near | None":
        if point is None and radius_m is None:
            return None
        radius_m = DEFAULT_RADIUS_M if radius_m is None else radius_m
        point = () if point is None else point
        if len(point) != 2 or not all(map(math.isfinite, point)) or not 0 < radius_m < math.inf:
            raise InputError("Give a position and a radius above 0, in metres: --near 1.5,-2 --radius 3")
        return Near(point[0], point[1], radius_m)


def parts_near(near: Near, footage: Footage) -> tuple[list[Span], str]:
    """The position is read in the frame of the newest pose. Also returns a sentence that says so."""
    parts: list[Span] = []
    newest: tuple[RecordingRow, str] | None = None
    left_out = 0
    for span in sorted(footage.spans, key=lambda span: span.recording.time_at(span.last_s), reverse=True):
        moments = footage.reader.frames(span)
        frames = [moment.pose.frame for moment in moments if moment.pose]
        newest = newest or ((span.recording, frames[-1]) if frames else None)
        is_comparable = newest and (newest[1] in SHARED_FRAMES or _one_run(span.recording, newest[0]))
        if not (newest and is_comparable and newest[1] in frames):
            left_out += 1
            continue
        close = (
            (pose := each.pose) is not None
            and pose.frame == newest[1]
            and math.hypot(pose.x - near.x, pose.y - near.y) <= near.radius_m
            for each in moments
        )
        for is_close, group in groupby(zip(close, moments, strict=True), lambda pair: pair[0]):
            offsets_s = [moment.offset_s for _, moment in group]
            parts += [Span(span.recording, offsets_s[0], offsets_s[-1])] if is_close else []
    if newest is None:
        raise InputError(
            "--near needs poses, and this footage has none. Ingest a bag, or a video with --poses."
        )
    said = f"Searched within {near.radius_m:g} m of {near.x:g}, {near.y:g} in the frame {newest[1]}"
    said += "." if newest[1] in SHARED_FRAMES else f" of {newest[0].source.name}."
    return parts, said + (
        f" Recordings left out, whose positions cannot be compared: {left_out}." if left_out else ""
    )


def _one_run(first: RecordingRow, second: RecordingRow) -> bool:
    """Such as two cameras of one bag."""
    return first.id == second.id or (first.run is not None and first.run == second.run)
