"""The grammar of time, for an option such as `--after yesterday` and for the words of a question.

>>> take_period("where was my wallet yesterday morning", now)
('where was my wallet', Period(<yesterday 05:00>, <yesterday 12:00>), False)

dateparser reads the dates. The patterns here find them, since its own search takes "sat" and "may" for
dates, and add the parts of a day and the ranges, which it lacks.
"""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import reduce
from numbers import Real
from zoneinfo import ZoneInfo

from egomem.errors import InputError
from egomem.query.rewording import rewritten
from egomem.records import Period
from egomem.system.clock import local_zone
from egomem.system.lazy import lazy_import

dateparser = lazy_import("dateparser")

MAX_CHARS = 100
YEARS = range(1971, 2200)
# In hours from the day's midnight. They overlap, as people's ideas of them do.
PARTS_OF_DAY = {
    "morning": (5, 12),
    "afternoon": (12, 18),
    "evening": (17, 24),
    "night": (18, 30),
    "breakfast": (6, 10),
    "lunch": (12, 14),
    "lunchtime": (12, 14),
    "dinner": (18, 21),
}
AROUND = timedelta(minutes=30)
_DAY = timedelta(days=1)
_COUNTS = {"a": 1, "an": 1, "half an": 0.5, "a couple of": 2, "couple of": 2, "a few": 4, "few": 4}
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
_COUNTS |= {word: number for number, word in enumerate(_NUMBERS.split(), 1)}
_COUNTS |= {"half": 0.5, "fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "ninety": 90}
_UNIT_S = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800, "mo": 2_678_400, "y": 31_622_400}

_COUNT = rf"(?:\d{{1,4}}(?:\.\d+)?|{'|'.join(sorted(_COUNTS, key=len, reverse=True))})"
_UNIT = r"(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|week|month|year)s?"
_LENGTH = (
    r"(\d{1,6}(?:\.\d+)?) ?"
    r"(mo(?:nths?)?|w(?:eeks?)?|d(?:ays?)?|h(?:ours?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?) ?"
)
_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|"
    r"oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_NTH = r"\d\d?(?:st|nd|rd|th)?"
