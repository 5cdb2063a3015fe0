"""The opt-in rule that forgets old footage after each ingest."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from egomem.records import Erasure, Note, Span, spans_between
from egomem.store.erasing import erase
from egomem.store.folder import size_of
from egomem.store.reader import Reader
from egomem.store.store import Store
from egomem.store.upkeep import tidy

HEADROOM = 0.05  # of the size limit, so that not every ingest has to erase
MAX_PASSES = 4  # frames differ in size, so one estimate may not be enough


def apply_retention(store: Store) -> Erasure:
    """Age counts for typed notes too. Size does not, since they take next to none."""
    rule, erased, notes = store.retention(), [], []
    with store.writing():
        if rule.days is not None:
            oldest = datetime.now(UTC) - timedelta(days=rule.days)
            notes = [note for note in Reader(store).notes() if note.time < oldest]
            erased += _erase_before(store, oldest, notes)
        upgrading = "regions" in store.table_names()  # which takes more room for a while
        if rule.gigabytes is not None and not upgrading and size_of(store.path) > rule.gigabytes * 1e9:
            tidy(store)  # old versions are no reason to lose footage
            for _ in range(MAX_PASSES):
                excess = 1 - rule.gigabytes * 1e9 / size_of(store.path)
                if excess > 0 and (cut := _end_of_oldest(Reader(store), excess + HEADROOM)):
                    erased += _erase_before(store, cut)
    return Erasure(tuple(erased), tuple(notes))


def _erase_before(store: Store, time: datetime, notes: Sequence[Note] = ()) -> list[Span]:
    if (spans := spans_between(Reader(store).recordings, None, time)) or notes:
        erase(store, spans, notes)
    return spans


def _end_of_oldest(reader: Reader, share: float) -> datetime | None:
    """The time up to which that share of all frames was recorded."""
    times = sorted(
        each.time_at(frame.offset_s) for each in reader.recordings for frame in reader.frames(each.stored)
    )
    return times[min(len(times) - 1, int(share * len(times)))] if times else None
