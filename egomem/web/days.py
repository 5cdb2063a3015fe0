"""The routes for a day's timeline, and for adding a note to it."""

import math
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from fastapi import APIRouter

from egomem import wording
from egomem.memory import Memory
from egomem.records import Episode, visits
from egomem.web.forms import Text
from egomem.web.shown import clock_of, shown_note
from egomem.wording import readable

MAX_PREVIEWS = 6


def add_routes(router: APIRouter, memory: Memory) -> None:
    @router.get("/timeline")
    def timeline(day: str = "") -> dict[str, Any]:
        found = memory.timeline(day or None, digest=False)
        previews_s = _previews_s(memory, found.episodes)
        return found.to_dict() | {
            "episodes": [_shown_visit(each, previews_s) for each in visits(found.episodes)],
            "notes": list(map(shown_note, found.notes)),
            "gaps": [each.to_dict() | _clocks(each.start, each.end) for each in found.gaps],
        }

    @router.get("/digest")
    def digest(day: str) -> list[str]:
        found = memory.timeline(day).digest
        return wording.digest_lines(found, wording.now()) if found else []

    @router.post("/notes")
    def add_note(text: Text = "", at: Text = "") -> dict[str, Any]:
        note = memory.note(text, at=at or None)
        return {"day": note.time.astimezone(wording.now().tzinfo).date().isoformat()}


def _previews_s(memory: Memory, episodes: Sequence[Episode]) -> dict[Episode, list[float]]:
    previews_s: dict[Episode, list[float]] = {}
    for recording_id in {each.recording_id for each in episodes}:
        own = [each for each in episodes if each.recording_id == recording_id]
        stretches_s = [(each.start_s, each.end_s) for each in own]
        chosen_s = memory.player(recording_id).previews_s(stretches_s, MAX_PREVIEWS)
        previews_s.update(zip(own, chosen_s, strict=True))
    return previews_s


def _shown_visit(episodes: list[Episode], previews_s: dict[Episode, list[float]]) -> dict[str, Any]:
    first, end = episodes[0], max(each.end for each in episodes)
    longest = max(episodes, key=lambda each: each.end - each.start)
    previews = [(each.recording_id, at_s) for each in episodes for at_s in previews_s[each]]
    files = len({each.recording_id for each in episodes})
    return {
        "place": first.place,
        "start": first.start.isoformat(),
        "end": end.isoformat(),
        "source": readable(first.source.name) if files == 1 else f"{files} recordings",
        "moment": (longest.recording_id, (longest.start_s + longest.end_s) / 2),
        "previews": previews[:: math.ceil(len(previews) / MAX_PREVIEWS) or 1],
    } | _clocks(first.start, end)


def _clocks(start: datetime, end: datetime) -> dict[str, str]:
    """The end names its day where that is another."""
    today = wording.now()
    is_one_day = start.astimezone(today.tzinfo).date() == end.astimezone(today.tzinfo).date()
    return {"clock": clock_of(start), "until": clock_of(end) if is_one_day else wording.dated(end, today)}
