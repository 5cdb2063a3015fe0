"""Times, lengths and counts as a person would say them."""

import re
from datetime import datetime

import humanize


def when(time: datetime, now: datetime) -> str:
    """ "today at 18:34", in this computer's zone."""
    time = time.astimezone(now.tzinfo)
    days_ago = (now.date() - time.date()).days
    if days_ago in (0, 1):
        day = ("today", "yesterday")[days_ago]
    else:
        day = f"on {time:%a} {time.day} {time:%b}" + ("" if time.year == now.year else f" {time.year}")
    return f"{day} at {time:%H:%M}"


def dated(time: datetime, now: datetime) -> str:
    """As `when`, but "Mon 1 Jul" without its "on", to follow another preposition or stand alone."""
    return when(time, now).removeprefix("on ")


def ago(time: datetime, now: datetime) -> str:
    seconds = now.timestamp() - time.timestamp()
    if seconds < -60:
        return "which is in the future: check the camera's clock"
    return "just now" if seconds < 60 else f"{humanize.naturaldelta(seconds)} ago"


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def readable(name: object) -> str:
    """File names may hold bytes that are not text."""
    return str(name).encode(errors="surrogateescape").decode(errors="replace")


def stretch(first: datetime, last: datetime, today: datetime) -> str:
    first, last = first.astimezone(today.tzinfo), last.astimezone(today.tzinfo)
    if first.date() != last.date():
        return f"{when(first, today)} to {dated(last, today)}"
    return f"{when(first, today)}:{first:%S}" + (f" to {last:%H:%M:%S}" if first != last else "")


def one_line(text: str) -> str:
    """So that a user's text cannot pass for a line of egomem's own, or steer a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", " ⏎ ".join(text.splitlines()))
