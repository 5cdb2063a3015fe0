"""From a stretch in which something was found to a sighting, with its picture and its place."""

from dataclasses import replace

from egomem import pictures
from egomem.models.bundle import Models
from egomem.records import Keyframe, Pixels, Recording, Sighting, Span
from egomem.search.findings import Find
from egomem.search.footage import Footage
from egomem.search.scenes.places import Places
from egomem.search.scenes.rooms import stay_around
from egomem.store import DamageError

SAME_PLACE_S = 60.0  # sightings whose place has no name count as one place when they are this close


def sighting_of(find: Find, footage: Footage, places: Places, models: Models, *, guess: bool) -> Sighting:
    recording = find.span.recording
    frame = _frame(recording, find.offset_s, footage)
    picture = footage.picture(recording, find.offset_s)
    name = f"{recording.id}-{round(find.offset_s * 1000)}"
    save = footage.reader.folder.save_picture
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
        place=find.place or _place(find, picture, footage, places, models),
        gps=frame.gps,
        pose=frame.pose,
        time_is_guess=recording.start_is_guess,
        since=recording.time_at(find.span.first_s),
        until=recording.time_at(find.span.last_s),
        label=find.label,
        object_id=None if find.exemplar is None else f"{find.exemplar.ids[0]:016x}",
        closeup=closeup,
    )


def _frame(recording: Recording, offset_s: float, footage: Footage) -> Keyframe:
    frames = footage.reader.frames(Span(recording, offset_s, offset_s))
    if not frames:
        raise DamageError(footage.reader.folder.path, f"a frame of {recording.source.name} is missing")
    return frames[0]


def _place(find: Find, picture: Pixels, footage: Footage, places: Places, models: Models) -> str | None:
    """That of its stay, since a close-up of a table top names no room. A photo has only itself."""
    recording = find.span.recording
    if recording.parts:
        scene = footage.reader.frames(Span(recording, find.offset_s, find.offset_s), "scene")[0].scene
        if scene is not None:
            return places.name([scene])
    elif stay := stay_around(recording, find.offset_s, footage.reader, places):
        return stay.place
    return places.name(list(models.scene.embed_pictures([picture])))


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
