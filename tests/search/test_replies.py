"""What, which colour, how many, whether, who and where before, with hands drawn into the stored views."""

from dataclasses import replace

import pytest

from egomem import wording
from egomem.ingest import detection
from egomem.records import Scenery
from tests.footage import START, write_video

LEFT, MIDDLE, RIGHT = (0.05, 0.3, 0.25, 0.7), (0.4, 0.3, 0.6, 0.7), (0.75, 0.3, 0.95, 0.7)
HAND = 0.45, 0.5, 0.7, 1.0


def said(answer):
    return wording.headline(answer, START)


@pytest.fixture
def moved(memory, tmp_path, monkeypatch):
    """A red square lies on the left, is in a hand from 20 s to 26 s, and then lies on the right."""
    detected_in = detection.detected_in

    def with_hand(offset_s, *arguments):
        hands = (Scenery("hand", 0.0, HAND),) if 20 <= offset_s <= 26 else ()
        return replace(detected_in(offset_s, *arguments), scenery=hands)

    monkeypatch.setattr(detection, "detected_in", with_hand)
    squares = [("red", 0, 19.5, LEFT), ("red", 20, 26.5, MIDDLE), ("red", 27, 39, RIGHT)]
    memory.ingest(write_video(tmp_path / "a.mp4", 40, squares))
    return memory


@pytest.mark.parametrize(("side", "at_s", "box"), [("before", 19, LEFT), ("after", 27, RIGHT)])
def test_where_it_lay_before_and_after_a_hand_had_it(moved, side, at_s, box):
    answer = moved.ask(f"where was the red square {side} I picked it up")
    (sighting,) = answer.sightings
    assert (answer.status, sighting.offset_s) == ("seen", at_s) and sighting.box == pytest.approx(
        box, abs=0.02
    )
    assert said(answer).startswith(f"{side.capitalize()} that")


def test_without_a_hand_there_is_no_sure_before(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 8, [("red", 1, 6)]))
    answer = memory.ask("where was the red square before I picked it up")
    assert (answer.status, answer.sightings[0].offset_s) == ("unsure", 1)


def test_a_deed_with_nothing_in_a_hand_gets_no_name(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 12, [("red", 4, 8)]))
    answer = memory.ask("what did I put in the red box")
    assert (answer.status, answer.reply, answer.understood.asks) == ("unsure", None, "what")
    assert 4 <= answer.sightings[0].offset_s <= 8


def test_a_count_is_of_one_view_and_only_a_least(memory, tmp_path):
    squares = [
        ("red", 0, 9, LEFT),
        ("red", 2, 4, MIDDLE),
        ("red", 3, 6, RIGHT),
        ("blue", 0, 9, (0.3, 0, 0.4, 0.2)),
    ]
    memory.ingest(write_video(tmp_path / "a.mp4", 10, squares))
    answer = memory.ask("how many red squares were there")
    assert (answer.reply, answer.sightings[0].offset_s) == ("at least 3", 4)
    assert memory.ask("how many red squares did I wash").reply is None


def test_a_state_is_never_a_yes_or_a_no(moved):
    answer = moved.ask("did I lock the red door")
    assert (answer.status, answer.reply, answer.sightings[0].offset_s) == ("unsure", None, 39)
    assert "neither a yes nor a no" in said(answer)


def test_nobody_is_recognised(moved):
    answer = moved.ask("who did I talk to")
    assert (answer.status, answer.reply) == ("unsure", None) and "does not recognise faces" in said(answer)


def test_understanding_searches_nothing_and_agrees_with_the_answer(moved, monkeypatch):
    question = "dove ho lasciato il rosso"
    understood = moved.ask(question).understood
    monkeypatch.setattr(type(moved), "_models", None)
    assert moved.understand(question) == understood and understood.translation == "where is the red"


def test_a_day_has_a_digest(moved):
    digest = moved.timeline().to_dict()["digest"]
    assert set(digest) == {"places", "things", "activities"} and moved.timeline(digest=False).digest is None
    assert moved.timeline("2020-01-01").digest.things == ()
