import pytest

misses_the_blue_mug = pytest.mark.xfail(
    reason="the blue mug is named surely enough only with some processors' int8 arithmetic",
    raises=AssertionError,
)


@pytest.fixture(scope="module")
def things(walked):
    return walked.things()


def test_the_walks_things_are_listed_once_and_each_name_is_seen_when_asked(walked, things):
    names = [thing.name for thing in things]
    assert [names.count(name) for name in ("remote control", "laptop")] == [1, 1]
    assert [thing.place for thing in things if thing.name == "mug"] in (
        ["kitchen"],
        ["living room", "kitchen"],
    )
    assert [thing.place for thing in things if "keys" in thing.name] == ["hallway"]
    assert {name: walked.ask(name).status for name in set(names)} == dict.fromkeys(names, "seen")


@misses_the_blue_mug
def test_two_mugs_are_listed(things):
    assert [thing.name for thing in things].count("mug") == 2


@misses_the_blue_mug
def test_the_blue_mug_is_listed_in_the_living_room(things):
    assert [thing.place for thing in things if thing.name == "mug"] == ["living room", "kitchen"]
