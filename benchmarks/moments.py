"""What, colour and before/after questions, each asked of one clip. The labels of moments.jsonl are a model's.

python -m benchmarks.moments DATA SCRATCH [--misses] [--only KIND...]
"""

import json
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.labelled import Data
from benchmarks.verdicts import SLACK_S
from egomem import Answer

KINDS = "what", "colour", "before_after"


def judge(case: dict, answer: Answer) -> tuple[bool, bool, bool]:
    """A right moment; that with `seen`; and `seen` at a wrong one."""
    at_s = answer.sightings[0].offset_s if answer.sightings else -np.inf
    moment = any(first_s - SLACK_S <= at_s <= last_s + SLACK_S for first_s, last_s in case["moments_s"])
    is_sure = answer.status == "seen"
    return moment, moment and is_sure, is_sure and not moment


def main() -> None:
    parser = Data.parser(__doc__)
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--only", nargs="+", choices=KINDS, default=KINDS)
    arguments = parser.parse_args()
    memory = Data(arguments.data, arguments.scratch).clips("handled").memory
    recordings = {each.source.name: each for each in memory.recordings()}
    verdicts = defaultdict(list)
    for case in map(json.loads, Path(__file__).with_suffix(".jsonl").read_text().splitlines()):
        if case["kind"] in arguments.only:
            clip = recordings[case["video"]]
            answer = memory.ask(case["question"], after=clip.start, before=clip.end)
            verdict = judge(case, answer)
            verdicts[case["kind"]].append(verdict)
            if arguments.misses and (verdict[-1] or not verdict[1]):
                shown = [each.offset_s for each in answer.sightings[:1]]
                print(case["question"], answer.status, shown, case["moments_s"][:4])
    verdicts["all"] = [each for kind in arguments.only for each in verdicts[kind]]
    print("| Kind | Cases | Right moment | And `seen` | `seen`, but wrong |\n" + "|---" * 5 + "|")
    for kind, rows in verdicts.items():
        print(
            f"| {kind} | {len(rows)} | " + " | ".join(f"{each:.2f}" for each in np.mean(rows, axis=0)) + " |"
        )


if __name__ == "__main__":
    main()
