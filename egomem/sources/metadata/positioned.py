"""Sources whose positions or poses come from a separate file."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import tzinfo

from egomem.errors import InputError
from egomem.records import Frame, RecordingRow
from egomem.sources.base import Sampling, Source
from egomem.sources.metadata.track import Track
from egomem.sources.metadata.trajectory import Trajectory
from egomem.sources.metadata.up_axis import seems_y_down, with_z_up


class _Positioned:
    """A source with each of its frames passed through `locate`."""

    def __init__(self, source: Source, recording: RecordingRow, locate: Callable[[Frame], Frame]) -> None:
        self._source, self._locate = source, locate
        self.recording, self.warnings, self.can_seek = recording, source.warnings, source.can_seek

    def frames(self, sampling: Sampling, from_s: float = 0.0) -> Iterator[Frame]:
        for frame in self._source.frames(sampling, from_s):
            yield self._locate(frame)
        # Reading it may have shown that it is shorter or longer than its header said.
        self.recording = replace(self.recording, duration_s=self._source.recording.duration_s)


def with_track(source: Source, track: Track) -> Source:
    """Matched by the clock."""
    recording = source.recording
    first = track.first_between(recording.start.timestamp(), recording.end.timestamp())
    if first is None:
        source.warnings.append(
            f"{recording.source}: the GPX track has no point near {recording.start:%Y-%m-%d %H:%M %z}. "
            "If the camera's clock is wrong, give --tz or --start."
        )

    def locate(frame: Frame) -> Frame:
        return replace(frame, gps=track.at(recording.timestamp_at(frame.offset_s)) or frame.gps)

    return _Positioned(source, replace(recording, gps=first or recording.gps), locate)


def with_poses(sources: list[Source], trajectory: Trajectory, zone: tzinfo, up: str | None) -> list[Source]:
    """Matched by the clock where that overlaps. Otherwise the trajectory is taken to begin with the video."""
    if sources and up is None and trajectory.is_tum and seems_y_down(trajectory.motion):
        up = "-y"
        sources[0].warnings.append(
            f"{trajectory.path}: its y axis was taken to point down, as visual SLAM writes it. If that is "
            "wrong, forget the recording and ingest it with --again and --up z, or --up y for ARKit."
        )
    trajectory = replace(trajectory, motion=with_z_up(trajectory.motion, up or "z")).in_zone(zone)
    first_s, last_s = trajectory.motion.times_s[[0, -1]]
    by_clock = [
        first_s <= source.recording.end.timestamp() and source.recording.start.timestamp() <= last_s
        for source in sources
    ]
    if len(sources) > 1 and not any(by_clock):
        raise InputError(
            f"{trajectory.path}: its times match none of these recordings. Ingest them one at a time, each "
            "with its own poses, or set their clock with --start or --tz."
        )
    return [
        _posed(source, trajectory, matched) if matched or len(sources) == 1 else source
        for source, matched in zip(sources, by_clock, strict=True)
    ]


def _posed(source: Source, trajectory: Trajectory, by_clock: bool) -> Source:
    recording, first_s = source.recording, float(trajectory.motion.times_s[0])
    zero_s = recording.start.timestamp() if by_clock else 0.0
    if not by_clock and first_s > recording.elapsed_s(recording.duration_s):
        zero_s = first_s
        source.warnings.append(
            f"{trajectory.path}: its times do not match the clock of {recording.source.name}, so its "
            "first pose was taken to be that of the first frame."
        )

    def locate(frame: Frame) -> Frame:
        return replace(frame, pose=trajectory.at(zero_s + recording.elapsed_s(frame.offset_s)))

    return _Positioned(source, replace(recording, run=trajectory.id), locate)
