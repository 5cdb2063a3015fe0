"""The start of a scene video from Pupil Labs' glasses, which is in the files beside it."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from egomem.errors import InputError
from egomem.sources.metadata.text import read_text

_MALFORMED = InputError, OSError, KeyError, TypeError, ValueError, OverflowError, RecursionError
_SECTION = re.compile(r"[0-9a-f]{8}_(\d+\.\d+)-\d+\.\d+")  # of a cloud export: its first and last second


def eye_tracker_start(video: Path) -> datetime | None:
    """A recording may have several parts. Each has the nanoseconds of its frames in a .time file."""
    with suppress(*_MALFORMED):
        about = json.loads(read_text(video.with_name("info.json")))
        if "recording_id" not in about:
            return None
        with suppress(OSError), video.with_suffix(".time").open("rb") as times:
            return datetime.fromtimestamp(int.from_bytes(times.read(8), "little") / 1e9, UTC)
        section = _SECTION.fullmatch(video.stem)
        if section or video.stem.endswith(" ps1"):
            later_s = float(section[1]) if section else 0
            return datetime.fromtimestamp(about["start_time"] / 1e9 + later_s, UTC)
    return None
