"""Show one recording again: its stored frames, and cuts from its video."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from egomem import pictures
from egomem.errors import InputError
from egomem.records import Frame, Keyframe, Pixels, Sighting, Span
from egomem.sources.video.clip import has_video, write_clip, write_frames
from egomem.store import Store
from egomem.system.progress import Progress

NEARBY_S = 40.0  # more than lies between the frames of a still run
ROUNDING_S = 5e-4  # an episode's offsets are in whole milliseconds
LEAD_S, TAIL_S, MAX_LEAD_S = 4.0, 3.0, 60.0  # of a clip, around its sighting


class Player:
    def __init__(self, store: Store, recording_id: str, blur: Callable[[Pixels], Pixels] | None) -> None:
        """With `blur`, clips are made of the stored frames: the models would take minutes for a video's."""
        self._store, self._blur = store, blur
        recordings = {each.id: each for each in store.recordings()}
        if recording_id not in recordings:
            raise InputError("The memory has no such recording. It may have been forgotten.")
        self.recording = recordings[recording_id]

    @cached_property
    def has_video(self) -> bool:
        return self._blur is None and has_video(self.recording)

    def frames(self, first_s: float = 0.0, last_s: float = 1e18, *columns: str) -> list[Keyframe]:
        span = Span(self.recording, first_s, min(last_s, self.recording.stored.last_s))
        return self._store.frames(span, *columns)

    def previews_s(self, stretches_s: Sequence[tuple[float, float]], most: int) -> list[list[float]]:
        """For each stretch, the offsets of some stored frames that are spread over it, none of them twice."""
        firsts_s, lasts_s = zip(*stretches_s, strict=True)
        frames = self.frames(min(firsts_s) - ROUNDING_S, max(lasts_s) + ROUNDING_S)
        offsets_s = np.array([frame.offset_s for frame in frames])
        previews = []
        for first_s, last_s in stretches_s:
            inside_s = offsets_s[(offsets_s >= first_s - ROUNDING_S) & (offsets_s <= last_s + ROUNDING_S)]
            parts_s = np.array_split(inside_s, most)
            previews.append([float(part_s[len(part_s) // 2]) for part_s in parts_s if len(part_s)])
        return previews

    def picture(self, near_s: float) -> bytes:
        """The nearest stored frame, as WebP."""
        frames = self.frames(near_s - NEARBY_S, near_s + NEARBY_S) or self.frames()
        at_s = min((each.offset_s for each in frames), key=lambda each: abs(each - near_s), default=-1.0)
        for nearest in self.frames(at_s, at_s, "webp"):
            return nearest.webp
        raise InputError(f"{self.recording.source}: none of its frames are stored yet.")

    def exact_picture(self, offset_s: float) -> bytes:
        """For a box that was drawn on it, which would mean something else on any other."""
        for frame in self.frames(offset_s - 2 * ROUNDING_S, offset_s + 2 * ROUNDING_S, "webp"):
            return frame.webp
        raise InputError("That frame has been forgotten. Draw a box on another.")

    def cut(self, first_s: float, at_s: float, last_s: float, target: Path) -> None:
        """From the stored frames, where the video is gone. It stops short of what was forgotten."""
        span = self.recording.kept_around(at_s, first_s, last_s)
        if self.has_video:
            write_clip(span, target)
        else:
            offsets_s = [frame.offset_s for frame in self.frames(span.first_s, span.last_s)]
            stored = (pictures.decode(self.picture(each)) for each in offsets_s)
            write_frames(map(Frame, offsets_s, map(self._blur, stored) if self._blur else stored), target)

    def cut_sighting(self, sighting: Sighting, target: Path, progress: Progress) -> None:
        """All of an activity, but only the last minute of a thing that lay in view for long."""
        first_s = max(sighting.start_s, sighting.offset_s - MAX_LEAD_S) if sighting.box else sighting.start_s
        self.cut(first_s - LEAD_S, sighting.offset_s, sighting.end_s + TAIL_S, target)
        if self._blur:
            progress.message("Faces are to be blurred, so the clip shows the stored frames, without sound.")
        elif not self.has_video:
            progress.message(f"There is no video at {sighting.source}, so the clip shows the stored frames.")
