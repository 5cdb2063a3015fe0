"""Picks, lists of things in one question, usual places, and taking corrections back."""

import json
from datetime import timedelta

import pytest
from PIL import Image

from egomem import InputError
from tests.footage import START, scene, write_video

LEFT, RIGHT = (0.05, 0.3, 0.3, 0.7), (0.6, 0.3, 0.9, 0.7)
DAY = timedelta(days=1)


@pytest.fixture
def walked(memory, tmp_path):
    """The stand-in models take a square for "red" if it is red, and see nothing in the word "lunch"."""
    squares = [("red", 2, 5), ("blue", 20, 24), ("red", 40, 44)]
    memory.ingest(write_video(tmp_path / "a.mp4", 50, squares, fps=1))
    return memory


@pytest.fixture
def twins(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 8, [("red", 1, 5, LEFT), ("red", 1, 5, RIGHT)]))
    return memory


def test_a_pick_is_the_new_answer_and_holds(twins):
    answer = twins.ask("red square")
    other = answer.candidates[0]
    picked = twins.pick(answer, len(answer.sightings) + 1)
    for each in picked, twins.ask("where are my red squares"):
        assert (each.status, each.sightings[0].box) == ("seen", other.box)
    assert other.thing_id != answer.sightings[0].thing_id


def test_a_picked_thing_is_found_on_a_later_day(walked, tmp_path):
    walked.pick(walked.ask("red square"), 1)
    walked.ingest(write_video(tmp_path / "b.mp4", 6, [("red", 1, 4)]), start=START + DAY)
    assert walked.ask("red square").sightings[0].source.name == "b.mp4"


def test_none_passes_over_the_whole_thing_for_that_question_alone(walked):
    again = walked.pick(walked.ask("red square"), None)
    assert again.status == "not_seen" and not again.candidates
    assert walked.ask("red box").status == "seen"


def test_a_pick_keeps_the_limits_and_the_photo_of_its_question(walked, tmp_path):
    Image.fromarray(scene(0, [("red", 0, 0)], moving=False)).save(tmp_path / "red.png")
    answer = walked.ask(image=tmp_path / "red.png", before=START + timedelta(seconds=30))
    again = walked.pick(answer, 1)
    assert again.sightings[0].offset_s == 5 and again.subjects
    assert walked.names() == []


@pytest.mark.parametrize("number", [0, -1, 9])
def test_a_number_that_was_not_offered_is_refused(walked, number):
    with pytest.raises(InputError, match="has no number"):
        walked.pick(walked.ask("red square"), number)
    assert walked.corrections() == []


def test_a_pick_is_forgotten_with_its_footage_and_a_name_is_not(walked):
    walked.pick(answer := walked.ask("red square"), 1)
    walked.confirm(walked.ask("blue square").sightings[0].object_id, "lunch")
    walked.forget("a.mp4")
    assert [each.kind for each in walked.corrections()] == ["name"]
    assert walked._store.open_table("members").count_rows() == 0
    with pytest.raises(InputError, match="forgotten since"):
        walked.pick(answer, 1)


def test_a_pick_is_one_correction_that_goes_whole(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 30, [("red", 1, 5, LEFT), ("red", 1, 25, RIGHT)]))
    answer = memory.ask("red square")
    again = memory.pick(answer, len(answer.sightings) + 1)
    assert (again.sightings[0].offset_s, again.rejected, len(memory.corrections())) == (5, 0, 1)
    memory.forget(before=START + timedelta(seconds=10))
    assert memory.corrections() == [] and memory.ask("red square").sightings[0].offset_s == 25


def test_teaching_with_several_photos_is_one_correction(walked):
    walked.teach("lunch", [scene(at, [("red", 0, 9)]) for at in (0, 1)])
    assert walked.undo().words == "lunch" and walked.names() == []


def test_what_is_ruled_out_by_words_is_not_the_answer(walked):
    assert walked.ask("the red square that is not red").status != "seen"


def test_an_answer_has_the_sentences_that_the_terminal_prints(walked, egomem):
    printed = egomem("ask", "my red square and my blue square").stdout.splitlines()
    text = json.loads(egomem("ask", "my red square and my blue square", "--json").stdout)["text"]
    assert text.splitlines() == [line for line in printed if not line.startswith(("  ", "Wrong?"))]
    assert walked.ask("red square").text.startswith("The red square ")


def test_every_correction_is_listed_and_can_be_undone(walked):
    red, blue = walked.ask("red square"), walked.ask("blue square")
    walked.pick(red, 1)
    walked.pick(blue, None)
    walked.confirm(red.sightings[0].object_id, "lunch")
    walked.teach("study", place=True, at=START)
    walked.reject(blue.sightings[0].object_id)
    listed = walked.corrections()
    assert [(each.kind, each.words) for each in listed] == [
        ("not_mine", ""),
        ("place", "study"),
        ("name", "lunch"),
        ("not_it", "blue square"),
        ("pick", "red square"),
    ]
    assert walked.undo(listed[2].id) == listed[2]
    assert [walked.undo().kind for _ in range(4)] == ["not_mine", "place", "not_it", "pick"]
    assert walked.names() == [] and walked.ask("blue square").status == "seen"
    with pytest.raises(InputError, match="nothing to undo"):
        walked.undo()


def test_the_terminal_picks_from_its_last_answer_until_something_is_forgotten(twins, egomem):
    assert "Ask first" in egomem("pick", "1").stderr
    asked = json.loads(egomem("ask", "red square", "--json").stdout)
    assert "no picture's number" in egomem("pick", "second").stderr
    picked = json.loads(egomem("pick", "2", "--json").stdout)
    assert picked["sightings"][0]["box"] == asked["candidates"][0]["box"]
    assert 'Picked a picture for "red square"' in egomem("corrections").stdout
    assert egomem("undo").stdout.startswith("Taken back")
    twins.forget(after=START + timedelta(seconds=7))
    assert "Ask first" in egomem("pick", "none").stderr


def test_a_thing_keeps_its_id_from_day_to_day(walked, tmp_path):
    red = {each.thing_id for each in walked.ask("red square").sightings}
    walked.ingest(write_video(tmp_path / "b.mp4", 6, [("red", 1, 4)]), start=START + DAY)
    walked.forget("a.mp4")
    assert {walked.ask("red square").sightings[0].thing_id} == red != {None}


def test_two_things_in_one_question_get_two_answers(walked):
    answer = walked.ask("where are my red square and my blue square")
    assert [(each.thing, each.sightings[0].offset_s) for each in (answer, *answer.also)] == [
        ("red square", 44),
        ("blue square", 24),
    ]
    assert answer.to_dict()["also"][0]["thing"] == "blue square"
    assert walked.pick(answer.also[0], None).thing == "blue square"


def test_the_usual_spot_is_where_it_lay_on_most_occasions(memory, tmp_path):
    for day, room in enumerate(["green", "green", "blue"]):
        squares = [(room, 0, 9, (0, 0, 1, 0.9 - day / 50)), ("red", 0, 9, (0.4, 0.3, 0.6, 0.7))]
        memory.ingest(write_video(tmp_path / f"{day}.mp4", 4, squares), start=START + day * DAY)
    answer = memory.ask("where do I usually keep the red square")
    assert answer.usual == answer.sightings[0] and answer.usual.source.name == "1.mp4"
    assert memory.ask("red square").sightings[0].source.name == "2.mp4"

    too_few = memory.ask("where do I usually keep the red square", after=START + DAY)
    assert too_few.usual is None and "often enough" in too_few.caveats[0]
