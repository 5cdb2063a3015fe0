from contextlib import suppress
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from egomem import InputError
from egomem.query.times import parse_duration, parse_time, parse_zone, take_period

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
    _, period, _ = take_period(f"my keys since {text}", NOW)
    assert parse_time(text, BERLIN, NOW) == period.after


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("June 2023", "2023-06-01 00:00"),
        ("2024-06", "2024-06-01 00:00"),
        ("June", "2024-06-01 00:00"),
        ("this week", "2024-07-01 00:00"),
        ("last month", "2024-06-01 00:00"),
        ("today at 9", "2024-07-03 09:00"),
        ("Yesterday, 18", "2024-07-02 18:00"),
        ("yesterday at 9.30", "2024-07-02 09:30"),
        ("day before yesterday", "2024-07-01 00:00"),
        ("monday at 9", "2024-07-01 09:00"),
        ("2 days ago at 9", "2024-07-01 09:00"),
        ("June 25, 2024 at 9", "2024-06-25 09:00"),
        ("25.06.2024", "2024-06-25 00:00"),
        ("25.6.24", "2024-06-25 00:00"),
    ],
)
@settings(max_examples=5)
@given(clock=st.times())
def test_what_a_time_leaves_out_is_not_taken_from_the_present(text, expected, clock):
    now = datetime.combine(NOW.date(), clock, BERLIN)
    assert parse_time(text, BERLIN, now) == datetime.fromisoformat(expected).replace(tzinfo=BERLIN)


@pytest.mark.parametrize("text", ["the 25th", "01.02.", "18.30", "June 2024 18:00"])
def test_a_time_without_a_clear_day_or_month_is_refused(text):
    with pytest.raises(InputError, match="2024-07-01"):
        parse_time(text, BERLIN, NOW)


@given(st.integers(0, 99), st.sampled_from(["{}mo", "{} months", "{}MO"]))
def test_mo_is_months_and_m_is_minutes(count, pattern):
    assert parse_duration(pattern.format(count)) == timedelta(days=31 * count)
    assert parse_duration(f"{count}m") == timedelta(minutes=count)
    assert parse_duration(f"1mo{count}m") == timedelta(days=31, minutes=count)
