import pytest


@pytest.fixture(scope="module")
def things(walked):
    return walked.things()


@pytest.fixture(scope="module")
def statuses(walked, things):
    """What asking for each listed name gives."""
    names = {thing.name for thing in things if thing.name}
    return {name: walked.ask(name).status for name in names}


def test_the_walks_things_are_listed_once_and_found_by_their_names(things, statuses):
    names = [thing.name for thing in things]
    assert [names.count(name) for name in ("remote control", "laptop")] == [1, 1]
    keys = next(thing for thing in things if "keys" in thing.name)
    assert keys.place == "hallway"
    assert [statuses[name] for name in ("remote control", "laptop", keys.name)] == ["seen"] * 3
    assert "not_seen" not in statuses.values()


def test_each_listed_name_is_seen_when_asked(statuses):
    assert statuses == dict.fromkeys(statuses, "seen")


def test_keys_that_were_moved_are_not_also_listed_where_they_were(things):
    assert [thing.place for thing in things if "keys" in thing.name] == ["hallway"]


def test_both_mugs_are_listed_in_their_rooms(things):
    mugs = [thing for thing in things if thing.name in ("mug", "cup")]
    assert [thing.place for thing in mugs] == ["living room", "kitchen"]
    assert mugs[0].thing_id != mugs[1].thing_id
