"""The parsers written here: what was written is read back, and nothing makes them crash."""

import json
import struct
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from egomem import InputError
from egomem.query.times import parse_duration
from egomem.sources.metadata import gpmf
from egomem.sources.metadata.avchd import avchd_time
from egomem.sources.metadata.file_names import Chapter, day_in_name, gopro_chapter, time_in_name
from egomem.sources.metadata.start_time import clock_of
from egomem.sources.metadata.subtitles import parse_subtitles
from egomem.sources.metadata.takeout import Takeout, parse_takeout
from egomem.sources.metadata.track import Fix, Track, iso6709
from egomem.sources.metadata.xmp import xmp_time
from tests.footage import START

times = st.integers(1_000_000_000, 1_700_000_000).map(lambda seconds: datetime.fromtimestamp(seconds, UTC))
positions = st.tuples(st.integers(-89_0000, 89_0000), st.integers(-179_0000, 179_0000).filter(bool)).map(
    lambda pair: (pair[0] / 1e4, pair[1] / 1e4)
)


def record(key, kind, body):
    return struct.pack(">4scBH", key, kind, 1, len(body)) + body + b"\0" * (-len(body) % 4)


def payload(version, time, position, fix=3):
    scaled = [round(degrees * 1e7) for degrees in position]
    if version == 5:
        stream = record(b"GPSF", b"L", struct.pack(">L", fix)) + record(
            b"GPSU", b"U", f"{time:%y%m%d%H%M%S}.000".encode()
        )
        stream += record(b"SCAL", b"l", struct.pack(">5l", 10**7, 10**7, 1000, 1000, 100))
        stream += record(b"GPS5", b"l", struct.pack(">5l", *scaled, 0, 0, 0))
    else:
        since = time - datetime(2000, 1, 1, tzinfo=UTC)
        stream = record(b"SCAL", b"l", struct.pack(">9l", 10**7, 10**7, 1000, 1000, 100, 1, 1000, 100, 1))
        stream += record(
            b"GPS9", b"?", struct.pack(">7l2H", *scaled, 0, 0, 0, since.days, since.seconds * 1000, 150, fix)
        )
    other = record(b"STRM", b"\0", record(b"SCAL", b"s", b"\0\7") + record(b"ACCL", b"s", b"123456"))
    return record(b"DEVC", b"\0", other + record(b"STRM", b"\0", stream))


@given(st.sampled_from([5, 9]), times, positions)
def test_gpmf_is_read_back(version, time, position):
    assert gpmf.parse_payload(payload(version, time, position), 2.0) == Fix(2.0, position, time.timestamp())
    assert gpmf.parse_payload(payload(version, time, position, fix=0), 2.0) is None


@given(st.sampled_from([5, 9]), st.integers(0, 150), st.binary(max_size=8), st.integers(0, 200))
def test_damaged_gpmf_gives_a_fix_or_nothing(version, at, noise, length):
    whole = payload(version, START, (48.1, 11.5))
    fix = gpmf.parse_payload((whole[:at] + noise + whole[at + len(noise) :])[:length], 0.0)
    assert fix is None or fix.position is None or abs(fix.position[0]) <= 90


@pytest.mark.parametrize(
    ("setting", "speed"),
    [(b"2_1SEC", 15), (b"0_5SEC", 15), (b"2MIN", 3600), (b"10SEC", 300), (b"5X", 5), (b"AUTO", None)],
)
def test_gopro_time_lapse_settings(tmp_path, setting, speed):
    (tmp_path / "a").write_bytes(record(b"RATE", b"c", setting))
    assert gpmf.lapse_speed(tmp_path / "a", 30) == speed


def test_a_stray_first_gps_time_does_not_move_the_start():
    fixes = [Fix(at_s, None, START.timestamp() + at_s - 40 * (at_s == 0)) for at_s in range(11)]
    assert clock_of(fixes, UTC) == (START, ())


def test_a_time_lapse_that_changes_speed_follows_the_gps_clock():
    elapsed_s = [0, 10, 20, 30, 60, 90, 120]
    start, pace = clock_of(
        [Fix(at, None, START.timestamp() + each) for at, each in enumerate(elapsed_s)], UTC
    )
    assert (start, pace) == (START, tuple(enumerate(elapsed_s))[1:])


@pytest.mark.filterwarnings("error")  # a warning for each cue would flood the terminal
@given(
    st.sampled_from(
        [
            '<font size="36">SrtCnt : 1\n{t:%Y-%m-%d %H:%M:%S},000,123\n'
            "[latitude: {lat}] [longitude: {lon}] </font>",
            "{t:%Y-%m-%d %H:%M:%S}.000\n[latitude : {lat}] [longtitude : {lon}]",
            "HOME(1.5,2.5) {t:%Y.%m.%d %H:%M:%S}\nGPS({lon},{lat},16) BAROMETER:1.9",
            "{t:%Y.%m.%d %H:%M:%S}\nGPS({lat},{lon},0.0M) BAROMETER:0.3M",
        ]
    ),
    times,
    positions,
)
def test_dji_subtitles_are_read_back(cue, time, position):
    text = "1\n00:00:01,000 --> 00:00:02,000\n" + cue.format(t=time, lat=position[0], lon=position[1]) + "\n"
    assert parse_subtitles(text, UTC) == [Fix(1.0, position, time.timestamp())]


@given(
    st.lists(st.sampled_from([*"0129:,.-() \n", " --> ", "00:00:01,000", "GPS(", "2024-13-01 ", "latitude:"]))
)
def test_any_subtitles_give_only_real_positions(parts):
    fixes = parse_subtitles("1\n00:00:01,000 --> 00:00:02,000\n" + "".join(parts), UTC)
    assert all(abs(fix.position[0]) <= 90 for fix in fixes if fix.position)


