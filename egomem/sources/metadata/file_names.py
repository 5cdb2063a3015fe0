"""What a camera's file names say."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, timezone
from pathlib import Path

from egomem.sources.metadata.exif import ZONE_HOURS

_DAY = r"(?<!\d)(20\d\d)[-_.]?(\d\d)[-_.]?(\d\d)"
_DATE_TIME = re.compile(
    rf"{_DAY}(?:[-_ T]| (?:[-\u2013]|at|um|à|a las?|alle|om|às|kl\.) )?"
    r"(\d\d|(?<= )\d|(?<=_)\d(?=[-.:]))[-_.:h]?(\d\d)"
    r"(?:[-_.:m]?(\d\d)(?:[.]?(\d{3})\d{0,3})?)?(?!\d)(?:[-_\s]?(?i:([ap])\.?\s?m(?![a-z])))?"
)
_UTC = re.compile(r"Z(?![A-Za-z])|[-_ ]?\(?(?:UTC|GMT)")
_OFFSET = re.compile(
    r"(?P<gap>[ _]?)(?P<sign>[+-])(?P<hours>\d\d?)(?:[-:_.]?(?P<minutes>00|30|45))?"
    r"(?![A-Za-z\d]|[-:_.]\d\d(?!\d))"
)
# A sync program adds this word, and then the time of the conflict, to the name.
_CONFLICT = re.compile(r"(?<=.)[ck]onfli(?:ct|kt|t).*", re.IGNORECASE)
# Frigate's day/hour/camera/minute.second. Its older month/day/hour/... is in local time.
_FRIGATE = re.compile(r"/(20\d\d-\d\d)([-/])(\d\d)/(\d\d)/[^/]+/(\d\d)\.(\d\d)\.mp4$")
_DAY_FOLDER = r"/(20\d\d)[-_./Y]?(\d\d)[-_./M]?(\d\d)D?"
_CLOCK = r"(\d\d[-_.:h]\d\d[-_.:m]\d\d(?!\d)[^/]*)$"
_CLOCK_IN_DAY_FOLDER = re.compile(rf"{_DAY_FOLDER}/{_CLOCK}")
_CLOCK_BELOW_DAY_FOLDER = re.compile(rf"{_DAY_FOLDER}/(?:[^/]+/){{0,3}}(?:{_CLOCK}|((?!000)\d{{6}})\.\w+$)")
_HOUR_FOLDER = re.compile(rf"{_DAY_FOLDER}[-_ /]?(\d\d)H?/(\d\d)(?:[-_.Mm]?(\d\d)|(?!\d))(?!\d)[^/]*$")
# Seconds or milliseconds, from 2014 on.
_UNIX_TIME_WITHIN = re.compile(r"(?:(?<![0-9A-Za-z])1[4-9]\d{8}|(?<!\d)1[4-9]\d{11})(?![0-9A-Za-z])")
_UNIX_TIME = re.compile(r"(1\d{9})(?:\.(\d{1,9})|(\d{3}|\d{6}|\d{9}))?")
_SHORT_YEAR = re.compile(
    r"(?<![\d-])(\d\d)([-_.]?)(\d\d)\2(\d\d)(?:[-_ T]| - )(\d\d)([-_.:]?)(\d\d)\6(\d\d)(?!\d)"
)
_MAYBE_A_ZONE = re.compile(r"-(0\d|1[0-2]):?(00|30)(?![A-Za-z\d])")
_CUT = re.compile(r"-(\d\d)\.(\d\d)\.(\d\d\.\d{3})-\d\d\.\d\d\.\d\d\.\d{3}")  # as LosslessCut writes it
_TRIMMED = re.compile(r"(?<=.)(?:[-_ .(]trim(?:med)?|[-_.(]cut|-seg\d+)(?![a-z])", re.IGNORECASE)
_INSTA360 = re.compile(r"((?:PRO_)?(?:VID|LRV)_\d{8}_\d{6}_\d\d_)(\d{3})")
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
    if found := _CLOCK_IN_DAY_FOLDER.search(path.as_posix()):
        return time_in_name(path.stem) or time_in_name("{}-{}-{} {}".format(*found.groups()))
    return time_in_name(path.stem)


def time_in_folders(path: Path, *, is_video: bool) -> datetime | None:
    """As in day/hour/minute.mp4. The numbers could mean other things, so a date in the file comes first.

    A photo's plain number is taken for a counter.
    """
    if (found := _HOUR_FOLDER.search(path.as_posix())) and (is_video or found[6]):
        return time_in_name("{}-{}-{} {}:{}:{}".format(*found.groups("00")))
    if (found := _CLOCK_BELOW_DAY_FOLDER.search(path.as_posix())) and (is_video or found[4]):
        return time_in_name("{}-{}-{} {}{}".format(*found.groups("")))
    return None


def unix_time_within(stem: str) -> datetime | None:
    """Among other words. It could be an id, so any date inside the file comes first."""
    found = _UNIX_TIME_WITHIN.search(_CONFLICT.sub("", stem))
    return time_in_name(found[0]) if found else None


def time_in_name(stem: str) -> datetime | None:
    """Aware if such names are in UTC; naive if they are in the camera's own zone."""
    if found := _UNIX_TIME.fullmatch(stem):
        return datetime.fromtimestamp(float(f"{found[1]}.{found[2] or found[3] or 0}"), UTC)
    for found in _DATE_TIME.finditer(_CONFLICT.sub("", stem)):
        year, month, day, hour, minute, second, millisecond = (int(part or 0) for part in found.groups()[:7])
        if found[6] is None and not re.search(r"\d[-_.]\d\d[-_.]\d", found[0]):
            continue  # in IMG_20240701_0012 the last part is a counter, not minutes
        if found[8] and hour <= 12:
            hour = hour % 12 + (12 if found[8] in "Pp" else 0)
        zone = UTC if stem.startswith("PXL_") else _zone_in(stem[found.end() :], is_iso="T" in found[0])
        try:
            return datetime(year, month, day, hour, minute, second, millisecond * 1000, zone)
        except ValueError:
            continue
    return None


