"""From a stretch in which something was found to a sighting, with its picture and its place."""

from dataclasses import replace

import numpy as np

from egomem import pictures
from egomem.models.scene.thresholds import PERHAPS_SAME_ROOM, SAME_VIEW
from egomem.records import Floats, Keyframe, RecordingRow, Sighting, Span, TrackPoint
from egomem.search.findings import Find
from egomem.search.footage import Footage
from egomem.search.scenes.places import Places
from egomem.search.scenes.rooms import place_at
from egomem.store import DamageError

SOON_S = 60.0  # a thing that is seen again this soon has seldom been moved
KEPT_BOX_OVERLAP = 0.7
SCENE_REACH_S = 8.0  # ingest keeps a scene vector at least this often


def sighting_of(find: Find, footage: Footage, places: Places, *, guess: bool) -> Sighting:
    recording = find.span.recording
    frame = _frame(recording, find.offset_s, footage)
    picture = footage.picture(recording, find.offset_s)
    name = f"{recording.id}-{round(find.offset_s * 1000)}"
    save = footage.reader.folder.answers.save_picture
    closeup = save(f"{name}-closeup", pictures.closeup(picture, find.box)) if find.box else None
    return Sighting(
        recording_id=recording.id,
        source=recording.source,
        offset_s=find.offset_s,
        time=recording.time_at(find.offset_s),
        start_s=find.span.first_s,
        end_s=find.span.last_s,
        confidence=find.confidence,
        box=find.box,
        image=save(name, pictures.with_box(picture, find.box, guess=guess)),
        place=find.place or place_at(recording, find.offset_s, footage.reader, places),
        gps=frame.gps,
        pose=frame.pose,
        time_is_guess=recording.start_is_guess,
        since=recording.time_at(find.span.first_s),
        until=recording.time_at(find.span.last_s),
        label=find.label,
        object_id=None if find.exemplar is None else f"{find.exemplar.ids[0]:016x}",
        closeup=closeup,
        thing_id=None if find.thing_id is None else f"{find.thing_id:016x}",
        track=tuple(TrackPoint(*each) for each in sorted(find.trail.items()) if find.span.holds(each[0])),
    )


def _frame(recording: RecordingRow, offset_s: float, footage: Footage) -> Keyframe:
    frames = footage.reader.frames(Span(recording, offset_s, offset_s))
    if not frames:
        raise DamageError(footage.reader.folder.path, f"a frame of {recording.source.name} is missing")
    return frames[0]


def scene_near(recording: RecordingRow, at_s: float, footage: Footage) -> Floats | None:
    frames = footage.reader.frames(Span(recording, at_s - SCENE_REACH_S, at_s + SCENE_REACH_S), "scene")
    frames.sort(key=lambda frame: abs(frame.offset_s - at_s))
    return next((frame.scene for frame in frames if frame.scene is not None), None)


def merged_history(newest_first: list[Sighting], footage: Footage, places: Places) -> list[Sighting]:
    """Neighbours that show one thing at one spot become one sighting."""
    scenes = [
        scene_near(footage.reader.recording(each.recording_id), each.offset_s, footage)
        for each in newest_first
    ]
    history, later_scene = newest_first[:1], scenes[0]
    for earlier, scene in zip(newest_first[1:], scenes[1:], strict=True):
        later = history[-1]
        is_unknown = scene is None or later_scene is None
        likeness = 0.0 if is_unknown else places.cosines(np.array([scene]), np.array([later_scene])).item()
        if not is_same_spot(earlier, later, likeness):
            history.append(earlier)
            later_scene = scene
            continue
        history[-1] = replace(later, since=earlier.since, place=later.place or earlier.place)
        if earlier.recording_id == later.recording_id:
            history[-1] = replace(history[-1], start_s=earlier.start_s, track=(*earlier.track, *later.track))
    return history


def is_same_spot(earlier: Sighting, later: Sighting, likeness: float) -> bool:
    """`likeness` is that of their whole frames. A room has many spots, so its name is not enough."""
    pairs = (earlier.place, later.place), (earlier.thing_id, later.thing_id)
    if any(one and other and one != other for one, other in pairs):
        return False
    if later.since.timestamp() - earlier.until.timestamp() > SOON_S:
        return likeness >= SAME_VIEW and later.place is not None
    return likeness >= PERHAPS_SAME_ROOM or _has_kept_its_box(earlier, later)


def _has_kept_its_box(earlier: Sighting, later: Sighting) -> bool:
    """As before a camera that stands still, while something else fills the picture."""
    if earlier.box is None or later.box is None or earlier.recording_id != later.recording_id:
        return False
    return pictures.overlaps(np.array([earlier.box]), np.array([later.box])).item() >= KEPT_BOX_OVERLAP