@given(
    st.sampled_from(
        [
            "VID_%Y%m%d_%H%M%S",
            "VID_%Y%m%d_%H%M%S_00_012",
            "DJI_%Y%m%d%H%M%S_0007_D",
            "%Y%m%d_%H%M%S_NF",
            "%Y-%m-%d_%H-%M-%S-front",
            "%Y_%m%d_%H%M%S_001F",
            "Screen RecordingRow %Y-%m-%d at %I.%M.%S %p",
            "Recording %Y-%m-%d at %-I.%M.%S\u202f%P",
            "cam_%Y-%m-%d_%-I-%M-%S_%P",
            "Bildschirmfoto %Y-%m-%d um %H.%M.%S",
            "%Y%m%d_%H%M%S amsterdam",
        ]
    ),
    times,
)
def test_times_in_names_are_read_back(pattern, time):
    name = time.strftime(pattern.replace("%P", f"{time:%p}".lower()))
    assert time_in_name(name) == time.replace(tzinfo=None)


@given(st.sampled_from(["IMG-%Y%m%d-WA0001", "%Y-%m-%d birthday", "IMG_%Y%m%d_0012"]), times)
def test_days_in_names_are_read_back(pattern, time):
    assert day_in_name(time.strftime(pattern)) == time.date()
    assert day_in_name(f"3fa{time:%Y%m%d}c9") is None


@given(times, positions)
def test_takeout_is_read_back(time, position):
    about = {
        "creationTime": {"timestamp": "1700000001"},
        "photoTakenTime": {"timestamp": f"{time.timestamp():.0f}"},
        "geoData": {"latitude": position[0], "longitude": position[1]},
    }
    assert parse_takeout(json.dumps(about)) == Takeout(time, position)


@given(
    st.recursive(
        st.none() | st.floats() | st.integers() | st.text("19e-", max_size=12),
        lambda inner: (
            st.lists(inner, max_size=2)
            | st.dictionaries(
                st.sampled_from(["photoTakenTime", "timestamp", "geoData", "latitude", "longitude"]), inner
            )
        ),
    )
)
def test_any_json_gives_only_real_times_and_positions(value):
    found = parse_takeout(json.dumps(value))
    assert found.time is None or found.time.tzinfo
    assert found.position is None or abs(found.position[0]) <= 90


@given(times, st.sampled_from(['<d {} x:CreateDate="{}"/>', "<d {}><x:CreateDate>{}</x:CreateDate></d>"]))
def test_xmp_dates_are_read_back_and_a_cut_off_packet_gives_none(time, form):
    packet = form.format('xmlns:x="http://ns.adobe.com/xap/1.0/"', time.isoformat()).encode()
    assert xmp_time(packet + b"\0") == time
    assert xmp_time(packet[: time.second]) is None


@pytest.mark.parametrize(
    ("stem", "expected"),
    [
        ("PXL_20240701_100000250", "2024-07-01T10:00:00.250000+00:00"),
        ("Axon_Body_3_Video_2024-07-01_1030_X60A", "2024-07-01T10:30:00"),
        ("1719828000500", "2024-07-01T10:00:00.500000+00:00"),
        *(
            (stem, None)
            for stem in ("VID-20240701-WA0001", "IMG_20240701_0012", "GX012024", "20241301_100000")
        ),
    ],
)
def test_other_names(stem, expected):
    time = time_in_name(stem)
    assert (time and time.isoformat()) == expected


@given(st.text("0123456789_-.: GXHOPRLZ", max_size=30))
def test_any_name_gives_a_time_and_a_chapter_or_nothing(stem):
    time, chapter = time_in_name(stem), gopro_chapter(stem)
    assert (time is None or time.year >= 2000) and (chapter is None or chapter.number >= 1)


def test_chapter_names():
    assert [gopro_chapter(stem) for stem in ("GOPR0042", "GP010042", "gx020042", "GX0042")] == [
        *(Chapter("0042", number) for number in (1, 2, 2)),
        None,
    ]


@given(times, st.integers(-11, 12))
def test_avchd_dates_are_read_back(time, hours):
    digits = bytes.fromhex(f"{time:%Y%m%d%H%M%S}")
    data = bytes([2, 0x18, abs(hours) << 1 | 32 * (hours < 0)]) + digits[:3] + b"\x19" + digits[3:]
    packet = b"\0\0\1\6MDPM" + data.replace(b"\0\0", b"\0\0\3")
    assert avchd_time(packet) == time.replace(tzinfo=timezone(timedelta(hours=hours)))


@given(st.binary(max_size=40))
def test_any_bytes_give_an_avchd_date_or_nothing(noise):
    time = avchd_time(b"MDPM" + noise)
    assert time is None or time.tzinfo


@given(positions)
def test_location_tags_are_read_back(position):
    assert iso6709("{:+08.4f}{:+09.4f}+026.756/".format(*position)) == position


@given(st.integers(0, 400), st.integers(0, 59), st.sampled_from(["{}d{}m", "{} days {} minutes"]))
def test_lengths_of_time_are_read_back(days, minutes, pattern):
    assert parse_duration(pattern.format(days, minutes)) == timedelta(days=days, minutes=minutes)


@pytest.mark.parametrize("text", ["30", "3 moons", "", "1e9d", "999999w"])
def test_unclear_lengths_are_refused(text):
    with pytest.raises(InputError, match="30d"):
        parse_duration(text)


def test_a_track_crosses_the_date_line_and_does_not_bridge_long_gaps():
    track = Track([Fix(10, (10, -179)), Fix(0, (0, 179.5)), Fix(5000, (20, 20))])
    assert [track.at(at_s) for at_s in (5, 20, 2000, -100)] == [(5, -179.75), (10, -179), None, None]