def _zone_in(rest: str, *, is_iso: bool) -> timezone | None:
    """From what follows a time. After a minus there may as well be a counter, or the time of the end."""
    utc = _UTC.match(rest)
    if offset := _OFFSET.match(rest, utc.end() if utc else 0):
        hours = int(offset["sign"] + "1") * (int(offset["hours"]) + int(offset["minutes"] or 0) / 60)
        is_marked = is_iso or offset["gap"] or offset["sign"] == "+"
        is_whole = len(offset["hours"]) == 2 and (offset["minutes"] or offset["sign"] == "+")
        if hours in ZONE_HOURS and (utc[0] != "Z" if utc else is_marked and is_whole):
            return timezone(timedelta(hours=hours))
    return UTC if utc else None


def readings_of(path: Path) -> list[datetime]:
    """Every time that its name may mean, the likeliest first."""
    stem = _CONFLICT.sub("", path.stem)
    if named := time_in_path(path):
        found = _DATE_TIME.search(stem)
        zone = found and not named.tzinfo and _MAYBE_A_ZONE.match(stem, found.end())
        behind = timedelta(hours=int(zone[1]), minutes=int(zone[2])) if zone else None
        return [named, named.replace(tzinfo=timezone(-behind))] if behind else [named]
    readings = []
    if found := _SHORT_YEAR.search(stem):
        first, second, third, *clock = map(int, found.group(1, 3, 4, 5, 7, 8))
        for year, month, day in (first, second, third), (third, second, first), (third, first, second):
            with suppress(ValueError):
                readings.append(datetime(2000 + year, month, day, clock[0], clock[1], clock[2]))  # noqa: DTZ001
    return list(dict.fromkeys(readings))


def cut_at_s(stem: str) -> float | None:
    """How far into its original a piece begins, if its name says so. A piece of a piece says it twice."""
    cuts = _CUT.findall(stem)
    cuts_s = [3600 * int(hours) + 60 * int(minutes) + float(seconds) for hours, minutes, seconds in cuts]
    return sum(cuts_s) if cuts_s else None


def is_trimmed(stem: str) -> bool:
    return bool(_TRIMMED.search(stem))


def earlier_parts(path: Path) -> list[Path]:
    """The parts of a long Insta360 recording differ only in their counter, and all have the first's time."""
    if not (own := _INSTA360.fullmatch(path.stem)):
        return []
    parts = path.parent.glob(f"{own[1]}[0-9][0-9][0-9]{path.suffix}")
    return [each for each in parts if each.name < path.name]


def day_in_name(stem: str) -> date | None:
    """For names with no time, such as WhatsApp's IMG-20240701-WA0001."""
    stem = _CONFLICT.sub("", stem)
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
