"""The word lists that ship with egomem, in words/."""

from functools import cache
from importlib.resources import files


@cache
def word_list(name: str) -> list[str]:
    return [line.lstrip("~=?") for line in _lines(name)]


@cache
def surroundings() -> frozenset[str]:
    """The things that are around an object in its photo, rather than its subject."""
    return frozenset(line[1:] for line in _lines("things") if line.startswith("~"))


@cache
def fixtures() -> frozenset[str]:
    """The surroundings, and the things that are built in or fixed to them. Nobody loses these."""
    return frozenset(line[1:] for line in _lines("things") if line.startswith(("~", "=")))


@cache
def place_names() -> dict[str, str]:
    """Each name of a kind of place, and the place that it counts for."""
    lines = [line.replace(":", ",").split(", ") for line in word_list("places")]
    return {name: names[0] for names in lines for name in names}


@cache
def rare_places() -> frozenset[str]:
    return frozenset(line[1:].partition(":")[0] for line in _lines("places") if line.startswith("?"))


def _lines(name: str) -> list[str]:
    lines = (files("egomem.models") / "words" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def caption(thing: str) -> str:
    """Both text models were trained on captions, and score a bare word much worse."""
    return f"a photo of a {thing}"
