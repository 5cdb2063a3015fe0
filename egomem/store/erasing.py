"""Really erase footage, notes and names, in two steps that the next command finishes if they are cut short.

The plan is saved as `erasing`. From then on nobody reads or writes before `hide` has deleted its rows. The
file then gives way to `purging`, which stays until `purge` has removed the bytes of those rows.
"""

import json
import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace

import numpy as np
import pyarrow.compute as pc

from egomem.errors import StoreError
from egomem.records import EVERYTHING_S, Batch, Note, Ranges, RecordingRow, Span, made_from_erased, merged
from egomem.store import filters, thinned
from egomem.store.damage.ids import mend_ids
from egomem.store.reserve import keep_reserve
from egomem.store.rows import matrix
from egomem.store.tidying import remove_deleted_rows, remove_old_versions
from egomem.store.writer import Writer
from egomem.system.files import write_durably


@dataclass(frozen=True)
class _Plan:
    spans: list[tuple[str, float, float]] = field(default_factory=list)  # each with its recording's id
    note_ids: list[str] = field(default_factory=list)
    correction_ids: list[str] = field(default_factory=list)
    is_private: bool = False  # an exclusion takes the spans, and not a `forget`
    is_replaced: bool = False  # a better copy does, and nobody wants the footage gone
    thinned_ids: list[str] = field(default_factory=list)  # of recordings, whose new rows are staged


def erase(
    store: Writer,
    spans: Sequence[Span],
    notes: Sequence[Note] = (),
    correction_ids: Sequence[str] = (),
    *,
    as_they_were: bool = False,
    is_replaced: bool = False,
) -> None:
    """A whole recording goes with all that it has gained since its span was made, unless `as_they_were`."""
    with store.writing():
        if as_they_were:
            now = store.stored(span.recording.id for span in spans)
            spans = [replace(span, recording=now.get(span.recording.id, span.recording)) for span in spans]
        offsets = [
            (span.recording.id, *(EVERYTHING_S[0] if span.is_whole else (span.first_s, span.last_s)))
            for span in spans
        ]
        _carry_out(
            store, _Plan(offsets, [note.id for note in notes], list(correction_ids), is_replaced=is_replaced)
        )


def erase_excluded(store: Writer, recording_id: str, gaps_s: Ranges) -> None:
    _carry_out(store, _Plan([(recording_id, *gap_s) for gap_s in gaps_s], is_private=True))


def thin(store: Writer, recordings: Sequence[RecordingRow], kept: Mapping[str, Batch]) -> int:
    """Leave only the kept rows of those recordings that have not changed meanwhile. Returns how many."""
    with store.writing():
        now = store.stored(kept)
        ids = [each.id for each in recordings if now.get(each.id) == each]
        for recording_id in ids:
            thinned.stage(store, recording_id, kept[recording_id])
        _carry_out(store, _Plan(thinned_ids=ids))
    return len(ids)


def _carry_out(store: Writer, plan: _Plan) -> None:
    with store.writing():
        _make_room(store)
        write_durably(store.erasing, json.dumps(asdict(plan)).encode())
        _hide(store, plan)
        purge(store)


def hide(store: Writer) -> None:
    """Finish the first step of an erasure that was cut short."""
    if not store.erasing.exists():
        return
    try:
        plan = _Plan(**json.loads(store.erasing.read_bytes()))
    except (ValueError, TypeError):  # the plan is damaged, so go by what the recordings say
        plan = _Plan([(each.id, *erased) for each in store.stored().values() for erased in each.erased_s])
    _make_room(store)
    _hide(store, plan)


def purge(store: Writer) -> None:
    """The second step, if one is due."""
    if not store.is_erasing:
        return
    try:
        with store.writing():
            store.reserve.unlink(missing_ok=True)
            thinned.discard(store)
            remove_deleted_rows(store)
            store.update_stamp(deletions=[])
            store.purging.unlink(missing_ok=True)
            keep_reserve(store.reserve, store.tables)
    except StoreError as error:
        raise StoreError(
            f"{error} What was forgotten is in no answer any more, but some of its bytes are still there."
        ) from error


def _make_room(store: Writer) -> None:
    """The disk may be full."""
    store.reserve.unlink(missing_ok=True)
    store.answers.delete_all()


