"""When and where photos were taken, as phones, editors and photo services leave them."""

import json
import os
from datetime import UTC, datetime, timedelta

import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image
from PIL.TiffImagePlugin import IFDRational

from egomem import InputError
from egomem.sources.metadata.exif import exif_position, exif_time
from tests.footage import START, scene, write_video

pillow_heif.register_heif_opener()
TAG, GPS = ExifTags.Base, ExifTags.GPS
NOON = {TAG.DateTimeOriginal: "2024:07:01 12:00:00"}


def exif_of(details=(), gps=()):
    written = Image.Exif()
    written.get_ifd(ExifTags.IFD.Exif).update(details)
    written.get_ifd(ExifTags.IFD.GPSInfo).update(gps)
    read = Image.Exif()
    read.load(written.tobytes())
    return read


def write_photo(path, details=(), number=0, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(scene(number)).save(path, exif=exif_of(details).tobytes(), **options)
    return path


def found(memory, path, **options):
    recordings = memory.ingest(path, tz="Europe/Berlin", dry_run=True, **options).recordings
    return sorted(recordings, key=lambda each: each.start)


def test_other_date_tags_and_suffixes(memory, tmp_path):
    xmp = b'<d xmlns:x="http://ns.adobe.com/xap/1.0/" x:ModifyDate="2024-09-09T09:00" x:CreateDate="%s"/>'
    unset = {TAG.DateTimeOriginal: "0000:00:00 00:00:00"}
    write_photo(tmp_path / "a/a.jpg", unset | {TAG.DateTimeDigitized: "2024:07:01 12:00:00"})
    write_photo(tmp_path / "b/b.jpg", xmp=xmp % b"2024-07-01T19:00:00+09:00")
    write_photo(tmp_path / "c/c.webp", xmp=xmp % b"2024-07-01T12:00:00")
    write_photo(tmp_path / "d/d.HIF", NOON, format="HEIF")
    assert [(each.start, each.start_from) for each in found(memory, tmp_path)] == [
        (START, evidence) for evidence in ("exif", "xmp", "xmp", "exif")
    ]


@given(st.sampled_from([-11, -3.5, 0, 2, 5.75, 13]), st.integers(0, 86_399), st.integers(0, 200))
def test_the_gps_clock_gives_the_zone(hours, second, fix_age_s):
    taken = START + timedelta(seconds=second)
    fix = taken - timedelta(seconds=fix_age_s)
    details = {TAG.DateTimeOriginal: f"{taken + timedelta(hours=hours):%Y:%m:%d %H:%M:%S}"}
    gps = {GPS.GPSDateStamp: f"{fix:%Y:%m:%d}", GPS.GPSTimeStamp: (fix.hour, fix.minute, fix.second)}
    assert exif_time(exif_of(details, gps)) == taken


@pytest.mark.parametrize(("clock", "longitude"), [((9, 40, 0), 13), ((12, 0, 0), 139)])
def test_a_gps_clock_that_is_stale_or_local_gives_no_zone(clock, longitude):
    gps = {GPS.GPSDateStamp: "2024:07:01", GPS.GPSTimeStamp: clock}
    gps |= {GPS.GPSLatitude: (40, 0, 0), GPS.GPSLongitude: (longitude, 0, 0)}
    assert exif_time(exif_of(NOON, gps)).tzinfo is None


@given(st.integers(1, 89), st.integers(0, 59_999))
def test_a_position_may_leave_its_seconds_unused(degrees, thousandths):
    unused = IFDRational(0, 0)
    angle = degrees, IFDRational(thousandths, 1000), unused
    gps = {GPS.GPSLatitude: angle, GPS.GPSLatitudeRef: "S", GPS.GPSLongitude: angle}
    expected = degrees + thousandths / 60_000
    assert exif_position(exif_of(gps=gps)) == pytest.approx((-expected, expected))
    assert not exif_position(exif_of(gps=dict.fromkeys((GPS.GPSLatitude, GPS.GPSLongitude), (unused,) * 3)))


@pytest.mark.parametrize(
    ("name", "sidecar"),
    [
        ("a.jpg", "a.jpg.json"),
        ("a.jpg", "a.jpg.supplemental-metadata.json"),
        ("a(2).jpg", "a.jpg.supplemental-metadata(2).json"),
        ("a-edited.jpg", "a.jpg.json"),
        ("a" * 30 + ".jpg", "a" * 30 + ".jpg.supplementa.json"),
        ("a.mp4", "a.mp4.json"),
    ],
)
def test_takeout_gives_the_time_and_the_position(memory, tmp_path, name, sidecar):
    path = write_video(tmp_path / name, 1, tags={}) if name.endswith("mp4") else write_photo(tmp_path / name)
    about = {"photoTakenTime": {"timestamp": "1719828000"}, "geoData": {"latitude": 1.5, "longitude": 2.5}}
    (tmp_path / sidecar).write_text(json.dumps(about))
    (recording,) = found(memory, [path, tmp_path / sidecar])
    assert (recording.start, recording.start_from, recording.gps) == (START, "takeout", (1.5, 2.5))


def test_guessed_times_are_kept_apart_from_dated_photos(memory, tmp_path):
    write_photo(tmp_path / "a/1.jpg", NOON)
    write_photo(tmp_path / "a/2.jpg", {TAG.DateTimeOriginal: "2024:07:01 12:01:00"}, 1)
    for number in 2, 3:
        write_photo(tmp_path / f"a/IMG-20240702-WA000{number}.jpg", number=number)
    os.utime(write_photo(tmp_path / "a/3.jpg", number=4), (0, datetime(2025, 1, 1, tzinfo=UTC).timestamp()))
    with pytest.raises(InputError, match="undated photos count apart"):  # they share no clock
        found(memory, tmp_path / "a", start=START)
    memory.ingest(tmp_path / "a", tz="UTC")
    assert [(f"{each.start:%F}", each.start_from, each.frames) for each in memory.recordings()] == [
        ("2024-07-01", "exif", 2),
        ("2024-07-02", "name_day", 2),
        ("2025-01-01", "file_date", 1),
    ]
    assert not memory.ingest(tmp_path / "a").added


def test_a_live_photos_clip_is_skipped_under_any_name(memory, tmp_path):
    identifier = "0FD24349-014A-423D-AE8D-35FCE43A24E7"
    write_photo(tmp_path / "one.jpg", NOON | {TAG.MakerNote: b"Apple iOS\0\0\1MM" + identifier.encode()})
    write_photo(tmp_path / "two.jpg", NOON, 1)
    for name, own in (
        ("renamed", identifier),
        ("two_HEVC", "1" + identifier[1:]),
        ("alone", "2" + identifier[1:]),
    ):
        tags = {"com.apple.quicktime.content.identifier": own}
        write_video(tmp_path / f"{name}.mov", 1, tags=tags, options={"movflags": "use_metadata_tags"})
    assert {each.source for each in found(memory, tmp_path)} == {tmp_path, tmp_path / "alone.mov"}


def test_linked_folders_are_followed_once_and_never_upwards(memory, tmp_path):
    for number, name in enumerate(["library/a.jpg", "drive/b.jpg", "elsewhere/c.jpg"]):
        write_photo(tmp_path / name, NOON, number)
    for link, target in ("library/more", "drive"), ("drive/back", "library"), ("library/up", ""):
        (tmp_path / link).symlink_to(tmp_path / target)
    assert [each.source.name for each in found(memory, tmp_path / "library")] == ["library", "more"]
