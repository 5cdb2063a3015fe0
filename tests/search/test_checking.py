"""The deciding code with its shipped weights, on the real models' evidence about the sample walk.

benchmarks/sample_evidence.py writes that evidence.
"""

import json
from types import SimpleNamespace

import numpy as np
import pytest

from egomem.models.calibration import fits
from egomem.search.objects import checking
from egomem.search.objects.checking import Candidates, Check, chances_of_being_last, first_looks
from egomem.things.identity import centre_of, known_to_differ, log_odds_of_same
from egomem.things.viewed import Viewed
from tests.conftest import ROOT

TABLES = {
    words: {name: np.array(column) for name, column in table.items()}
    for words, table in json.loads((ROOT / "tests/fixtures/walk_evidence.json").read_text()).items()
}


def candidates_for(words):
    table = TABLES[words]
    return Candidates(
        np.arange(len(table["judge"])),
        table["offset_s"],
        fits()["words"].log_odds(table),
        table["vectors"],
        table["searched"],
        np.zeros(len(table["judge"]), bool),
    )


def is_same(known, vectors):
    return log_odds_of_same(vectors @ centre_of(vectors[known], vectors)) > 0


def decided(words, look):
    check = Check(candidates_for(words), "words", look)
    return check, check.last_that_holds(np.ones(len(check.candidates), bool))


@pytest.mark.parametrize("words", ["keys", "red mug", "wallet"])
def test_the_answer_is_the_things_last_view_and_was_judged(words):
    table = TABLES[words]
    check, row = decided(words, table["judge"].__getitem__)
    assert table["shows"][row] == words and row in check.judged
    assert table["offset_s"][row] >= table["offset_s"][table["shows"] == words].max() - 2


@pytest.mark.parametrize("words", ["green mug", "umbrella"])
@pytest.mark.parametrize("is_judged", [True, False])
def test_what_was_never_there_does_not_hold(words, is_judged):
    assert decided(words, TABLES[words]["judge"].__getitem__ if is_judged else None)[1] is None


def test_a_later_view_that_the_judge_refuses_gives_way_to_an_earlier_one():
    table = TABLES["keys"]
    check, row = decided("keys", lambda row: table["judge"][row] if table["offset_s"][row] < 20 else -30)
    assert table["shows"][row] == "keys" and table["offset_s"][row] < 20
    assert any(table["offset_s"][each] > 20 for each in check.judged)


@pytest.mark.parametrize("words", TABLES)
def test_no_view_is_judged_twice_and_the_looks_are_limited(words):
    looks = []
    decided(words, lambda row: looks.append(row) or -2.0)
    assert 0 < len(looks) == len(set(looks)) <= checking.MAX_LOOKS


def test_the_first_looks_are_not_all_spent_on_one_thing():
    vectors = np.eye(3)[[0, 0, 0, 1, 2]]
    candidates = Candidates(
        np.arange(5), np.zeros(5), np.array([5.0, 4, 3, 2, -9]), vectors, np.zeros(5), np.zeros(5, bool)
    )
    assert first_looks(candidates).tolist() == [0, 3]


def test_a_view_is_the_last_sighting_only_if_no_later_moment_is():
    chances = chances_of_being_last(np.array([0.0, 100, 101]), np.array([0.8, 0.5, 0.25]))
    assert chances == pytest.approx([0.4, 0.5, 0.25])


def test_the_keys_are_one_thing_in_both_rooms():
    table, candidates = TABLES["keys"], candidates_for("keys")
    known = np.flatnonzero(table["shows"] == "keys")[0]
    same = is_same(known, candidates.vectors) & (table["shows"] == "keys")
    assert table["offset_s"][same].min() < 20 < table["offset_s"][same].max()


def test_the_red_mug_is_not_the_blue_one():
    table, candidates = TABLES["red mug"], candidates_for("red mug")
    known, is_blue = np.flatnonzero(table["shows"] == "red mug")[0], table["shows"] == "blue mug"
    assert is_blue.any() and not is_same(known, candidates.vectors)[is_blue].any()


def test_what_lay_beside_a_thing_differs_from_it_and_so_does_its_double():
    vectors = np.array([[1, 0], [0.8, 0.6], [0.8, 0.6], [1, 0]])
    boxes = np.array([[0, 0, 0.2, 0.2], [0.5, 0.5, 0.7, 0.7], [0, 0, 0.2, 0.2], [0, 0, 0.2, 0.2]])
    objects = SimpleNamespace(recording_ids=np.array(["a"] * 4), colours=np.ones((4, 1)))
    views = SimpleNamespace(offsets_s=np.array([0, 0, 50, 60]), boxes_xyxy=boxes)
    differ = known_to_differ(Viewed(objects, vectors, np.zeros(4), views, np.arange(4)), 0)
    assert differ.tolist() == [False, True, True, False]
