"""Saying yes or no to an object, and what a change of wording does to that."""

import json
from datetime import timedelta

import pytest

from egomem import InputError, Memory
from egomem.things import correcting
from tests import standin
from tests.footage import START, write_video

RIGHT = (0.6, 0.4, 0.95, 0.6)


@pytest.fixture
def walked(memory, tmp_path):
    memory.ingest(
        write_video(tmp_path / "a.mp4", 50, [("red", 2, 5), ("blue", 20, 24), ("red", 40, 44)], fps=1)
    )
    return memory


@pytest.fixture
def crimson(monkeypatch):
    """To the models, "crimson" is another word for the listed thing "red"."""
    text_vector = standin.text_vector
    monkeypatch.setattr(
        standin, "text_vector", lambda text, dims: text_vector(text.replace("crimson", "red"), dims)
    )


def id_of(memory, words):
    return memory.ask(words).sightings[0].object_id


def offered(answer):
    return {each.object_id for each in answer.sightings + answer.candidates}


def test_a_confirmed_object_is_found_by_its_name(walked):
    assert walked.ask("my lunch").status != "seen"
    name = walked.confirm(id_of(walked, "blue square")[:8], "My Lunch")
    assert (name.name, name.kind, name.photos) == ("Lunch", "thing", 1)
    answer = walked.ask("where did I leave the lunches that I made")
    assert (answer.status, answer.sightings[0].offset_s, answer.understood.taught) == ("seen", 24, True)


def test_confirming_again_adds_no_photo_and_keeps_the_name(walked):
    blue = id_of(walked, "blue square")
    first = walked.confirm(blue, "lunch")
    assert walked.confirm(blue, "lunch") == walked.confirm(blue) == first
    assert walked.names() == [first]


def test_a_new_name_for_a_named_thing_renames_it(walked):
    earlier, later = walked.ask("red square").sightings[::-1]
    walked.confirm(earlier.object_id, "lunch")
    walked.confirm(later.object_id, "supper")
    assert [each.name for each in walked.names()] == ["supper"]
    walked.undo()
    assert [each.name for each in walked.names()] == ["lunch"]
    walked.confirm(later.object_id, "supper")
    walked.forget(name="supper")
    assert walked.corrections() == []


@pytest.mark.parametrize(("replace", "last_s"), [(True, 24), (False, 44)])
def test_a_name_that_is_taken_is_replaced_or_means_both(walked, replace, last_s):
    asked = []
    walked.confirm(id_of(walked, "red square"), "mug", replace=asked.append)
    walked.confirm(
        id_of(walked, "blue square"), "mug", replace=lambda name: asked.append(name.name) or replace
    )
    assert (asked, walked.ask("mug").sightings[0].offset_s) == (["mug"], last_s)


def test_without_a_terminal_a_name_means_two_things_only_if_that_is_asked_for(walked, egomem):
    walked.confirm(id_of(walked, "red square"), "mug")
    refused = egomem(*(command := ("confirm", id_of(walked, "blue square"), "--as", "mug")), input="")
    assert refused.returncode == 2 and "--replace" in refused.stderr and "--add" in refused.stderr
    assert len(walked.corrections()) == 1
    assert "both this thing and the earlier one" in egomem(*command, "--add").stdout


def test_a_name_is_replaced_even_after_it_was_added_to(walked):
    walked.confirm(id_of(walked, "red square"), "mug")
    walked.confirm(blue := id_of(walked, "blue square"), "mug")
    assert walked.confirm(blue, "mug", replace=True).photos == 1
    assert walked.ask("mug").sightings[0].offset_s == 24


@pytest.mark.parametrize(
    ("name", "question"),
    [
        ("charger", "where is my phone charger"),
        ("phone charger", "where is the charger"),
        ("milk", "did I put the milk back in the fridge"),
        ("plate of celery", "where is the celery"),
        ("OK cup", "OK cup"),
        ("OK cup", "where is my OK cup"),
    ],
)
def test_a_taught_thing_is_reached_by_other_questions_for_it(walked, name, question):
    walked.confirm(id_of(walked, "blue square"), name)
    answer = walked.ask(question)
    assert (answer.understood.taught, answer.sightings[0].offset_s) == (True, 24)


def test_another_colour_is_not_the_taught_thing(walked):
    walked.confirm(id_of(walked, "blue square"), "mug")
    assert not walked.ask("my green mug").understood.taught


def test_without_a_name_it_gets_that_of_its_kind(walked, monkeypatch):
    blue, red = id_of(walked, "blue square"), id_of(walked, "red square")
    assert walked.confirm(blue).name == "blue"
    monkeypatch.setattr(correcting, "fixtures", lambda: {"red"})
    with pytest.raises(InputError, match=f"egomem confirm {red} --as"):
        walked.confirm(red)


def test_my_mug_and_her_mug_are_two_names(walked):
    walked.confirm(id_of(walked, "red square"), "my mug")
    walked.confirm(id_of(walked, "blue square"), "her mug")
    assert [walked.ask(f"where is {whose} mug").sightings[0].offset_s for whose in ("my", "her")] == [44, 24]
    walked.forget(name="her mug")
    assert [each.name for each in walked.names()] == ["mug"]


