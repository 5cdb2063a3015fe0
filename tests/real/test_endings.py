import json
from datetime import datetime, timedelta

import pytest

from egomem import wording
from tests.conftest import ROOT

TRUTH = json.loads((ROOT / "sample_data/evening.json").read_text())
START = datetime.fromisoformat(TRUTH["start"])


@pytest.mark.parametrize("name", TRUTH["endings"])
def test_each_of_the_four_endings(that_evening, name):
    sighting, truth = that_evening.ask(name).sightings[0], TRUTH["endings"][name]
    assert (sighting.ending, sighting.inside) == (truth["ending"], truth.get("inside"))
    assert (sighting.gone_by or sighting.time) >= START + timedelta(seconds=truth["from_s"])
    assert sighting.on == ("table" if "on" in truth else None)


def test_a_room_that_was_named_earlier_keeps_its_name(that_evening):
    headline = wording.headline(
        that_evening.ask("where did I put my wallet"), START + timedelta(hours=2, minutes=1)
    )
    assert headline == "You put it in the drawer today at 18:30, 2 hours ago, in the hallway."


@pytest.mark.parametrize("name", ["keys", "laptop", "blue mug", "red mug"])
def test_a_thing_that_a_hand_only_passed_is_neither_handled_nor_gone(that_evening, name):
    sighting = that_evening.ask(name).sightings[0]
    assert sighting.ending in ("resting", None)
    assert not sighting.handled


def test_a_thing_is_not_gone_before_its_spot_is_seen_empty(that_evening):
    assert that_evening.ask("remote", before=START).sightings[0].ending == "resting"


def test_the_list_of_things_has_endings_and_handled_things_first(that_evening):
    things = that_evening.things()
    assert {"in_hand", "inside"} <= {thing.ending for thing in things[:3]}
    assert [thing.ending for thing in things if thing.name == "remote control"] == ["gone"]


def test_what_went_into_the_drawer(that_evening):
    answer = that_evening.ask("what did I put in the drawer")
    assert (answer.status, answer.reply, answer.sightings[0].inside) == ("seen", "wallet", "drawer")
