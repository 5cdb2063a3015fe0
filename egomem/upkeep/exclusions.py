"""What the settings and a memory's pauses keep out of it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache

from egomem.errors import InputError
from egomem.ingest import Privacy
from egomem.models import faces
from egomem.models.bundle import Models
from egomem.models.vocabulary import place_names
from egomem.query.thing import plain, thing_named
from egomem.query.times import parse_duration
from egomem.records import Pixels
from egomem.search.scenes.places import Places
from egomem.store import Store
from egomem.system.settings import load_settings
from egomem.things import describe_examples, places_lacking_views

FOR_EVER_S = 1e10
MIN_CHANCE = 0.25  # that a frame shows a place; storing a private frame is worse than losing another


class Excluder:
    """A running camera asks for each frame, so what is known of the places is kept until that changes."""

    def __init__(self, store: Store, models: Callable[[], Models]) -> None:
        self._store, self._models = store, models
        self._test_for = lru_cache(maxsize=1)(self.place_test)

    def privacy(self) -> Privacy:
        """As the settings are now."""
        privacy = Privacy.of(self._store)
        if places := privacy.exclusions.places:
            return replace(privacy, shows_a_place=self._test_for(places, self._store.latest_version("names")))
        return privacy

    def place_test(self, names: Sequence[str], names_version: int = 0) -> Callable[[Pixels], bool]:
        """`names_version` only tells the cache when a place has been taught. The models are loaded late."""
        wanted = checked_places(names, self._store)

        @cache
        def places() -> Places:
            describe_examples(self._store, self._models)
            if lost := set(wanted) & set(self._store.read(places_lacking_views)):
                raise InputError(
                    f'"{min(lost)}" is to be excluded, but since the upgrade this memory cannot recognise '
                    "that place. Teach it again, or change what is excluded with: egomem exclude"
                )
            return self._store.read(lambda reader: Places(reader, self._models()))

        def shows_a_place(pixels: Pixels) -> bool:
            scenes = self._models().scene.embed_pictures([pixels])
            return bool(places().may_show(wanted, scenes)[0] >= MIN_CHANCE)

        return shows_a_place


def checked_places(names: Sequence[str], store: Store) -> list[str]:
    """As the memory calls them. An unknown one is refused, since it would keep nothing out."""
    taught = [each.name for each in store.names() if each.kind == "place"]
    known = place_names() | {plain(name): name for name in taught}
    wanted = [named.name if (named := thing_named(name)) else name for name in names]
    if unknown := [name for name in wanted if name not in known]:
        raise InputError(
            f'"{unknown[0]}" is to be excluded, but this memory knows no such place. It knows: '
            f"{', '.join(sorted(set(known.values())))}. Teach it, or change it with: egomem exclude"
        )
    return [known[name] for name in wanted]


def face_blur(models: Callable[[], Models]) -> Callable[[Pixels], Pixels] | None:
    return (lambda pixels: faces.without_faces(pixels, models())) if load_settings().exclude.faces else None


def pause(store: Store, length: timedelta | str | None) -> None:
    """From now on. None has no end, and a length of zero ends a pause."""
    now = datetime.now(UTC).timestamp()
    seconds = FOR_EVER_S if length is None else parse_duration(length).total_seconds()
    if seconds < 0:
        raise InputError("A pause takes a length such as 30m. To erase what is past, use: egomem forget")
    with store.writing():
        earlier = [[first, min(last, now)] for first, last in store.pauses()]
        store.update_stamp(pauses=[*earlier, [now, now + seconds]] if seconds else earlier)