_DATE = (
    rf"(?:(?:earlier )?today|(?:the )?day before yesterday|yesterday|"
    rf"{_WEEKDAY} last week|(?:last |this )?{_WEEKDAY}|"
    rf"{_COUNT} days? ago|(?:(?:the )?{_NTH} (?:of )?{_MONTH}|{_MONTH} (?:the )?{_NTH})(?: \d{{4}})?|"
    r"\d{4}-\d\d-\d\d|\d\d?/\d\d?(?:/\d{2,4})?|\d\d?\.\d\d?\.\d{2,4})"
)
_DATE_BEGINS = rf"(?:the )?{_NTH} (?:of )?{_MONTH}\b|{_MONTH} \d|\d{{4}}-"
_PART = rf"(?:{'|'.join(sorted(PARTS_OF_DAY, key=len, reverse=True))})"
_CLOCK = r"(?:\d\d?(?:[:.]\d\d){0,2} ?(?:[ap]m|o'clock)|\d\d?(?::\d\d){1,2}|\bnoon|midday|midnight)"
_HOUR = r"\d\d?(?![\d:])"  # a bare number is a time only after "at", "before" and the like
_NEAR = r"(?:at about|at around|at|around|about)"
_WEEKS = (
    r"(?:(?:this|last|the past|the(?= weekend)) (?:weekend|week|month|year)|"
    rf"(?:in|(?<=before )|(?<=after )|(?<=since )) ?(?:{_MONTH}(?: \d{{4}})?|(?:19|20)\d\d))"
)
_PIECE = (
    rf"(?:{_DATE}|(?:earlier )?this {_PART}|last night|tonight|(?:in the|at|during) {_PART}|"
    rf"(?:{_NEAR} )?{_CLOCK}|{_NEAR} {_HOUR})"
)
_POINT = rf"(?:{_WEEKS}|{_PIECE}(?: (?:on )?{_PIECE}| {_PART}){{0,3}}|(?:about )?{_COUNT} {_UNIT} ago)"
_END = rf"(?:{_POINT}|{_HOUR}(?: {_PIECE})?|{_PART}(?: (?:on )?{_DATE})?)"
_LIMIT = (
    rf"(?:between|from) (?P<first>{_END}) (?:and|to|until|till) (?P<last>{_END})|"
    rf"(?P<side>before|after|since|until|till|up to) (?P<edge>{_END})|"
    rf"(?:(?:in|within|during|over|for) the (?:last|past)|the past|last(?= {_COUNT} )) "
    rf"(?:(?P<count>{_COUNT}) )?(?P<unit>{_UNIT})|"
    rf"(?:on |during |over |at (?=the weekend))?(?P<point>{_POINT})"
)
# A time ends or begins its clause. That leaves "my Sunday shoes" and "yesterday's paper" alone.
_FOLLOWS = (
    r"$| (?:in|at|on|before|after|since|until|between|from|when|while|where|where's|what|did|was|have|and|"
    r"please|thanks|again|for|last|first)\b"
)
_PHRASE = re.compile(rf"(?:^|(?<= ))(?<!\bmy )(?<!\bthe )(?<!\bour )(?:and )?(?:{_LIMIT})(?={_FOLLOWS})")
_SPELLINGS = {
    r"(?<=\d{4}-\d\d-\d\d)t(?=\d)": " ",
    rf"\b(?:{_WEEKDAY}|mon|tue|wed|thu|fri|sat|sun) (?={_DATE_BEGINS})": "",
    r"\b(on|last|before|after|since) (mon|tues|thurs|fri|sun)\b": r"\1 \2day",
    rf"\blast week (?:on )?({_WEEKDAY})": r"\1 last week",
    rf"\b(?:early|late|some ?time) (?=last |this |yesterday|today|on {_WEEKDAY}|in the {_PART})": "",
    rf"\baround (?={_PART})": "at ",
    r"\b(last|past) (\d+)h\b": r"\1 \2 hours",
}
_NAMED_DAY = rf"(?:today|yesterday|tomorrow|{_WEEKDAY}|ago)"
_BARE_HOUR = r"(?i)\b(at|around|about) (\d\d?)(?![\d:.]| ?(?:[ap]\.?m|o'clock))"
# A number, a day without its month, or a clock time without its day. dateparser would make up the rest.
_WITH_A_HOLE = rf"\d*\.?\d*|(?:on )?(?:the )?{_NTH}|(?:{_MONTH},? (?:\d{{4}},? )?|\d{{4}},? )(?:at )?{_CLOCK}"
_OPTION_SPELLINGS = {
    rf"(?i)\b({_NAMED_DAY}),? (?:at )?(\d\d?)h?$": r"\1 at \2",
    rf"(?i)\b(at|{_NAMED_DAY},?) (\d\d?)\.(\d\d)(?![\d.])": r"\1 \2:\3",
}
_UNREAD = re.compile(
    rf"(?:^| )(?:(?<!^)(?<!my )(?<!the )(?:before|after|since|until|during) .+|"
    r"(?:at|around|about) (?:half|quarter|\d).*|a while ago|the other day|"
    r"(?:this|last|in the) (?:spring|summer|autumn|fall|winter)|"
    rf"(?:on|in) (?:the )?(?:{_NTH}|{_MONTH}|{_WEEKDAY}|wed|sat|tue|thu)|"
    rf"\w+ {_UNIT} ago|yesterday|today|tomorrow|"
    rf"(?:in the )?(?:last|past|next) (?:\w+ ){{0,2}}{_UNIT})$"
)


def both(one: Period, other: Period) -> Period:
    if (period := one & other).is_empty:
        raise InputError(
            f"After {period.after:%Y-%m-%d %H:%M} and before {period.before:%Y-%m-%d %H:%M} leaves no time "
            "to search. Name one range, such as 'yesterday morning'."
        )
    return period


def parse_period(after: datetime | str | None, before: datetime | str | None) -> Period:
    period = Period.between(*(None if each is None else parse_time(each) for each in (after, before)))
    if period.is_empty:
        raise InputError(f"--after ({period.after:%Y-%m-%d %H:%M:%S}) is later than --before. Swap them.")
    return period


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


def time_or_now(time: datetime | str | float | None) -> datetime:
    return datetime.now(local_zone()) if time is None else parse_time(time)


