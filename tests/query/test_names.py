"""How taught names and owners are read."""

from datetime import UTC, datetime

import pytest

from egomem.models.vocabulary import word_list
from egomem.query.question import understand
from egomem.query.thing import thing_named
from tests.footage import START

PLACES = ("kitchen", "study", "room in the attic", "her room")


@pytest.mark.parametrize(
    "text",
    [
        "where did I leave the keys that I use",
        "where did I put my keys I always carry yesterday",
        "when did I last see the keys which we use",
        "the keys that I use",
    ],
)
def test_a_clause_about_the_user_is_no_part_of_the_thing(text):
    assert understand(text, START, PLACES).thing.phrase == "key"


@pytest.mark.parametrize(
    ("text", "name"), [("my mug", "mug"), ("Her Mug", "her mug"), ("his pair of boots", "his boots")]
)
def test_another_owner_is_part_of_the_name(text, name):
    assert thing_named(text).name == understand(f"where is {text}", START, PLACES).thing.name == name


def test_a_taught_name_does_not_match_inside_another_word():
    intent = understand("where was my ring during the party", START, PLACES, taught=["ring"])
    assert intent.subject == "ring" and "during the party" in intent.caveats[0]


@pytest.mark.parametrize(
    ("text", "taught", "subject", "place"),
    [
        ("my mug in the study", [], "mug", "study"),
        ("my mug in the study", ["mug in the study"], "mug in the study", None),
        ("my cup in the study", ["mug in the study"], "cup", "study"),
        ("my mug in the study in the kitchen", ["mug in the study"], "mug in the study", "kitchen"),
        ("where is my i pad", ["i pad"], "i pad", None),
        ("where did I put the one that works", ["one that works"], "one that works", None),
        ("where is my kitchen", ["kitchen"], "kitchen", None),
        ("my mug in the room in the attic", ["room in the attic"], "mug", "room in the attic"),
        ("my mug in her room", ["her room"], "mug", "her room"),
        ("when was I last in her room", ["her room"], "her room", None),
    ],
)
def test_a_name_may_hold_a_room(text, taught, subject, place):
    intent = understand(text, START, PLACES, taught)
    assert (intent.subject, intent.place) == (subject, place)


@pytest.mark.parametrize(
    ("question", "subjects"),
    [
        ("where are my keys and my wallet", ["keys", "wallet"]),
        ("keys and wallet", ["keys", "wallet"]),
        ("where are my keys, wallet and phone", ["keys", "wallet", "phone"]),
        (
            "where did I leave the keys, the wallet, the phone and my glasses?",
            ["keys", "wallet", "phone", "glasses"],
        ),
        ("Keys, mug and book", ["keys", "mug", "book"]),
        ("keys, mug, phone", ["keys", "mug", "phone"]),
        ("where are my keys, please", ["keys"]),
        ("where is the black and white mug", ["black and white mug"]),
        ("where is the mug with a handle and a lid", ["mug with a handle and a lid"]),
    ],
)
def test_a_list_is_one_question_for_each_thing(question, subjects):
    intent = understand(question, datetime.now(UTC), [], [], ["keys", "wallet", "phone", "mug"])
    assert [each.subject for each in (intent, *intent.also)] == subjects


@pytest.mark.parametrize(
    "question",
    [
        "where do I usually keep the scissors",
        "where are the scissors normally",
        "where do the scissors belong",
        "what is the usual place for the scissors",
    ],
)
def test_a_question_for_the_usual_place(question):
    intent = understand(question, datetime.now(UTC), [])
    assert (intent.subject, intent.usually, intent.asks) == ("scissors", True, "where")


def test_every_listed_thing_can_be_asked_for_by_its_name_alone(memory):
    assert [thing for thing in word_list("things") if memory.understand(thing).translation] == []
