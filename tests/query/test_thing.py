import pytest
from hypothesis import given
from hypothesis import strategies as st

from egomem import InputError
from egomem.query.question import MAX_QUESTION_CHARS, understand
from egomem.query.thing import thing_named
from tests.footage import START


def parse_question(text):
    intent = understand(text, START, ())
    assert intent.kind == "object"
    return intent.thing


@pytest.mark.parametrize(
    "text",
    [
        "keys",
        "my key",
        "where are my keys",
        "Where are my KEYS???",
        "wheres my keys",
        "where\N{RIGHT SINGLE QUOTATION MARK}s the key",
        "where did i leave my keys",
        "Where did I last put down my keys?",
        "where have I left the keys again",
        "when did I last see my keys",
        "last time I saw my keys",
        "have you seen my keys anywhere?",
        "Hey, could you please tell me where my keys are? Thanks!",
        "do you know where I put my keys",
        "I can't find my keys",
        "I lost my keys",
        "I'm looking for a set of keys",
        "where on earth did my keys go",
        "what did I do with my keys",
        "find keys please",
        "in which room are my keys",
    ],
)
def test_wordings_of_one_question(text):
    assert parse_question(text).phrase == "key"


@pytest.mark.parametrize(
    ("text", "phrase", "head"),
    [
        ("where are my glasses", "glasses", "glasses"),
        ("where is my glass", "glass", "glass"),
        ("where are the rubber gloves", "rubber glove", "glove"),
        ("the kitchen knives", "kitchen knife", "knife"),
        ("where is the jar with the yellow lid", "jar with the yellow lid", "jar"),
        ("where's my can opener", "can opener", "opener"),
        ("where is the hand saw", "hand saw", "saw"),
        ("where is my left shoe", "left shoe", "shoe"),
        ("where is Anna's thermos", "anna's thermos", "thermos"),
        ("my USB-C cables", "usb-c cable", "cable"),
    ],
)
def test_the_thing_keeps_its_words(text, phrase, head):
    question = parse_question(text)
    assert (question.phrase, question.head) == (phrase, head)


@pytest.mark.parametrize("text", ["", "  ", "???", "where is it", "where are my", "where is this?"])
def test_a_question_without_a_thing_is_refused(text):
    with pytest.raises(InputError, match="does not name a thing"):
        parse_question(text)


def test_a_question_past_the_limit_is_refused():
    with pytest.raises(InputError, match=str(MAX_QUESTION_CHARS)):
        parse_question("key " * MAX_QUESTION_CHARS)


@given(st.text(max_size=80))
def test_any_text_names_a_thing_or_nothing(text):
    question = thing_named(text)
    assert question is None or (question.head and question.phrase == question.phrase.strip())


@given(
    st.sampled_from(["", "please ", "hi, ", "can you tell me "]),
    st.sampled_from(["where is", "where did I put", "have you seen", "find"]),
    st.lists(st.sampled_from(["big", "red", "leather", "tennis", "bag", "phone"]), min_size=1, max_size=4),
    st.sampled_from(["", "?", " please", "!! thanks"]),
    st.sampled_from([str.upper, str.title, str]),
)
def test_padding_and_case_change_nothing(padding, asking, words, ending, case):
    assert parse_question(case(f"{padding}{asking} my {' '.join(words)}{ending}")).words == " ".join(words)
