"""Show one recording again: its stored frames, and cuts from its video."""

from functools import cached_property
from pathlib import Path

from egomem import pictures
from egomem.errors import InputError
from egomem.records import Frame, Moment, Span
from egomem.sources.video.clip import has_video, write_clip, write_frames
from egomem.store.folder import Folder
from egomem.store.reader import consistently

NEARBY_S = 40.0  # more than lies between the frames of a still run


class Player:
    def __init__(self, folder: Folder, recording_id: str) -> None:
        self._folder = folder
        found = [
            each for each in consistently(folder, lambda reader: reader.recordings) if each.id == recording_id
        ]
        if not found:
            raise InputError("The memory has no such recording. It may have been forgotten.")
        self.recording = found[0]

    @cached_property
    def has_video(self) -> bool:
        return has_video(self.recording)

    def moments(self, first_s: float = 0.0, last_s: float = 1e18) -> list[Moment]:
        span = Span(self.recording, first_s, min(last_s, self.recording.stored_until_s or 0))
        return consistently(self._folder, lambda reader: reader.moments(span))

    def picture(self, near_s: float) -> bytes:
        """The nearest stored frame, as WebP."""
        moments = self.moments(near_s - NEARBY_S, near_s + NEARBY_S) or self.moments()
        if not moments:
            raise InputError(f"{self.recording.source}: none of its frames are stored yet.")
        nearest = min(moments, key=lambda moment: abs(moment.offset_s - near_s))
        return consistently(self._folder, lambda reader: reader.picture(self.recording, nearest.offset_s))

    def cut(self, first_s: float, at_s: float, last_s: float, target: Path) -> None:
        """From the stored frames, where the video is gone. It stops short of what was forgotten."""
        span = self.recording.kept_around(at_s, first_s, last_s)
        if self.has_video:
            write_clip(span, target)
        else:
            offsets_s = [moment.offset_s for moment in self.moments(span.first_s, span.last_s)]
            write_frames((Frame(each, pictures.decode(self.picture(each))) for each in offsets_s), target)