def parse_time(
    value: str | datetime | float, zone: tzinfo | None = None, now: datetime | None = None
) -> datetime:
    """An aware time from ISO 8601, a phrase, or seconds since 1970. With no zone, it is in `zone`."""
    zone = zone or local_zone()
    now = now or datetime.now(zone)
    moment = value if isinstance(value, datetime) else None
    if isinstance(value, str) and len(text := value.strip()) <= MAX_CHARS:
        moment = _read_option(rewritten(text, _OPTION_SPELLINGS), now)
    elif isinstance(value, Real) and 0 <= value < 1e10:
        moment = datetime.fromtimestamp(float(value), zone)
    return _checked(moment, value, zone)


def parse_day(text: str, now: datetime) -> date:
    words = text.strip().lower()
    day = _day_in(words, now) if re.fullmatch(_DATE, words) else None
    return (day or parse_time(text, now.tzinfo, now).astimezone(now.tzinfo)).date()


def parse_duration(value: str | timedelta) -> timedelta:
    """From text such as 30d, 2 weeks or -1h30m. 6m is six minutes, and 6mo six months of 31 days."""
    if isinstance(value, timedelta):
        return value
    text = value.strip().lower()
    if len(text) > MAX_CHARS or not re.fullmatch(rf"[+-]?(?:{_LENGTH})+", text):
        raise InputError(
            f"Cannot read {value[:MAX_CHARS]!r} as a length of time. Write it like 6mo, 30d, 12h or 1h30m."
        )
    seconds = sum(float(number) * _unit_s(unit) for number, unit in re.findall(_LENGTH, text))
    if seconds > len(YEARS) * 365 * _UNIT_S["d"]:
        raise InputError(f"{value!r} is longer than any memory. Write it like 30d, 12h or 1h30m.")
    return timedelta(seconds=-seconds if text[0] == "-" else seconds)


def unread_time(text: str) -> str:
    """The words at the end that seem to be a time. They must not be taken for part of a thing's name."""
    found = _UNREAD.search(text)
    return found[0].strip() if found else ""


def without_times(text: str) -> str:
    return " ".join(_PHRASE.sub("", rewritten(text, _SPELLINGS)).split())


def take_period(text: str, now: datetime) -> tuple[str, Period, bool]:
    """The lower-case text without its times, the range that they name, and whether that is "at 3pm"."""
    spelled = rewritten(text, _SPELLINGS)
    if not (limits := list(_PHRASE.finditer(spelled))):
        return text, Period(), False
    # In "yesterday before noon" the day lends its date to the clock.
    points = [each["point"] for each in limits if each["point"]]
    days = [_point(each, now) for each in points if not _clock_in(each)]
    day = _midnight(days[0][0]) if days and days[0][1] - days[0][0] <= _DAY else None
    part = next((found[1] for each in points if (found := re.search(rf"({_PART})$", each))), "")
    periods = [_period(limit, now, day, part) for limit in limits]
    is_instant = any(limit["point"] and not each.after for limit, each in zip(limits, periods, strict=True))
    return without_times(text), reduce(both, periods), is_instant


def _period(limit: re.Match[str], now: datetime, day: datetime | None, part: str) -> Period:
    """`day` and `part` are what the rest of the question says, as in "last night after 10"."""
    if limit["unit"]:
        return Period.between(after=_earlier(now, limit["count"] or "1", limit["unit"]))
    if limit["first"]:
        return _between(limit["first"], limit["last"], now, day)
    if limit["side"]:
        edge = f"{limit['edge']} {part}" if _clock_in(limit["edge"]) else limit["edge"]
        if limit["side"] in ("after", "since") and not part:  # the midnight that begins the day
            edge = edge.replace("midnight", "0:00")
        begin, end = _point(edge, now, day)
        sides = {
            "before": Period.between(before=begin),
            "after": Period.between(after=end),
            "since": Period.between(after=begin),
        }
        return sides.get(limit["side"], Period.between(before=end))
    begin, end = _point(limit["point"], now, day)
    if begin < end:
        return Period.between(begin, end)
    if re.search(r"\b(?:around|about)\b", limit["point"]):
        return Period.between(begin - AROUND, end + AROUND)
    # Where a thing was then is where it was last seen by then.
    return Period.between(before=end + timedelta(minutes=1))


