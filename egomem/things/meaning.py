"""What a name means, so that other words for the same thing find what the user has said about it.

A noun means the listed thing that both text models take it for: "specs" and "eyeglasses" mean glasses. The
words around the noun must stay the same, since "red mug" and "blue mug" are as close as any two synonyms.
"""

from collections.abc import Sequence
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from egomem.models.bundle import Models
from egomem.models.colour import COLOUR_NAMES
from egomem.models.encoders import directions
from egomem.models.vocabulary import caption
from egomem.query.thing import Thing, telling_words, thing_named
from egomem.records import Floats, key_of, keys_agree
from egomem.store import Reader

# Cosines between text vectors, in the region model and in the scene model.
Cosines = tuple[float, float]
ONE_THING = 0.8, 0.965  # two listed things
NOUN = 0.6, 0.9  # another noun and the listed thing that it means
COMPOUND = 0.8, 0.98  # likewise for two words, of which the first must then add nothing
# A noun that is nearly as close to a second listed thing is a third thing, as sandals are.
MIN_LEAD = 0.25
SCENE_WEIGHT = 3.0  # its cosines spread about a third as far as the region model's
MAX_REMEMBERED = 10_000

_remembered: WeakKeyDictionary[Models, dict[str, Floats]] = WeakKeyDictionary()


def wording_key(thing: Thing, kind: str = "thing") -> str:
    """Needs no model. It is all that format 1 has, and the first half of a `full_key`."""
    return key_of(kind, f"{thing.owner} {thing.phrase}".strip())


def full_key(thing: Thing, reader: Reader, models: Models) -> str:
    """A hash of the wording, followed by one of the meaning. A taught name's own wording runs no model."""
    return key_as_taught(thing, reader) or wording_key(thing) + key_of("thing", _meaning(thing, models))


def key_of_thing(thing: Thing, reader: Reader, models: Models) -> str:
    """That of the taught name that is meant, if any is. "The milk in the fridge" is the taught milk too."""
    alone = thing_named(f"{thing.owner} {thing.alone}") or thing
    keys = [full_key(each, reader, models) for each in dict.fromkeys([thing, alone])]
    return next(filter(None, (key_of_name_meant(key, reader) for key in keys)), keys[0])


def key_as_taught(thing: Thing, reader: Reader, kind: str = "thing") -> str | None:
    wording = wording_key(thing, kind)
    return next((key for key in reader.names() if key.startswith(wording)), None)


def key_of_name_meant(key: str, reader: Reader) -> str | None:
    """Of the name that was taught in the same words, or else of one that means the same."""
    agreeing = [each for each in reader.names() if keys_agree(key, each)]
    return key if key in agreeing else next(iter(agreeing), None)


def key_of_name_within(thing: Thing, reader: Reader) -> str | None:
    """Of the one taught name that says only more or less than this: "charger" and "phone charger".

    A colour that the name lacks may be just what tells another thing from it.
    """
    asked, found = telling_words(f"{thing.modifiers} {thing.rest}"), []
    for key, name in reader.names().items():
        named = thing_named(name.name)
        if name.kind == "thing" and named and (named.head, named.owner) == (thing.head, thing.owner):
            taught = telling_words(f"{named.modifiers} {named.rest}")
            if asked <= taught or (taught <= asked and (asked - taught).isdisjoint(COLOUR_NAMES)):
                found.append(key)
    return found[0] if len(found) == 1 else None


def listed_thing_for(words: str, models: Models, cosines: Cosines = NOUN) -> str | None:
    """By the first of its names in the list, in the singular."""
    row = listed_row(words, models)
    if row is None:
        row = _nearest_listed(words, models, cosines)
    return None if row is None else _singular(models.things[int(synonyms(row, models).argmax())])


def words_for(listed: str, nouns: Sequence[str], models: Models) -> set[str]:
    """Those of the nouns that mean a listed thing. The slower model sees only the likely ones."""
    row = listed_row(listed, models)
    if row is None:
        return set()
    same = synonyms(row, models)
    likely = [noun for noun in nouns if _by_regions(noun, models)[same].max() >= NOUN[0]]
    return {noun for noun in likely if listed_thing_for(noun, models) == listed}


def listed_row(words: str, models: Models) -> int | None:
    return _rows_by_phrase(tuple(models.things)).get(words)


def synonyms(row: int, models: Models) -> NDArray[np.bool_]:
    """Which listed things are the same as that one."""
    regions = directions(models.things_for_regions)
    by_regions = regions @ regions[row] >= ONE_THING[0]
    by_scene = models.things_for_scene @ models.things_for_scene[row] >= ONE_THING[1]
    return np.asarray(by_regions & by_scene)


def _meaning(thing: Thing, models: Models) -> str:
    """As in "big red mug". The order of the words before the noun is alphabetical."""
    others, _, last = thing.modifiers.rpartition(" ")
    may_be_compound = last and last not in COLOUR_NAMES
    noun = listed_thing_for(f"{last} {thing.head}", models, COMPOUND) if may_be_compound else None
    if noun is None:
        others = thing.modifiers
        noun = listed_thing_for(thing.head, models) or thing.head
    return " ".join([*sorted(telling_words(f"{others} {thing.rest}")), noun, thing.owner]).strip()


def _nearest_listed(words: str, models: Models, cosines: Cosines) -> int | None:
    by_regions = _by_regions(words, models)
    if by_regions.max() < cosines[0]:
        return None
    by_scene = models.things_for_scene @ models.scene.embed_texts([caption(words)])[0]
    closeness = by_regions + SCENE_WEIGHT * by_scene
    row = int(closeness.argmax())
    lead = closeness[row] - closeness[~synonyms(row, models)].max()
    is_close = by_regions[row] >= cosines[0] and by_scene[row] >= cosines[1]
    return row if is_close and lead >= MIN_LEAD else None


def _by_regions(words: str, models: Models) -> Floats:
    """The cosine to each listed thing."""
    things = models.things_for_regions
    if (row := listed_row(words, models)) is not None:
        return np.asarray(directions(things) @ directions(things[row]))
    remembered = _remembered.setdefault(models, {})
    if len(remembered) > MAX_REMEMBERED:
        remembered.clear()
    if (cosines := remembered.get(words)) is None:
        cosines = directions(things) @ directions(models.regions.embed_texts([caption(words)]))[0]
        remembered[words] = cosines
    return cosines


@cache
def _rows_by_phrase(things: tuple[str, ...]) -> dict[str, int]:
    return {_singular(thing): row for row, thing in reversed(list(enumerate(things)))}


def _singular(listed: str) -> str:
    thing = thing_named(listed)
    return thing.phrase if thing else listed
