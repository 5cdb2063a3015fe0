"""What counts as a right answer to a labelled case. benchmarks/home_labels.py has that of the homes."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from egomem import pictures
from egomem.records import Box, Sighting, Status
from egomem.search.findings import MAX_PICTURES

SLACK_S, FRESH_S = 1.0, 5.0
MIN_OVERLAP = 0.3  # of an answer's box with the label's, where a case has one

Case = dict[str, Any]
Verdict = dict[str, bool]


class Picture(NamedTuple):
    """As much of a sighting as is scored."""

    source: Path
    offset_s: float
    box: Box | None


def verdict_on(case: Case, status: Status, shown: Sequence[Picture | Sighting]) -> Verdict:
    if case["accept_s"] is None:
        return {"false_claim": status == "seen", "said_not_seen": status == "not_seen"}
    right = [_is_right(case, picture) for picture in shown[:MAX_PICTURES]]
    found = status == "seen" and right[0]
    return {
        "found": found,
        **({"found_small": found} if case["size"] == "small" else {}),
        "fresh": found and shown[0].offset_s >= case["accept_s"][1] - FRESH_S,
        "first": any(right[:1]),
        "shown": any(right),
        "wrong_place": status == "seen" and not found,
        "denied": status == "not_seen",
    }


def _is_right(case: Case, picture: Picture | Sighting) -> bool:
    first_s, last_s = case["accept_s"]
    in_time = (
        picture.source.name == case["video"] and first_s - SLACK_S <= picture.offset_s <= last_s + SLACK_S
    )
    if not case.get("box"):
        return in_time
    overlap = pictures.overlaps(np.float32([case["box"]]), np.float32([picture.box or (0, 0, 0, 0)]))
    return in_time and bool(overlap >= MIN_OVERLAP)


def tally(verdicts: Sequence[Verdict]) -> tuple[Counter[str], Counter[str]]:
    """For each figure, in how many cases it held, and to how many it applies."""
    held = Counter(figure for verdict in verdicts for figure in verdict if verdict[figure])
    return held, Counter(figure for verdict in verdicts for figure in verdict)
