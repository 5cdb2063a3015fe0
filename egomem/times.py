"""Times and zones as people type them."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from numbers import Real
from zoneinfo import ZoneInfo

from egomem.errors import InputError

MAX_CHARS = 100
_UNIT_S = {"w": 604_800, "d": 86_400, "h": 3600, "m": 60, "s": 1}
YEARS = range(1971, 2200)


def local_zone() -> tzinfo:
    from tzlocal import get_localzone

    try:
        return get_localzone()
    except (KeyError, ValueError):  # a TZ setting that names no zone still gives an offset
        return timezone(datetime.now().astimezone().utcoffset() or timedelta())


def parse_zone(name: str | tzinfo | None) -> tzinfo:
    """A zone from a name such as Europe/Berlin or an offset such as +02:00; by default this computer's."""
    if name is None:
        return local_zone()
    if isinstance(name, tzinfo):
        return name
    try:
        if found := re.fullmatch(r"(?:UTC|GMT)?([+-])(\d\d?):?([0-5]\d)?", name.strip(), re.IGNORECASE):
            offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
            return timezone(-offset if found[1] == "-" else offset)
        return ZoneInfo(name.strip())
    except (KeyError, ValueError, OSError):
        raise InputError(
            f"{name!r} is not a time zone. Give a name such as Europe/Berlin, or an offset such as +02:00."
        ) from None


def parse_time(
    value: str | datetime | float, zone: tzinfo | None = None, now: datetime | None = None
) -> datetime:
    """An aware time from ISO 8601, a phrase, or seconds since 1970. With no zone, it is in `zone`."""
    zone = zone or local_zone()
    if isinstance(value, str):
        time = _read(value.strip(), now or datetime.now(zone))
    elif isinstance(value, datetime):
        time = value
    else:
        time = datetime.fromtimestamp(value, zone) if isinstance(value, Real) and 0 <= value < 1e10 else None
    if time is None or time.year not in YEARS:
        raise InputError(
            f"Cannot read {str(value)[:MAX_CHARS]!r} as a time. "
            "Write it like 2024-07-01T18:30, 'yesterday 18:00' or '2 hours ago'."
        )
    return time if time.tzinfo else time.replace(tzinfo=zone)


def parse_duration(value: str | timedelta) -> timedelta:
    """From text such as 30d, 2 weeks or -1h30m."""
    if isinstance(value, timedelta):
        return value
    text = value.strip().lower()
    part = (
        r"(\d{1,6}(?:\.\d+)?) ?(w(?:eeks?)?|d(?:ays?)?|h(?:ours?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?) ?"
    )
    if len(text) > MAX_CHARS or not re.fullmatch(rf"[+-]?(?:{part})+", text):
        raise InputError(
            f"Cannot read {value[:MAX_CHARS]!r} as a length of time. Write it like 30d, 12h or 1h30m."
        )
    seconds = sum(float(number) * _UNIT_S[unit[0]] for number, unit in re.findall(part, text))
    if seconds > len(YEARS) * 365 * _UNIT_S["d"]:
        raise InputError(f"{value!r} is longer than any memory. Write it like 30d, 12h or 1h30m.")
    return timedelta(seconds=-seconds if text[0] == "-" else seconds)


def _read(text: str, now: datetime) -> datetime | None:
    if not text or len(text) > MAX_CHARS:
        return None
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        if re.match(r"\d{4}-\d\d-\d\d", text) and not _is_date(text[:10]):
            return None  # the date library would swap the day and the month
    if found := re.match(r"(\d\d?)[/.-](\d\d?)(?:[/.-]\d+|$|\s(?![ap]m))", text):
        first, second = int(found[1]), int(found[2])
        if first != second and max(first, second) <= 12:
            raise InputError(f"{text!r} could be day/month or month/day. Write it like 2024-07-01.")
    if re.fullmatch(r"[\d.]+", text):  # the date library would take it for a month
        return None
    import dateparser  # slow to import, and ISO times do without it

    base = now.replace(tzinfo=None)
    # It would take today's weekday for that of a week ago.
    text = re.sub(
        rf"^(?:on )?(?:{now:%A}|{now:%a})(?=$|,? (?:at )?\d\d?(?::| ?[ap]m))",
        "today",
        text,
        flags=re.IGNORECASE,
    )
    if text.lower() in ("today", "yesterday"):  # the day from its beginning, not this time of that day
        base = base.replace(hour=0, minute=0, second=0, microsecond=0)
    try:
        settings = {"PREFER_DATES_FROM": "past", "RELATIVE_BASE": base}
        time: datetime | None = dateparser.parse(text, languages=["en"], settings=settings)
    except (ValueError, OverflowError):
        return None
    return time


def _is_date(text: str) -> bool:
    try:
        datetime.fromisoformat(text)
    except ValueError:
        return False
    return True
