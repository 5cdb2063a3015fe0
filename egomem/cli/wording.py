"""Times, lengths and names as a person would say them."""

import os
import re
from datetime import datetime
from pathlib import Path

import humanize

from egomem.times import local_zone


def when(time: datetime, now: datetime) -> str:
    """ "today at 18:34", in this computer's zone."""
    time = time.astimezone(now.tzinfo)
    days_ago = (now.date() - time.date()).days
    if days_ago in (0, 1):
        day = ("today", "yesterday")[days_ago]
    else:
        day = f"on {time:%a} {time.day} {time:%b}" + ("" if time.year == now.year else f" {time.year}")
    return f"{day} at {time:%H:%M}"


def ago(time: datetime, now: datetime) -> str:
    seconds = now.timestamp() - time.timestamp()
    if seconds < -60:
        return "which is in the future: check the camera's clock"
    return "just now" if seconds < 60 else f"{humanize.naturaldelta(seconds)} ago"


def now() -> datetime:
    return datetime.now(local_zone())


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def printable(text: str | Path) -> str:
    """File names may hold bytes that are not text, and codes that would steer the terminal."""
    readable = os.fspath(text).encode(errors="surrogateescape").decode(errors="replace")
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", readable)
