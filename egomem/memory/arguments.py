"""Check what callers pass in."""

import os
import re
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from egomem.errors import InputError
from egomem.query.times import parse_time

PathLike = str | os.PathLike[str]
Time = datetime | str


def as_paths(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    named = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if "" in named:  # a Path would take it for the current folder
        raise InputError("A file name is empty. Give the path of a file or a folder.")
    if any(
        re.match(r"[a-zA-Z]{3,}:/", os.fspath(path)) for path in named
    ):  # not shown: it may hold a password
        raise InputError(
            "An address is not a file. Download it first, or follow a camera with: egomem watch URL"
        )
    return [Path(path) for path in named]


def time_range(after: Time | None, before: Time | None) -> tuple[datetime | None, datetime | None]:
    first, last = (None if time is None else parse_time(time) for time in (after, before))
    if first and last and first.timestamp() > last.timestamp():
        raise InputError(f"--after ({first:%Y-%m-%d %H:%M:%S}) is later than --before. Swap them.")
    return first, last
