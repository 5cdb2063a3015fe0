"""In a watched folder, the order in which files arrive must not matter."""

import json
from datetime import timedelta

import pytest

from egomem import Progress
from egomem.ingest.watch import Arrivals
from tests.footage import START, write_video
from tests.sources.test_folders import SHOT, XMP, write_photo


@pytest.fixture
def arrive(memory, tmp_path):
    """Ingests what has arrived in `tmp_path / "sync"`, and returns the recordings."""
    arrivals = Arrivals(tmp_path / "sync", 1e-9, Progress())

    def poll():
        memory.ingest([*arrivals.poll(), *arrivals.poll()], by_folder=True)
        return memory.recordings()

    return poll


def proxy(folder):
    write_video(folder / "made.mp4", 6, size=(160, 90)).rename(folder / "GL010300.LRV")


def original(folder):
    write_video(folder / "GX010300.MP4", 6)


def clip(folder):
    tags = {"com.apple.quicktime.content.identifier": "A", "creation_time": START.isoformat()}
    write_video(folder / "IMG_1.MOV", 3, tags=tags, options={"movflags": "use_metadata_tags"})


def still(folder):
    write_photo(folder / "IMG_1.JPG")


@pytest.mark.parametrize(
    ("order", "left"),
    [
        ((proxy, original), "GX010300.MP4"),
        ((original, proxy), "GX010300.MP4"),
        ((clip, still), "sync"),
        ((still, clip), "sync"),
    ],
)
def test_the_better_file_is_kept_whichever_came_first(arrive, tmp_path, order, left):
    for write in order:
        write(tmp_path / "sync")
        (recording,) = arrive()
    assert recording.source.name == left


@pytest.mark.parametrize("last_s", [3, 9])
def test_what_was_forgotten_of_a_proxy_stays_out_of_its_original(memory, arrive, tmp_path, last_s):
    proxy(tmp_path / "sync")
    arrive()
    memory.forget(after=START, before=START + timedelta(seconds=last_s))
    original(tmp_path / "sync")
    assert [(each.size, each.frames) for each in arrive()] == ([((320, 180), 2)] if last_s == 3 else [])


def test_a_reused_name_replaces_nothing(arrive, tmp_path):
    proxy(tmp_path / "sync")
    arrive()
    (tmp_path / "sync/GL010300.LRV").unlink()
    write_video(tmp_path / "sync/GX010300.MP4", 6, tags={"creation_time": SHOT.isoformat()})
    assert [each.start for each in arrive()] == [START, SHOT]


def test_a_late_sidecar_corrects_a_video(arrive, tmp_path):
    write_video(tmp_path / "sync/a.mp4", tags={})
    assert arrive()[0].start_is_guess
    (tmp_path / "sync/a.mp4.xmp").write_text(XMP)
    assert [(each.start, each.start_is_guess) for each in arrive()] == [(SHOT, False)]


def test_late_sidecars_correct_the_photos_of_a_folder_one_by_one(memory, arrive, tmp_path):
    photos = [write_photo(tmp_path / f"sync/{name}.jpg", second) for second, name in enumerate("abc")]
    arrive()
    for dated, photo in enumerate(photos, start=1):
        about = {"photoTakenTime": {"timestamp": SHOT.timestamp() + 60 * dated}}
        photo.with_suffix(".jpg.json").write_text(json.dumps(about))
        frames = [(each.start_is_guess, each.frames) for each in arrive()]
        assert frames == [(False, 1)] * dated + [(True, 3 - dated)] * (dated < 3)
    assert not memory.ingest(tmp_path / "sync").added


def test_a_finished_copy_replaces_the_stalled_one_that_had_its_full_size(arrive, tmp_path):
    whole = stall(tmp_path / "sync/a.mp4")
    assert 0 < arrive()[0].frames < 40
    (tmp_path / "sync/a.mp4").write_bytes(whole)
    assert [each.frames for each in arrive()] == [40]


def test_what_a_watched_folder_leaves_out_is_told_once(tmp_path):
    class Listening(Progress):
        def message(self, text):
            heard.append(text)

    heard = []
    write_photo(tmp_path / "a.dng", kind="TIFF")
    arrivals = Arrivals(tmp_path, 1, Listening())
    assert arrivals.poll() == arrivals.poll() == []
    assert len(heard) == 1 and "RAW" in heard[0]


def stall(path):
    """Returns the whole."""
    whole = write_video(path, 40, options={"movflags": "faststart"}).read_bytes()
    path.write_bytes(whole[: len(whole) // 2].ljust(len(whole), b"\0"))
    return whole


def test_a_stalled_original_does_not_take_its_proxys_place(arrive, tmp_path):
    write_video(tmp_path / "sync/made.mp4", 40, size=(160, 90)).rename(tmp_path / "sync/GL010300.LRV")
    arrive()
    whole = stall(tmp_path / "sync/GX010300.MP4")
    assert max(each.frames for each in arrive()) == 40
    (tmp_path / "sync/GX010300.MP4").write_bytes(whole)
    assert [(each.size, each.frames) for each in arrive()] == [((320, 180), 40)]


def test_both_lenses_are_kept_after_their_proxy(arrive, tmp_path):
    for name, colour in ("LRV_{}_11", "red"), ("VID_{}_00", "green"), ("VID_{}_10", "blue"):
        write_video(tmp_path / f"sync/{name.format('20240701_100000')}_001.mp4", 4, [(colour, 0, 4)])
        recordings = arrive()
    assert sorted(each.source.name[-10:-8] for each in recordings) == ["00", "10"]


def test_neither_a_proxy_nor_a_finished_copy_brings_back_what_was_forgotten(memory, arrive, tmp_path):
    proxy(tmp_path / "sync"), original(tmp_path / "sync")
    whole = stall(tmp_path / "sync/a.mp4")
    arrive()
    memory.forget(tmp_path / "sync")
    (tmp_path / "sync/GX010300.MP4").unlink()
    (tmp_path / "sync/a.mp4").write_bytes(whole)
    assert arrive() == []
