"""The sentence of an answer, from the question as it was typed."""

from dataclasses import replace
from datetime import timedelta

import pytest

from egomem import Answer, wording
from egomem.query.question import understand
from egomem.records import Coverage
from tests.footage import START
from tests.sightings import sighting_at

NOW = START + timedelta(hours=2, minutes=1)
AT = "today at 10:00, 2 hours ago"
RESTING = {"ending": "resting"}


def answer_to(question, changes=RESTING, **understood):
    read = understand(question, NOW, ["hallway", "kitchen"], with_photo=not question).understood()
    sighting = sighting_at(0, **{"place": "hallway"} | changes)
    return Answer("seen", (sighting,), Coverage(NOW), understood=replace(read, **understood))


@pytest.mark.parametrize(
    ("question", "changes", "sentence"),
    [
        ("my keys", {"on": "table"}, f"Your keys were last seen on the table in the hallway, {AT}."),
        ("my keys", RESTING, f"Your keys are in the hallway. Last seen {AT}."),
        (
            "my keys",
            {"ending": "resting", "handled": True, "on": "table", "next_to": "lamp"},
            f"Your keys are on the table in the hallway, next to the lamp. You put them down {AT}.",
        ),
        (
            "bunch of keys",
            {"ending": "resting", "handled": True},
            f"The bunch of keys is in the hallway. You put it down {AT}.",
        ),
        ("keys", {"handled": True}, f"The keys were last seen in the hallway, {AT}."),
        (
            "mug",
            {"ending": "in_hand", "in_hand": True, "handled": True},
            f"The mug was last seen in a hand in the hallway, {AT}.",
        ),
        (
            "mug",
            {"ending": "inside", "inside": "drawer"},
            f"The mug is in the drawer in the hallway. Last seen {AT}.",
        ),
        (
            "glasses",
            {"ending": "inside", "inside": "drawer", "handled": True},
            f"The glasses are in the drawer in the hallway. You put them there {AT}.",
        ),
        ("mug", RESTING | {"place": None}, f"The mug is at the spot in the picture. Last seen {AT}."),
        ("mug", {"place": None, "in_hand": True}, f"The mug was last seen in a hand, {AT}."),
        ("my glasses", {"with_someone": True}, f"The glasses were last seen in the hallway, {AT}."),
        ("when did I first see my mug", {}, f"Your mug was first seen in the hallway, {AT}."),
    ],
)
def test_each_ending_has_its_sentence(question, changes, sentence):
    assert wording.headline(answer_to(question, changes), NOW) == sentence


@pytest.mark.parametrize(
    ("question", "opening"),
    [
        ("where's the milk", "The milk is"),
        ("where is our rice", "Your rice is"),
        ("hummus", "The hummus is"),
        ("my wine glass", "Your wine glass is"),
        ("my camera lens", "Your camera lens is"),
        ("where did I leave my pair of scissors", "Your scissors are"),
        ("where are the knives", "The knives are"),
        ("where are the dice", "The dice are"),
        ("my airpods", "Your airpods are"),
        ("the salt and pepper", "The salt and pepper are"),
        ("my box of matches", "Your box of matches is"),
        ("where is the mug on my desk", "The mug is"),
        ("where is her mug", "Her mug is"),
        ("where are Anna's keys", "Anna's keys are"),
        ("where is my wife's phone", "Your wife's phone is"),
        ("where is the dog's lead", "The dog's lead is"),
        ("my keys today", "Your keys are"),
        ("", "The thing in your photo is"),
    ],
)
def test_the_thing_is_named_as_it_was_asked_for(question, opening):
    assert wording.headline(answer_to(question), NOW).startswith(f"{opening} in the hallway.")


@pytest.mark.parametrize(
    ("question", "opening"),
    [("where is Rex", '"Rex" is'), ("my lucky mug", "Your lucky mug is"), ("keys", "The keys are")],
)
def test_a_taught_name_gets_no_article_that_it_may_not_take(question, opening):
    assert wording.headline(answer_to(question, taught=True), NOW).startswith(f"{opening} in the hallway.")


@pytest.mark.parametrize(
    "question",
    [
        "my keys before 11:00",
        "my keys in the hallway",
        "my keys, not in the kitchen",
        "where were my keys before I opened the fridge",
    ],
)
def test_a_limited_question_is_not_told_where_the_thing_is_now(question):
    assert wording.headline(answer_to(question), NOW) == f"Your keys were in the hallway, {AT}."


def test_nor_is_one_whose_later_footage_was_not_searched():
    answer = replace(answer_to("my keys"), coverage=Coverage(NOW, pending=1))
    assert wording.headline(answer, NOW) == f"Your keys were last seen in the hallway, {AT}."
    near = answer_to("my keys", near=(1.0, 2.0))
    assert wording.headline(near, NOW) == f"Your keys were in the hallway, {AT}."


@pytest.mark.parametrize(("question", "count"), [("my glasses", 1), ("her glasses", 0), ("Anna's hat", 0)])
def test_only_ones_own_thing_may_turn_out_to_be_anothers(question, count):
    assert len(wording.warnings(answer_to(question, {"with_someone": True}), NOW)) == count
