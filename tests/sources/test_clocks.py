"""Start times and speeds, from files made the way that cameras make them."""

import json
import os
from datetime import UTC, datetime

import pytest
from PIL import ExifTags, Image

from egomem import InputError
from tests.footage import START, scene, write_video

BERLIN = "Europe/Berlin"
GOPRO = "-metadata:s:v handler_name='GoPro AVC'"
TAGS = "-movflags use_metadata_tags"
ANDROID = f"{TAGS} -metadata com.android.version=14"


def header(time):
    return f" -metadata creation_time={time}"


def starts(recordings):
    return {
        each.source.name: (f"{each.start.astimezone(UTC):%H:%M:%S}", each.start_from) for each in recordings
    }


@pytest.mark.parametrize(
    ("name", "options", "start", "evidence"),
    [
        ("GH010200.MP4", GOPRO + header("2024-07-01T18:30:00Z"), "2024-07-01T18:30:00+02:00", "header"),
        ("GH010201.MP4", GOPRO + header("2024-01-01T18:30:00Z"), "2024-01-01T18:30:00+01:00", "header"),
        (
            "GX010200.MP4",
            f"{GOPRO} {TAGS} -metadata firmware=H22.01.02.32.00" + header("2024-07-01T16:30:00Z"),
            "2024-07-01T18:30:00+02:00",
            "header",
        ),
        ("R0000001.MP4", header("2024-07-01T10:00:00Z"), "2024-07-01T12:00:00+02:00", "header"),
        ("clip.mp4", ANDROID + header("2024-07-01T10:00:04Z"), "2024-07-01T12:00:00+02:00", "header"),
        (
            "PXL_20240701_100000000.mp4",
            ANDROID + header("2024-07-01T10:00:04Z"),
            "2024-07-01T12:00:00+02:00",
            "name",
        ),
        (
            "20240701_060000.mp4",
            ANDROID + header("2024-07-01T10:00:05Z"),
            "2024-07-01T06:00:00-04:00",
            "name",
        ),
        (
            "DJI_20240701120000_0001_D.MP4",
            header("2024-07-01T11:00:00Z"),
            "2024-07-01T12:00:00+02:00",
            "name",
        ),
        ("VID_20241027_023000.mp4", header("2024-10-27T01:30:00Z"), "2024-10-27T02:30:00+01:00", "name"),
        (
            "IMG_0001.MOV",
            f"{TAGS} -metadata com.apple.quicktime.creationdate=2024-07-01T09:00:00+0900"
            + header("2024-07-03T00:00:00Z"),
            "2024-07-01T09:00:00+09:00",
            "tag",
        ),
        ("epoch.mp4", header("1958-07-01T10:00:00Z"), "2024-07-01T12:00:00+02:00", "header"),
    ],
)
def test_the_start_comes_from_the_best_evidence(memory, ffmpeg, name, options, start, evidence):
    (recording,) = memory.ingest(ffmpeg(name, 4, options), tz=BERLIN, dry_run=True).recordings
    assert (recording.to_dict()["start"], recording.start_from) == (start, evidence)


@pytest.mark.parametrize(
    "options",
    [
        "",
        header("1970-01-01T00:00:07Z"),
        header("2039-01-01T00:00:00Z"),
        "-movflags frag_keyframe+empty_moov",
    ],
)
def test_without_a_believable_date_the_start_is_a_guess(memory, ffmpeg, options):
    path = ffmpeg("a.mp4", 2, options)
    os.utime(path, (0, START.timestamp() + 2))
    (recording,) = memory.ingest(path).added
    assert recording.start.timestamp() == pytest.approx(START.timestamp(), abs=0.3)
    assert (recording.start_is_guess, recording.frames) == (True, 2)


def test_an_answer_warns_of_a_guessed_time_until_it_is_corrected(memory, egomem, tmp_path):
    path = write_video(tmp_path / "a.mp4", 5, [("red", 1, 3)], tags={})
    memory.ingest(path)
    assert "time is a guess" in egomem("ask", "red square").stdout
    assert egomem("retime", path, "--start", "2024-07-01 18:30").returncode == 0
    answer = egomem("ask", "red square").stdout
    assert "1 Jul 2024 at 18:30" in answer and "guess" not in answer
    (moved,) = memory.retime(memory.recordings()[0].id[:6], shift="-1h30m")
    assert moved.start == datetime(2024, 7, 1, 15, tzinfo=UTC)


def test_a_recording_runs_on_through_a_change_of_the_clocks(memory, tmp_path):
    path = write_video(tmp_path / "VID_20240331_015958.mp4", 6, [("red", 4, 4)], tags={})
    memory.ingest(path, tz=BERLIN)
    assert memory.ask("red square").sightings[0].time == datetime(2024, 3, 31, 1, 0, 2, tzinfo=UTC)


