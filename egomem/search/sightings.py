"""From a stretch in which something was found to a sighting, with its picture and its place."""

from dataclasses import dataclass, field, replace

from egomem import pictures
from egomem.models.bundle import Models
from egomem.records import Box, Sighting, Span, Status, Which
from egomem.search.calibration import SEEN
from egomem.search.footage import Footage, time_of
from egomem.search.places import Places
from egomem.store.answers import save_answer_picture

MAX_SIGHTINGS = 3
MAX_OCCURRENCES = 200
PLACE_CONTEXT_S = 3.0  # a close-up of a table top names no room, but the moments around it may
SAME_PLACE_S = 60.0  # sightings whose place has no name count as one place when they are this close


@dataclass(frozen=True)
class Find:
    span: Span
    offset_s: float  # of the frame to show
    confidence: float
    box: Box | None = None
    label: str | None = None
    place: str | None = None  # where that is known already

    @property
    def time(self) -> float:
        return time_of(self.span.recording, self.offset_s)

    @property
    def began(self) -> float:
        return time_of(self.span.recording, self.span.first_s)


@dataclass(frozen=True)
class Outcome:
    status: Status
    finds: list[Find] = field(default_factory=list)
    later_guess: Find | None = None
    searched_all: bool = True


def chosen(newest_first: list[Find], which: Which) -> Outcome:
    """From every occurrence there is, doubtful ones included."""
    sure = [find for find in newest_first if find.confidence >= SEEN]
    if not sure:
        guesses = sorted(newest_first, key=lambda find: -find.confidence)[:MAX_SIGHTINGS]
        return Outcome("unsure" if guesses else "not_seen", guesses)
    if which == "first":
        return Outcome("seen", sure[-1:])
    if which == "all":
        return Outcome("seen", sure[:MAX_OCCURRENCES], searched_all=len(sure) <= MAX_OCCURRENCES)
    later = max(newest_first[: newest_first.index(sure[0])], key=lambda find: find.confidence, default=None)
    return Outcome("seen", sure[:MAX_SIGHTINGS], later)


def sighting_of(find: Find, footage: Footage, places: Places, models: Models) -> Sighting:
    recording = find.span.recording
    until_s = min(find.offset_s + 1, recording.stored_until_s or 0)
    frames = footage.reader.frames(Span(recording, find.offset_s - PLACE_CONTEXT_S, until_s))
    frame = min(frames, key=lambda frame: abs(frame.offset_s - find.offset_s))
    picture = footage.picture(recording, find.offset_s)
    # The photos of an album have nothing to do with their neighbours.
    scenes = [each.scene for each in ([frame] if recording.parts else frames) if each.scene is not None]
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
        image=save_answer_picture(footage.reader.folder, name, pictures.with_box(picture, find.box)),
        place=find.place or places.name(scenes or list(models.scene.embed_pictures([picture]))),
        gps=frame.gps,
        pose=frame.pose,
        time_is_guess=recording.start_is_guess,
        since=recording.time_at(find.span.first_s),
        until=recording.time_at(find.span.last_s),
        label=find.label,
    )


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
