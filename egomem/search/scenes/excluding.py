"""Tell whether a frame shows one of the places that are not to be stored."""

from collections.abc import Callable, Sequence
from functools import partial

from egomem.errors import InputError
from egomem.models.bundle import Models
from egomem.models.vocabulary import place_names
from egomem.query.thing import plain, thing_named
from egomem.records import Floats, Pixels
from egomem.search.scenes.places import Places
from egomem.store import Reader, Store

MIN_CHANCE = 0.25  # under a half, since storing a private frame is worse than losing another


def checked_places(names: Sequence[str], store: Store) -> list[str]:
    """As the memory calls them. An unknown one is refused, since it would keep nothing out."""
    taught = [each.name for each in store.read(Reader.names).values() if each.kind == "place"]
    known = place_names() | {plain(name): name for name in taught}
    wanted = [named.name if (named := thing_named(name)) else name for name in names]
    if unknown := [name for name in wanted if name not in known]:
        raise InputError(
            f'"{unknown[0]}" is to be excluded, but this memory knows no such place. It knows: '
            f"{', '.join(sorted(set(known.values())))}. Teach it, or change it with: egomem exclude"
        )
    return [known[name] for name in wanted]


def place_chances(names: Sequence[str], store: Store, models: Models) -> Callable[[Floats], Floats]:
    """From scene vectors to the chance of any of the places. A room keeps its kind when it is named."""
    wanted = checked_places(names, store)
    return partial(store.read(lambda reader: Places(reader, models)).may_show, wanted)


def place_judge(names: Sequence[str], store: Store, models: Models) -> Callable[[Pixels], bool]:
    chances = place_chances(names, store, models)
    return lambda pixels: bool(chances(models.scene.embed_pictures([pixels]))[0] >= MIN_CHANCE)
