"""What a camera's file names say."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

_DATE_TIME = re.compile(
    r"(?<!\d)(20\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?:[-_ T]| at )?(\d\d|(?<= )\d)[-_.:h]?(\d\d)"
    r"(?:[-_.:m]?(\d\d)(?:[.]?(\d{3})\d{0,3})?)?(?!\d)(?:\s?([AP]M)|(Z))?"
)
_UNIX_TIME = re.compile(r"(1\d{9})(?:\.(\d{1,9})|(\d{3}|\d{6}|\d{9}))?")
_GOPRO = re.compile(r"(?:GOPR|GP(\d\d))(\d{4})|G[HXSL](\d\d)(\d{4})", re.IGNORECASE)


@dataclass(frozen=True)
class Chapter:
    recording: str
    number: int  # from 1


def time_in_name(stem: str) -> datetime | None:
    """Aware if such names are in UTC; naive if they are in the camera's own zone."""
    if found := _UNIX_TIME.fullmatch(stem):
        return datetime.fromtimestamp(float(f"{found[1]}.{found[2] or found[3] or 0}"), UTC)
    for found in _DATE_TIME.finditer(stem):
        year, month, day, hour, minute, second, millisecond = (int(part or 0) for part in found.groups()[:7])
        if found[6] is None and not re.search(r"\d[-_.]\d\d[-_.]\d", found[0]):
            continue  # in IMG_20240701_0012 the last part is a counter, not minutes
        if found[8]:
            hour = hour % 12 + (12 if found[8] == "PM" else 0)
        zone = UTC if found[9] or stem.startswith("PXL_") else None
        try:
            return datetime(year, month, day, hour, minute, second, millisecond * 1000, zone)
        except ValueError:
            continue
    return None


def gopro_chapter(stem: str) -> Chapter | None:
    if not (found := _GOPRO.fullmatch(stem)):
        return None
    if found[2]:  # GOPR0123 goes on in GP010123
        return Chapter(found[2], int(found[1] or 0) + 1)
    return Chapter(found[4], int(found[3])) if int(found[3]) else None
