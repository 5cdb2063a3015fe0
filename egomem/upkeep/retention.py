"""The opt-in rule that forgets old footage after each ingest."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import accumulate

from egomem.models.bundle import Models
from egomem.records import Erasure, Note, Period, RecordingRow, Span, spans_in
from egomem.store import Reader, Store, erase, thin, tidy
from egomem.system.files import size_of
from egomem.system.progress import Progress
from egomem.system.threads import one_blas_thread
from egomem.upkeep.thinning import thinned

THINNED_TOGETHER_S = 4 * 3600  # whose objects are in memory at once
HEADROOM = 0.05  # of the size limit, for the objects that are described anew, and the next ingest
MAX_PASSES = 4  # frames differ in size, so one estimate may not be enough
# A camera that has lost its clock starts again in 1970, in 2000 or in the year that it was made.
BELIEVABLE_AGES = timedelta(days=-1), timedelta(days=3653)


def apply_retention(store: Store, models: Callable[[], Models], progress: Progress) -> tuple[Erasure, int]:
    """Returns what was erased, and how many recordings were thinned."""
    due, count = _due_for_thinning(store), 0
    while due:
        lengths_s = accumulate(each.duration_s for each in due)
        together = due[: max(1, sum(length_s <= THINNED_TOGETHER_S for length_s in lengths_s))]
        progress.message(f"Thinning footage from {together[0].start:%Y-%m-%d}.")
        with one_blas_thread():
            count += thin(store, together, store.read(partial(thinned, together, models=models())))
        due = due[len(together) :]
    return _erase_beyond_limits(store), count


def _erase_beyond_limits(store: Store) -> Erasure:
    """Age counts for typed notes too. Size does not, since they take next to none."""
    rule, erased, notes = store.retention(), [], []
    with store.writing():
        if rule.days is not None:
            oldest = datetime.now(UTC) - timedelta(days=rule.days)
            reader = Reader(store)
            erased = _spans_before(reader, oldest)
            notes = [note for note in reader.notes() if _is_expired(note, oldest, erased)]
            if erased or notes:
                erase(store, erased, notes)
        if rule.gigabytes is not None:
            erased += _shrink(store, rule.gigabytes * 1e9)
    return Erasure(tuple(erased), tuple(notes))


def _due_for_thinning(store: Store) -> list[RecordingRow]:
    """Oldest first. Each photo was taken on purpose, so folders of them stay whole."""
    if (days := store.retention().thin_after_days) is None:
        return []
    oldest = datetime.now(UTC) - timedelta(days=days)
    whole = (each for each in store.recordings() if each.complete and each.frames and not each.is_photos)
    old = (each for each in whole if _as_aged(each).end < oldest)
    return [each for each in old if not (each.is_thinned or each.lacks_objects)]


def _shrink(store: Store, limit_bytes: float) -> list[Span]:
    """Old versions and the pictures of answers are no reason to lose footage, so they go first."""
    if _size_of(store) > limit_bytes:
        tidy(store)
    if _size_of(store) > limit_bytes:
        store.answers.delete_all()
    erased: list[Span] = []
    for _ in range(MAX_PASSES if _size_of(store) > limit_bytes else 0):
        excess_bytes, reader = _size_of(store) - (1 - HEADROOM) * limit_bytes, Reader(store)
        cut = _end_of_oldest(reader, excess_bytes / size_of(store.tables)) if excess_bytes > 0 else None
        if cut and (spans := _spans_before(reader, cut)):
            erase(store, spans)
            erased += spans
    return erased


def _size_of(store: Store) -> int:
    """Videos that wait to be ingested do not count, nor does what a repair has set aside."""
    return size_of(store.path) - size_of(store.uploads) - size_of(store.set_aside)


def _as_aged(recording: RecordingRow) -> RecordingRow:
    """Footage whose clock cannot be right is as old as its ingest."""
    youngest, oldest = BELIEVABLE_AGES
    if recording.ingested is None or youngest <= recording.ingested - recording.start <= oldest:
        return recording
    return replace(recording, start=recording.ingested)


def _spans_before(reader: Reader, time: datetime) -> list[Span]:
    spans = spans_in(map(_as_aged, reader.recordings), Period.between(before=time))
    return [replace(span, recording=reader.recording(span.recording.id)) for span in spans]


def _is_expired(note: Note, oldest: datetime, spans: Sequence[Span]) -> bool:
    """Speech goes with its footage."""
    return any(map(note.is_spoken_in, spans)) if note.recording_id else note.time < oldest


def _end_of_oldest(reader: Reader, share: float) -> datetime | None:
    """The time up to which that share of all frames and steps was recorded."""
    times = sorted(
        each.time_at(offset_s)
        for each in map(_as_aged, reader.recordings)
        for offset_s in [frame.offset_s for frame in reader.frames(each.stored)] or reader.step_offsets(each)
    )
    return times[min(len(times) - 1, int(share * len(times)))] if times else None
