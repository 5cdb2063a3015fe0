"""Score egomem in real homes over several days, by words, by photo, by taught name and after picks.

    python -m benchmarks.homes DATA SCRATCH [--only HOME...] [--ways WAY...]

Each home is scored with the weights that benchmarks/calibrate.py fitted without it.
docs/measurements.md explains the figures.
"""

import shutil
import tempfile
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from benchmarks.home_labels import WHOLE_FRAME, Home, Question
from benchmarks.labelled import Data
from benchmarks.verdicts import Verdict, tally
from egomem import Answer, Memory
from egomem.models.calibration import fits
from egomem.records.shown import worth_showing

MAX_CORRECTIONS = 3
CLAIMS = "found", "stale", "wrong_thing", "false_claim"
CONFIDENCES = 0.3, 0.5, 0.7, 0.9  # between which the first pictures are counted together


def in_words(home: Home, memory: Memory, scratch: Path) -> Iterator[Verdict]:
    return (ask(home, memory, question) for question in home.questions_in_words())


def by_photo(home: Home, memory: Memory, scratch: Path) -> Iterator[Verdict]:
    for question in home.questions_by_photo():
        home.photo_of(question.thing).save(scratch / "photo.png")
        yield ask(home, memory, question, scratch / "photo.png")


def by_taught_name(home: Home, memory: Memory, scratch: Path) -> Iterator[Verdict]:
    for thing in home.singles:
        home.photo_of(thing, WHOLE_FRAME).save(scratch / "frame.png")
        memory.teach(home.names[thing], [scratch / "frame.png"], box=home.first_view(thing)[1])
    return (ask(home, memory, question) for question in home.questions_by_photo())


def after_picks(home: Home, memory: Memory, scratch: Path) -> Iterator[Verdict]:
    """On the first occasion the user picks the thing if it is on the sheet, and else says "none"."""
    questions, picked = list(home.questions_by_photo()), set()
    before = [ask(home, memory, question).get("found") for question in questions]
    for thing in home.singles:
        answer = answer_to(home, memory, home.first_occasion(thing))
        for _ in range(MAX_CORRECTIONS):
            shown = worth_showing(answer)
            sure = (number for number, each in shown.items() if home.surely_shows(thing, each))
            if shown:
                answer = memory.pick(answer, number := next(sure, None))
                picked |= {thing} if number else set()
            if not shown or number:
                break
    for question, was_found in zip(questions, before, strict=True):
        verdict = ask(home, memory, question)
        yield verdict | (
            {"lost by a right pick": not verdict["found"]} if was_found and question.thing in picked else {}
        )


def as_a_list(home: Home, memory: Memory, scratch: Path) -> Iterator[Verdict]:
    return home.list_verdicts(memory.things())


def as_handled(home: Home, memory: Memory, scratch: Path) -> Iterator[Verdict]:
    """Clip by clip: is a labelled thing on the list, if it is held in that clip and if it is not."""
    for number, clip in enumerate(home.clips):
        after, before = home.times_of(Question("", range(number, number + 1), None))
        listed = memory.things(after=after, before=before, handled=True)
        for thing in clip["boxes"]:
            is_listed = any(home.surely_shows(thing, each) for each in listed)
            yield {"listed" if thing in clip["held"] else "untouched": is_listed}


WAYS = {
    "words": in_words,
    "photo": by_photo,
    "taught": by_taught_name,
    "picks": after_picks,
    "list": as_a_list,
    "handled": as_handled,
}


def answer_to(home: Home, memory: Memory, question: Question, photo: Path | None = None) -> Answer:
    words = None if photo else f"where did I last see the {home.names[question.thing]}"
    after, before = home.times_of(question)
    return memory.ask(words, image=photo, after=after, before=before)


def ask(home: Home, memory: Memory, question: Question, photo: Path | None = None) -> Verdict:
    answer = answer_to(home, memory, question, photo)
    shown = [*answer.sightings, *answer.candidates]
    verdict = home.verdict(question, answer.status, shown)
    if shown:
        lowest = (0, *CONFIDENCES)[bisect(CONFIDENCES, shown[0].confidence)]
        is_right = question.last_clip is not None and home.shows(question.thing, shown[0])
        verdict[f"the thing, at a confidence from {lowest}"] = is_right
    return verdict


def report(way: str, judged: list[Verdict]) -> None:
    held, cases = tally(judged)
    if "found" in cases:
        held["trust"], cases["trust"] = held["found"], sum(held[figure] for figure in CLAIMS)
    for figure, count in sorted(cases.items()):
        print(f"| {way} | {figure} | {held[figure]} of {count} | {held[figure] / max(count, 1):.2f} |")


@contextmanager
def unsorted_copy(data: Data, home: Home) -> Iterator[Memory]:
    """Its things are sorted afresh, by the weights that left it out."""
    original = data.memory_of(home).path
    with tempfile.TemporaryDirectory() as scratch:
        memory = data.memory_in(shutil.copytree(original, Path(scratch, "memory")))
        memory._store.open_table("members").delete("true")
        memory._work.catch_up()
        yield memory


def main() -> None:
    parser = Data.parser(__doc__)
    parser.add_argument("--only", nargs="+", metavar="HOME", help="names of folders in DATA/homes")
    parser.add_argument("--ways", nargs="+", choices=list(WAYS), default=list(WAYS))
    arguments = parser.parse_args()
    data, judged = Data(arguments.data, arguments.scratch), defaultdict(list)
    for fold, home in enumerate(data.homes):
        if arguments.only and home.folder.name not in arguments.only:
            continue
        for way in arguments.ways:
            with patch.dict(fits(), data.held_out(fold)), unsorted_copy(data, home) as memory:
                judged[way] += WAYS[way](home, memory, memory.path.parent)
    print("| Asked by | Figure | Cases | Share |\n|---|---|---|---|")
    for way in judged:
        report(way, judged[way])


if __name__ == "__main__":
    main()
