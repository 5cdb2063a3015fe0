"""Notice files that arrive in a folder, once each is complete.

It polls, because change notifications do not cross network drives and cannot tell when a copy has ended.
"""

import math
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from egomem.errors import InputError
from egomem.sources.discover import discover

POLLS_PER_SETTLE = 4
MAX_RETRY_SETTLES = 30  # ten minutes, by default


@dataclass
class _File:
    state: tuple[int, int]  # its size and its date
    due: float  # on the monotonic clock; never, once it is handed out
    waited_s: float
    has_failed: bool = False


class Arrivals:
    """The files of one folder. The folder may be away, as a card is."""

    def __init__(self, folder: Path, settle_s: float) -> None:
        if not 0 < settle_s <= 86400:
            raise InputError(f"--settle {settle_s:g} is out of range. Give a number of seconds, such as 20.")
        self.folder, self._settle_s = folder, settle_s
        self.files: dict[Path, _File] = {}  # as the last poll found them

    def poll(self) -> list[Path]:
        """Those that have not changed for `settle_s`. One that changes, or goes and returns, comes again."""
        states, now = dict(_states(self.folder)), time.monotonic()
        same = {path: file for path, file in self.files.items() if file.state == states.get(path)}
        self.files = {
            path: same.get(path) or _File(state, now + self._settle_s, self._settle_s)
            for path, state in states.items()
        }
        ready = [path for path, file in self.files.items() if file.due <= now]
        for path in ready:
            self.files[path].due = math.inf
        return ready

    def retry(self, path: Path) -> None:
        """Have a file of the last poll come again, after a wait that doubles each time."""
        file = self.files[path]
        file.has_failed = True
        file.waited_s = min(2 * file.waited_s, MAX_RETRY_SETTLES * self._settle_s)
        file.due = time.monotonic() + file.waited_s


def settled_files(folder: Path, settle_s: float) -> Iterator[list[Path]]:
    """For ever, batches of files that have not changed for `settle_s`."""
    if not folder.is_dir():
        raise InputError(
            f"{folder}: there is no such folder. Name the one that your phone or camera syncs to."
        )
    arrivals = Arrivals(folder, settle_s)
    while True:
        if ready := arrivals.poll():
            yield ready
        time.sleep(settle_s / POLLS_PER_SETTLE)


def _states(folder: Path) -> Iterator[tuple[Path, tuple[int, int]]]:
    is_there = os.path.isdir(folder)  # noqa: PTH112 (Path.is_dir raises for a drive that was pulled)
    for path in discover([folder]).files if is_there else ():
        with suppress(OSError):
            status = path.stat()
            if status.st_size:
                yield path, (status.st_size, status.st_mtime_ns)
