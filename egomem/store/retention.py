"""The opt-in rule that forgets old footage after each ingest."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from egomem.records import Erasure, Note, Span
from egomem.store.erase import erase
from egomem.store.folder import Folder
from egomem.store.notes import read_notes
from egomem.store.reader import Reader
from egomem.store.selection import between
from egomem.store.upkeep import tidy
from egomem.store.writer import Writer

HEADROOM = 0.05  # of the size limit, so that not every ingest has to erase
MAX_PASSES = 4  # frames differ in size, so one estimate may not be enough


def apply_rule(writer: Writer) -> Erasure:
    """Age counts for typed notes too. Size does not, since they take next to none."""
    rule, erased, notes = writer.folder.retention(), [], []
    with writer.writing():
        if rule.days is not None:
            oldest = datetime.now(UTC) - timedelta(days=rule.days)
            notes = [note for note in read_notes(Reader(writer.folder)) if note.time < oldest]
            erased += _erase_before(writer, oldest, notes)
        if rule.gigabytes is not None and writer.folder.size_bytes() > rule.gigabytes * 1e9:
            tidy(writer)  # old versions are no reason to lose footage
            for _ in range(MAX_PASSES):
                excess = 1 - rule.gigabytes * 1e9 / writer.folder.size_bytes()
                if excess > 0 and (cut := _end_of_oldest(writer.folder, excess + HEADROOM)):
                    erased += _erase_before(writer, cut)
    return Erasure(tuple(erased), tuple(notes))


def _erase_before(writer: Writer, time: datetime, notes: Sequence[Note] = ()) -> list[Span]:
    if (spans := between(Reader(writer.folder).recordings, None, time)) or notes:
        erase(writer, spans, notes)
    return spans


def _end_of_oldest(folder: Folder, share: float) -> datetime | None:
    """The time up to which that share of all frames was recorded."""
    times = sorted(Reader(folder).frame_times())
    return datetime.fromtimestamp(times[min(len(times) - 1, int(share * len(times)))], UTC) if times else None
