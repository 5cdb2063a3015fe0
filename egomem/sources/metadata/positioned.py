"""Sources whose positions or poses come from a separate file."""

from collections.abc import Iterator
from dataclasses import replace

from egomem.errors import InputError
from egomem.records import Frame
from egomem.sources.base import Sampling, Source
from egomem.sources.metadata.track import Track
from egomem.sources.metadata.trajectory import Trajectory


class Logged:
    """A source whose positions come from a separate log, matched by the clock."""

    def __init__(self, source: Source, log: Track) -> None:
        self._source, self._log, self.warnings = source, log, source.warnings
        recording = source.recording
        first = log.first_between(recording.start.timestamp(), recording.end.timestamp())
        self.recording = replace(recording, gps=first or recording.gps)
        if first is None:
            self.warnings.append(
                f"{recording.source}: the GPX track has no point near {recording.start:%Y-%m-%d %H:%M %z}. "
                "If the camera's clock is wrong, give --tz or --start."
            )

    def frames(self, sampling: Sampling, from_s: float = 0.0) -> Iterator[Frame]:
        for frame in self._source.frames(sampling, from_s):
            yield replace(
                frame, gps=self._log.at(self.recording.time_at(frame.offset_s).timestamp()) or frame.gps
            )


def with_poses(sources: list[Source], trajectory: Trajectory) -> list[Source]:
    """Matched by the clock where that overlaps. Otherwise the trajectory is taken to begin with the video."""
    by_clock = [
        trajectory.overlaps(each.recording.start.timestamp(), each.recording.end.timestamp())
        for each in sources
    ]
    if len(sources) > 1 and not any(by_clock):
        raise InputError(
            f"{trajectory.path}: its times match none of these recordings. Ingest them one at a time, each "
            "with its "
            "own poses, or set their clock with --start or --tz."
        )
    return [
        _Posed(source, trajectory, matched) if matched or len(sources) == 1 else source
        for source, matched in zip(sources, by_clock, strict=True)
    ]


class _Posed:
    def __init__(self, source: Source, trajectory: Trajectory, by_clock: bool) -> None:
        self._source, self._trajectory, self.warnings = source, trajectory, source.warnings
        self.recording = replace(source.recording, run=trajectory.id)
        self._zero_s = self.recording.start.timestamp() if by_clock else 0.0
        if not by_clock and trajectory.first_s > self.recording.elapsed_s(self.recording.duration_s):
            self._zero_s = trajectory.first_s
            self.warnings.append(
                f"{trajectory.path}: its times do not match the clock of {self.recording.source.name}, so "
                "its "
                "first pose was taken to be that of the first frame."
            )

    def frames(self, sampling: Sampling, from_s: float = 0.0) -> Iterator[Frame]:
        for frame in self._source.frames(sampling, from_s):
            yield replace(
                frame, pose=self._trajectory.at(self._zero_s + self.recording.elapsed_s(frame.offset_s))
            )
