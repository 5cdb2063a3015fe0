"""What a photo's EXIF says about when and where it was taken."""

import re
from datetime import UTC, datetime, timedelta, timezone
from typing import Any

from PIL import ExifTags, Image

from egomem.records import LatLon
from egomem.sources.metadata.track import position

_TAG, _GPS = ExifTags.Base, ExifTags.GPS
_DATES = (  # the best first. The plain DateTime is only the last edit.
    (_TAG.DateTimeOriginal, _TAG.SubsecTimeOriginal, _TAG.OffsetTimeOriginal),
    (_TAG.DateTimeDigitized, _TAG.SubsecTimeDigitized, _TAG.OffsetTimeDigitized),
)
ZONE_HOURS = (*range(-12, 15), -9.5, -3.5, -2.5, 3.5, 4.5, 5.5, 5.75, 6.5, 8.75, 9.5, 10.5, 12.75, 13.75)
MAX_FIX_AGE_S = 300  # the GPS clock is that of the last fix
UTC_WITHIN_DEGREES = 30  # of Greenwich


def exif_time(exif: Image.Exif) -> datetime | None:
    """Naive, unless an offset or the GPS clock gives its zone."""
    tags = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
    times = (_time(*(_text(tags.get(tag)) for tag in names)) for names in _DATES)
    time = next(filter(None, times), None)
    if time is None or time.tzinfo:
        return time
    return time.replace(tzinfo=_zone_by_gps(time, exif))


def exif_position(exif: Image.Exif) -> LatLon | None:
    gps = exif.get_ifd(ExifTags.IFD.GPSInfo)
    try:
        latitude, longitude = _sexagesimal(gps[_GPS.GPSLatitude]), _sexagesimal(gps[_GPS.GPSLongitude])
    except (KeyError, TypeError, ValueError):
        return None
    if _text(gps.get(_GPS.GPSLatitudeRef)).upper().startswith("S"):
        latitude = -latitude
    if _text(gps.get(_GPS.GPSLongitudeRef)).upper().startswith("W"):
        longitude = -longitude
    return position(round(latitude, 7), round(longitude, 7))


def apple_identifiers(exif: Image.Exif) -> frozenset[str]:
    """The UUIDs in an iPhone's maker note. A Live Photo's clip has one of them too."""
    note = _text(exif.get_ifd(ExifTags.IFD.Exif).get(_TAG.MakerNote))
    found = re.findall(r"[0-9A-F]{8}(?:-[0-9A-F]{4}){3}-[0-9A-F]{12}", note.upper())
    return frozenset(found if note.startswith("Apple") else ())


def _time(date: str, fraction: str, offset: str) -> datetime | None:
    fraction = f".{fraction}" if fraction.isdigit() else ""
    offset = offset if re.fullmatch(r"[+-]\d\d:\d\d", offset) else ""
    try:
        return datetime.fromisoformat(_iso_day(date) + date[10:19] + fraction + offset)
    except (ValueError, OverflowError):
        return None


def _zone_by_gps(time: datetime, exif: Image.Exif) -> timezone | None:
    """The camera's clock is local and the GPS clock is UTC, so they differ by the zone."""
    gps = exif.get_ifd(ExifTags.IFD.GPSInfo)
    try:
        midnight = datetime.fromisoformat(_iso_day(_text(gps[_GPS.GPSDateStamp]))).replace(tzinfo=UTC)
        fixed_at = midnight + timedelta(hours=_sexagesimal(gps[_GPS.GPSTimeStamp]))
    except (KeyError, TypeError, ValueError, OverflowError):
        return None
    ahead_s = (time.replace(tzinfo=UTC) - fixed_at).total_seconds()
    hours = min(ZONE_HOURS, key=lambda each: abs(each * 3600 - ahead_s))
    _, longitude = exif_position(exif) or (0, 0)
    both_are_local = hours == 0 and abs(longitude) > UTC_WITHIN_DEGREES  # as some phones write them
    if both_are_local or abs(hours * 3600 - ahead_s) > MAX_FIX_AGE_S:
        return None
    return timezone(timedelta(hours=hours))


def _sexagesimal(value: Any) -> float:
    """Degrees or hours, from those with minutes and seconds. A part that is not used may be 0/0."""
    parts = value if isinstance(value, tuple) else (value,)
    return sum(float(part) / 60**place for place, part in enumerate(parts) if getattr(part, "denominator", 1))


def _iso_day(date: str) -> str:
    return re.sub("[:/.]", "-", date[:10])


def _text(value: object) -> str:
    text = value.decode("latin-1") if isinstance(value, bytes) else str(value or "")
    return text.strip("\0 ")
