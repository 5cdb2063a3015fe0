"""What was in the hand. The stand-in models take yellow for a hand here."""

import json
from datetime import timedelta
from pathlib import Path

import pytest

from egomem import wording
from tests.footage import START, write_video

BEFORE_ME, HAND, SHELF = (0.4, 0.45, 0.6, 0.8), (0.56, 0.6, 0.68, 0.9), (0.05, 0.1, 0.2, 0.4)


def held(colour, first_s, last_s):
    return [(colour, first_s, last_s, BEFORE_ME), ("yellow", first_s, last_s, HAND)]


@pytest.fixture
def day(memory, tmp_path, colour_means):
    """Red is held and put on the shelf, green is last seen in the hand, and blue is never touched."""
    colour_means("yellow", "hand")
    squares = [
        *held("red", 0, 5.5),
        ("red", 6, 10, SHELF),
        *held("green", 20, 25),
        ("blue", 26, 38, BEFORE_ME),
    ]
    memory.ingest(write_video(tmp_path / "a.mp4", 40, squares))
    return memory


def test_the_list_has_what_was_held_at_its_last_view_newest_first(day):
    listed = day.things(handled=True)
    assert [(each.name, each.offset_s, each.ending) for each in listed] == [
        ("green", 25, "in_hand"),
        ("red", 10, "resting"),
    ]
    assert all(each.handled and each.clearest.exists() for each in listed)
    assert [each.name for each in day.things(handled=True, before=START + timedelta(seconds=15))] == ["red"]


@pytest.mark.parametrize(
    "question", ["what did I put down", "what did I have in my hand", "the thing I was holding"]
)
def test_a_question_gets_that_list(day, question):
    answer = day.ask(question)
    assert (answer.status, [each.name for each in answer.sightings]) == ("unsure", ["green", "red"])
    assert "in your hand" in wording.headline(answer, START) and answer.sheet.exists()


def test_a_landmark_keeps_to_what_was_held_there(day):
    assert [each.name for each in day.ask("the thing I had in my hand at the blue box").sightings] == [
        "green"
    ]


def test_a_thing_that_was_put_down_is_said_to_be(day):
    answer = day.ask("where is my red square")
    assert "You put it down" in wording.headline(answer, START) and answer.sightings[0].afterwards == ()
    assert not day.ask("blue square").sightings[0].handled


def test_what_follows_a_sighting_in_the_hand_is_shown_as_far_as_was_asked(day):
    moments = day.ask("green square").to_dict()["sightings"][0]["afterwards"]
    assert [each["offset_s"] for each in moments] == [27, 30, 35]
    assert all({"time", "place"} <= each.keys() and Path(each["image"]).exists() for each in moments)
    early = day.ask("green square", before=START + timedelta(seconds=28)).sightings[0]
    assert [each.offset_s for each in early.afterwards] == [27, 28]


def test_describing_again_finds_what_was_held_too(day, monkeypatch):
    with day._store.writing():
        day._store.open_table("views").update({"scenery": "array_slice(scenery, 1, 0)"})
    assert day.things(handled=True) == []
    monkeypatch.setattr("egomem.models.catalog.RECIPE", "another")
    again = type(day)()
    again.upgrade()
    assert [each.name for each in again.things(handled=True)] == ["green", "red"]


def test_a_number_on_the_list_can_be_shown_picked_and_named(day, egomem):
    lines = egomem("things", "--handled").stdout.splitlines()
    assert lines[1].startswith(" 2. red (handled)") and sum(".jpg" in each for each in lines) == 1
    shown = json.loads(egomem("show", "2", "--json").stdout)
    assert shown["offset_s"] == 10 and Path(shown["image"]).exists() and not day.corrections()
    assert "no number 3" in egomem("show", "3").stderr
    assert egomem("confirm", "1", "--as", "my lunch").returncode == 0
    assert day.ask("my lunch").sightings[0].offset_s == 25
    assert egomem("pick", "2").returncode == 0 and [each.name for each in day.names()] == ["lunch", "red"]
