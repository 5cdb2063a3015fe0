"""Notice files that arrive in a folder, once each is complete.

It polls, because change notifications do not cross network drives and cannot tell when a copy has ended.
"""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from egomem.errors import InputError
from egomem.sources.discover import discover

POLLS_PER_SETTLE = 4


def settled_files(folder: Path, settle_s: float) -> Iterator[list[Path]]:
    """For ever, batches of files that have not changed for `settle_s`. One that changes again comes again."""
    if not folder.is_dir():
        raise InputError(
            f"{folder}: there is no such folder. Name the one that your phone or camera syncs to."
        )
    if not 0 < settle_s <= 86400:
        raise InputError(f"--settle {settle_s:g} is out of range. Give a number of seconds, such as 20.")
    since: dict[tuple[Path, int, int], float] = {}  # by path, size and date
    delivered: set[tuple[Path, int, int]] = set()
    while True:
        now = time.monotonic()
        since = {state: since.get(state, now) for state in _states(folder)}
        delivered &= since.keys()
        if ready := [state for state, at in since.items() if now - at >= settle_s and state not in delivered]:
            delivered.update(ready)
            yield [path for path, _, _ in ready]
        time.sleep(settle_s / POLLS_PER_SETTLE)


def _states(folder: Path) -> Iterator[tuple[Path, int, int]]:
    for path in discover([folder]).files if folder.is_dir() else ():  # its drive may be unplugged for a while
        with suppress(OSError):
            status = path.stat()
            if status.st_size:
                yield path, status.st_size, status.st_mtime_ns
