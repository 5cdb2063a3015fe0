"""Weigh what a video and its companions say about when and where it was shot."""

from dataclasses import dataclass, field
from datetime import datetime, tzinfo

from egomem.errors import InputError
from egomem.records import Recording
from egomem.sources.metadata import gpmf, subtitles
from egomem.sources.metadata.start_time import Pace, Start, clock_of, tagged_speed, video_start
from egomem.sources.metadata.track import Fix, Track, iso6709
from egomem.sources.metadata.trajectory import Trajectory
from egomem.sources.video.file import VideoFile, VideoSource

MAX_SPEED = 1e5  # a frame an hour, played at 30 a second


@dataclass(frozen=True)
class Hints:
    """What the user says about the footage."""

    zone: tzinfo
    start: datetime | None = None
    speed: float | None = None
    log: Track = field(default_factory=Track)  # positions by wall-clock time
    trajectory: Trajectory | None = None
    topics: tuple[str, ...] = ()  # the cameras to take from a bag

    def __post_init__(self) -> None:
        if self.speed is not None and not 1 / MAX_SPEED <= self.speed <= MAX_SPEED:
            raise InputError(
                f"--speed {self.speed:g} is out of range. Give the real seconds per second of video: "
                "10 for a time-lapse, 0.25 for slow motion."
            )


def describe_video(file: VideoFile, hints: Hints) -> VideoSource:
    tags, warnings = file.tags, []
    tagged_position = iso6709(tags.get("com.apple.quicktime.location.iso6709") or tags.get("location", ""))
    fixes: list[Fix] = gpmf.read_fixes(file.path) if file.is_gopro else []
    evidence = "gps"
    if not fixes:
        try:
            fixes, evidence = subtitles.beside(file.path, hints.zone, tagged_position), "subtitles"
        except InputError as error:
            warnings.append(str(error))
    logged_start, pace = clock_of(fixes, hints.zone)
    if hints.speed or not logged_start:
        pace = _steady(hints.speed or _stated_speed(file))
    if logged_start:
        start = Start(logged_start, evidence)
    else:
        start = video_start(file, hints.zone, file.duration_s * (pace[0][1] if pace else 1))
    track = Track(fixes)
    recording = Recording(
        id=file.fingerprint,
        source=file.path,
        start=start.time,
        start_from=start.evidence,
        duration_s=file.duration_s,
        size=file.size,
        gps=track.first_between(0, file.duration_s) or tagged_position,
        pace=pace,
        file_bytes=file.size_bytes,
    )
    source = VideoSource(file, recording, track, None if track else tagged_position)
    source.warnings += warnings
    return source


def _stated_speed(file: VideoFile) -> float | None:
    if file.is_gopro and not file.has_sound:  # a GoPro records sound in every mode but time-lapse
        return gpmf.lapse_speed(file.path, file.fps)
    return tagged_speed(file)


def _steady(speed: float | None) -> Pace:
    return ((1.0, float(speed)),) if speed and speed != 1 else ()
