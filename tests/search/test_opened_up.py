"""One recording, more results, a stated kind, tracks, and pixels in place of a photo."""

import json
from datetime import timedelta

import numpy as np
import pytest
from PIL import Image

from egomem import InputError
from egomem.search.sightings import is_same_spot
from tests.footage import SQUARE, START, scene, write_video
from tests.serving import command
from tests.sightings import sighting_at

SECONDS = [0, 15, 30, 45, 60, 75, 90, 105]


@pytest.fixture
def two(memory, tmp_path):
    memory.ingest(
        write_video(tmp_path / "old.mp4", 110, [("red", each, each + 2) for each in SECONDS], size=(160, 90))
    )
    memory.ingest(
        write_video(tmp_path / "new.mp4", 8, [("red", 2, 5), ("blue", 6, 7)]),
        start=START + timedelta(hours=1),
    )
    return memory


def results(answer):
    return [*answer.sightings, *answer.candidates]


def test_one_recording_is_searched_alone(two, tmp_path):
    old, _ = two.recordings()
    for name in old, old.id[:6], "old.mp4", tmp_path / "old.mp4":
        assert {each.recording_id for each in results(two.ask("red square", recording=name))} == {old.id}
    assert two.ask("blue square", recording=old).status == "not_seen"
    with pytest.raises(InputError, match="no such recording"):
        two.ask("red square", recording="other.mp4")


@pytest.mark.parametrize("kind", ["object", "activity", "scene"])
def test_a_limit_gives_that_many_and_changes_no_answer(two, kind):
    plain = two.ask("holding red", kind=kind)
    for limit in 1, 8:
        answer = two.ask("holding red", kind=kind, limit=limit)
        assert (answer.status, answer.sightings[:1]) == (plain.status, plain.sightings[:1])
        assert len({(each.recording_id, each.offset_s) for each in results(answer)}) == limit


def test_guesses_that_only_fill_a_limit_leave_it_not_seen(two):
    answer = two.ask("juggling", kind="activity", limit=4)
    assert (answer.status, answer.sightings, len(answer.candidates)) == (
        "not_seen",
        (),
        2,
    )  # a recording's frames are all as unlike it


@pytest.mark.parametrize(
    ("words", "kind", "subject"),
    [
        ("stir / mix food while cooking", "activity", "stirring or mixing food while cooking"),
        ("when did I wash the dishes", "activity", "washing the dishes"),
        ("cut dough", "activity", "cutting dough"),
        ("turn-on / light the stove", "activity", "turning-on or lighting the stove"),
        ("do some exercise", "activity", "doing some exercise"),
        ("a person cooking", "activity", "a person cooking"),
        ("laundry", "activity", "laundry"),
        ("the kitchen at night", "scene", "the kitchen at night"),
        ("washing up", "object", "washing up"),
        ("a bowl in the kitchen", "scene", "a bowl in the kitchen"),
        ("where is the sink", "scene", "sink"),
    ],
)
def test_a_stated_kind_holds(two, words, kind, subject):
    understood = two.ask(words, kind=kind).understood
    assert (understood.kind, understood.subject, understood.relation) == (kind, subject, None)


@pytest.mark.parametrize(
    "options",
    [{"limit": 0}, {"limit": 2.5}, {"limit": "3"}, {"kind": "thing"}, {"kind": "scene", "image": scene(0)}],
)
def test_a_bad_option_is_explained(two, options):
    with pytest.raises(InputError):
        two.ask("red square", **options)


def test_a_track_has_a_box_for_each_stored_frame(two):
    arguments = "--recording", "new.mp4", "--limit", 1, "--kind", "object", "--json"
    (sighting,) = json.loads(command("ask", "red square", *arguments).stdout)["sightings"]
    assert [each["offset_s"] for each in sighting["track"]] == [2, 3, 4, 5]
    assert np.allclose([each["box"] for each in sighting["track"]], SQUARE, atol=0.02)


@pytest.mark.parametrize(
    "wrap", [np.array, Image.fromarray, lambda pixels: [pixels, Image.fromarray(pixels)]]
)
def test_pixels_stand_in_for_a_photo(two, wrap):
    answer = two.ask(image=wrap(scene(0, [("blue", 0, 1)])), box=(80, 45, 160, 135))
    assert (answer.status, answer.sightings[0].offset_s) == ("seen", 7)
    assert answer.to_dict()["subjects"][0] | {"image": ""} == {
        "photo": None,
        "box": list(SQUARE),
        "image": "",
    }


def test_a_pick_asks_again_with_the_pixels_as_they_were(two):
    answer = two.ask(image=(pixels := scene(0, [("blue", 0, 1)])))
    pixels[:] = 0
    assert two.pick(answer, 1).sightings[0].offset_s == 7


@pytest.mark.parametrize(
    "image", [np.zeros((4, 4, 3)), np.zeros((0, 4), np.uint8), [[1, 2], [3]], b"jpeg", 7]
)
def test_what_is_no_picture_is_explained(two, image):
    with pytest.raises(InputError, match="picture"):
        two.ask(image=image)


@pytest.mark.parametrize(
    ("minutes", "thing_id", "likeness", "is_one"),
    [
        (0.5, "jug", 0.8, True),
        (0.5, "other jug", 1, False),
        (0.5, "jug", 0.5, False),
        (30, "jug", 0.8, False),
        (30, "jug", 0.95, True),
    ],
)
def test_a_history_joins_only_one_thing_at_one_spot(minutes, thing_id, likeness, is_one):
    later = sighting_at(0, since=START + timedelta(minutes=minutes), place="kitchen", thing_id="jug")
    earlier = sighting_at(0, until=START, place="kitchen", thing_id=thing_id, box=(0.6, 0.6, 0.8, 0.8))
    assert is_same_spot(earlier, later, likeness) == is_one


def test_a_history_is_cut_after_it_is_merged(two):
    whole = two.ask("red square", all=True).sightings
    cut = two.ask("red square", all=True, limit=len(whole))
    assert cut.sightings == whole and cut.coverage.complete


def test_picking_an_earlier_view_of_the_answer_does_not_lose_the_thing(two):
    answer = two.ask("red square", recording="old.mp4")
    assert two.pick(answer, 2).sightings[0].offset_s == answer.sightings[0].offset_s


def test_recall_gives_the_cosine_and_says_when_nothing_is_close(memory):
    memory.note("the pantry door opens by pulling")
    memory.note("bought milk")
    best = max(memory.recall("what is the wifi password"), key=lambda each: each.relevance)
    assert best.relevance == 1
    assert best.to_dict()["cosine"] == pytest.approx(1 / 30**0.5, abs=0.01)
    assert "None of these notes is close" in command("recall", "what is the wifi password").stdout
    assert "None of these" not in command("recall", "pantry door").stdout
