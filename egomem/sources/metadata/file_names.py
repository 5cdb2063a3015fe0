"""What a camera's file names say."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path

_DAY = r"(?<!\d)(20\d\d)[-_.]?(\d\d)[-_.]?(\d\d)"
_DATE_TIME = re.compile(
    rf"{_DAY}(?:[-_ T]| (?:at|um|à|a las?|alle|om|às|kl\.) )?(\d\d|(?<= )\d|(?<=_)\d(?=[-.:]))[-_.:h]?(\d\d)"
    r"(?:[-_.:m]?(\d\d)(?:[.]?(\d{3})\d{0,3})?)?(?!\d)(?:[-_\s]?(?i:([ap])\.?\s?m(?![a-z]))|(Z))?"
)
# Frigate's day/hour/camera/minute.second. Its older month/day/hour/... is in local time.
_FRIGATE = re.compile(r"/(20\d\d-\d\d)([-/])(\d\d)/(\d\d)/[^/]+/(\d\d)\.(\d\d)\.mp4$")
_DAY_FOLDER = re.compile(r"/(20\d\d)[-_./]?(\d\d)[-_./]?(\d\d)/(\d\d[-_.:h]\d\d[-_.:m]\d\d[^/]*)$")
_UNIX_TIME = re.compile(r"(1\d{9})(?:\.(\d{1,9})|(\d{3}|\d{6}|\d{9}))?")
_GOPRO = re.compile(r"(?:GOPR|GP(\d\d))(\d{4})|G[HXSL](\d\d)(\d{4})", re.IGNORECASE)


@dataclass(frozen=True)
class Chapter:
    recording: str
    number: int  # from 1


def time_in_path(path: Path) -> datetime | None:
    """Recorders that write many files keep part of the time in their folders' names."""
    if found := _FRIGATE.search(path.as_posix()):
        month, separator, day, hour, minute, second = found.groups()
        return time_in_name(f"{month}-{day}T{hour}{minute}{second}{'Z' if separator == '-' else ''}")
    if found := _DAY_FOLDER.search(path.as_posix()):
        return time_in_name(path.stem) or time_in_name("{}-{}-{} {}".format(*found.groups()))
    return time_in_name(path.stem)


def time_in_name(stem: str) -> datetime | None:
    """Aware if such names are in UTC; naive if they are in the camera's own zone."""
    if found := _UNIX_TIME.fullmatch(stem):
        return datetime.fromtimestamp(float(f"{found[1]}.{found[2] or found[3] or 0}"), UTC)
    for found in _DATE_TIME.finditer(stem):
        year, month, day, hour, minute, second, millisecond = (int(part or 0) for part in found.groups()[:7])
        if found[6] is None and not re.search(r"\d[-_.]\d\d[-_.]\d", found[0]):
            continue  # in IMG_20240701_0012 the last part is a counter, not minutes
        if found[8] and hour <= 12:
            hour = hour % 12 + (12 if found[8] in "Pp" else 0)
        zone = UTC if found[9] or stem.startswith("PXL_") else None
        try:
            return datetime(year, month, day, hour, minute, second, millisecond * 1000, zone)
        except ValueError:
            continue
    return None


def day_in_name(stem: str) -> date | None:
    """For names with no time, such as WhatsApp's IMG-20240701-WA0001."""
    for found in re.finditer(rf"(?<![0-9a-f]){_DAY}(?![0-9a-f])", stem):  # not inside a hash
        with suppress(ValueError):
            return date(*map(int, found.groups()))
    return None


def gopro_chapter(stem: str) -> Chapter | None:
    if not (found := _GOPRO.fullmatch(stem)):
        return None
    if found[2]:  # GOPR0123 goes on in GP010123
        return Chapter(found[2], int(found[1] or 0) + 1)
    return Chapter(found[4], int(found[3])) if int(found[3]) else None
