"""Recall and precision of what `ask --all` shows, on the occurrences of activities.json.

python -m benchmarks.activities DATA SCRATCH
"""

import json
from pathlib import Path

from benchmarks.labelled import Data

MIN_OVERLAP = 0.3  # intersection over union, in time
Occurrence = tuple[str, float, float]


def matched(labelled: list[Occurrence], found: list[Occurrence]) -> int:
    """Each found occurrence can match only one that is labelled."""
    unused = list(found)
    for clip, first_s, last_s in labelled:
        for other in unused:
            shared_s = min(last_s, other[2]) - max(first_s, other[1])
            if clip == other[0] and shared_s >= MIN_OVERLAP * (
                max(last_s, other[2]) - min(first_s, other[1])
            ):
                unused.remove(other)
                break
    return len(found) - len(unused)


def main() -> None:
    arguments = Data.parser(__doc__).parse_args()
    memory = Data(arguments.data, arguments.scratch).clips("footage").memory
    questions = json.loads(Path(__file__).with_suffix(".json").read_text())["questions"]
    right = answered = false_claims = 0
    for question, labelled in questions.items():
        answer = memory.ask(question, all=True)
        found = [
            (each.source.name, each.start_s, each.end_s)
            for each in answer.sightings
            if answer.status != "not_seen"
        ]
        right, answered = right + matched(labelled, found), answered + len(found)
        false_claims += bool(found and not labelled)
        print(
            f"{question}: {answer.status}, {matched(labelled, found)} of {len(labelled)} in {len(found)} "
            "found"
        )
    print(f"recall {right}/{sum(map(len, questions.values()))}, precision {right}/{answered}")
    print(f"false claims {false_claims}/{sum(not each for each in questions.values())}")


if __name__ == "__main__":
    main()
