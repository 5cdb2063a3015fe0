"""The recordings that only stood in for a file that has now arrived, and that it takes the place of."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path

from egomem.errors import InputError
from egomem.records import Ranges, RecordingRow
from egomem.records.proxies import is_proxy, recording_name
from egomem.sources.base import fingerprint
from egomem.sources.kinds import kind_of, namesakes
from egomem.sources.metadata.apple import live_photo_id, photo_name_of
from egomem.sources.video.clip import has_video
from egomem.sources.video.file import probe_video

SAME_LENGTH_S = 2.0
MAX_CLIP_S = 10.0  # a Live Photo's has about three


class StandIns:
    def __init__(self, stored: dict[str, RecordingRow]) -> None:
        self._stored = stored
        self._by_name: dict[str, list[RecordingRow]] = defaultdict(list)
        self._proxies: dict[tuple[Path, str], list[RecordingRow]] = defaultdict(list)
        self._clips: dict[Path, list[RecordingRow]] = defaultdict(list)  # by folder
        self._stalled: dict[int, list[RecordingRow]] = defaultdict(list)  # forgotten ones, by their size
        self._by_name_hash: dict[str, list[RecordingRow]] = defaultdict(list)  # forgotten ones
        self._proxy_files = cache(_proxy_files_in)
        for each in (each for each in stored.values() if each.file_bytes):
            if each.forgotten:
                self._stalled[each.file_bytes] += [each] if each.written_id else []
                self._by_name_hash[each.source.name].append(each)
                continue
            self._by_name[each.source.name].append(each)
            if is_proxy(each.source):
                self._proxies[recording_name(each.source)].append(each)
            if each.duration_s <= MAX_CLIP_S:
                self._clips[each.source.parent].append(each)

    def of_video(self, new: RecordingRow) -> list[RecordingRow]:
        """Its proxy, and copies of it that were cut off or had stalled. They share its offsets."""
        if not new.file_bytes:
            return []
        same_name = (each for each in self._by_name[new.source.name] if each.id != new.id)
        copies = [each for each in same_name if _may_be_from_then(each, new) and _begins(each, new)]
        return copies if is_proxy(new.source) else [*copies, *self._proxies_of(new)]

    def of_photos(self, new: RecordingRow) -> Iterator[RecordingRow]:
        """The clips of its Live Photos."""
        folder = new.source if new.source.is_dir() else new.source.parent
        for clip in self._clips[folder] if new.is_photos else ():
            with suppress(InputError):
                photos = (each for each in namesakes(photo_name_of(clip.source)) if kind_of(each) == "photo")
                if any(fingerprint(each) in new.parts for each in photos):
                    file = probe_video(clip.source)
                    if file.fingerprint == clip.id and live_photo_id(file):
                        yield clip

    def was_forgotten(self, new: RecordingRow) -> bool:
        """As its proxy, or as a copy that had stalled."""
        proxies = self._known_proxies_of(new)
        copies = (each for each in self._stalled[new.file_bytes] if _begins(each, new))
        return any(each.forgotten and not each.is_replaced for each in chain(proxies, copies))

    def forgotten_beginning_s(self, new: RecordingRow) -> Ranges:
        """As much as a forgotten copy had of it, which was cut off or still growing."""
        copies = (
            each for each in self._by_name_hash[new.name_hash] if not each.is_replaced and _begins(each, new)
        )
        return tuple((0.0, each.duration_s) for each in copies)

    def proxy_ids(self, new: RecordingRow) -> Iterator[str]:
        """Of the proxies that lie beside its file."""
        if not _is_original(new):
            return
        for path in self._proxy_files(new.source.parent)[recording_name(new.source)]:
            with suppress(InputError):
                yield fingerprint(path)

    def _known_proxies_of(self, new: RecordingRow) -> Iterator[RecordingRow]:
        """Those that lie beside its file, and forgotten ones that had its name and its length."""
        yield from filter(None, map(self._stored.get, self.proxy_ids(new)))
        if _is_original(new):
            yield from (each for each in self._by_name_hash[new.proxy_name_hash] if _is_as_long(each, new))

    def _proxies_of(self, new: RecordingRow) -> Iterator[RecordingRow]:
        """A card reuses its names, so the proxy must still be there, or else have the same clock."""
        for each in self._proxies[recording_name(new.source)]:
            is_then = abs((each.start - new.start).total_seconds()) <= SAME_LENGTH_S
            if _is_as_long(each, new) and (is_then or has_video(each)):
                yield each


def is_covered(old: RecordingRow, new: RecordingRow) -> bool:
    """An original may itself be cut off or have stalled, though its header gives the whole length."""
    return new.is_photos or (new.stored_until_s or 0.0) >= (old.stored_until_s or 0.0) - SAME_LENGTH_S


def _is_original(video: RecordingRow) -> bool:
    return bool(video.file_bytes) and not is_proxy(video.source)


def _is_as_long(old: RecordingRow, new: RecordingRow) -> bool:
    return abs(old.duration_s - new.duration_s) <= SAME_LENGTH_S


def _proxy_files_in(folder: Path) -> dict[tuple[Path, str], list[Path]]:
    proxies = defaultdict(list)
    for path in filter(is_proxy, folder.glob("*")):
        proxies[recording_name(path)].append(path)
    return proxies


def _may_be_from_then(old: RecordingRow, new: RecordingRow) -> bool:
    """Recorders repeat their names every hour, and comparing contents takes time."""
    is_near = abs((old.start - new.start).total_seconds()) <= new.duration_s + SAME_LENGTH_S
    return (
        is_near
        or old.source == new.source
        or old.start_is_guess
        or "user" in (old.start_from, new.start_from)
    )


def _begins(old: RecordingRow, new: RecordingRow) -> bool:
    """Whether all that was written of the old file is the beginning of the new one."""
    length, identity = (old.written_bytes, old.written_id) if old.written_id else (old.file_bytes, old.id)
    with suppress(InputError):
        return length < (new.written_bytes or new.file_bytes) and fingerprint(new.source, length) == identity
    return False
