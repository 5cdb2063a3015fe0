"""What a name means, so that other words for the same thing find what the user has said about it.

A noun means the listed thing that both text models take it for: "specs" and "eyeglasses" mean glasses. The
words around the noun must stay the same, since "red mug" and "blue mug" are as close as any two synonyms.
"""

from functools import cache

from egomem.models.bundle import Models
from egomem.models.colour import COLOUR_NAMES
from egomem.models.regions import thresholds
from egomem.models.synonyms import Bar, Closeness
from egomem.models.vocabulary import caption
from egomem.query.thing import Thing, telling_words, thing_named
from egomem.records import Mask, key_of, keys_agree
from egomem.store import Reader

# A noun that is nearly as close to a second listed thing is a third thing, as sandals are.
MIN_LEAD = 0.25


def wording_key(thing: Thing, kind: str = "thing") -> str:
    """Needs no model. It is all that format 1 has, and the first half of a `full_key`."""
    return key_of(kind, f"{thing.owner} {thing.phrase} {thing.qualifiers}".strip())


def full_key(thing: Thing, reader: Reader, models: Models) -> str:
    """A hash of the wording, followed by one of the meaning. A taught name's own wording runs no model."""
    return key_as_taught(thing, reader) or wording_key(thing) + key_of("thing", _meaning(thing, models))


def key_of_thing(thing: Thing, reader: Reader, models: Models) -> str:
    """That of the taught name that is meant, if any is. "The milk in the fridge" is the taught milk too."""
    alone = thing if thing.qualifiers else thing_named(f"{thing.owner} {thing.alone}") or thing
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

    A colour that the name lacks may be just what tells another thing from it. "Celery" is within "plate of
    celery" too.
    """
    if thing.qualifiers:
        return None
    asked, found = telling_words(f"{thing.modifiers} {thing.rest}"), []
    for key, name in reader.names().items():
        named = thing_named(name.name)
        if name.kind == "thing" and named and (named.head, named.owner) == (thing.head, thing.owner):
            taught = telling_words(f"{named.modifiers} {named.rest}")
            if asked <= taught or (taught <= asked and (asked - taught).isdisjoint(COLOUR_NAMES)):
                found.append(key)
        elif name.kind == "thing" and named and thing_named(named.rest.removeprefix("of ")) == thing:
            found.append(key)
    return found[0] if len(found) == 1 else None


def listed_thing_for(words: str, models: Models, bar: Bar = "related") -> str | None:
    """By the first of its names in the list, in the singular."""
    row = listed_row(words, models)
    if row is None:
        row = _nearest_listed(words, models, bar)
    return None if row is None else _singular(models.things[int(_synonyms(row, models).argmax())])


def listed_row(words: str, models: Models) -> int | None:
    return _rows_by_phrase(tuple(models.things)).get(words)


def _synonyms(row: int, models: Models) -> Mask:
    return Closeness.of_listed(row, models).reaches("same")


def _meaning(thing: Thing, models: Models) -> str:
    """As in "big red mug". The order of the words before the noun is alphabetical."""
    others, _, last = thing.modifiers.rpartition(" ")
    may_be_compound = last and last not in COLOUR_NAMES
    noun = listed_thing_for(f"{last} {thing.head}", models, "compound") if may_be_compound else None
    if noun is None:
        others = thing.modifiers
        noun = listed_thing_for(thing.head, models) or thing.head
    return " ".join(
        [*sorted(telling_words(f"{others} {thing.rest} {thing.qualifiers}")), noun, thing.owner]
    ).strip()


def _nearest_listed(words: str, models: Models, bar: Bar) -> int | None:
    (by_regions,) = models.regions.embed_texts([caption(words)])
    # The scene model's text tower is the slower, so it runs only if it can still matter.
    if not Closeness.of(by_regions, models.things_for_scene, models).reaches(bar).any():
        return None
    closeness = Closeness.of(by_regions, models.scene.embed_texts([caption(words)])[0], models)
    scores = closeness.by_regions + thresholds.TEXT_SPREAD * closeness.by_scene
    row = int(scores.argmax())
    lead = scores[row] - scores[~_synonyms(row, models)].max()
    return row if closeness.reaches(bar)[row] and lead >= MIN_LEAD else None


@cache
def _rows_by_phrase(things: tuple[str, ...]) -> dict[str, int]:
    return {_singular(thing): row for row, thing in reversed(list(enumerate(things)))}


def _singular(listed: str) -> str:
    thing = thing_named(listed)
    return thing.phrase if thing else listed
