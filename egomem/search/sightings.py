"""From a stretch in which something was found to a sighting, with its picture and its place."""

from dataclasses import replace
from pathlib import Path

from egomem import pictures
from egomem.models.bundle import Models
from egomem.records import Floats, Keyframe, Recording, Sighting, Span
from egomem.search.findings import Find
from egomem.search.footage import Footage
from egomem.search.scenes.places import Places

PLACE_CONTEXT_S = 3.0  # a close-up of a table top names no room, but the moments around it may
SCENE_REACH_S = 5.0  # while hands are in view, only every eighth second has a scene vector
SAME_PLACE_S = 60.0  # sightings whose place has no name count as one place when they are this close


def sighting_of(find: Find, footage: Footage, places: Places, models: Models, *, guess: bool) -> Sighting:
    recording = find.span.recording
    frame, scenes = _frame_and_scenes(recording, find.offset_s, footage)
    picture = footage.picture(recording, find.offset_s)
    name = f"{recording.id}-{round(find.offset_s * 1000)}"
    return Sighting(
        recording_id=recording.id,
        source=recording.source,
        offset_s=find.offset_s,
        time=recording.time_at(find.offset_s),
        start_s=find.span.first_s,
        end_s=find.span.last_s,
        confidence=find.confidence,
        box=find.box,
        image=footage.reader.folder.save_picture(name, pictures.with_box(picture, find.box, guess=guess)),
        place=find.place or places.name(scenes or list(models.scene.embed_pictures([picture]))),
        gps=frame.gps,
        pose=frame.pose,
        time_is_guess=recording.start_is_guess,
        since=recording.time_at(find.span.first_s),
        until=recording.time_at(find.span.last_s),
        label=find.label,
        object_id=None if find.exemplar is None else f"{find.exemplar.ids[0]:016x}",
        closeup=_closeup(find, footage, name),
    )


def _frame_and_scenes(
    recording: Recording, offset_s: float, footage: Footage
) -> tuple[Keyframe, list[Floats]]:
    """The stored frame, and the scene vectors that say where it was taken."""
    reach_s = 0.0 if recording.parts else SCENE_REACH_S  # photos have nothing to do with their neighbours
    last_s = min(offset_s + reach_s, recording.stored.last_s)
    frames = footage.reader.frames(Span(recording, offset_s - reach_s, last_s), "scene")
    if not frames:
        raise ValueError(f"a frame of {recording.source.name} is missing")
    frames.sort(key=lambda frame: abs(frame.offset_s - offset_s))
    scenes = [(each.offset_s - offset_s, each.scene) for each in frames if each.scene is not None]
    close = [scene for lead_s, scene in scenes if -PLACE_CONTEXT_S <= lead_s <= 1]
    return frames[0], close or [scene for _, scene in scenes[:1]]


def _closeup(find: Find, footage: Footage, name: str) -> Path | None:
    if find.exemplar is not None:
        picture, box = footage.exemplar_of(find.exemplar)
    elif find.box is not None:
        picture, box = footage.picture(find.span.recording, find.offset_s), find.box
    else:
        return None
    return footage.reader.folder.save_picture(f"{name}-closeup", pictures.closeup(picture, box))


def merged_by_place(newest_first: list[Sighting]) -> list[Sighting]:
    history = newest_first[:1]
    for earlier in newest_first[1:]:
        later = history[-1]
        close = later.since.timestamp() - earlier.until.timestamp() <= SAME_PLACE_S
        if later.place == earlier.place if later.place and earlier.place else close:
            start_s = earlier.start_s if earlier.recording_id == later.recording_id else later.start_s
            history[-1] = replace(
                later, since=earlier.since, start_s=start_s, place=later.place or earlier.place
            )
        else:
            history.append(earlier)
    return history
