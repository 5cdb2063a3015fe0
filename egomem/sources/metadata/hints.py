"""What the user says about the footage."""

from dataclasses import dataclass, field
from datetime import datetime, tzinfo

from egomem.errors import InputError
from egomem.sources.metadata.track import Track
from egomem.sources.metadata.trajectory import Trajectory
from egomem.sources.metadata.up_axis import check_up

MAX_SPEED = 1e5  # a frame an hour, played at 30 a second


@dataclass(frozen=True)
class Hints:
    zone: tzinfo
    start: datetime | None = None
    speed: float | None = None
    log: Track = field(default_factory=Track)  # positions by wall-clock time
    trajectory: Trajectory | None = None
    up: str | None = None  # the trajectory's axis that points up
    topics: tuple[str, ...] = ()  # the cameras to take from a bag
    local_header: bool = False  # the camera writes its wall clock into the header, where UTC belongs
    by_folder: bool = False  # photos that are named one by one join those of their folder

    def __post_init__(self) -> None:
        check_up(self.up)
        if self.up and not self.trajectory:
            raise InputError("--up names an axis of the poses in a file. Give that file with --poses.")
        if self.speed is not None and not 1 / MAX_SPEED <= self.speed <= MAX_SPEED:
            raise InputError(
                f"--speed {self.speed:g} is out of range. Give the real seconds per second of video: "
                "10 for a time-lapse, 0.25 for slow motion."
            )
