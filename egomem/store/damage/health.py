"""Look for damage in a memory, and change nothing."""

import stat
import sys

from egomem.records import RecordingRow
from egomem.store import spares
from egomem.store.damage.ids import has_strays
from egomem.store.damage.scanning import Scan, attempt, scan
from egomem.store.folder import DamageError
from egomem.store.reader import Reader
from egomem.store.store import Store

_REMEDY = "`egomem doctor --repair` keeps all that can be read, and says what is lost."


def find_damage(store: Store) -> list[str]:
    """One sentence for each problem, and then the remedy."""
    try:
        if store.stamp() is None:
            return []
    except DamageError as error:
        return [str(error)]
    problems = []
    with store.holding_still("check"):
        if _is_open_to_others(store):
            problems.append(f"Other users can open {store.path}. The next ingest makes it private again.")
        if store.is_erasing:
            problems.append("An erasure has not finished. The next question, ingest or forget completes it.")
        damage = damage_in(store)
    return [*problems, *damage, *([_REMEDY] if damage else [])]


def _is_open_to_others(store: Store) -> bool:
    """A drive without permissions, such as one with exFAT, gives the same to every file."""
    if sys.platform == "win32" or not (mode := store.path.stat().st_mode) & (stat.S_IRWXG | stat.S_IRWXO):
        return False
    files = (each for each in store.stamp_copies if each.exists())
    return all(stat.S_IMODE(file.stat().st_mode) != stat.S_IMODE(mode) for file in files)


def damage_in(store: Store) -> list[str]:
    damage = ["A repair has not finished."] if store.repairing.exists() else []
    if store.read_stamp(store.stamp_copies[0]) is None:
        damage.append("memory.json is damaged or missing, and its spare copy is in use.")
    found = scan(store)
    damage += [f"A part of the table of {name} cannot be read." for name in found.damaged]
    if found.broken_photos:
        damage.append("A photo of a taught or picked thing cannot be read.")
    with attempt() as listing:
        recordings = Reader(store).with_forgotten
    with attempt():
        if not listing.failed and has_strays(store, {each.id for each in recordings}):
            damage.append("Some rows belong to no recording.")
    if listing.failed:
        damage.append("The list of recordings is damaged.")
        recordings = spares.load(store)
    if not store.erasing.exists():  # whose rows are gone before their recordings say so
        for recording in (each for each in recordings if not each.forgotten):
            if fault := _fault(recording, found, has_objects=store.is_up_to_date):
                damage.append(f"{recording.source} ({recording.id}): {fault}.")
    return damage


def _fault(recording: RecordingRow, found: Scan, *, has_objects: bool) -> str | None:
    if (gap := found.gap_in(recording)) is None:
        return None
    if gap.lost_frames:
        return f"{gap.lost_frames} of its {recording.frames} frames cannot be read"
    # Filling holes writes frames before their views, and mends that itself after a crash.
    return "some of its objects are missing" if has_objects and not recording.has_holes else None