@pytest.fixture
def chapters(ffmpeg):
    times = {
        "GX010123": "10:00",
        "GX020123": "10:00",
        "GX030123": "10:00",
        "GX010124": "10:05",
        "GX020124": "10:06",
    }
    return [
        ffmpeg(
            f"card/{name}.MP4", 6, header(f"2024-07-01T{time}:00Z") + f" -metadata title={name[2:4] == '03'}"
        )
        for name, time in times.items()
    ]


def test_chapters_continue_one_another(memory, chapters):
    memory.ingest(chapters[0].parent)
    assert starts(memory.recordings()) == {
        "GX010123.MP4": ("10:00:00", "header"),
        "GX020123.MP4": ("10:00:06", "chapter"),
        "GX030123.MP4": ("10:00:12", "chapter"),
        "GX010124.MP4": ("10:05:00", "header"),
        "GX020124.MP4": ("10:06:00", "header"),
    }
    assert not memory.ingest(chapters[1]).added
    moved = memory.ingest(chapters[:2], start="2024-07-02T08:00Z", dry_run=True).recordings
    assert [time for time, _ in starts(moved).values()] == ["08:00:00", "08:00:06"]
    with pytest.raises(InputError, match="one at a time"):
        memory.ingest(chapters, start=START)


@pytest.mark.parametrize("same_bytes", [False, True])
def test_a_lone_chapter_is_a_guess_until_the_first_one_comes(memory, ffmpeg, same_bytes):
    date = header("2024-07-01T10:00:00Z")
    memory.ingest(ffmpeg("one/GX020123.MP4", 6, date + ("" if same_bytes else " -vf hflip")))
    assert memory.recordings()[0].start_is_guess
    memory.ingest(ffmpeg("two/GX010123.MP4", 6, date))
    assert starts(memory.recordings()) == {
        "GX010123.MP4": ("10:00:00", "header"),
        "GX020123.MP4": ("10:00:06", "chapter"),
    }


def test_a_time_lapse_is_sampled_and_timed_in_real_seconds(memory, tmp_path):
    (recording,) = memory.ingest(write_video(tmp_path / "a.mp4", 3, [("red", 1, 2)]), speed=10).added
    assert (recording.frames, (recording.end - START).total_seconds()) == (15, 30)
    sighting = memory.ask("red square").sightings[0]
    assert (sighting.offset_s, (sighting.time - START).total_seconds()) == (2, 20)


def test_slow_motion_takes_its_speed_from_its_tag(memory, ffmpeg):
    options = f"-vf setpts=PTS*8 -fps_mode passthrough {TAGS} -metadata com.android.capture.fps=10"
    (recording,) = memory.ingest(ffmpeg("slow.mp4", 1, options)).added
    assert (recording.end - recording.start).total_seconds() == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("offset.ts", "-vf setpts=PTS+7200/TB -fps_mode passthrough"),
        ("live.webm", "-live 1 -c:v libvpx"),
        ("raw.h264", "-bf 0"),
    ],
)
def test_offsets_count_from_the_first_frame_whatever_the_streams_clock(memory, ffmpeg, name, options):
    (recording,) = memory.ingest(ffmpeg(name, 4, options)).added
    assert (recording.frames, int(recording.stored_until_s)) == (4, 3)
    assert recording.duration_s == pytest.approx(4, abs=0.11)


def test_photos_are_timed_by_exif_or_by_their_names(memory, tmp_path):
    for folder in "phone", "robot":
        (tmp_path / folder).mkdir()
    for name, time, colour in ("b.jpg", "10:00:00", "blue"), ("a.heic", "10:20:00", "red"):
        exif = Image.Exif()
        exif.get_ifd(ExifTags.IFD.Exif).update({36867: f"2024:07:01 {time}", 36881: "+09:00"})
        exif.get_ifd(ExifTags.IFD.GPSInfo).update({1: "S", 2: (33, 30, 0), 3: "E", 4: (151, 15, 0)})
        memory.ingest([], dry_run=True)  # registers HEIC
        Image.fromarray(scene(0, [(colour, 0, 0)])).save(tmp_path / "phone" / name, exif=exif.tobytes())
    for number in range(90):
        name = f"{START.timestamp() + number / 30:.6f}.png"
        Image.fromarray(scene(number, size=(200, 100))).save(tmp_path / "robot" / name)
    robot, phone = sorted(
        memory.ingest([tmp_path / "phone", tmp_path / "robot"]).added, key=lambda each: -each.frames
    )
    assert (robot.start, robot.frames, phone.frames) == (START, 3, 2)
    for asked in {"question": "red square"}, {"image": tmp_path / "phone/a.heic"}:
        sighting = memory.ask(**asked).sightings[0]
        assert (sighting.to_dict()["time"], sighting.gps) == ("2024-07-01T10:20:00+09:00", (-33.5, 151.25))


