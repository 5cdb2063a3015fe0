"""A long video is read in pieces, from its end."""

import math
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from egomem import Memory, Progress, wording
from egomem.ingest import pieces, pipeline
from egomem.records import RecordingRow
from egomem.system.settings import change_settings
from tests.footage import START, scene, write_video
from tests.ingest.test_crashes import rows
from tests.ingest.test_privacy import ROOM, offsets

SQUARES = [("blue", 3, 5), ("red", 20, 22), ("red", 55, 57)]


class StoppedError(Exception):
    pass


@pytest.fixture(autouse=True)
def short_pieces(monkeypatch):
    """A minute is then cut at 10, 30 and 50 seconds."""
    monkeypatch.setattr(pieces, "NEWEST_PIECE_S", 10)
    monkeypatch.setattr(pieces, "PIECE_S", 19.99)
    monkeypatch.setattr(pipeline, "BATCH_FRAMES", 4)
    monkeypatch.setattr(pipeline, "MAX_COMMIT_FRAMES", 4)


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "a.mp4", 60, SQUARES, fps=2, gop=2)


def ingest_until(commits, memory, video, monkeypatch, *, is_torn=False):
    """With `is_torn`, the next commit's rows are written too, and its recording is not."""
    put, left = type(memory._store).put, [commits]

    def failing(store, *recordings):
        is_commit = any(each.frames > sum(old.frames for old in store.recordings()) for each in recordings)
        left[0] -= is_commit
        if is_commit and left[0] < 0:
            raise StoppedError
        put(store, *recordings)
        if is_commit and left[0] == 0 and not is_torn:
            raise StoppedError

    with monkeypatch.context() as patch, pytest.raises(StoppedError):
        patch.setattr(type(memory._store), "put", failing)
        memory.ingest(video)


def test_its_end_can_be_asked_about_first_and_the_answer_says_what_is_unread(memory, video, monkeypatch):
    ingest_until(3, memory, video, monkeypatch)
    assert offsets(memory) == [*range(50, 60)]
    seen, unseen = memory.ask("red square"), memory.ask("blue square")
    assert (seen.status, seen.sightings[0].offset_s, unseen.status) == ("seen", 57, "not_seen")
    assert seen.to_dict()["coverage"]["unread_s"] == 50 and not seen.coverage.complete
    assert "Not ingested yet: 50 seconds of 1 recording. All of that is older." in wording.caveats(
        seen, START
    )
    assert "A later sighting may be there." in " ".join(wording.caveats(unseen, START))
    early = memory.ask("blue square", before=START + timedelta(seconds=8))
    assert wording.headline(early, START) == "That time has not been ingested yet."
    assert memory.ask("red square", after=START + timedelta(seconds=52)).coverage.complete


@pytest.mark.parametrize("is_torn", [False, True])
@pytest.mark.parametrize("commits", [1, 3, 5])
def test_a_stopped_ingest_ends_as_an_unbroken_one(memory, video, tmp_path, monkeypatch, commits, is_torn):
    (unbroken := Memory(tmp_path / "unbroken")).ingest(video)
    ingest_until(commits, memory, video, monkeypatch, is_torn=is_torn)
    assert memory.health().problems == ()
    memory.ingest(video)
    assert offsets(memory) == [*range(60)] and rows(memory) == rows(unbroken)
    assert [each.offset_s for each in memory.ask("red square", all=True).sightings][:1] == [57]


def test_what_is_forgotten_before_it_is_read_stays_out(memory, video, monkeypatch):
    ingest_until(3, memory, video, monkeypatch)
    memory.forget(after=START + timedelta(seconds=25), before=START + timedelta(seconds=52))
    memory.ingest(video)
    assert offsets(memory) == [*range(25), *range(53, 60)]


@pytest.mark.parametrize("first_s", [28, 29, 31, 32])
@pytest.mark.parametrize("is_resumed", [False, True])
def test_the_margin_of_an_excluded_place_crosses_a_cut(memory, tmp_path, monkeypatch, first_s, is_resumed):
    Image.fromarray(scene(0, [("green", 0, 1, ROOM)])).save(tmp_path / "study.png")
    memory.teach("study", tmp_path / "study.png", place=True)
    change_settings("exclude", places=["study"], margin_s=3)
    video = write_video(tmp_path / "a.mp4", 60, [("green", first_s, first_s, ROOM)], fps=2, gop=2)
    if is_resumed:
        ingest_until(6, memory, video, monkeypatch)
    memory.ingest(video)
    assert offsets(memory) == [*range(first_s - 3), *range(first_s + 4, 60)]
    (recording,) = memory.recordings()
    assert all(recording.is_erased(first_s + step / 4) for step in range(-15, 16))


def test_a_file_that_is_cut_off_near_its_end_says_how_much_was_read(memory, tmp_path):
    video = write_video(tmp_path / "a.mp4", 300, fps=1, gop=1, options={"movflags": "faststart"})
    video.write_bytes(video.read_bytes()[: int(video.stat().st_size * 0.94)])
    said = []
    memory._work.progress = type("Listening", (Progress,), {"message": lambda _, text: said.append(text)})()
    (recording,) = memory.ingest(video).added
    assert recording.complete and 275 < recording.duration_s < 290
    assert offsets(memory) == [*range(recording.frames)] and recording.frames >= recording.duration_s - 1
    assert len(said) == 1 and f"cut off: {recording.duration_s:.0f} s of 300 s" in said[0]


def test_progress_grows_evenly_through_the_pieces(memory, video):
    done = []
    memory._work.progress = type("Watching", (Progress,), {"task": lambda *_: _noting(done)})()
    memory.ingest(video)
    steps = [later - earlier for earlier, later in pairwise(done)]
    assert (round(done[0], 3), done[-1]) == (0, 60) and 0 <= min(steps) <= max(steps) <= 2


@contextmanager
def _noting(done):
    yield done.append


@given(st.floats(0, 3000), st.sampled_from([1, 5, 1000]))
def test_every_offset_lies_in_one_piece(duration_s, speed):
    recording = RecordingRow("a", Path(), START, "user", duration_s, (1, 1), pace=((1.0, speed),))
    cut = pieces.pieces_of(recording)
    if cut:
        assert (cut[0][0], cut[-1][1]) == (0, math.inf)
        assert all(0 < later[0] - earlier[1] < 1e-6 for earlier, later in pairwise(cut))
        assert replace(recording, unread_s=cut).work_done_s == pytest.approx(0, abs=0.1)
