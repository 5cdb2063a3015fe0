"""Choose when a recording began, and how fast it runs. docs/reference.md lists the rules.

Each kind of footage lists its evidence, the best first, for `choose_start`: videos and photos here, and bags
in bags/source.py. Afterwards chapters.py puts GoPro chapters end to end, and survey.py applies --start.
"""

import re
import statistics
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from pathlib import Path

from egomem.errors import InputError
from egomem.sources.metadata import gpmf, lerobot
from egomem.sources.metadata.eye_trackers import eye_tracker_start
from egomem.sources.metadata.file_names import (
    cut_at_s,
    day_in_name,
    earlier_parts,
    is_trimmed,
    readings_of,
    time_in_folders,
    unix_time_within,
)
from egomem.sources.metadata.hints import Hints
from egomem.sources.metadata.takeout import Takeout
from egomem.sources.metadata.track import Fix
from egomem.sources.metadata.xmp import xmp_sidecar_time
from egomem.sources.video.file import VideoFile, probe_video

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

    @property
    def is_guess(self) -> bool:
        return self.evidence in ("name_day", "file_date", "name_guess", "cut_guess")


def plausible(time: datetime) -> bool:
    return EARLIEST.timestamp() <= time.timestamp() <= datetime.now(UTC).timestamp() + 86400


def choose_start(
    evidence: Iterable[tuple[str, datetime | None]], path: Path, duration_s: float, zone: tzinfo
) -> Start:
    """The first plausible time, or else a guess from the file's date and the day in its name."""
    for name, time in evidence:
        if time and plausible(time):
            return Start(time, name)
    # A file's date is when its last byte was written.
    written = datetime.fromtimestamp(path.stat().st_mtime - duration_s, zone)
    day = day_in_name(path.stem)
    if day and plausible(noon := datetime(day.year, day.month, day.day, 12, tzinfo=zone)):
        return Start(written if written.date() == day else noon, "name_day")
    return Start(written, "file_date")


def video_start(
    file: VideoFile, fixes: list[Fix], fixes_from: str, sidecar: Takeout, hints: Hints
) -> tuple[Start, Pace]:
    """`fixes` are the readings that the camera logged while it ran."""
    zone, speed = hints.zone, hints.speed
    if episode := lerobot.timing_of(file.path):
        speed = speed or episode.speed
    logged_start, pace = clock_of(fixes, zone)
    if speed or not logged_start:
        speed = speed or _stated_speed(file) or 1
        pace = () if speed == 1 else ((1.0, float(speed)),)
    real_duration_s = file.duration_s * (speed or 1)
    tagged = _tag_time(file.tags.get("com.apple.quicktime.creationdate") or file.tags.get("date"))
    header = _header_start(file, hints, real_duration_s)
    named, is_in_doubt = _reading(file.path, zone, header)
    named, doubtful = (None, named) if is_in_doubt else (named, None)
    loosely_named = unix_time_within(file.path.stem) or time_in_folders(file.path, is_video=True)
    evidence = [
        ("xmp", _zoned(xmp_sidecar_time(file.path), (tagged and tagged.tzinfo) or zone)),
        (fixes_from, logged_start),
        ("sidecar", _in_zone(eye_tracker_start(file.path), zone)),
        ("tag", tagged if tagged and tagged.tzinfo else file.stream_time),
        ("name", _name_start(file, zone, header, named)),
        ("header", header),
        ("takeout", _in_zone(sidecar.time, zone)),
        ("name", _in_zone(loosely_named, zone)),
        ("name_guess", _in_zone(doubtful, zone)),
        ("file_date", datetime.fromtimestamp(episode.start_s, zone) if episode else None),
    ]
    start = choose_start(evidence, file.path, real_duration_s, zone)
    return _of_the_piece(start, file.path, speed or 1), pace


def _reading(path: Path, zone: tzinfo, header: datetime | None) -> tuple[datetime | None, bool]:
    """The time in its name, and whether that is only the likeliest of several. A header decides."""
    by_instant = {each.replace(tzinfo=each.tzinfo or zone): each for each in reversed(readings_of(path))}
    instants = list(filter(plausible, reversed(by_instant)))
    if header and len(instants) > 1:
        nearest = min(instants, key=lambda each: abs(each - header))
        instants = [nearest] if abs((nearest - header).total_seconds()) <= MAX_ZONE_S else instants
    return by_instant[instants[0]] if instants else None, len(instants) > 1


def _of_the_piece(start: Start, path: Path, speed: float) -> Start:
    """A part of a recording keeps the name and the header of the whole."""
    if start.evidence not in ("name", "header", "tag", "name_guess"):
        return start
    later_s = cut_at_s(path.stem)
    if later_s is None and is_trimmed(path.stem):
        return Start(start.time, "cut_guess")
    for part in (parts := earlier_parts(path)):
        with suppress(InputError):
            later_s = (later_s or 0) + probe_video(part).duration_s
    time = start.time.astimezone(UTC) + timedelta(seconds=(later_s or 0) * speed)
    return Start(time.astimezone(start.time.tzinfo), "chapter" if parts else start.evidence)


