"""Questions that want more than a last sighting: what, which colour, how many, whether and who."""

import pytest

from egomem import wording
from egomem.workspace import Workspace
from tests.footage import START, write_video

LEFT, RIGHT = (0.05, 0.3, 0.25, 0.7), (0.75, 0.3, 0.95, 0.7)


def said(answer):
    return " ".join([wording.headline(answer, START), *wording.caveats(answer, START)])


@pytest.fixture
def moved(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 40, [("red", 0, 19.5, LEFT), ("red", 27, 39, RIGHT)]))
    return memory


def test_what_was_handled_is_shown_and_not_named(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 12, [("red", 4, 8)]))
    answer = memory.ask("what did I put in the red box")
    assert (answer.status, answer.understood.asks) == ("unsure", "what")
    assert 4 <= answer.sightings[0].offset_s <= 8 and "cannot tell what it was" in said(answer)


@pytest.mark.parametrize(
    ("question", "status"),
    [("how many red squares were there", "seen"), ("what colour is the red square", "unsure")],
)
def test_a_count_and_a_colour_are_left_to_the_picture(moved, question, status):
    answer = moved.ask(question)
    assert (answer.status, answer.sightings[0].offset_s) == (status, 39)
    assert "Judge by the picture" in said(answer)


def test_what_i_did_is_answered_with_where_i_was(moved):
    answer = moved.ask("what did I do on 2024-07-01")
    assert said(answer).startswith("Where you were") and not answer.understood.cannot_answer
    assert [(each.start_s, each.end_s) for each in answer.sightings] == [(0, 39)]


def test_a_state_is_never_a_yes_or_a_no(moved):
    answer = moved.ask("did I lock the red door")
    assert (answer.status, answer.sightings[0].offset_s) == ("unsure", 39)
    assert "neither a yes nor a no" in said(answer)


def test_nobody_is_recognised(moved):
    answer = moved.ask("who did I talk to")
    assert answer.status == "unsure" and "does not recognise faces" in said(answer)


def test_understanding_searches_nothing_and_agrees_with_the_answer(moved, monkeypatch):
    question = "dove ho lasciato il rosso"
    understood = moved.ask(question).understood
    monkeypatch.setattr(Workspace, "models", None)
    assert moved.understand(question) == understood and understood.translation == "where is the red"


def test_a_day_has_a_digest(moved):
    digest = moved.timeline().to_dict()["digest"]
    assert set(digest) == {"places", "things", "activities"} and moved.timeline(digest=False).digest is None
    assert moved.timeline("2020-01-01").digest.things == ()
