"""How an answer names the thing that was asked for.

>>> mention_of(Understood(subject="keys", determiner="my"))
Mention(words='your keys', is_plural=True)
"""

from dataclasses import dataclass

from egomem.query.thing import thing_named
from egomem.records import Understood

_IN_AN_ANSWER = {"my": "your", "our": "your", "his": "his", "her": "her", "their": "their"}


@dataclass(frozen=True)
class Mention:
    words: str
    is_plural: bool = False
    is_anothers: bool = False  # "her glasses", "Anna's keys"

    @property
    def opening(self) -> str:
        """To begin a sentence with."""
        return _capitalised(self.words)

    def agreeing(self, singular: str, plural: str) -> str:
        return plural if self.is_plural else singular


def mention_of(understood: Understood, *, may_be_yours: bool = True, taught_as: str = "") -> Mention:
    """It says "your" only where the question said "my" or "our". A taught name keeps its capitals."""
    name = taught_as if taught_as.lower() == understood.subject else understood.subject
    if understood.kind != "object":
        return Mention(f'"{name}"' if name else "that")
    if not name:
        return Mention("that" if understood.asks == "what" else "the thing in your photo")
    thing = thing_named(name)
    is_plural = thing is not None and thing.is_plural
    names_its_owner = "'s " in name
    if understood.determiner is None and names_its_owner:
        return Mention(_capitalised(name), is_plural, is_anothers=True)
    if understood.determiner is None and understood.taught and not is_plural:
        return Mention(f'"{_capitalised(name)}"')  # it may be a proper name, which takes no article
    determiner = _IN_AN_ANSWER.get(understood.determiner or "", "the")
    is_anothers = names_its_owner or determiner not in ("your", "the")
    if determiner == "your" and not (may_be_yours or is_anothers):
        determiner = "the"
    return Mention(f"{determiner} {name}", is_plural, is_anothers)


def _capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]