def photo_start(
    path: Path, exif: datetime | None, xmp: datetime | None, sidecar: Takeout, zone: tzinfo
) -> Start:
    named, is_in_doubt = _reading(path, zone, None)
    evidence = [
        ("xmp", _zoned(xmp_sidecar_time(path), (exif and exif.tzinfo) or zone)),
        ("exif", _zoned(exif, zone)),
        ("xmp", _zoned(xmp, zone)),
        ("takeout", _in_zone(sidecar.time, zone)),
        ("name_guess" if is_in_doubt else "name", _in_zone(named or unix_time_within(path.stem), zone)),
        ("name", _in_zone(time_in_folders(path, is_video=False), zone)),
    ]
    return choose_start(evidence, path, 0, zone)


def clock_of(fixes: list[Fix], zone: tzinfo) -> tuple[datetime | None, Pace]:
    """The start and pace that a log of clock readings gives. Medians, since the first are often off."""
    tomorrow_s = datetime.now(UTC).timestamp() + 86400
    by_second: dict[int, tuple[float, float]] = {}  # the first reading of each second of video
    for fix in fixes:
        if fix.time_s and EARLIEST.timestamp() < fix.time_s < tomorrow_s:
            by_second.setdefault(int(fix.at_s), (fix.at_s, fix.time_s))
    readings = sorted(by_second.values())
    if not readings:
        return None, ()
    far_apart = zip(readings, readings[max(1, len(readings) // 2) :], strict=False)
    speeds = [(later_s - time_s) / (later_at_s - at_s) for (at_s, time_s), (later_at_s, later_s) in far_apart]
    speed = statistics.median(speeds or [1.0])
    (first_at_s, first_time_s), (last_at_s, _) = readings[0], readings[-1]
    if REAL_TIME[0] < speed < REAL_TIME[1] or speed <= 0 or last_at_s - first_at_s < MIN_PACE_SPAN_S:
        return datetime.fromtimestamp(statistics.median(time_s - at_s for at_s, time_s in readings), zone), ()
    start_s = first_time_s - first_at_s * speed
    pace = [(0.0, 0.0)]
    for at_s, time_s in readings:
        if at_s > pace[-1][0] and time_s - start_s > pace[-1][1]:
            pace.append((at_s, time_s - start_s))
    return datetime.fromtimestamp(start_s, zone), tuple(pace[1:])


def _stated_speed(file: VideoFile) -> float | None:
    if file.is_gopro and not file.has_sound:  # a GoPro records sound in every mode but time-lapse
        return gpmf.lapse_speed(file.path, file.fps)
    try:  # Android names the rate at which slow motion or a time-lapse was captured
        speed = file.fps / float(file.tags.get("com.android.capture.fps", ""))
    except (ValueError, ZeroDivisionError):
        return None
    return speed if 0 < speed <= REAL_TIME[0] or REAL_TIME[1] <= speed < 1e6 else None


def _header_start(file: VideoFile, hints: Hints, real_duration_s: float) -> datetime | None:
    header = _tag_time(file.tags.get("creation_time"))
    if header is None:
        return None
    firmware = re.match(r"H(\d\d)\.", file.tags.get("firmware", ""))
    old_gopro = file.is_gopro and not (firmware and int(firmware[1]) >= FIRST_GOPRO_IN_UTC)
    if hints.local_header or old_gopro or header.tzinfo is None:  # the wall clock, whatever its label
        header = header.replace(tzinfo=hints.zone)
    if _is_android(file):  # stamped when the recording stopped
        header = header.astimezone(UTC) - timedelta(seconds=real_duration_s)
    return header.astimezone(hints.zone)


def _name_start(
    file: VideoFile, zone: tzinfo, header: datetime | None, named: datetime | None
) -> datetime | None:
    if named is None or named.tzinfo:
        return named and named.astimezone(zone)
    if header and _is_android(file):
        # The name is local and the header UTC, so they tell the phone's zone, summer time included.
        ahead_s = named.replace(tzinfo=UTC).timestamp() - header.timestamp()
        offset_s = round(ahead_s / ZONE_STEP_S) * ZONE_STEP_S
        if abs(offset_s) <= MAX_ZONE_S and abs(ahead_s - offset_s) <= NAME_SLACK_S:
            return named.replace(tzinfo=timezone(timedelta(seconds=offset_s)))
    # When summer time ends, an hour happens twice.
    hint_s = header.timestamp() if header else file.path.stat().st_mtime
    readings = [named.replace(tzinfo=zone, fold=fold) for fold in (0, 1)]
    close = [each for each in readings if abs(each.timestamp() - hint_s) < 1800]
    return (close or readings)[0]


def _zoned(time: datetime | None, zone: tzinfo) -> datetime | None:
    """A tag keeps the offset that it has."""
    return time and time.replace(tzinfo=time.tzinfo or zone)


def _in_zone(time: datetime | None, zone: tzinfo) -> datetime | None:
    if time is None or time.tzinfo is None:
        return time and time.replace(tzinfo=zone)
    return time.astimezone(zone) if plausible(time) else None


def _is_android(file: VideoFile) -> bool:
    return any(name.startswith("com.android.") for name in file.tags)


def _tag_time(text: str | None) -> datetime | None:
    try:
        time = datetime.fromisoformat((text or "").strip())
    except ValueError:
        return None
    return time if 1971 < time.year < 2200 else None
