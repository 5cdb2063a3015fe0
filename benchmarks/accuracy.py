"""Score egomem and whole-frame search on the labelled data.

    python -m benchmarks.accuracy DATA SCRATCH [--only SET...] [--misses]

Each question is answered with weights that were fitted without its clip. benchmarks/calibrate.py makes those.
"""

from collections import defaultdict
from unittest.mock import patch

import numpy as np

from benchmarks import whole_frame
from benchmarks.evidence import SHARP_SETS
from benchmarks.labelled import SETS, Clips, Data
from benchmarks.verdicts import Case, Picture, Verdict, verdict_on
from egomem.models.calibration import Fit, fits
from egomem.records import Sighting
from egomem.search.findings import MAX_PICTURES


def kind_of(case: Case) -> str:
    return "photo" if "reference" in case else "whole_memory" if case.get("whole_memory") else "text"


def egomem_verdict(clips: Clips, case: Case, weights: dict[str, Fit]) -> Verdict:
    photo = clips.reference(case) if "reference" in case else None
    period = clips.period(case)
    with patch.dict(fits(), weights):
        answer = clips.memory.ask(case.get("question"), image=photo, after=period.after, before=period.before)
    verdict = verdict_on(case, answer.status, answer.sightings + answer.candidates)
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
    """The shipped weights have seen only these sets and the homes."""
    return data.held_out(fold) if name in SHARP_SETS else {}


def whole_frame_verdicts(data: Data, clips: Clips, cases: list[Case]) -> list[Verdict]:
    best = [whole_frame.ranked(data, clips, case)[:MAX_PICTURES] for case in cases]
    shown = [[Picture(match.recording.source, match.offset_s, None) for match in matches] for matches in best]
    cosines = np.array([matches[0].cosine for matches in best])
    if_seen = [verdict_on(case, "seen", each) for case, each in zip(cases, shown, strict=True)]
    right = cosines[[each.get("found", False) for each in if_seen]]
    absent = cosines[["false_claim" in each for each in if_seen]]
    threshold = whole_frame.best_threshold(right.tolist(), absent.tolist())
    statuses = np.where(cosines >= threshold, "seen", "not_seen")
    return [verdict_on(*each) for each in zip(cases, statuses, shown, strict=True)]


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
