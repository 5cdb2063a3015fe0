"""The search's logic, on footage where the truth is plain."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from PIL import Image

from egomem.models.calibration import Fit, fits
from egomem.pictures import ANSWER_COLOUR, GUESS_COLOUR
from egomem.search.objects import pool
from egomem.search.objects.by_words import WordsTarget
from tests.footage import START, scene, write_video
from tests.standin import COLOURS

SMALL = (0.7, 0.6, 0.78, 0.74)
RIGHT = (0.6, 0.2, 0.85, 0.7)


@pytest.fixture
def scored(monkeypatch):
    """Lets a test give each colour of square its confidence, whatever the question."""

    def set_up(**confidences):
        def evidence(target, objects, likeness):
            chances = np.array([*(confidences.get(colour, 1e-9) for colour in COLOURS), 1e-9])
            chances = chances[objects.regions[:, :5].argmax(axis=1)]
            return {"given": np.log(chances / (1 - chances))}

        monkeypatch.setattr(WordsTarget, "evidence", evidence)
        monkeypatch.setitem(fits(), "words", Fit({"given": 1.0}, 0.0))

    return set_up


def has_colour(path, colour):
    return (np.abs(np.asarray(Image.open(path), int) - colour).sum(axis=-1) < 70).sum() > 20


def test_a_fair_view_today_beats_a_perfect_one_last_month(memory, tmp_path):
    old = write_video(tmp_path / "old.mp4", 60, [("red", 0, 60, (0.2, 0.1, 0.8, 0.9))])
    memory.ingest(old, start=START - timedelta(days=30))
    memory.ingest(write_video(tmp_path / "today.mp4", 10, [("red", 4, 5, SMALL)]))
    last, earlier = memory.ask("red square").sightings[:2]
    assert (last.source.name, last.offset_s, earlier.source.name) == ("today.mp4", 5, "old.mp4")


def test_many_better_views_from_other_days_do_not_crowd_out_todays(memory, tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "POOL_SIZE", 2)
    for day in range(1, 5):
        old = write_video(tmp_path / f"{day}.mp4", day + 1, [("red", 0, 9)])
        memory.ingest(old, start=START - timedelta(days=day))
    memory.ingest(write_video(tmp_path / "today.mp4", 6, [("red", 4, 5, SMALL)]))
    assert memory.ask("red square").sightings[0].source.name == "today.mp4"


def test_a_later_weaker_thing_is_a_guess_and_not_the_answer(memory, tmp_path, scored):
    memory.ingest(write_video(tmp_path / "a.mp4", 30, [("red", 2, 4), ("blue", 24, 25)]))
    scored(red=0.96, blue=0.54)
    answer = memory.ask("toolbox")
    assert (answer.status, answer.sightings[0].offset_s, answer.later_guess.offset_s) == ("seen", 4, 25)
    assert answer.candidates == (answer.later_guess,)
    assert answer.later_guess.object_id != answer.sightings[0].object_id
    assert [each.confidence for each in answer.sightings + answer.candidates] == pytest.approx([0.96, 0.54])


def test_a_doubtful_later_thing_that_looks_different_is_shown_but_not_pointed_out(memory, tmp_path, scored):
    memory.ingest(write_video(tmp_path / "a.mp4", 30, [("red", 2, 4), ("blue", 24, 25)]))
    scored(red=0.96, blue=0.4)
    answer = memory.ask("toolbox")
    assert [each.offset_s for each in answer.sightings + answer.candidates] == [4, 25]
    assert answer.later_guess is None


def test_of_two_equally_good_things_the_newer_is_the_answer_and_both_are_shown(memory, tmp_path, scored):
    memory.ingest(write_video(tmp_path / "a.mp4", 30, [("red", 2, 4), ("blue", 24, 25)]))
    scored(red=0.96, blue=0.94)
    answer = memory.ask("mug")
    assert [each.offset_s for each in answer.sightings + answer.candidates] == [25, 4]
    assert answer.later_guess is None


@pytest.mark.parametrize(("confidence", "status"), [(0.9, "seen"), (0.4, "unsure"), (0.08, "not_seen")])
def test_only_an_answer_has_a_green_box(memory, tmp_path, scored, confidence, status):
    memory.ingest(write_video(tmp_path / "a.mp4", 8, [("red", 2, 4), ("blue", 1, 2, RIGHT)]))
    scored(red=confidence, blue=0.05)
    answer = memory.ask("mug")
    first, second = answer.sightings + answer.candidates
    assert (answer.status, first.offset_s, second.offset_s) == (status, 4, 2)
    assert bool(answer.sightings) == (status != "not_seen")
    assert has_colour(first.image, ANSWER_COLOUR) == (status == "seen")
    assert has_colour(second.image, GUESS_COLOUR) and not has_colour(second.image, ANSWER_COLOUR)
    assert has_colour(first.closeup, COLOURS["red"]) and has_colour(second.closeup, COLOURS["blue"])


def test_there_are_at_most_six_pictures_and_guesses_go_by_their_chance_of_being_last(
    memory, tmp_path, scored
):
    squares = [("red", at_s, at_s + 1) for at_s in range(0, 60, 15)]
    squares += [("blue", 20, 21, RIGHT), ("green", 35, 36, RIGHT), ("yellow", 50, 51, RIGHT)]
    memory.ingest(write_video(tmp_path / "a.mp4", 60, squares, fps=1, gop=1))
    scored(red=0.9, blue=0.1, green=0.3, yellow=0.2)
    answer = memory.ask("mug")
    assert [each.offset_s for each in answer.sightings] == [46, 31, 16]
    assert [each.offset_s for each in answer.candidates] == [51, 36, 21]


def test_a_sliver_at_the_edge_ends_the_sighting_but_is_not_shown(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 8, [("red", 1, 4.5), ("red", 5, 5, (0, 0.25, 0.04, 0.75))]))
    (sighting,) = memory.ask("red square").sightings
    assert (sighting.start_s, sighting.offset_s, sighting.end_s) == (1, 4, 5)


def test_a_thing_that_stays_for_longer_than_an_object_lives_is_one_sighting(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 340, [("red", 5, 330)], fps=1, gop=1, size=(160, 90)))
    (sighting,) = memory.ask("red square").sightings
    assert (sighting.start_s, sighting.offset_s) == (5, 330)
    assert memory.ask("when did I first see the red square").sightings[0].offset_s == 5


def test_several_photos_describe_one_thing(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 8, [("blue", 2, 5)]))
    for colour in "red", "blue":
        Image.fromarray(scene(0, [(colour, 0, 0)], moving=False)).save(tmp_path / f"{colour}.png")
    assert memory.ask(image=tmp_path / "red.png").status != "seen"
    answer = memory.ask(image=[tmp_path / "red.png", tmp_path / "blue.png"])
    assert (answer.sightings[0].offset_s, len(answer.subjects)) == (5, 2)


def test_a_rejection_is_counted_and_spares_another_thing_in_the_same_frames(memory, tmp_path, scored):
    memory.ingest(write_video(tmp_path / "a.mp4", 8, [("red", 2, 5), ("blue", 2, 4, RIGHT)]))
    scored(red=0.95, blue=0.8)
    answer = memory.ask("mug")
    memory.pick(replace(answer, candidates=()), None)
    again = memory.ask("mug")
    assert (again.sightings[0].object_id, again.rejected) == (answer.candidates[0].object_id, 1)


def test_two_alike_things_that_were_seen_side_by_side_are_not_one(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 8, [("red", 1, 5), ("red", 1, 5, (0.6, 0.4, 0.95, 0.6))]))
    answer = memory.ask("red square")
    (sighting,), (candidate,) = answer.sightings, answer.candidates
    assert sighting.object_id != candidate.object_id and sighting.box != candidate.box