def _hide(store: Writer, plan: _Plan) -> None:
    store.update_stamp(erasures=store.erasures() + 1)
    if not plan.is_replaced:
        shutil.rmtree(store.set_aside, ignore_errors=True)  # nobody can tell what it holds
    remove_old_versions(store)  # which frees room too
    mend_ids(store)  # or a row whose id is damaged would escape, or not be counted
    _mark_unheard(store, plan.note_ids)
    store.delete("notes", "id", plan.note_ids)
    store.delete_corrections(plan.correction_ids)
    for recording_id in plan.thinned_ids:
        thinned.put_in(store, recording_id)
    marked = store.stored(recording_id for recording_id, _, _ in plan.spans)
    for recording_id, first_s, last_s in plan.spans:
        if recording_id in marked:
            marked[recording_id] = _marked(marked[recording_id], (first_s, last_s), plan.is_private)
    store.put(*emptied(store, list(marked.values())))
    store.answers.delete_all()  # of a question that ended meanwhile
    write_durably(store.purging, b"")
    store.erasing.unlink(missing_ok=True)


def _mark_unheard(store: Writer, note_ids: list[str]) -> None:
    spoken = f"{filters.one_of('id', note_ids)} AND recording_id IS NOT NULL"
    rows = (
        store.open_table("notes").to_table(["recording_id", "offset_s", "end_s"], filter=spoken).to_pylist()
    )
    ranges_s = defaultdict(list)
    for row in rows:
        ranges_s[row["recording_id"]].append((row["offset_s"], row["end_s"]))
    store.update(
        ranges_s, lambda each: replace(each, unheard_s=merged([*each.unheard_s, *ranges_s[each.id]]))
    )


def _marked(recording: RecordingRow, span_s: tuple[float, float], is_private: bool) -> RecordingRow:
    recording = recording.with_private([span_s]) if is_private else recording
    # Objects that were made from a frame of the span go, and are made again if they have views outside it.
    return replace(recording, erased_s=merged([*recording.erased_s, span_s]), has_orphans=True)


def delete_forgotten(store: Writer, recordings: Sequence[RecordingRow]) -> None:
    """The rows of their forgotten offsets."""
    partly = [each for each in recordings if not each.forgotten]
    gone = [Span(each, *erased) for each in partly for erased in each.erased_s]
    wholes = filters.one_of("recording_id", (each.id for each in recordings if each.forgotten))
    stretches = [wholes, *(filters.offsets_of(each.recording.id, each.first_s, each.last_s) for each in gone)]
    for where in filters.any_of(stretches):  # a pick takes along what it ruled out, wherever that was
        store.delete(
            "rejections", "id", store.open_table("names").to_table(["id"], filter=where)["id"].to_pylist()
        )
    store.delete_footage(stretches)
    store.delete_footage(list(map(filters.spoken_in, gone)), ["notes"])
    for recording in (each for each in partly if each.erased_s):
        _delete_objects_pooled_from_erased(store, recording)


def _delete_objects_pooled_from_erased(store: Writer, recording: RecordingRow) -> None:
    table, own = store.open_table("objects"), filters.one_of("recording_id", [recording.id])
    rows = table.to_table(["id", "pooled_s"], filter=own)
    ids = rows["id"].to_numpy()[made_from_erased(matrix(rows["pooled_s"], np.float64), recording)]
    if len(ids):
        table.delete(f"{own} AND {filters.numbered('id', ids.tolist())}")


def emptied(store: Writer, recordings: list[RecordingRow]) -> list[RecordingRow]:
    """Delete the rows of their forgotten offsets, and return the recordings as they are then."""
    if not recordings:
        return []
    partly = [each for each in recordings if not each.forgotten]
    store.drop_uncommitted(*partly)  # a running ingest has none: it writes a batch under the same lock
    delete_forgotten(store, recordings)
    where = filters.one_of("recording_id", (each.id for each in partly))
    ids = store.open_table("frames").to_table(["recording_id"], filter=where)["recording_id"]
    frames = {each["values"]: each["counts"] for each in pc.value_counts(ids).to_pylist()}
    counted = [
        _with_kept_position(store, replace(each, frames=frames.get(each.id, 0))) for each in recordings
    ]
    steps = store.open_table("steps").to_table(["recording_id"], filter=where)
    with_steps = steps["recording_id"].unique().to_pylist()
    return [
        each.as_tombstone() if _is_all_gone(each) and each.id not in with_steps else each for each in counted
    ]


def _with_kept_position(store: Writer, recording: RecordingRow) -> RecordingRow:
    """Its own may be that of an erased frame."""
    if recording.gps and recording.erased_s:
        return replace(recording, gps=store.first_position(recording.id))
    return recording


def _is_all_gone(recording: RecordingRow) -> bool:
    return recording.forgotten or (bool(recording.erased_s) and recording.complete and not recording.frames)
