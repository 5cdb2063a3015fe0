"""As much of an answer as it takes to correct it, and to ask its question again."""

from dataclasses import dataclass
from typing import Any

from egomem.records.answers import Answer, Asked, Sighting
from egomem.records.footage import Box
from egomem.records.shown import numbered, worth_showing


@dataclass(frozen=True)
class Offered:
    recording_id: str
    offset_s: float
    start_s: float
    end_s: float
    time: float  # in seconds since 1970
    box: Box | None

    @staticmethod
    def of(each: Sighting) -> "Offered":
        offsets_s = each.offset_s, each.start_s, each.end_s
        return Offered(each.recording_id, *offsets_s, each.time.timestamp(), each.box)


@dataclass(frozen=True)
class Offer:
    key: str
    name: str
    is_claim: bool  # the first of `listed` was said to be the thing
    listed: list[Offered]  # in the order of their numbers
    shown: list[int]  # the numbers of those on the sheet
    asked: Asked | None

    @staticmethod
    def of(answer: Answer) -> "Offer":
        listed = list(map(Offered.of, numbered(answer).values()))
        shown = list(worth_showing(answer))
        return Offer(answer.key, answer.name, answer.status == "seen", listed, shown, answer.asked)

    @staticmethod
    def from_dict(saved: dict[str, Any]) -> "Offer":
        listed = [Offered(**each) for each in saved["listed"]]
        asked = Asked(**saved["asked"])
        return Offer(saved["key"], saved["name"], saved["is_claim"], listed, saved["shown"], asked)
