"""As much of an answer as it takes to correct it, and to ask its question again."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from egomem.records.answers import Answer, Asked, Sighting
from egomem.records.footage import Box
from egomem.records.shown import numbered, worth_showing
from egomem.records.things import ListedThing


@dataclass(frozen=True)
class Offered:
    recording_id: str
    offset_s: float
    start_s: float
    end_s: float
    time: float  # in seconds since 1970
    box: Box | None
    confidence: float
    object_id: str | None
    name: str  # of a listed thing

    @staticmethod
    def of(each: Sighting) -> "Offered":
        name = each.name if isinstance(each, ListedThing) else ""
        offsets_s = each.offset_s, each.start_s, each.end_s
        return Offered(
            each.recording_id,
            *offsets_s,
            each.time.timestamp(),
            each.box,
            each.confidence,
            each.object_id,
            name,
        )


@dataclass(frozen=True)
class Offer:
    key: str
    name: str
    is_claim: bool  # the first of `listed` was said to be the thing
    listed: list[Offered]  # in the order of their numbers
    shown: list[int]  # the numbers of those on the sheet
    asked: Asked | None

    @property
    def is_a_list(self) -> bool:
        """Of things, each with a name of its own or none."""
        return not self.key and any(each.object_id for each in self.listed)

    @staticmethod
    def of(answer: Answer) -> "Offer":
        listed = list(map(Offered.of, numbered(answer).values()))
        shown = list(worth_showing(answer))
        return Offer(answer.key, answer.name, answer.status == "seen", listed, shown, answer.asked)

    @staticmethod
    def of_list(things: Sequence[ListedThing]) -> "Offer":
        return Offer("", "", False, list(map(Offered.of, things)), list(range(1, len(things) + 1)), None)

    @staticmethod
    def from_dict(saved: dict[str, Any]) -> "Offer":
        listed = [Offered(**each) for each in saved["listed"]]
        asked = Asked(**saved["asked"]) if saved["asked"] else None
        return Offer(saved["key"], saved["name"], saved["is_claim"], listed, saved["shown"], asked)
