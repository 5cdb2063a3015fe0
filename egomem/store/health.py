"""Look for damage in a memory."""

import stat
import sys

from egomem.errors import StoreError
from egomem.records import Recording
from egomem.store.reader import Reader
from egomem.store.store import Store

PICTURES_TRIED = 20  # per recording, spread over it


def find_damage(store: Store) -> list[str]:
    """One sentence for each problem, with its remedy."""
    if store.stamp() is None:
        return []
    problems = []
    if sys.platform != "win32" and store.path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        problems.append(f"Other users can open {store.path}. The next ingest makes it private again.")
    if store.erasing.exists():
        problems.append("An erasure has not finished. The next ingest or forget completes it.")
    try:
        reader, recordings = store.read(lambda reader: (reader, reader.recordings))
    except StoreError as error:
        return [*problems, str(error)]
    for recording in recordings:
        if recording.stored_until_s is not None and (fault := _fault(reader, recording)):
            problems.append(
                f"{recording.source} ({recording.id}): {fault}. Restore the memory from a backup, "
                "or ingest the footage into a new one."
            )
    return problems


def _fault(reader: Reader, recording: Recording) -> str | None:
    try:
        offsets_s = [frame.offset_s for frame in reader.frames(recording.stored, "scene")]
        if not len(offsets_s) == len(set(offsets_s)) == recording.frames:
            return f"{len(offsets_s)} frames are stored where {recording.frames} should be"
        for offset_s in offsets_s[:: max(1, len(offsets_s) // PICTURES_TRIED)]:
            reader.picture(recording, offset_s)
        if not recording.lacks_objects and reader.folder.is_current():
            reader.objects([recording.stored])
            if reader.views_without_objects(recording):
                return "some of its objects are missing"
    except (OSError, ValueError, RuntimeError):
        return "some of its stored data cannot be read"
    return None
