"""Keep all that can be read of a damaged memory, and say what is lost. It needs no model.

What it takes out of the tables it sets aside. It deletes only what was forgotten, which an old file may have
brought back. What can be made again from the stored pictures is marked for ingest/describing_again.py.

While the file `repairing` lists the damaged tables the memory answers nothing, so half a repair cannot
mislead.
"""

import json
from bisect import bisect_left
from contextlib import suppress
from dataclasses import asdict, replace

import pyarrow as pa
import pyarrow.compute as pc

from egomem.records import RecordingRow, merged
from egomem.store import erasing
from egomem.store.damage.ids import mend_ids, restore_recordings, stray_ids
from egomem.store.damage.salvage import listed_rows, salvage
from egomem.store.damage.scanning import Gap, Scan, scan
from egomem.store.damage.set_aside import save_aside, set_rows_aside
from egomem.store.filters import offsets_of, one_of
from egomem.store.folder import DamageError
from egomem.store.store import Store
from egomem.store.tidying import tidy
from egomem.system.files import write_durably

# For the tables that cannot be made again from the others.
_WAYS_BACK = {
    "notes": ("notes", "Write them again, and ingest with --speech for what was spoken."),
    "names": ("taught photos", "`egomem teach` lists the names that are left."),
    "rejections": ('"not it" marks', "Reject those things again when they come up."),
    "detections": ("detections", "Ingest with --detector again."),
    "steps": ("steps", "The episodes that they were in count only from after them."),
}


def repair_damage(store: Store) -> list[str]:
    """One sentence for each thing that was done or is lost."""
    with store.explaining("repair"):
        with suppress(DamageError):
            if store.stamp() is None:
                return []
        with store.lock():
            return _repaired(store)


def _repaired(store: Store) -> list[str]:
    said = _mend_stamp(store)
    store.create()
    store.reserve.unlink(missing_ok=True)
    rows_before = {name: listed_rows(store, name) for name in scan(store).damaged}
    with suppress(FileNotFoundError, ValueError):
        rows_before |= json.loads(store.repairing.read_bytes())
    write_durably(store.repairing, json.dumps(rows_before).encode())

    for name in rows_before:
        _mend_table(store, name)
    if restore_recordings(store, is_damaged="recordings" in rows_before):
        said.append("The list of recordings was restored from its spare copy.")
    store.bring_up_to_date(store.stamp() or {})
    said += [_table_report(store, name, rows) for name, rows in rows_before.items()]

    if mend_ids(store):
        said.append("Some rows had a damaged id, and were given back to their recording.")
    erasing.hide(store)
    erasing.delete_forgotten(store, list(store.stored().values()))
    found = scan(store)
    said += _drop_broken_photos(store, found)
    said += _reconcile(store, found, repeat_passes=bool({"notes", "detections"} & set(rows_before)))

    store.update_stamp(erasures=store.erasures() + 1)  # so that running programs read everything anew
    write_durably(store.purging, b"")
    store.repairing.unlink()
    erasing.purge(store)
    tidy(store)
    if said and store.set_aside.exists():
        said.append(
            f"What could not be used is kept in {store.set_aside}, until anything is forgotten or you run: "
            "egomem doctor --discard"
        )
    return said


def _mend_table(store: Store, name: str) -> None:
    salvage(store, name)
    for table, where in store.deletions():
        if table == name:
            store.open_table(name).delete(where)
    if name == "steps":  # the table may have gone back to a version below those that its rows name
        store.open_table(name).update({"version": "0"})


def _mend_stamp(store: Store) -> list[str]:
    was_sound = store.read_stamp(store.stamp_copies[0]) is not None
    try:
        store.update_stamp()
    except DamageError:
        # Nothing says any more which revisions made its vectors, so they are all made again.
        models = replace(store.new_models, scene_revision="", regions_revision="")
        store.write_stamp({"format": _oldest_possible_format(store), "models": asdict(models)})
        return [
            "memory.json is lost, and was written anew for the default models. Any pause has ended, and "
            "earlier pauses and the retention rule are no longer known: set them again. If another "
            "--model filled the memory, correct its name in that file."
        ]
    return [] if was_sound else ["memory.json was restored from its spare copy."]


