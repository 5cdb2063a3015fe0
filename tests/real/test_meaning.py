"""Which wordings the real text models take for one thing."""

import pytest

from egomem import Memory
from egomem.query.thing import thing_named
from egomem.records import keys_agree
from egomem.things.meaning import full_key

SAME = [
    ("specs", "glasses"),
    ("spectacles", "eyeglasses"),
    ("mobile", "phone"),
    ("cell phone", "smartphone"),
    ("black mobile phone", "black phone"),
    ("telly", "tv"),
    ("brolly", "umbrella"),
    ("torch", "flashlight"),
    ("rucksack", "backpack"),
    ("remote", "remote control"),
    ("keys for the car", "car key"),
    ("red big mug", "big red mugs"),
]
DIFFERENT = [
    ("red mug", "blue mug"),
    ("car keys", "house keys"),
    ("car keys", "keys"),
    ("my mug", "her mug"),
    ("work phone", "phone"),
    ("specs", "sunglasses"),
    ("glass", "glasses"),
    ("pen", "pencil"),
    ("sandals", "slippers"),
    ("tablet", "phone"),
    ("rex", "dog"),
]


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    return Memory(tmp_path_factory.mktemp("meaning") / "memory")


@pytest.mark.parametrize("pair", SAME + DIFFERENT, ids=" / ".join)
def test_two_wordings_share_a_key_only_if_they_mean_one_thing(real, pair):
    models = real._work.models()
    first, second = real._store.read(
        lambda reader: [full_key(thing_named(words), reader, models) for words in pair]
    )
    assert keys_agree(first, second) == (pair in SAME)


def test_a_note_comes_up_for_another_word_for_its_thing(real):
    real._work.models()  # prepares them
    for text in "left my specs in the top drawer", "the sunglasses are in the car", "lent Ann the brolly":
        real.note(text)
    texts = {
        words: [note.text for note in real.ask(words).notes] for words in ("glasses", "umbrella", "keys")
    }
    assert "left my specs in the top drawer" in texts["glasses"]
    assert (texts["umbrella"], texts["keys"]) == (["lent Ann the brolly"], [])
