"""Score egomem in real homes over several days, by words, by photo and by taught name.

    python -m benchmarks.homes DATA SCRATCH [--only HOME...]

Each home is scored with the weights that benchmarks/calibrate.py fitted without it.
docs/accuracy.md explains the figures.
"""

import shutil
import tempfile
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from benchmarks.home_labels import Home, Question
from benchmarks.labelled import Data
from egomem import Memory
from egomem.search.objects.calibration import fits

WHOLE_FRAME = 0, 0, 1, 1
CLAIMS = "found", "stale", "wrong_thing", "false_claim"
CONFIDENCES = 0.3, 0.5, 0.7, 0.9  # between which the first pictures are counted together

Verdict = dict[str, bool]


def verdicts(home: Home, memory: Memory, scratch: Path) -> Iterator[tuple[str, Verdict]]:
    for question in home.questions_in_words():
        yield "words", ask(home, memory, question)

    taught = Memory(shutil.copytree(memory.path, scratch / "taught"))
    taught._models = memory._models
    photos = {}
    for thing in home.singles:
        _, box = home.first_view(thing)
        photos[thing] = scratch / f"{thing}.png"
        home.photo_of(thing).save(photos[thing])
        home.photo_of(thing, WHOLE_FRAME).save(scratch / "frame.png")
        taught.teach(home.names[thing], [scratch / "frame.png"], box=box)

    for question in home.questions_by_photo():
        yield "photo", ask(home, memory, question, photos[question.thing])
        yield "taught", ask(home, taught, question)


def ask(home: Home, memory: Memory, question: Question, photo: Path | None = None) -> Verdict:
    words = None if photo else f"where did I last see the {home.names[question.thing]}"
    after, before = home.times_of(question)
    answer = memory.ask(words, image=photo, after=after, before=before)
    shown = [*answer.sightings, *answer.candidates]
    verdict = home.verdict(question, answer.status, shown)
    if shown:
        lowest = (0, *CONFIDENCES)[bisect(CONFIDENCES, shown[0].confidence)]
        is_right = question.last_clip is not None and home.shows(question.thing, shown[0])
        verdict[f"the thing, at a confidence from {lowest}"] = is_right
    return verdict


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
    data, judged = Data(arguments.data, arguments.scratch), defaultdict(list)
    for fold, home in enumerate(data.homes):
        if arguments.only and home.folder.name not in arguments.only:
            continue
        with tempfile.TemporaryDirectory() as scratch, patch.dict(fits(), data.held_out(fold)):
            for way, verdict in verdicts(home, data.memory_of(home), Path(scratch)):
                judged[way].append(verdict)
    print("| Asked by | Figure | Cases | Share |\n|---|---|---|---|")
    for way in judged:
        report(way, judged[way])


if __name__ == "__main__":
    main()
