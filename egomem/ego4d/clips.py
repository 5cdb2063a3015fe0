"""One clip in a memory."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
from PIL import Image

from egomem import InputError, Memory, Recording, Sighting

Window = tuple[float, float]  # from and to, in seconds of the clip

# A stored frame stands for about a second. This also keeps a single frame's window from being empty.
REACH_S = 0.5


@dataclass
class Footage:
    memory: Memory
    recording: Recording
    path: Path
    lacks_frames: bool = False  # exclusions kept some out, or the ingest has not finished

    def ranked(self, question: str | None = None, **options: Any) -> list[Sighting]:
        """The answer and then the guesses. Nothing for a question that cannot be read."""
        try:
            answer = self.memory.ask(question, recording=self.recording.id, **options)
        except InputError:
            return []
        self.lacks_frames |= not answer.coverage.complete
        return [*answer.sightings, *answer.candidates]

    def window_of(self, sighting: Sighting) -> Window:
        reach_s = REACH_S if sighting.box or sighting.end_s - sighting.start_s < REACH_S else 0
        end_s = max(self.recording.duration_s, sighting.end_s, REACH_S)
        return round(max(0.0, sighting.start_s - reach_s), 3), round(min(end_s, sighting.end_s + reach_s), 3)

    def frame_at(self, at_s: float) -> Image.Image | None:
        """From the file, since the memory keeps only one a second. None if it cannot be decoded."""
        nearest = None
        try:
            with self.path.open("rb") as file, av.open(file, "r") as container:
                stream = container.streams.video[0]
                tick_s, first = float(stream.time_base or 1), stream.start_time or 0
                half_frame_s = 0.5 / float(stream.average_rate or 30)
                container.seek(first + int(at_s / tick_s), stream=stream)
                for nearest in container.decode(stream):
                    if ((nearest.pts or 0) - first) * tick_s >= at_s - half_frame_s:
                        break
        except (av.FFmpegError, OSError):
            return None
        if nearest is None:
            return None
        return Image.fromarray(nearest.to_ndarray(format="rgb24")).rotate(nearest.rotation, expand=True)
