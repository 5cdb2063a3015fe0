"""A camera that lies still stores few frames, yet it was recording all the time."""

from datetime import timedelta

from tests.footage import START, write_video


def between(first_s, last_s):
    return {"after": START + timedelta(seconds=first_s), "before": START + timedelta(seconds=last_s)}


def test_a_range_between_two_frames_is_answered_from_the_earlier(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "desk.mp4", 70, [("red", 0, 70)], fps=1, moving=False))
    memory.ingest(write_video(tmp_path / "walk.mp4", 70, [("green", 30, 34)], fps=1))
    answer = memory.ask("red square", **between(40, 50))
    assert (answer.status, answer.sightings[0].offset_s) == ("seen", 30)
    assert memory.ask("green square", **between(40, 50)).status == "not_seen"


def test_only_what_lay_there_then_is_seen_and_forgotten_time_stays_a_gap(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "desk.mp4", 70, [("red", 55, 70)], fps=1, moving=False))
    answer = memory.ask("red square", **between(40, 50))
    assert (answer.status, answer.coverage.has_footage) == ("not_seen", True)
    assert memory.ask("where was I", **between(40, 50)).sightings
    memory.forget(**between(38, 52))
    assert not memory.ask("red square", **between(40, 50)).coverage.has_footage
