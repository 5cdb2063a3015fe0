"""The opt-in rule that forgets old footage after each ingest."""

from datetime import UTC, datetime, timedelta

from egomem.records import Span
from egomem.store.erase import erase
from egomem.store.folder import Folder
from egomem.store.reader import Reader
from egomem.store.selection import between
from egomem.store.upkeep import tidy
from egomem.store.writer import Writer

HEADROOM = 0.05  # of the size limit, so that not every ingest has to erase
MAX_PASSES = 4  # frames differ in size, so one estimate may not be enough


def apply_rule(writer: Writer) -> list[Span]:
    """Returns what was erased."""
    rule, erased = writer.folder.retention(), []
    with writer.writing():
        if rule.days is not None:
            erased += _erase_before(writer, datetime.now(UTC) - timedelta(days=rule.days))
        if rule.gigabytes is not None and writer.folder.size_bytes() > rule.gigabytes * 1e9:
            tidy(writer)  # old versions are no reason to lose footage
            for _ in range(MAX_PASSES):
                excess = 1 - rule.gigabytes * 1e9 / writer.folder.size_bytes()
                if excess > 0 and (cut := _end_of_oldest(writer.folder, excess + HEADROOM)):
                    erased += _erase_before(writer, cut)
    return erased


def _erase_before(writer: Writer, time: datetime) -> list[Span]:
    if spans := between(Reader(writer.folder).recordings, None, time):
        erase(writer, spans)
    return spans


def _end_of_oldest(folder: Folder, share: float) -> datetime | None:
    """The time up to which that share of all frames was recorded."""
    times = sorted(Reader(folder).frame_times())
    return datetime.fromtimestamp(times[min(len(times) - 1, int(share * len(times)))], UTC) if times else None