def _oldest_possible_format(store: Store) -> int:
    """By its tables. A migration that it has had already does no harm."""
    if store.table_path("regions").exists():
        return 1
    return 3 if store.table_path("members").exists() else 2


def _table_report(store: Store, name: str, rows_before: int | None) -> str:
    mended = f"The table of {name} was mended."
    if name not in _WAYS_BACK:
        return mended
    rows, way_back = _WAYS_BACK[name]
    left = store.open_table(name).count_rows()
    if rows_before is None and not left:
        return f"{mended} Lost: all {rows}, if there were any. {way_back}"
    if rows_before is None:
        return f"{mended} Its list of files was lost. {left} {rows} were found, and there may have been more."
    lost = rows_before - left
    return f"{mended} Lost: {lost} of {rows_before} {rows}. {way_back}" if lost > 0 else mended


def _drop_broken_photos(store: Store, found: Scan) -> list[str]:
    if not found.broken_photos:
        return []
    rows = store.open_table("names").to_table()
    broken = rows.filter(pc.is_in(rows["webp"], pa.array(found.broken_photos, pa.large_binary())))
    save_aside(store, "names", broken.to_batches())
    store.delete("names", "id", broken["id"].to_pylist())
    return [
        f'Lost: a photo of "{name}". Teach it again.' if name else "Lost: a pick. Make it again."
        for name in broken["name"].to_pylist()
    ]


def _reconcile(store: Store, found: Scan, *, repeat_passes: bool) -> list[str]:
    """Make the recordings say what the tables hold."""
    recordings, said, mended = store.stored(), [], []
    if strays := set().union(*stray_ids(store, set(recordings)).values()):
        set_rows_aside(store, [one_of("recording_id", strays)], set(store.keyed_tables()) - {"names"})
        if frames := sum(len(found.frames[each]) for each in strays):
            said.append(f"Lost: {frames} frames of unknown recordings. Ingest all your files again.")
    finished = (each for each in recordings.values() if each.complete and not each.live)
    beyond_the_end = [offsets_of(each.id, *range_s) for each in finished for range_s in each.uncommitted_s]
    footage = "frames", "objects", "views", "detections"
    set_rows_aside(store, [*beyond_the_end, *_rows_without_picture(found)], footage)
    for recording in recordings.values():
        if not recording.forgotten and (gap := found.gap_in(recording)):
            said.append(_gap_report(gap))
            recording = _marked(gap)
        if repeat_passes:
            recording = recording.without_extra_passes()
        mended.append(recording)
    store.put(*erasing.emptied(store, mended))
    return said


def _rows_without_picture(found: Scan) -> list[str]:
    """A condition for each run of offsets between two whole frames."""
    conditions = []
    mentions = found.broken_frames, found.views, found.objects
    for recording_id in {each for offsets in mentions for each in offsets}:
        whole_s = sorted(found.frames[recording_id])
        listed_s = {each for offsets in mentions for each in offsets[recording_id]}
        runs: dict[int, list[float]] = {}
        for offset_s in sorted(listed_s.difference(whole_s)):
            runs.setdefault(bisect_left(whole_s, offset_s), []).append(offset_s)
        conditions += [offsets_of(recording_id, run[0], run[-1]) for run in runs.values()]
    return conditions


def _marked(gap: Gap) -> RecordingRow:
    undescribed_s = merged([*gap.recording.undescribed_s, *gap.viewless_s])
    recording = replace(gap.recording, has_orphans=True, undescribed_s=undescribed_s)
    return recording.with_holes() if gap.lost_frames and not recording.live else recording


def _gap_report(gap: Gap) -> str:
    recording = gap.recording
    if not gap.lost_frames:
        return f"{recording.source}: the next question makes its objects again, from the stored pictures."
    way_back = "It came from a running camera." if recording.live else "Ingest that file again."
    return f"Lost: {gap.lost_frames} of {recording.frames} frames of {recording.source}. {way_back}"
