from contextlib import suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from egomem import InputError
from egomem.query.times import parse_time, parse_zone, take_period

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2024, 7, 3, 12, 30, tzinfo=BERLIN)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024-07-01T18:30:00Z", "2024-07-01T18:30:00+00:00"),
        ("2024-01-01 18:30", "2024-01-01T18:30:00+01:00"),
        ("yesterday 18:00", "2024-07-02T18:00:00+02:00"),
        ("today", "2024-07-03T00:00:00+02:00"),
        ("2 hours ago", "2024-07-03T10:30:00+02:00"),
        ("monday", "2024-07-01T00:00:00+02:00"),
        ("9:15", "2024-07-03T09:15:00+02:00"),
        ("25.06.2024 08:00", "2024-06-25T08:00:00+02:00"),
    ],
)
def test_times(text, expected):
    assert parse_time(text, BERLIN, NOW).isoformat() == expected


@pytest.mark.parametrize("text", ["", "soonish", "2024-13-01", "01/02/2024", "0001-01-01"])
def test_unclear_times_are_refused(text):
    with pytest.raises(InputError, match="2024-07-01"):
        parse_time(text, BERLIN, NOW)


@pytest.mark.parametrize(
    ("name", "hours"), [("Europe/Berlin", 2), ("UTC", 0), ("-08:00", -8), ("UTC+5:30", 5.5)]
)
def test_zones(name, hours):
    assert NOW.astimezone(parse_zone(name)).utcoffset().total_seconds() == hours * 3600


@pytest.mark.parametrize("name", ["Mars/Olympus", "", "+25:00", "Europe"])
def test_unknown_zones_are_refused(name):
    with pytest.raises(InputError, match="not a time zone"):
        parse_zone(name)


@given(st.datetimes(datetime(1980, 1, 1), datetime(2100, 1, 1), timezones=st.just(UTC)))  # noqa: DTZ001
def test_iso_times_come_back_unchanged(time):
    assert parse_time(time.isoformat(), BERLIN) == time


@given(st.text("0123456789:-/.TZ+ agoyesterd", max_size=25))
def test_any_text_gives_an_aware_time_or_a_message(text):
    with suppress(InputError):
        assert parse_time(text, BERLIN, NOW).utcoffset() is not None


@pytest.mark.parametrize(
    ("text", "expected"), [("Friday", "05 00:00"), ("friday 10:00", "05 10:00"), ("Thursday", "04 00:00")]
)
def test_todays_weekday_is_today(text, expected):
    assert f"{parse_time(text, UTC, datetime(2024, 7, 5, 15, tzinfo=UTC)):%d %H:%M}" == expected


def test_a_bare_number_is_no_time():
    with pytest.raises(InputError):
        parse_time("9")


@pytest.mark.parametrize(
    "text", ["monday last week", "monday around 3pm", "the past year", "half an hour ago"]
)
def test_an_option_reads_a_time_as_a_question_does(text):
    _, period = take_period(f"my keys since {text}", NOW)
    assert parse_time(text, BERLIN, NOW) == period.after
