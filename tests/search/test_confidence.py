"""The deciding step with its shipped weights, on made-up numbers, and the identity of things."""

from types import SimpleNamespace

import numpy as np
import pytest

from egomem.models.runtime import unit
from egomem.search.objects.confidence import TOLD, Verdict, chances_of_being_last
from egomem.things.identity import known_to_differ
from egomem.things.viewed import Viewed

KEYS, KEYS_AS_A_SMUDGE, SPOON = unit(np.array([[1, 0, 0], [0.7, 0.7, 0], [0.1, 0, 1]]))


def verdict_on(*objects, told=(), differ=()):
    """Each object is a chance by its own score, and a vector."""
    chances, vectors = map(np.array, zip(*objects, strict=True))
    rows = np.arange(len(objects))
    best = told[0] if told else int(chances.argmax())
    return Verdict.on(
        np.log(chances / (1 - chances)), vectors, best, np.isin(rows, told), np.isin(rows, differ)
    )


def answer(verdict):
    """The objects were seen a minute apart, in their order."""
    return verdict.newest_that_holds(60.0 * np.arange(len(verdict.holds)))


def test_a_later_smudge_is_the_answer_if_it_is_like_the_best_view():
    verdict = verdict_on((0.8, KEYS), (0.3, KEYS_AS_A_SMUDGE))
    assert answer(verdict) == 1
    assert 0.3 < verdict.confidences[1] < verdict.confidences[0] == pytest.approx(0.8)


def test_a_later_thing_that_suits_the_words_as_well_as_that_smudge_is_only_a_guess():
    verdict = verdict_on((0.8, KEYS), (0.3, SPOON))
    assert answer(verdict) == 0
    assert verdict.confidences[1] == pytest.approx(0.3)


def test_a_later_thing_that_plainly_suits_the_words_is_the_answer_too():
    assert answer(verdict_on((0.98, KEYS), (0.9, SPOON))) == 1


def test_many_poor_views_of_one_thing_make_no_answer():
    assert answer(verdict_on(*[(0.4, SPOON)] * 20)) is None


def test_a_twin_that_lay_beside_the_picked_one_does_not_hold():
    verdict = verdict_on((0.7, KEYS), (0.7, KEYS), told=[0], differ=[1])
    assert (answer(verdict), verdict.confidences[0]) == (0, pytest.approx(TOLD))


def test_of_the_last_seconds_the_surest_view_is_shown():
    verdict = verdict_on((0.9, KEYS), (0.8, KEYS), (0.3, KEYS_AS_A_SMUDGE))
    assert verdict.newest_that_holds(np.array([0.0, 60, 61])) == 1


def test_a_view_is_the_last_sighting_only_if_no_later_moment_is():
    chances = chances_of_being_last(np.array([0.0, 100, 101]), np.array([0.8, 0.5, 0.25]))
    assert chances == pytest.approx([0.4, 0.5, 0.25])


def test_what_lay_beside_a_thing_differs_from_it_and_so_does_its_double():
    vectors = np.array([[1, 0], [0.8, 0.6], [0.8, 0.6], [1, 0]])
    boxes = np.array([[0, 0, 0.2, 0.2], [0.5, 0.5, 0.7, 0.7], [0, 0, 0.2, 0.2], [0, 0, 0.2, 0.2]])
    objects = SimpleNamespace(recording_ids=np.array(["a"] * 4), colours=np.ones((4, 1)))
    views = SimpleNamespace(offsets_s=np.array([0, 0, 50, 60]), boxes_xyxy=boxes)
    differ = known_to_differ(Viewed(objects, vectors, np.zeros(4), views, np.arange(4)), 0)
    assert differ.tolist() == [False, True, True, False]
