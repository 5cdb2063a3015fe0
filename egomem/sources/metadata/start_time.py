"""When a video began, and how fast it runs, from the best evidence. docs/cameras.md lists the rules."""

import re
import statistics
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from egomem.sources.metadata.file_names import time_in_name
from egomem.sources.metadata.track import Fix
from egomem.sources.video.file import VideoFile

Pace = tuple[tuple[float, float], ...]

EARLIEST = datetime(2000, 1, 2, tzinfo=UTC)  # an unset clock starts in 1904, 1970, 1980 or on 2000-01-01
FIRST_GOPRO_IN_UTC = 22  # firmware H22 is the HERO11's
ZONE_STEP_S, MAX_ZONE_S, NAME_SLACK_S = 900, 14 * 3600, 15
# Frame rates drift and fall in dim light, so only speeds outside this range count as not real time.
REAL_TIME = (0.3, 1.8)
MIN_PACE_SPAN_S = 3.0


@dataclass(frozen=True)
class Start:
    time: datetime
    evidence: str


def plausible(time: datetime) -> bool:
    return EARLIEST.timestamp() <= time.timestamp() <= datetime.now(UTC).timestamp() + 86400


def first_plausible(*candidates: tuple[datetime | None, str]) -> Start | None:
    return next((Start(time, evidence) for time, evidence in candidates if time and plausible(time)), None)


def video_start(file: VideoFile, zone: tzinfo, real_duration_s: float) -> Start:
    """From the file's tags, name and date."""
    tagged = _tag_time(file.tags.get("com.apple.quicktime.creationdate") or file.tags.get("date"))
    header = _header_start(file, zone, real_duration_s)
    found = first_plausible(
        (tagged if tagged and tagged.tzinfo else file.stream_time, "tag"),
        (_name_start(file, zone, header), "name"),
        (header, "header"),
    )
    # A file's date is when its last byte was written.
    return found or Start(datetime.fromtimestamp(file.modified_s - real_duration_s, zone), "file_date")


def clock_of(fixes: list[Fix], zone: tzinfo) -> tuple[datetime | None, Pace]:
    """The start and pace that a log of clock readings gives. Medians, since the first are often off."""
    now_s = datetime.now(UTC).timestamp()
    timed = [
        (fix.at_s, fix.time_s)
        for fix in fixes
        if fix.time_s and EARLIEST.timestamp() < fix.time_s < now_s + 86400
    ]
    if not timed:
        return None, ()
    timed = sorted({int(at_s): (at_s, time_s) for at_s, time_s in reversed(timed)}.values())  # one a second
    pairs = list(zip(timed, timed[max(1, len(timed) // 2) :], strict=False))
    speed = statistics.median([(b[1] - a[1]) / (b[0] - a[0]) for a, b in pairs] or [1.0])
    if REAL_TIME[0] < speed < REAL_TIME[1] or speed <= 0 or timed[-1][0] - timed[0][0] < MIN_PACE_SPAN_S:
        return datetime.fromtimestamp(statistics.median(time_s - at_s for at_s, time_s in timed), zone), ()
    start_s = timed[0][1] - timed[0][0] * speed
    pace = [(0.0, 0.0)]
    for at_s, time_s in timed:
        if at_s > pace[-1][0] and time_s - start_s > pace[-1][1]:
            pace.append((at_s, time_s - start_s))
    return datetime.fromtimestamp(start_s, zone), tuple(pace[1:])


def tagged_speed(file: VideoFile) -> float | None:
    """Android names the rate at which slow motion or a time-lapse was captured."""
    try:
        speed = file.fps / float(file.tags.get("com.android.capture.fps", ""))
    except (ValueError, ZeroDivisionError):
        return None
    return speed if 0 < speed <= REAL_TIME[0] or REAL_TIME[1] <= speed < 1e6 else None


def _header_start(file: VideoFile, zone: tzinfo, real_duration_s: float) -> datetime | None:
    header = _tag_time(file.tags.get("creation_time"))
    if header is None:
        return None
    firmware = re.match(r"H(\d\d)\.", file.tags.get("firmware", ""))
    old_gopro = file.is_gopro and not (firmware and int(firmware[1]) >= FIRST_GOPRO_IN_UTC)
    if old_gopro or header.tzinfo is None:  # the camera's wall clock, whatever its label
        return header.replace(tzinfo=zone)
    if _is_android(file):  # stamped when the recording stopped
        header -= timedelta(seconds=real_duration_s)
    return header.astimezone(zone)


def _name_start(file: VideoFile, zone: tzinfo, header: datetime | None) -> datetime | None:
    named = time_in_name(file.path.stem)
    if named is None or named.tzinfo:
        return named and named.astimezone(zone)
    if header and _is_android(file):
        # The name is local and the header UTC, so they tell in which zone the phone was, summer time
        # included.
        ahead_s = named.replace(tzinfo=UTC).timestamp() - header.timestamp()
        offset_s = round(ahead_s / ZONE_STEP_S) * ZONE_STEP_S
        if abs(offset_s) <= MAX_ZONE_S and abs(ahead_s - offset_s) <= NAME_SLACK_S:
            return named.replace(tzinfo=timezone(timedelta(seconds=offset_s)))
    # When summer time ends, an hour happens twice.
    hint_s = header.timestamp() if header else file.modified_s
    readings = [named.replace(tzinfo=zone, fold=fold) for fold in (0, 1)]
    close = [each for each in readings if abs(each.timestamp() - hint_s) < 1800]
    return (close or readings)[0]


def _is_android(file: VideoFile) -> bool:
    return any(name.startswith("com.android.") for name in file.tags)


def _tag_time(text: str | None) -> datetime | None:
    try:
        time = datetime.fromisoformat((text or "").strip())
    except ValueError:
        return None
    return time if 1971 < time.year < 2200 else None