def test_a_header_in_local_time_is_read_in_the_cameras_zone(egomem, tmp_path):
    video = write_video(tmp_path / "a.mp4")
    for flags, start in ((), "19:00:00+09:00"), (["--local-header"], "10:00:00+09:00"):
        printed = egomem("ingest", video, "--tz", "Asia/Tokyo", "--dry-run", "--json", *flags).stdout
        assert json.loads(printed)[0]["start"] == f"2024-07-01T{start}"


@pytest.mark.parametrize(
    ("name", "start", "evidence"),
    [
        ("recordings/2024-07-01/18/door/30.05.mp4", "20:30:05", "name"),
        ("recordings/2024-07/01/18/door/30.05.mp4", "18:30:05", "name"),
        ("door/2024/07/01/18-30-05.mp4", "18:30:05", "name"),
        ("VID-20240701-WA0003.mp4", "12:00:00", "name_day"),
    ],
)
def test_a_video_without_a_date_is_timed_by_its_path(memory, tmp_path, name, start, evidence):
    video = write_video(tmp_path / name, 1, tags={})
    (recording,) = memory.ingest(video, tz=BERLIN, dry_run=True).recordings
    assert (recording.to_dict()["start"], recording.start_from) == (f"2024-07-01T{start}+02:00", evidence)
    assert recording.start_is_guess == (evidence == "name_day")


def test_a_time_lapse_of_automatic_speed_asks_for_its_speed(egomem, ffmpeg):
    video = ffmpeg("GX010001.MP4", 2, GOPRO + header("2024-07-01T10:00:00Z"))
    video.write_bytes(video.read_bytes() + b"\0\0\0\x14freeRATEc\1\0\4AUTO")
    assert "--speed" in egomem("ingest", video).stderr


def test_dji_subtitles_inside_the_video_give_its_clock_and_position(memory, ffmpeg, tmp_path):
    cues = (
        f"{at + 1}\n00:00:0{at},000 --> 00:00:0{at + 1},000\n2024-07-01 12:00:0{at}\nGPS (2.5, 41.5, 19)\n\n"
        for at in range(3)
    )
    (tmp_path / "cues.srt").write_text("".join(cues))
    video = ffmpeg("a.mp4", write_video(tmp_path / "b.mp4", tags={}), f"-i {tmp_path}/cues.srt -c:s mov_text")
    (recording,) = memory.ingest(video, tz=BERLIN, dry_run=True).recordings
    assert (recording.start, recording.start_from, recording.gps) == (START, "subtitles", (41.5, 2.5))


@pytest.mark.parametrize(
    ("name", "in_header", "start", "is_guess"),
    [
        ("24-07-01 18-30-05 0412.mp4", "2024-07-01T16:30:05Z", "16:30:05", False),
        ("24-07-01 18-30-05 0412.mp4", None, "16:30:05", True),
        ("walk 2024-07-01 - 18.30.05.mp4", None, "16:30:05", False),
        ("walk 2024-07-01 \N{EN DASH} 18.30.05.mp4", None, "16:30:05", False),
        ("20240701_100000-0500.mp4", "2024-07-01T15:00:00Z", "15:00:00", False),
        ("20240701_100000-0500.mp4", "2024-07-01T08:00:00Z", "08:00:00", False),
        ("20240701_100000-0500.mp4", None, "08:00:00", True),
        ("a-00.10.00.000-00.10.04.000.mp4", "2024-07-01T16:30:05Z", "16:40:05", False),
        ("how to cut onions.mp4", "2024-07-01T16:30:05Z", "16:30:05", False),
        ("a_trimmed.mp4", "2024-07-01T16:30:05Z", "16:30:05", True),
    ],
)
def test_names_with_two_readings_and_pieces_of_a_video(memory, tmp_path, name, in_header, start, is_guess):
    path = write_video(tmp_path / name, tags={"creation_time": in_header} if in_header else {})
    (found,) = memory.ingest(path, tz=BERLIN, dry_run=True).recordings
    assert (f"{found.start.astimezone(UTC):%F %T}", found.start_is_guess) == (f"2024-07-01 {start}", is_guess)


def test_the_parts_of_an_insta360_recording_follow_each_other(memory, tmp_path):
    for counter, seconds in enumerate([8, 5, 3], start=101):
        write_video(tmp_path / f"card/VID_20240701_100000_00_{counter}.mp4", seconds)
    recordings = memory.ingest(tmp_path / "card", tz="UTC", dry_run=True).recordings
    assert sorted((each.start - START).total_seconds() for each in recordings) == [0, 8, 13]


def test_a_part_that_came_first_is_moved_behind_the_one_before_it(memory, tmp_path):
    for counter, seconds in (102, 5), (101, 8):
        memory.ingest(
            write_video(tmp_path / f"card/VID_20240701_100000_00_{counter}.mp4", seconds).parent, tz="UTC"
        )
    assert [(each.start - START).total_seconds() for each in memory.recordings()] == [0, 8]
