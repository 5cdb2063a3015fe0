"""From a stretch in which something was found to a sighting, with its picture and its place."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.records import Box, Floats, Objects, Recording, Sighting, Span, Status, Which
from egomem.search.footage import Footage, time_of
from egomem.search.objects.calibration import SEEN
from egomem.search.scenes.places import Places
from egomem.store.answers import save_answer_picture
from egomem.store.reader import StoredFrame

MAX_SIGHTINGS = 3
MAX_PICTURES = 6  # sightings and candidates together: what a person takes in at a glance
SIGHTING_GAP_S = 10.0  # views further apart are separate sightings
SAME_SPOT = 0.7  # of the smaller box inside the other
MAX_OCCURRENCES = 200
PLACE_CONTEXT_S = 3.0  # a close-up of a table top names no room, but the moments around it may
SCENE_REACH_S = 5.0  # while hands are in view, only every eighth second has a scene vector
SAME_PLACE_S = 60.0  # sightings whose place has no name count as one place when they are this close


@dataclass(frozen=True)
class Find:
    span: Span
    offset_s: float  # of the frame to show
    confidence: float
    box: Box | None = None
    label: str | None = None
    place: str | None = None  # where that is known already
    exemplar: Objects | None = field(default=None, compare=False)  # one row: its clearest view

    @property
    def time(self) -> float:
        return time_of(self.span.recording, self.offset_s)

    @property
    def began(self) -> float:
        return time_of(self.span.recording, self.span.first_s)

    def shows_the_same_spot(self, other: "Find") -> bool:
        if (self.span.recording.id, self.offset_s) != (other.span.recording.id, other.offset_s):
            return False
        overlap = pictures.containment(np.array([self.box], np.float32), np.array(other.box, np.float32))
        return bool(overlap[0] >= SAME_SPOT)


@dataclass(frozen=True)
class Outcome:
    status: Status
    finds: list[Find] = field(default_factory=list)
    later_guess: Find | None = None
    searched_all: bool = True
    candidates: list[Find] = field(default_factory=list)  # other things that might be meant, best first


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
        image=save_answer_picture(
            footage.reader.folder, name, pictures.with_box(picture, find.box, guess=guess)
        ),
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
) -> tuple[StoredFrame, list[Floats]]:
    """The stored frame, and the scene vectors that say where it was taken."""
    reach_s = 0.0 if recording.parts else SCENE_REACH_S  # photos have nothing to do with their neighbours
    last_s = min(offset_s + reach_s, recording.stored_until_s or 0)
    frames = footage.reader.frames(Span(recording, offset_s - reach_s, last_s))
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
    return save_answer_picture(footage.reader.folder, f"{name}-closeup", pictures.closeup(picture, box))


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
