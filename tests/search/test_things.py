"""The list of things. The stand-in models call each square by its colour."""

import json
from datetime import timedelta
from pathlib import Path

import pytest
from PIL import Image

from egomem import InputError, Pose, StoreError
from egomem.search.listing import describing
from tests.footage import START, carried, scene, write_video
from tests.standin import COLOURS, WORDS

LEFT, RIGHT = (0.05, 0.3, 0.3, 0.7), (0.6, 0.3, 0.9, 0.7)


@pytest.fixture
def filled(memory, tmp_path):
    """Red is seen twice, and once more the day before."""
    squares = [("red", 2, 6), ("green", 10, 14, LEFT), ("red", 20, 24), ("blue", 26, 28, RIGHT)]
    memory.ingest(write_video(tmp_path / "walk.mp4", 30, squares), start=START)
    memory.ingest(write_video(tmp_path / "older.mp4", 4, [("red", 1, 2)]), start=START - timedelta(days=1))
    return memory


def names(things):
    return [thing.name for thing in things]


def photo_of(colour, path):
    Image.fromarray(scene(0, [(colour, 0, 0, (0.3, 0.2, 0.7, 0.8))], moving=False)).save(path)
    return path


def test_each_thing_is_listed_once_where_a_question_finds_it(filled):
    things = filled.things()
    assert [(each.name, each.offset_s) for each in things] == [("blue", 28), ("red", 24), ("green", 14)]
    for thing in things:
        answer = filled.ask(thing.name)
        assert answer.status == "seen"
        assert (answer.sightings[0].time, answer.sightings[0].box) == (thing.time, thing.box)
        with Image.open(thing.closeup) as closeup:
            centre = closeup.getpixel((closeup.width // 2, closeup.height // 2))
        assert centre == pytest.approx(COLOURS[thing.name], abs=20)


def test_a_time_limits_the_list(filled):
    things = filled.things(before=START + timedelta(seconds=15))
    assert [(each.name, each.offset_s) for each in things] == [("green", 14), ("red", 6)]
    assert names(filled.things(after=START + timedelta(seconds=25))) == ["blue"]
    assert filled.things(after=START + timedelta(days=1)) == []


def test_taught_things_come_first_and_once_and_then_handled_ones(memory, tmp_path, colour_means):
    colour_means("yellow", "hand")
    squares = [("red", 0, 4), *carried("green", 20), ("blue", 40, 44)]
    memory.ingest(write_video(tmp_path / "a.mp4", 46, squares))
    memory.teach("my lunch", photo_of("red", tmp_path / "lunch.png"))
    listed = [(each.name, each.taught, each.handled) for each in memory.things()]
    listed = [each for each in listed if each[0] != "yellow"]
    assert listed == [("lunch", True, False), ("green", False, True), ("blue", False, False)]


def test_a_taught_thing_that_was_never_seen_is_not_listed(filled, tmp_path):
    filled.teach("my duck", photo_of("yellow", tmp_path / "duck.png"))
    assert names(filled.things()) == ["blue", "red", "green"]


def test_a_name_needs_both_models(filled, monkeypatch):
    models = filled._work.models()
    green, blue = WORDS.index("green"), WORDS.index("blue")
    models.things_for_scene[[green, blue]] = models.things_for_scene[[blue, green]]
    monkeypatch.setattr(filled._work, "models", lambda device="cpu": models)
    assert names(filled.things()) == ["red"]


def test_only_taught_things_are_looked_for_in_old_footage(filled, tmp_path, monkeypatch):
    monkeypatch.setattr(describing, "LISTED_FRAMES", 4)
    assert names(filled.things()) == ["blue"]
    filled.teach("my lunch", photo_of("green", tmp_path / "lunch.png"))
    assert names(filled.things()) == ["lunch", "blue"]


def test_a_room_has_the_things_that_were_last_seen_in_it(memory, tmp_path):
    """A backdrop of one colour makes a room. Red is carried from the shed to the attic."""
    backdrop, small = (0, 0, 1, 1), (0.4, 0.3, 0.6, 0.7)
    shed = [("yellow", 0, 9, backdrop), ("red", 0, 9, small), ("green", 0, 9, (0.05, 0.3, 0.25, 0.7))]
    attic = [("blue", 0, 9, backdrop), ("red", 0, 9, small)]
    for hour, (name, squares) in enumerate({"shed": shed, "attic": attic}.items()):
        memory.ingest(write_video(tmp_path / f"{name}.mp4", 6, squares), start=START + timedelta(hours=hour))
        Image.fromarray(scene(0, squares)).save(tmp_path / "room.png")
        memory.teach(name, tmp_path / "room.png", place=True)
    assert {"red", "green"} & set(names(memory.things("The Shed"))) == {"green"}
    assert {"red", "green"} & set(names(memory.things("attic"))) == {"red"}
    with pytest.raises(InputError, match=r'no place called "moon".*attic.*egomem teach --place'):
        memory.things("moon")


def test_a_rejected_thing_is_left_out_at_all_times(filled):
    red = filled.things()[1]
    filled.reject(red.object_id)
    assert names(filled.things()) == ["blue", "green"]
    filled.reject(red.object_id, undo=True)
    assert names(filled.things()) == ["blue", "red", "green"]


def test_a_confirmed_thing_is_listed_by_its_new_name(filled):
    filled.confirm(filled.things()[2].object_id, "my lunch")
    assert names(filled.things()) == ["lunch", "blue", "red"]


def test_an_empty_memory_says_how_to_fill_it(memory):
    with pytest.raises(StoreError, match="egomem ingest"):
        memory.things()


def test_the_command_prints_names_ids_and_poses(memory, egomem):
    for at in range(4):
        memory.observe(scene(at, [("red", 1, 2)]), time=START.timestamp() + at, pose=Pose("map", at, 0, 0, 0))
    (listed,) = json.loads(egomem("things", "--json").stdout)
    assert (listed["name"], listed["taught"], listed["pose"]["x"]) == ("red", False, 2)
    lines = egomem("things").stdout.splitlines()
    assert lines[0].startswith(" 1. red: Mon 1 Jul 2024 at 12:00")
    assert lines[0].endswith(f" · id {listed['object_id'][:8]}")
    assert lines[1] == "    Seen from x 2.00, y 0.00 in map, facing 0°." and Path(lines[2].strip()).exists()
    refused = egomem("things", "--place", "moon")
    assert (refused.returncode, refused.stdout) == (2, "")
