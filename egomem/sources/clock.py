"""When a video began."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from egomem.sources.video import VideoFile

EARLIEST = datetime(2000, 1, 2, tzinfo=UTC)  # an unset clock starts in 1904, 1970, 1980 or on 2000-01-01


@dataclass(frozen=True)
class Start:
    time: datetime
    evidence: str


def plausible(time: datetime) -> bool:
    return EARLIEST <= time <= datetime.now(UTC) + timedelta(days=1)


def video_start(file: VideoFile, zone: tzinfo) -> Start:
    try:
        header = datetime.fromisoformat(file.tags.get("creation_time", ""))
        header = header if header.tzinfo else header.replace(tzinfo=zone)
        if plausible(header):
            return Start(header.astimezone(zone), "header")
    except ValueError:
        pass
    return Start(datetime.fromtimestamp(file.path.stat().st_mtime - file.duration_s, zone), "file_date")
