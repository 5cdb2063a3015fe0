import json
import shutil
from datetime import datetime, timedelta

import pytest

from egomem import Memory, wording
from tests.conftest import ROOT

TRUTH = json.loads((ROOT / "sample_data/evening.json").read_text())
START = datetime.fromisoformat(TRUTH["start"])


@pytest.mark.parametrize("name", ["wallet", "book", "glasses"])
def test_each_ending(that_evening, name):
    sighting, truth = that_evening.ask(name).sightings[0], TRUTH["endings"][name]
    assert (sighting.ending, sighting.inside) == (truth["ending"], truth.get("inside"))
    assert sighting.time >= START + timedelta(seconds=truth["from_s"])
    assert sighting.on == ("table" if "on" in truth else None)


def test_glasses_in_a_hand_are_never_said_to_lie_somewhere(that_evening):
    sighting = that_evening.ask("glasses").sightings[0]
    assert sighting.time >= START + timedelta(seconds=TRUTH["endings"]["glasses"]["from_s"])
    assert sighting.handled
    assert sighting.ending in ("in_hand", None)
    assert (sighting.on, sighting.inside) == (None, None)


def test_no_room_of_the_evening_is_wrong_without_teaching(that_evening):
    for name, room in ("wallet", "hallway"), ("book", "living room"), ("glasses", "bedroom"):
        assert that_evening.ask(name).sightings[0].place in (room, None)


def test_a_room_that_was_taught_from_the_walk_keeps_its_name(that_evening, tmp_path):
    memory = Memory(shutil.copytree(that_evening.path, tmp_path / "copy"), device="cpu")
    memory._work._models = that_evening._work._models
    memory.teach("hallway", place=True, at="2025-06-14T16:30:30Z")
    assert memory.ask("wallet").sightings[0].place == "hallway"


def test_naming_a_room_does_not_name_the_one_after_the_cut(that_evening, tmp_path):
    memory = Memory(shutil.copytree(that_evening.path, tmp_path / "copy"), device="cpu")
    memory._work._models = that_evening._work._models
    memory.teach("den", place=True, recording="evening.mp4", at=22)
    assert [memory.ask(name).sightings[0].place == "den" for name in ("book", "laptop")] == [True, False]


def test_the_sentence_says_where_the_wallet_was_put(that_evening):
    answer = that_evening.ask("where did I put my wallet")
    headline = wording.headline(answer, START + timedelta(hours=2, minutes=1))
    assert headline.startswith("Your wallet is in the drawer")
    assert headline.endswith(" today at 18:30, 2 hours ago.")


@pytest.mark.parametrize("name", ["keys", "laptop", "blue mug", "red mug"])
def test_a_thing_that_a_hand_only_passed_is_not_handled(that_evening, name):
    sighting = that_evening.ask(name).sightings[0]
    assert sighting.ending in ("resting", None)
    assert not sighting.handled


@pytest.fixture(scope="module")
def things(that_evening):
    return that_evening.things()


def test_the_list_of_things_has_what_was_put_away_among_its_first(things):
    assert "inside" in {thing.ending for thing in things[:3]}


def test_the_list_of_things_has_endings_and_handled_things_first(things):
    assert "in_hand" in {thing.ending for thing in things[:3]}


def test_the_laptops_keyboard_is_not_the_keys_seen_again(that_evening):
    answer = that_evening.ask("where are my keys")
    assert START <= answer.sightings[0].time <= START + timedelta(seconds=12)
    assert "seen again" not in answer.text


def test_what_went_into_the_drawer(that_evening):
    answer = that_evening.ask("what did I put in the drawer")
    assert (answer.sightings[0].name, answer.sightings[0].inside) == ("wallet", "drawer")


def test_the_list_has_no_part_of_the_laptop_and_puts_nothing_on_the_sofa(things):
    assert [each.name for each in things].count("laptop") == 1
    assert "sofa" not in [each.on for each in things]


def test_an_earlier_view_that_is_picked_is_the_answer(that_evening, tmp_path):
    memory = Memory(shutil.copytree(that_evening.path, tmp_path / "copy"), device="cpu")
    memory._work._models = that_evening._work._models
    answer = memory.ask("where is my mug")
    for number, picked in enumerate((*answer.sightings, *answer.candidates)[:3], 1):
        again = memory.pick(answer, number)
        assert again.status == "seen" and again.sightings[0].time >= picked.time
        memory.undo()
