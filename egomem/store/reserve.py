"""Room that is set aside, so that footage can be forgotten on a full disk."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from egomem.system.files import file_sizes

MIN_RESERVE_BYTES = 2**18  # enough to record an erasure and to hide its rows
NEARLY_FULL_BYTES = 10**9


def keep_reserve(reserve: Path, tables: Path) -> None:
    """Erasing rewrites one file at a time, so on a disk that is filling up the largest must fit once more."""
    with suppress(OSError):  # as much as there is room for
        wanted = MIN_RESERVE_BYTES
        held = reserve.stat().st_size if reserve.exists() else 0
        if shutil.disk_usage(tables).free + held < NEARLY_FULL_BYTES:
            wanted += max(file_sizes(tables), default=0)
        if held > wanted:
            os.truncate(reserve, wanted)
        for at in range(held, wanted, MIN_RESERVE_BYTES):
            with reserve.open("ab") as file:
                file.write(os.urandom(min(MIN_RESERVE_BYTES, wanted - at)))  # zeros may take no room