def test_a_name_may_end_in_a_room(walked):
    walked.confirm(id_of(walked, "blue square"), "mug in the kitchen")
    answer = walked.ask("where is my mug in the kitchen")
    assert (answer.sightings[0].offset_s, answer.understood.place) == (24, None)


def test_a_name_is_found_by_a_word_that_means_the_same(walked, crimson):
    blue, red = id_of(walked, "blue square"), id_of(walked, "red square")
    walked.confirm(blue, "crimson for the car")
    assert walked.ask("my red from the car").sightings[0].offset_s == 24
    assert not walked.ask("my red for the house").understood.taught
    name = walked.confirm(red, "red of the car")
    assert (name.name, name.photos) == ("crimson for the car", 2)


@pytest.mark.parametrize(("first", "second"), [("crimson", "red"), ("red", "crimson")])
def test_a_rejected_thing_stays_rejected_in_other_words(walked, crimson, first, second):
    answer = walked.ask(first)
    walked.pick(answer, None)
    again = walked.ask(second)
    assert again.status == "not_seen" and again.rejected
    walked.undo()
    assert walked.ask(first).sightings[0].offset_s == 44


def test_forgetting_a_word_leaves_a_name_that_was_taught_in_another(walked, crimson):
    walked.confirm(id_of(walked, "blue square"), "crimson")
    with pytest.raises(InputError, match="nothing has been taught"):
        walked.forget(name="red")
    answer = walked.ask("red")
    walked.pick(answer, None)
    walked.forget(name="crimson")
    assert (walked.names(), walked.ask("red").rejected) == ([], 0)


def test_a_note_comes_up_for_a_word_that_means_the_same(walked, crimson):
    walked.note("I have put my old crimson away in the top drawer")
    walked.note("the blue is lost")
    assert [note.text[:10] for note in walked.ask("red").notes] == ["I have put"]


def test_a_rejected_object_is_never_offered_until_that_is_taken_back(walked, tmp_path):
    red = id_of(walked, "red square")
    walked.reject(red)
    walked.reject(red)
    assert [each.kind for each in walked.corrections()] == ["not_mine"]
    walked.ingest(write_video(tmp_path / "b.mp4", 6, [("red", 1, 4)]), start=START + timedelta(days=1))
    for answer in walked.ask("red square"), walked.ask("red box", after=START + timedelta(hours=1)):
        assert answer.status == "not_seen" and red not in offered(answer)
    assert walked.ask("blue square").status == "seen"
    walked.reject(red[:6], undo=True)
    assert walked.ask("red square").sightings[0].source.name == "b.mp4"


def test_rejecting_an_object_spares_an_alike_one_beside_it(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 8, [("red", 1, 5), ("red", 1, 5, RIGHT)]))
    answer = memory.ask("red square")
    memory.reject(answer.sightings[0].object_id)
    assert id_of(memory, "red square") == answer.candidates[0].object_id


def test_confirming_takes_both_kinds_of_rejection_back(walked):
    answer = walked.ask("red square")
    walked.pick(answer, None)
    walked.reject(answer.sightings[0].object_id)
    walked.confirm(answer.sightings[0].object_id, "red squares")
    again = walked.ask("red square")
    assert (again.sightings[0].offset_s, again.rejected) == (44, 0)


@pytest.mark.parametrize(
    ("object_id", "message"),
    [
        ("", "not an object's id"),
        ("abc", "not an object's id"),
        ("my keys", "not an object's id"),
        ("0" * 17, "not an object's id"),
        ("0" * 16, "no such object"),
        ("ffff", "no such object"),
    ],
)
def test_a_bad_id_is_refused(walked, object_id, message):
    for method in walked.confirm, walked.reject:
        with pytest.raises(InputError, match=message):
            method(object_id)


def test_an_id_that_fits_several_objects_is_refused(memory, tmp_path, monkeypatch):
    ids = iter(range(0x1234 << 48, 0x1235 << 48))
    monkeypatch.setattr("egomem.ingest.grouping._object_id", lambda *_: next(ids))
    memory.ingest(write_video(tmp_path / "a.mp4", 4, [("red", 1, 3)]))
    with pytest.raises(InputError, match="could be 1234000000000000 or 1234000000000001"):
        memory.reject("1234")


def test_an_unknown_id_creates_no_memory(memory):
    with pytest.raises(InputError, match="no such object"):
        memory.reject("1234abcd")
    assert not memory.path.exists()


def test_an_answer_in_place_of_an_id_is_pointed_to_pick(walked):
    with pytest.raises(InputError, match=r"pick\(answer, None\)"):
        walked.reject(walked.ask("red square"))


def test_the_commands_say_what_they_did(walked, egomem):
    blue = id_of(walked, "blue square")[:8]
    assert f"egomem reject {blue} --undo" in egomem("reject", blue).stdout
    assert walked.ask("blue square").status == "not_seen"
    printed = egomem("confirm", blue, "--as", "my lunch", "--json").stdout
    assert json.loads(printed) == {"name": "lunch", "kind": "thing", "photos": 1}
    assert walked.ask("blue square").status == "seen"


def test_what_format_1_was_told_is_still_found_by_its_words(memory, format1):
    released = Memory(format1)
    assert released.ask("where are my lucky mugs").understood.taught
    assert released.ask("where did I leave the wallet that I use").rejected == 1
