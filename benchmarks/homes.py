"""Score egomem in real homes over several days, by words, by photo and by taught name.

    python -m benchmarks.homes DATA SCRATCH [--only HOME...]

A second run reuses the memories in SCRATCH. docs/accuracy.md explains the figures.
"""

import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from benchmarks.home_labels import DRAWN_AT_S, Home, Question
from benchmarks.labelled import Data, cut_out
from egomem import Memory

PHOTO_AT_S = DRAWN_AT_S - 0.01  # so that rounding cannot skip the frame on which the box was drawn
LONGER_THAN_A_CLIP = timedelta(seconds=10)
WHOLE_FRAME = 0, 0, 1, 1
CLAIMS = "found", "stale", "wrong_thing", "false_claim"

Verdict = dict[str, bool]


def verdicts(home: Home, memory: Memory, scratch: Path) -> Iterator[tuple[str, Verdict]]:
    for question in home.questions_in_words():
        yield "words", ask(home, memory, question)

    taught = Memory(shutil.copytree(memory.path, scratch / "taught"))
    photos = {}
    for thing in home.singles:
        video, box = home.first_view(thing)
        photos[thing] = scratch / f"{thing}.png"
        cut_out(video, PHOTO_AT_S, box).save(photos[thing])
        cut_out(video, PHOTO_AT_S, WHOLE_FRAME).save(scratch / "frame.png")
        taught.teach(home.names[thing], [scratch / "frame.png"], box=box)

    for question in home.questions_by_photo():
        yield "photo", ask(home, memory, question, photos[question.thing])
        yield "taught", ask(home, taught, question)


def ask(home: Home, memory: Memory, question: Question, photo: Path | None = None) -> Verdict:
    words = None if photo else f"where did I last see the {home.names[question.thing]}"
    limits = {
        "after": home.starts[question.clips[0]] - timedelta(seconds=1),
        "before": home.starts[question.clips[-1]] + LONGER_THAN_A_CLIP,
    }
    answer = memory.ask(words, image=photo, **limits)
    return home.verdict(question, answer.status, [*answer.sightings, *answer.candidates])


def report(way: str, judged: list[Verdict]) -> None:
    cases = Counter(figure for verdict in judged for figure in verdict)
    held = Counter(figure for verdict in judged for figure in verdict if verdict[figure])
    held["trust"] = held["found"]
    cases["trust"] = sum(held[figure] for figure in CLAIMS)
    for figure, count in sorted(cases.items()):
        print(f"| {way} | {figure} | {held[figure]} of {count} | {held[figure] / max(count, 1):.2f} |")


def main() -> None:
    parser = Data.parser(__doc__)
    parser.add_argument("--only", nargs="+", metavar="HOME", help="names of folders in DATA/homes")
    arguments = parser.parse_args()
    homes = arguments.data / "homes"
    names = arguments.only or sorted(each.parent.name for each in homes.glob("*/labels.json"))
    judged = defaultdict(list)
    for name in names:
        memory = Memory(arguments.scratch / name)
        memory.ingest(sorted((homes / name).glob("*.mp4")))
        with tempfile.TemporaryDirectory() as scratch:
            for way, verdict in verdicts(Home(homes / name), memory, Path(scratch)):
                judged[way].append(verdict)
    print("| Asked by | Figure | Cases | Share |\n|---|---|---|---|")
    for way in judged:
        report(way, judged[way])


if __name__ == "__main__":
    main()
