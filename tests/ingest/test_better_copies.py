"""What the user has said, and what a repair has set aside, outlast a proxy."""

import pytest

from egomem.ingest import run
from tests.footage import write_video

LEFT, RIGHT = (0.05, 0.3, 0.3, 0.7), (0.6, 0.3, 0.9, 0.7)
SQUARES = [("red", 1, 5, LEFT), ("red", 1, 5, RIGHT), ("blue", 10, 13), ("green", 20, 23)]


@pytest.fixture
def original(memory, tmp_path):
    """Its proxy is in the memory."""
    proxy = write_video(tmp_path / "small.mp4", 25, SQUARES, size=(160, 90), fps=1)
    memory.ingest(proxy.rename(tmp_path / "GL010300.LRV"))
    return write_video(tmp_path / "GX010300.MP4", 25, SQUARES, fps=1)


def correct(memory):
    """Returns the box that was picked."""
    answer = memory.ask("red square")
    picked = memory.pick(answer, len(answer.sightings) + 1).sightings[0].box
    memory.pick(memory.ask("blue square"), None)
    memory.reject(memory.ask("green square").sightings[0].object_id)
    return picked


def check(memory, picked):
    assert [each.size for each in memory.recordings()] == [(320, 180)]
    assert [each.kind for each in memory.corrections()] == ["not_mine", "not_it", "pick"]
    assert memory.ask("red square").sightings[0].box == pytest.approx(picked, abs=0.02)
    assert [memory.ask(f"{each} square").status for each in ("blue", "green")] == ["not_seen"] * 2


def test_corrections_follow_their_moment_to_the_original(memory, original):
    picked = correct(memory)
    (memory.path / "set-aside").mkdir()
    (kept := memory.path / "set-aside/notes-0.arrow").touch()
    memory.ingest(original)
    check(memory, picked)
    assert kept.exists()


@pytest.mark.parametrize("step", ["carry_corrections", "erase"])
def test_a_replacement_that_was_killed_is_finished(memory, original, monkeypatch, step):
    def die(*_, **__):
        raise KeyboardInterrupt

    picked = correct(memory)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(run, step, die)
        memory.ingest(original)
    memory.ingest(original)
    check(memory, picked)


def test_a_rejected_thing_that_moves_is_found_by_its_looks_and_hides_nothing_else(memory, tmp_path):
    squares = [
        ("green", 4.1 + n / 5, 4.25 + n / 5, (0.02 + 0.08 * n, 0.1, 0.12 + 0.08 * n, 0.3)) for n in range(9)
    ]
    squares.append(("red", 6, 9, (0.5, 0.5, 0.8, 0.9)))
    proxy = write_video(tmp_path / "small.mp4", 15, squares, size=(160, 90), gop=3)
    memory.ingest(proxy.rename(tmp_path / "GL010300.LRV"))
    memory.reject(memory.ask("green square").sightings[0].object_id)
    memory.ingest(write_video(tmp_path / "GX010300.MP4", 15, squares))
    assert [memory.ask(f"{each} square").status for each in ("red", "green")] == ["seen", "not_seen"]
