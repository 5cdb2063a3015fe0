"""Have the judge look ahead of time at what is likely to be asked for. The memory keeps its vectors."""

from collections.abc import Iterator
from functools import partial

from egomem.models.bundle import Models
from egomem.query.thing import thing_named
from egomem.records import Period
from egomem.search.footage import Footage
from egomem.search.listing.describing import newest_entries
from egomem.search.objects.by_words import WordsTarget
from egomem.search.objects.decision import find_thing
from egomem.store import Reader, Store
from egomem.system.threads import one_blas_thread

MAX_NAMES = 30  # each takes a few seconds


def judge_ahead(store: Store, models: Models) -> Iterator[str]:
    """Yields each name before it is searched for, so that the caller can wait or stop."""
    with one_blas_thread():
        names = store.read(partial(_likely_names, models)) if models.judge else []
    for name in names:
        yield name
        with one_blas_thread():
            store.read(partial(_search, name, models))


def _likely_names(models: Models, reader: Reader) -> list[str]:
    footage = Footage(reader, Period())
    if not footage.spans:
        return []
    names = (entry.name for entry in newest_entries(footage, models) if entry.name)
    return list(dict.fromkeys(names))[:MAX_NAMES]


def _search(name: str, models: Models, reader: Reader) -> None:
    footage = Footage(reader, Period())
    if footage.spans and (thing := thing_named(name)):
        find_thing(footage, WordsTarget(thing, models), "last", models)
