"""Naming a room from one moment. The stand-in models know no kinds of room, so here each colour is one."""

from datetime import timedelta

import pytest

from egomem import InputError, Memory, wording
from tests import standin
from tests.footage import START, write_video

WALLS = (0, 0, 1, 0.9)
SMALL = (0.6, 0.6, 0.7, 0.8)


@pytest.fixture
def walked(memory, tmp_path, monkeypatch):
    """A green kitchen with a yellow corner, and then a blue garage, where the camera glances back once."""
    text_vector = standin.text_vector

    def in_colours(text, dims):
        return text_vector(text.replace("kitchen", "green").replace("garage", "blue"), dims)

    monkeypatch.setattr(standin, "text_vector", in_colours)
    rooms = [("green", 0, 59, WALLS), ("yellow", 30, 59, (0, 0, 0.7, 0.9)), ("blue", 60, 120, WALLS)]
    glance = [("green", 90, 91, WALLS), ("red", 90, 91, SMALL)]
    memory.ingest(write_video(tmp_path / "a.mp4", 120, rooms + glance, fps=1, gop=1))
    return memory


def places(memory, day=None):
    return [each.place for each in memory.timeline(day).episodes]


def test_a_moment_names_its_whole_stay_and_no_other(walked):
    assert places(walked) == ["kitchen", "garage"]
    (subject,) = walked.teach("the galley", place=True, at=START + timedelta(seconds=5))
    assert subject.image.exists() and subject.photo.name == "a.mp4"
    assert places(walked) == ["galley", "garage"]


def test_the_name_reaches_the_same_room_on_another_day_but_not_another_of_its_kind(walked, tmp_path):
    walked.teach("galley", place=True, at=START + timedelta(seconds=5))
    for day, colour in (2, "yellow"), (3, "red"):
        room = [("green", 0, 20, WALLS), (colour, 0, 20, (0, 0, 0.72, 0.9))]
        video = write_video(tmp_path / f"{day}.mp4", 20, room, fps=1, gop=1)
        walked.ingest(video, start=START + timedelta(days=day - 1))
    assert (places(walked, "2024-07-02"), places(walked, "2024-07-03")) == (["galley"], ["kitchen"])


def test_a_sighting_has_the_place_of_its_stay(walked):
    (sighting,) = walked.ask("red square").sightings
    assert (sighting.offset_s, sighting.place) == (91, "garage")


def test_teaching_a_moment_again_adds_nothing_and_a_new_name_replaces_the_old(walked):
    walked.teach("galley", place=True, at=START)
    before = walked.names()
    walked.teach("galley", place=True, at=START + timedelta(seconds=20))
    assert walked.names() == before
    walked.teach("room in the attic", place=True, at=START)
    assert places(walked) == ["room in the attic", "garage"]
    assert walked.ask("yellow square in the room in the attic").understood.place == "room in the attic"


def test_another_program_can_forget_a_moment_while_it_is_taught_and_then_none_of_it_is_kept(
    walked, monkeypatch
):
    embed, other = standin.Scene.embed_pictures, Memory(walked.path)
    other._work.store.lock().timeout = 5

    def forget_and_embed(scene, pictures):
        monkeypatch.setattr(standin.Scene, "embed_pictures", embed)
        other.forget(before=START + timedelta(seconds=10))
        return embed(scene, pictures)

    monkeypatch.setattr(standin.Scene, "embed_pictures", forget_and_embed)
    with pytest.raises(InputError, match="no footage of that moment"):
        walked.teach("galley", place=True, at=START + timedelta(seconds=5))
    assert walked.names() == []


def test_going_back_to_an_earlier_name_works_and_a_name_keeps_its_capitals(walked):
    for name in "Anna's room", "galley", "Anna's room":
        walked.teach(name, place=True, at=START)
    assert (places(walked), [each.name for each in walked.names()]) == (
        ["Anna's room", "garage"],
        ["Anna's room"],
    )
    answer = walked.ask("yellow square in anna's room")
    assert "in Anna's room" in wording.headline(answer, START)


def test_a_named_room_can_still_be_asked_for_by_its_kind(walked):
    walked.teach("galley", place=True, at=START)
    assert walked.ask("yellow square in the kitchen").sightings[0].place == "galley"
    assert walked.ask("when was I last in the kitchen").status == "seen"


def test_of_two_cameras_at_one_time_the_recording_has_to_be_named(walked, tmp_path):
    walked.ingest(write_video(tmp_path / "b.mp4", 20, [("red", 0, 20, WALLS)], fps=1, gop=1), start=START)
    with pytest.raises(InputError, match=r"Several recordings.*--recording"):
        walked.teach("attic", place=True, at=START + timedelta(seconds=5))
    walked.teach("attic", place=True, recording="b.mp4", at=5)
    assert {each.source.name for each in walked.timeline().episodes if each.place == "attic"} == {"b.mp4"}


def test_a_time_without_footage_is_refused(walked):
    with pytest.raises(InputError, match="no footage of"):
        walked.teach("galley", place=True, at=START - timedelta(minutes=5))
    assert not walked.names()


@pytest.mark.parametrize("options", [{}, {"place": True, "photos": "a.png"}, {"place": True, "box": WALLS}])
def test_a_moment_is_only_for_a_place(memory, options):
    with pytest.raises(InputError, match="--at names the place"):
        memory.teach("galley", at=START, **options)


def test_the_command_names_a_place(memory, egomem, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 6))
    printed = egomem("teach", "--place", "study", "--at", START.isoformat()).stdout
    assert "the stay around this moment of a.mp4" in printed and '"study" is a place' in printed
    assert places(memory) == ["study"]
