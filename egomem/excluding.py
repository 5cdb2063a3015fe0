"""What the settings and a memory's pauses keep out of it."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import cache

from egomem import search
from egomem.errors import InputError
from egomem.ingest import Privacy
from egomem.models import faces
from egomem.models.bundle import Models
from egomem.query.times import parse_duration, parse_zone
from egomem.records import Pixels
from egomem.settings import load_settings
from egomem.store import Store

FOR_EVER_S = 1e10


def privacy(store: Store, models: Callable[[], Models]) -> Privacy:
    """As the settings are now. The models are loaded only if a place is excluded."""
    settings = load_settings()
    places = search.checked_places(settings.exclude.places, store) if settings.exclude.places else []
    judge = cache(lambda: search.place_judge(places, store, models()))
    return Privacy(
        settings.exclude, parse_zone(settings.zone), store.is_paused, lambda pixels: judge()(pixels)
    )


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
