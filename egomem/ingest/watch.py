"""Notice files that arrive in a folder, once each is complete.

It polls, because change notifications do not cross network drives and cannot tell when a copy has ended.
"""

import math
import os
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from egomem.errors import InputError
from egomem.sources.discover import MediaFiles, discover
from egomem.system.progress import Progress

POLLS_PER_SETTLE = 4
MAX_RETRY_SETTLES = 30  # ten minutes, by default


@dataclass
class _File:
    state: tuple[int, ...]  # its size and its date, and those of its sidecars
    due: float  # on the monotonic clock; never, once it is handed out
    waited_s: float
    has_failed: bool = False


class Arrivals:
    """The files of one folder. The folder may be away, as a card is."""

    def __init__(self, folder: Path, settle_s: float, progress: Progress) -> None:
        if not 0 < settle_s <= 86400:
            raise InputError(f"--settle {settle_s:g} is out of range. Give a number of seconds, such as 20.")
        self.folder, self._settle_s = folder, settle_s
        self.files: dict[Path, _File] = {}  # as the last poll found them
        self._progress, self._told = progress, set[str]()

    def poll(self) -> list[Path]:
        """Those that have not changed for `settle_s`. One that changes, or goes and returns, comes again."""
        is_there = os.path.isdir(self.folder)  # noqa: PTH112 (Path.is_dir raises for a drive that was pulled)
        found = discover([self.folder] if is_there else [])
        states, now = dict(_states(found)), time.monotonic()
        same = {path: file for path, file in self.files.items() if file.state == states.get(path)}
        self.files = {
            path: same.get(path) or _File(state, now + self._settle_s, self._settle_s)
            for path, state in states.items()
        }
        ready = [path for path, file in self.files.items() if file.due <= now]
        for path in ready:
            self.files[path].due = math.inf
        is_settled = all(file.due > now + self._settle_s for file in self.files.values())
        if is_settled:  # so that a copy is told of once
            self._tell(found.left_out.lines())
        return ready

    def _tell(self, lines: list[str]) -> None:
        for line in (each for each in lines if each not in self._told):
            self._progress.message(line)
        self._told = set(lines)

    def retry(self, path: Path) -> None:
        """Have a file of the last poll come again, after a wait that doubles each time."""
        file = self.files[path]
        file.has_failed = True
        file.waited_s = min(2 * file.waited_s, MAX_RETRY_SETTLES * self._settle_s)
        file.due = time.monotonic() + file.waited_s


def settled_files(folder: Path, settle_s: float, progress: Progress) -> Iterator[list[Path]]:
    """For ever, batches of files that have not changed for `settle_s`."""
    if not folder.is_dir():
        raise InputError(
            f"{folder}: there is no such folder. Name the one that your phone or camera syncs to."
        )
    arrivals = Arrivals(folder, settle_s, progress)
    while True:
        if ready := arrivals.poll():
            yield ready
        time.sleep(settle_s / POLLS_PER_SETTLE)


def _states(found: MediaFiles) -> Iterator[tuple[Path, tuple[int, ...]]]:
    """A file comes again when a sidecar arrives, since that may correct its time."""
    of_sidecars: dict[Path, list[int]] = defaultdict(list)
    for path in found.sidecars:
        of_sidecars[_family(path)] += _state(path)
    for path in found.files:
        if state := _state(path):
            yield path, (*state, *of_sidecars[_family(path)], *of_sidecars[path.with_name("info")])


def _state(path: Path) -> list[int]:
    """Nothing for an empty file."""
    with suppress(OSError):
        if (status := path.stat()).st_size:
            return [status.st_size, status.st_mtime_ns]
    return []


def _family(path: Path) -> Path:
    """What a file's name has in common with its sidecars', which may be cut short or numbered."""
    return path.parent / re.split(r"[.(]|-edited", path.name)[0][:40]
