import os
import shutil
import threading
import time
from datetime import timedelta

import pytest

from egomem import IngestError, InputError, Memory, Progress
from egomem.ingest import run
from tests.footage import START, write_video
from tests.standin import Detector

RED = [("red", 1, 3)]


class Notes(Progress):
    def __init__(self):
        self.messages = []

    def message(self, text):
        self.messages.append(text)


def test_sidecars_proxies_and_bins_are_not_footage(memory, tmp_path):
    card = tmp_path / "card"
    video = write_video(card / "DCIM/GX010300.MP4")
    small = write_video(tmp_path / "small.mp4", size=(160, 90))
    for name in "DCIM/GL010300.LRV", "DCIM/GX010300.THM", ".Trashes/old.mp4", "$RECYCLE.BIN/old.mp4":
        (card / name).parent.mkdir(exist_ok=True)
        shutil.copy(small, card / name)
    (card / "DCIM/._GX010300.MP4").write_bytes(b"\0\5\26\7" + bytes(4092))
    for paths in card, list(video.parent.iterdir()):
        assert [each.source for each in memory.ingest(paths, dry_run=True).recordings] == [video]
    video.unlink()
    assert [each.source.name for each in memory.ingest(card).added] == ["GL010300.LRV"]


@pytest.mark.parametrize(
    "name",
    [
        "Küche 厨房 🔑.mp4",
        "Ku\u0308che.mp4",
        os.fsdecode(b"caf\xe9.mp4"),
        "-dash.mp4",
        "a:b%03d.mp4",
        "it's.mp4",
    ],
)
def test_awkward_names(memory, egomem, tmp_path, monkeypatch, name):
    write_video(tmp_path / "plain.mp4", 5, RED).rename(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    memory.ingest(name)
    assert memory.ask("red square").sightings[0].source == tmp_path / name
    assert egomem("list").returncode == 0
    assert memory.forget(name) and not memory.recordings()


def test_an_unplugged_card_loses_nothing_and_a_moved_file_is_recognised(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "card/a.mp4", 5, RED))
    calls = Detector.calls
    (tmp_path / "card").rename(tmp_path / "unplugged")
    with pytest.raises(IngestError, match="plugged in"):
        memory.ingest(tmp_path / "card")
    assert memory.ask("red square").status == "seen"
    memory.ingest(shutil.copy(tmp_path / "unplugged/a.mp4", tmp_path / "renamed.mp4"))
    assert (memory.ask("red square").sightings[0].source.name, Detector.calls) == ("renamed.mp4", calls)
    memory.ingest(write_video(tmp_path / "card/a.mp4", 6))
    assert len(memory.recordings()) == 2


def test_a_cut_off_file_gives_what_it_has_and_its_whole_copy_replaces_it(memory, tmp_path):
    whole = write_video(tmp_path / "a.mp4", 30, RED, options={"movflags": "+faststart"}).read_bytes()
    (tmp_path / "a.mp4").write_bytes(whole[: len(whole) * 2 // 3])
    notes = Notes()
    (cut,) = Memory(progress=notes).ingest(tmp_path / "a.mp4").added
    assert 10 < cut.frames < 25 and f"{cut.duration_s:.0f} s of 30 s could be read" in notes.messages[0]
    (tmp_path / "a.mp4").write_bytes(whole)
    memory.ingest(tmp_path / "a.mp4")
    assert [each.frames for each in memory.recordings()] == [30]


def test_a_recording_without_its_index_is_explained(memory, tmp_path):
    path = write_video(tmp_path / "a.mp4", 10)
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(IngestError, match=r"a\.mp4: the recording was never finished"):
        memory.ingest(path)


def test_the_newest_comes_first_and_answers_say_what_is_pending(memory, tmp_path, monkeypatch):
    for name, hours in ("a", 1), ("b", 2), ("c", 0):
        write_video(
            tmp_path / f"card/{name}.mp4", 5, RED, tags={"creation_time": str(START + timedelta(hours=hours))}
        )
    seen, store_recording = [], run.store_recording

    def then_ask(*arguments):
        stored = store_recording(*arguments)
        seen.append((stored.source.stem, memory.ask("red square").coverage.pending))
        return stored

    monkeypatch.setattr(run, "store_recording", then_ask)
    memory.ingest(tmp_path / "card")
    assert seen == [("b", 2), ("a", 1), ("c", 0)]


def test_watch_takes_a_file_only_when_it_is_complete(memory, tmp_path):
    whole = write_video(tmp_path / "a.mp4", 5, RED).read_bytes()
    (tmp_path / "sync").mkdir()

    def sync_slowly():
        with (tmp_path / "sync/a.mp4").open("wb", buffering=0) as file:
            for at in range(0, len(whole), len(whole) // 30):
                file.write(whole[at : at + len(whole) // 30])
                time.sleep(0.05)

    threading.Thread(target=sync_slowly).start()
    reports = memory.watch(tmp_path / "sync", settle_s=1)
    first = next(reports)
    assert ([each.frames for each in first.added], first.failures) == ([5], ())
    (tmp_path / "sync/bad.mp4").write_text("not a video")
    second = next(reports)
    assert (second.known, len(second.failures)) == ((), 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_gpx_track_and_subtitles_give_each_sighting_its_position(memory, tmp_path, encoding):
    points = "".join(
        f'<trkpt lat="{48 + at / 10}" lon="11"><time>2024-07-01T10:00:{at:02}Z</time></trkpt>'
        for at in (10, 0)
    )
    gpx = (
        f'<?xml version="1.0" encoding="{encoding[:6]}"?>\r\n<gpx><trk><trkseg>{points}</trkseg></trk></gpx>'
    )
    (tmp_path / "walk.gpx").write_text(gpx, encoding)
    memory.ingest(write_video(tmp_path / "a.mp4", 5, RED), gpx=tmp_path / "walk.gpx")
    assert memory.ask("red square").sightings[0].gps == (48.3, 11)

    cues = (
        f"{at + 1}\r\n00:00:0{at},000 --> 00:00:0{at + 1},000\r\nGPS(2.{at},41.5,9)\r\n\r\n"
        for at in range(5)
    )
    (tmp_path / "b.SRT").write_text("".join(cues), encoding, newline="")
    memory.ingest(write_video(tmp_path / "b.MP4", 5, [("blue", 1, 2)]))
    assert memory.ask("blue square").sightings[0].gps == (41.5, 2.2)


def test_a_gpx_file_that_cannot_be_used_says_why(memory, tmp_path):
    video = write_video(tmp_path / "a.mp4")
    for text, why in ("<gpx", "damaged"), ('<gpx><rte><rtept lat="1" lon="2"/></rte></gpx>', "no times"):
        (tmp_path / "a.gpx").write_text(text)
        with pytest.raises(InputError, match=why):
            memory.ingest(video, gpx=tmp_path / "a.gpx")
