"""From a stretch in which something was found to a sighting, with its picture and its place."""

from dataclasses import replace

from egomem import pictures
from egomem.records import Keyframe, Recording, Sighting, Span, TrackPoint
from egomem.search.findings import Find
from egomem.search.footage import Footage
from egomem.search.scenes.places import Places
from egomem.search.scenes.rooms import place_at
from egomem.store import DamageError

ONE_TIME_S = 60.0  # in a history, sightings of one thing in one room count once when they are this close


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


def _frame(recording: Recording, offset_s: float, footage: Footage) -> Keyframe:
    frames = footage.reader.frames(Span(recording, offset_s, offset_s))
    if not frames:
        raise DamageError(footage.reader.folder.path, f"a frame of {recording.source.name} is missing")
    return frames[0]


def merged_history(newest_first: list[Sighting]) -> list[Sighting]:
    history = newest_first[:1]
    for earlier in newest_first[1:]:
        later = history[-1]
        if not _are_one(earlier, later):
            history.append(earlier)
            continue
        history[-1] = replace(later, since=earlier.since, place=later.place or earlier.place)
        if earlier.recording_id == later.recording_id:
            history[-1] = replace(history[-1], start_s=earlier.start_s, track=(*earlier.track, *later.track))
    return history


def _are_one(earlier: Sighting, later: Sighting) -> bool:
    """A room has many spots, and a longer break leaves time to move a thing."""
    pairs = (earlier.place, later.place), (earlier.thing_id, later.thing_id)
    differ = any(one and other and one != other for one, other in pairs)
    return not differ and later.since.timestamp() - earlier.until.timestamp() <= ONE_TIME_S