def _between(first: str, last: str, now: datetime, day: datetime | None) -> Period:
    day = day or _day_in(first, now) or _day_in(last, now)
    begin = _point(first, now, day)[0]
    end = _point(last, now, _midnight(begin) if _clock_in(last) else day)[1]
    half = _DAY / 2
    if _is_twelve_hour(first) and _clock_in(last):  # "between 2 and 4pm"
        begin = end - ((end - begin) % half or half)
    elif _is_twelve_hour(last):
        end = begin + ((end - begin) % half or half)
    elif end < begin and re.search(_WEEKDAY, first):  # this week's has come, and the other's has not
        begin -= 7 * _DAY
    elif end < begin and _clock_in(last):
        end += _DAY
    return Period.between(begin, end)


def _point(text: str, now: datetime, day: datetime | None = None) -> tuple[datetime, datetime]:
    """Where a day, a part of one or an instant begins and ends. With no day, the latest that has begun."""
    if re.fullmatch(rf"{_WEEKS}|{_MONTH}(?: \d{{4}})?|\d{{4}}", text):
        return _calendar(text, now)
    if (ago := re.fullmatch(rf"(?:about )?({_COUNT}) ({_UNIT}) ago", text)) and ago[2][0] != "d":
        then = _earlier(now, ago[1], ago[2])
        return (then, then) if _unit_s(ago[2]) < _UNIT_S["d"] else (_midnight(then), _midnight(then) + _DAY)
    day = _day_in(text, now) or day
    part = re.search(rf"\b(?:to)?({_PART})\b", text)
    hours = PARTS_OF_DAY[part[1]] if part else (0, 24)
    clock = _clock_in(text)
    starts = _readings(clock, hours) if clock else [timedelta(hours=hours[0])]
    days = [day] if day else [_midnight(now), _midnight(now) - _DAY]
    times = [each + start for each in days for start in starts]
    if day and len(times) > 1:  # "at 3" on a named day is in waking hours
        times = [each for each in times if 7 <= each.hour < 19]
    begin = max((each for each in times if each <= now), default=times[0])
    return begin, begin if clock else begin + timedelta(hours=hours[1] - hours[0])


def _day_in(text: str, now: datetime) -> datetime | None:
    today = _midnight(now)
    if "last night" in text:
        return today - _DAY
    if re.search(rf"\btonight|this {_PART}", text):
        return today - _DAY if now.hour < PARTS_OF_DAY["morning"][0] and "morning" not in text else today
    if not (found := re.search(rf"(?<![\d:])(?:{_DATE})(?![\d:])", text)):
        return None
    if found[0].endswith("last week"):
        week = (_calendar("last week", now)[0] + days * _DAY for days in range(7))
        return next(day for day in week if found[0].startswith(f"{day:%A}".lower()))
    words = re.sub(r"\b(?:the|of|last|this|earlier) ", "", found[0])
    if ago := re.fullmatch(rf"({_COUNT}) days? ago", words):
        return today - round(_number(ago[1])) * _DAY
    if words == f"{now:%A}".lower() and "last" in found[0]:
        return today - 7 * _DAY
    return _midnight(_checked(_read_date(words, now), words, now.tzinfo))


def _read_option(text: str, now: datetime) -> datetime | None:
    """A stretch stands for its beginning."""
    words = text.lower()
    is_point = re.fullmatch(_POINT, words)
    # dateparser would take "this week" for now, and the 9 of "monday at 9" for September.
    misread = is_point and (re.fullmatch(_WEEKS, words) or re.search(_BARE_HOUR, words))
    if not misread and (moment := _read_date(re.sub(_BARE_HOUR, r"\1 \2:00", text), now)):
        return moment
    return _point(words, now)[0].replace(tzinfo=None) if is_point else None


def _read_date(text: str, now: datetime) -> datetime | None:
    """A date, perhaps with a clock time. Most of this keeps dateparser from guessing."""
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if found := re.match(r"(\d\d?)[/.-](\d\d?)(?:[/.-]\d+|\.?$|\.?\s(?![ap]m))", text):
        first, second = int(found[1]), int(found[2])
        if first != second and max(first, second) <= 12:
            raise InputError(f"{text!r} could be day/month or month/day. Write it like 2024-07-01.")
    if re.fullmatch(_WITH_A_HOLE, text.lower()):
        return None
    # It would take today's weekday for that of a week ago.
    todays_weekday = rf"^(?:on )?(?:{now:%A}|{now:%a})(?=$|,? (?:at )?\d\d?(?::| ?[ap]m))"
    text = re.sub(todays_weekday, "today", text, flags=re.IGNORECASE)
    # What is left out is the beginning of the day, month or year, not that of the present moment.
    base = _midnight(now) if re.search("today|yesterday|tomorrow", text.lower()) else now
    settings = {"PREFER_DATES_FROM": "past", "RELATIVE_BASE": base.replace(tzinfo=None)}
    if re.search(rf"\b{_MONTH}\b|(?<![\d:+-])\d{{4}}", text.lower()):
        settings |= {"PREFER_DAY_OF_MONTH": "first", "PREFER_MONTH_OF_YEAR": "first"}
    if re.match(r"\d\d?\.\d\d?\.", text) and int(text.split(".")[1]) <= 12:
        settings["DATE_ORDER"] = "DMY"
    try:
        if re.match(r"\d{4}-\d\d-\d\d", text):
            date.fromisoformat(text[:10])  # it would mend an impossible date by swapping day and month
        moment: datetime | None = dateparser.parse(text, languages=["en"], settings=settings)
    except (ValueError, OverflowError):
        return None
    return moment


