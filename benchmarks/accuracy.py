"""Score egomem and whole-frame search on the labelled data.

    python -m benchmarks.accuracy DATA SCRATCH [--only SET...] [--misses]

Each question is answered with weights that were fitted without its clip. benchmarks/calibrate.py makes those.
"""

from collections import defaultdict
from unittest.mock import patch

import numpy as np

from benchmarks import whole_frame
from benchmarks.evidence import BOXED_SETS
from benchmarks.labelled import MIN_OVERLAP, SETS, SLACK_S, Case, Clips, Data
from egomem import pictures
from egomem.models.calibration import Fit, fits
from egomem.records import Box, Sighting
from egomem.search.findings import MAX_PICTURES

FRESH_S = 5.0
Picture = tuple[str, float, Box | None]  # a file's name, an offset and a box
Verdict = dict[str, bool]


def judge(case: Case, status: str, shown: list[Picture]) -> Verdict:
    if case["accept_s"] is None:
        return {"false_claim": status == "seen", "said_not_seen": status == "not_seen"}
    right = [is_right(case, *picture) for picture in shown]
    found = status == "seen" and right[0]
    return {
        "found": found,
        **({"found_small": found} if case["size"] == "small" else {}),
        "fresh": found and shown[0][1] >= case["accept_s"][1] - FRESH_S,
        "shown": any(right[:MAX_PICTURES]),
        "wrong_place": status == "seen" and not found,
    }


def is_right(case: Case, name: str, offset_s: float, box: Box | None) -> bool:
    first_s, last_s = case["accept_s"]
    in_time = name == case["video"] and first_s - SLACK_S <= offset_s <= last_s + SLACK_S
    if not case.get("box"):
        return in_time
    overlap = pictures.overlaps(np.float32([case["box"]]), np.float32([box]))[0, 0] if box else 0
    return in_time and bool(overlap >= MIN_OVERLAP)


def kind_of(case: Case) -> str:
    return "photo" if "reference" in case else "whole_memory" if case.get("whole_memory") else "text"


def egomem_verdict(clips: Clips, case: Case, weights: dict[str, Fit]) -> Verdict:
    photo = clips.reference(case) if "reference" in case else None
    period = clips.period(case)
    with patch.dict(fits(), weights):
        answer = clips.memory.ask(case.get("question"), image=photo, after=period.after, before=period.before)
    shown = [(each.source.name, each.offset_s, each.box) for each in answer.sightings + answer.candidates]
    verdict = judge(case, answer.status, shown)
    return verdict | (judge_ending(case, answer.sightings[0]) if verdict.get("found") else {})


def judge_ending(case: Case, sighting: Sighting) -> Verdict:
    if "ends" not in case:
        return {}
    if case["ends"] == "in_hand":
        return {"said_in_hand": sighting.in_hand}
    said = set((sighting.inside or sighting.on or "").split())
    right = bool(said) and any(said <= set(name.split()) or said >= set(name.split()) for name in case["on"])
    return {"false_in_hand": sighting.in_hand, "on_right": right, "on_wrong": bool(said) and not right}


def weights_for(name: str, fold: int, data: Data) -> dict[str, Fit]:
    """The shipped weights have seen only the sets with boxes."""
    return data.held_out(fold) if name in BOXED_SETS else {}


def whole_frame_verdicts(data: Data, clips: Clips, cases: list[Case]) -> list[Verdict]:
    best = [whole_frame.ranked(data, clips, case)[:MAX_PICTURES] for case in cases]
    shown = [[(match.recording.source.name, match.offset_s, None) for match in matches] for matches in best]
    cosines = np.array([matches[0].cosine for matches in best])
    if_seen = [judge(case, "seen", each) for case, each in zip(cases, shown, strict=True)]
    right = cosines[[each.get("found", False) for each in if_seen]]
    absent = cosines[["false_claim" in each for each in if_seen]]
    threshold = whole_frame.best_threshold(right.tolist(), absent.tolist())
    statuses = np.where(cosines >= threshold, "seen", "not_seen")
    return [judge(*each) for each in zip(cases, statuses, shown, strict=True)]


def main() -> None:
    parser = Data.parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=list(SETS), default=list(SETS))
    parser.add_argument(
        "--misses", action="store_true", help="name the cases that the held-out fits get wrong"
    )
    arguments = parser.parse_args()
    data = Data(arguments.data, arguments.scratch)
    print("| Set | Figure | Cases | egomem | Whole frames |\n" + "|---" * 5 + "|")
    for name in arguments.only:
        clips = data.clips(name)
        for kind in dict.fromkeys(map(kind_of, clips.cases)):
            cases = [case for case in clips.cases if kind_of(case) == kind]
            columns = (
                [egomem_verdict(clips, case, weights_for(name, clips.fold(case), data)) for case in cases],
                whole_frame_verdicts(data, clips, cases),
            )
            figures = defaultdict(list)
            for case, *verdicts in zip(cases, *columns, strict=True):
                for figure in verdicts[0]:
                    figures[figure].append([verdict.get(figure, np.nan) for verdict in verdicts])
                if arguments.misses and (
                    verdicts[0].get("false_claim") or not verdicts[0].get("found", True)
                ):
                    print(case["id"], *(figure for figure, held in verdicts[0].items() if held))
            for figure, rows in sorted(figures.items()):
                means = " | ".join(f"{mean:.2f}" for mean in np.mean(np.array(rows, float), axis=0))
                print(f"| {name} | {kind}.{figure} | {len(rows)} | {means} |", flush=True)


if __name__ == "__main__":
    main()
