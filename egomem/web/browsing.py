"""The routes for recordings, frames and clips. Everything is named by id and offset, never by path."""

import math
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from egomem import pictures, wording
from egomem.memory import Memory
from egomem.records import Keyframe, Recording, key_of
from egomem.web.scratch import scratch_folder
from egomem.wording import readable

MAX_PLAYED_S = 40.0
MAX_PATH_POINTS = 600
METRES_PER_DEGREE = 111_195.0

Offset = Annotated[float, Query(ge=-1e12, le=1e12)]


def add_routes(router: APIRouter, memory: Memory) -> None:
    player = memory.player

    @router.get("/contents")
    def contents() -> dict[str, Any]:
        """The page polls this, so it stays small. What tells of a change is read first."""
        versions, recordings, names = memory.versions(), memory.recordings(), memory.names()
        taught = {each.words for each in memory.corrections() if each.kind != "pick"} if names else set()
        return {
            "erasures": versions["erasures"],
            "versions": [versions["recordings"], versions["notes"]],
            "told": [versions["names"], versions["rejections"]],
            "footage": key_of("footage", *(f"{each.id} {each.start} {each.complete}" for each in recordings)),
            "has_frames": any(each.frames for each in recordings),
            "is_empty": not (recordings or names or memory.notes(limit=1)),
            "names": [each.to_dict() | {"is_only_picked": each.name not in taught} for each in names],
        }

    @router.get("/recordings")
    def listed() -> list[dict[str, Any]]:
        return [_shown_recording(each) for each in reversed(memory.recordings())]

    @router.get("/recordings/{recording_id}/frames")
    def frames(recording_id: str, first: Offset = 0, last: Offset = 1e12) -> dict[str, Any]:
        shown, today = player(recording_id), wording.now()
        listed = []
        for each in shown.frames(first, last):
            time = shown.recording.time_at(each.offset_s)
            when = wording.stretch(time, time, today).removeprefix("on ")
            listed.append({"offset_s": each.offset_s, "when": when})
        return {
            "has_video": shown.has_video,
            "is_photos": shown.recording.is_photos,
            "file": readable(shown.recording.source.name),
            "frames": listed,
        }

    @router.get("/recordings/{recording_id}/frame")
    def frame(
        recording_id: str, at: Offset, side: Annotated[int | None, Query(ge=16, le=2000)] = None
    ) -> Response:
        webp = player(recording_id).picture(at)
        if side is None:
            return Response(webp, media_type="image/webp")
        small = pictures.shrunk(pictures.decode(webp), side)
        return Response(pictures.encode(small, "JPEG", 82), media_type="image/jpeg")

    @router.get("/recordings/{recording_id}/clip")
    def clip(recording_id: str, first: Offset, at: Offset, last: Offset) -> Response:
        with scratch_folder() as folder:
            target = folder / "clip.mp4"
            player(recording_id).cut(first, at, min(last, first + MAX_PLAYED_S), target)
            return Response(target.read_bytes(), media_type="video/mp4")

    @router.get("/recordings/{recording_id}/path")
    def path(recording_id: str, at: Offset) -> dict[str, Any]:
        return _shown_path(player(recording_id).frames(), at)


def _shown_recording(recording: Recording) -> dict[str, Any]:
    return recording.to_dict() | {
        "source": readable(recording.source),
        "file": readable(recording.source.name),
        "is_photos": recording.is_photos,
        "when": wording.when(recording.start, wording.now()).removeprefix("on "),
    }


def _shown_path(moments: list[Keyframe], at_s: float) -> dict[str, Any]:
    """In metres: in the pose's frame, or east and north of the sighting."""
    here = min(moments, key=lambda moment: abs(moment.offset_s - at_s), default=Keyframe(at_s))
    moments = [*moments[:: 1 + len(moments) // MAX_PATH_POINTS], *moments[-1:]]
    if pose := here.pose:
        poses = (each.pose for each in moments if each.pose)
        points = [(each.x, each.y) for each in poses if each.frame == pose.frame]
        label = f"x {pose.x:.1f}, y {pose.y:.1f} in {pose.frame}"
        return {"points": points, "mark": (pose.x, pose.y), "yaw": pose.yaw, "label": label}
    if not here.gps:
        return {"points": []}
    latitude, longitude = here.gps
    east = METRES_PER_DEGREE * math.cos(math.radians(latitude))
    points = [
        (((each.gps[1] - longitude + 180) % 360 - 180) * east, (each.gps[0] - latitude) * METRES_PER_DEGREE)
        for each in moments
        if each.gps
    ]
    label = f"{latitude:.5f}, {longitude:.5f} · north is up"
    return {"points": points, "mark": (0, 0), "yaw": None, "label": label}