def _checked(moment: datetime | None, written: object, zone: tzinfo | None) -> datetime:
    if moment is None or moment.year not in YEARS:
        raise InputError(
            f"Cannot read {str(written)[:MAX_CHARS]!r} as a time. "
            "Write it like 2024-07-01T18:30, 'yesterday 18:00' or '2 hours ago'."
        )
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def _clock_in(text: str) -> str | None:
    found = re.search(rf"{_CLOCK}|\b\d\d?\b(?! {_UNIT})", re.sub(_DATE, "", text))
    return found[0] if found else None


def _is_twelve_hour(text: str) -> bool:
    clock = _clock_in(text)
    return bool(clock and not re.search(_PART, text) and len(_readings(clock, (0, 24))) > 1)


def _readings(clock: str, hours: tuple[int, int]) -> list[timedelta]:
    """What a clock time can mean, counted from midnight."""
    if clock in ("noon", "midday", "midnight"):
        return [timedelta(hours=24 if clock == "midnight" else 12)]
    hour, minute, second = [*map(int, re.findall(r"\d+", clock)), 0, 0][:3]
    half = clock[-2:] if clock.endswith(("am", "pm")) else None
    if hour > (12 if half else 24) or minute > 59 or second > 59:
        raise InputError(f"{clock!r} is not a time of day. Write it like 18:30 or 6pm.")
    if half:
        options = [hour % 12 + (12 if half == "pm" else 0)]
    else:
        options = [hour % 12, hour % 12 + 12] if 1 <= hour <= 12 and clock[0] != "0" else [hour]
    fitting = [each + late for each in options for late in (0, 24) if hours[0] <= each + late < hours[1]]
    return [timedelta(hours=each, minutes=minute, seconds=second) for each in fitting or options]


def _calendar(text: str, now: datetime) -> tuple[datetime, datetime]:
    if not re.search(r"week|month|year", text):
        month, year = re.search(_MONTH, text), re.search(r"\d{4}", text)
        first = f"1 {month[0] if month else 'january'} {year[0] if year else ''}"
        begin = _checked(_read_date(first, now), first, now.tzinfo)
        return begin, (begin + (31 if month else 366) * _DAY).replace(day=1)
    which, unit = text.rsplit(" ", 1)
    today = _midnight(now)
    if unit == "weekend":
        saturday = today - (today.weekday() + 2) % 7 * _DAY
        if which == "last" and today.weekday() >= 5:
            saturday -= 7 * _DAY
        return saturday, saturday + 2 * _DAY
    if which == "the past":
        return _earlier(now, "1", unit), now

    def start_of(day: datetime) -> datetime:
        if unit == "week":
            return day - day.weekday() * _DAY
        return day.replace(day=1, month=day.month if unit == "month" else 1)

    return (start_of(start_of(today) - _DAY), start_of(today)) if which == "last" else (start_of(today), now)


def _earlier(now: datetime, count: str, unit: str) -> datetime:
    seconds = min(_number(count) * _unit_s(unit), now.timestamp() - _UNIT_S["y"])
    return (now.astimezone(UTC) - timedelta(seconds=seconds)).astimezone(now.tzinfo)


def _unit_s(unit: str) -> int:
    return _UNIT_S.get(unit[:2]) or _UNIT_S[unit[0]]


def _number(count: str) -> float:
    return float(_COUNTS.get(count, count))


def _midnight(moment: datetime) -> datetime:
    return datetime.combine(moment.date(), time(), moment.tzinfo)
