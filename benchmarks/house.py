"""Score the naming of rooms, in seconds of footage.

    python -m benchmarks.house DATA SCRATCH

DATA/house/labels.json has `rooms`, each with the `kinds` that are right for it, and `clips`, each with its
`file` and its `stays`: a `room`, `from_s` and `to_s`.

Untaught, every clip is scored. Then each room is taught from the middle of its longest stay in one clip,
and scored in the other clips. That is repeated with the next clip of each room.
"""

import json
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

import numpy as np

from benchmarks.labelled import FIRST_DAY, Data
from egomem import Memory
from egomem.search.scenes.places import Places
from egomem.search.scenes.rooms import place_at
from egomem.store import Reader


def said_each_second(memory: Memory, clips: list[dict], data: Data) -> Iterator[tuple[str, str | None]]:
    """The labelled room, and the place that a sighting would get."""
    reader = Reader(memory._store)
    places, recordings = Places(reader, data.models), {each.source.name: each for each in reader.recordings}
    for clip in clips:
        for stay in clip["stays"]:
            for at_s in np.arange(np.ceil(stay["from_s"]), stay["to_s"]):
                yield stay["room"], place_at(recordings[clip["file"]], float(at_s), reader, places)


def untaught(memory: Memory, labels: dict, data: Data) -> Counter:
    seconds = Counter()
    for room, said in said_each_second(memory, labels["clips"], data):
        seconds[
            "none" if said is None else "right" if said in labels["rooms"][room]["kinds"] else "wrong"
        ] += 1
    return seconds


def taught_in(turn: int, memory: Memory, labels: dict, data: Data) -> Counter:
    teachers = {}
    for room in labels["rooms"]:
        clips = [each for each in labels["clips"] if any(stay["room"] == room for stay in each["stays"])]
        teachers[room] = clips[turn % len(clips)]
        stays = (stay for stay in teachers[room]["stays"] if stay["room"] == room)
        stay = max(stays, key=lambda stay: stay["to_s"] - stay["from_s"])
        middle_s = (stay["from_s"] + stay["to_s"]) / 2
        memory.teach(f"named {room}", place=True, recording=teachers[room]["file"], at=middle_s)
    seconds = Counter()
    for clip in labels["clips"]:
        for room, said in said_each_second(memory, [clip], data):
            if teachers[room] is not clip:
                is_named = said is not None and said.startswith("named ")
                seconds["right" if said == f"named {room}" else "wrong" if is_named else "none"] += 1
    return seconds


def main() -> None:
    arguments = Data.parser(__doc__).parse_args()
    data = Data(arguments.data, arguments.scratch)
    labels = json.loads((data.root / "house/labels.json").read_text())
    memory = data.memory_in(data.scratch / "house")
    for day, clip in enumerate(labels["clips"]):
        if clip["file"] not in {each.source.name for each in memory.recordings() if each.complete}:
            memory.ingest(data.root / "house" / clip["file"], start=FIRST_DAY + timedelta(days=day))

    taught = Counter()
    for turn in range(len(labels["clips"])):
        with tempfile.TemporaryDirectory() as scratch:
            copy = data.memory_in(shutil.copytree(memory.path, Path(scratch, "memory")))
            taught += taught_in(turn, copy, labels, data)
    print("| Rooms | Seconds | Right | Wrong |\n|---|---|---|---|")
    for name, seconds in ("Untaught", untaught(memory, labels, data)), ("Taught", taught):
        total = seconds.total()
        print(f"| {name} | {total} | {seconds['right'] / total:.2f} | {seconds['wrong'] / total:.2f} |")


if __name__ == "__main__":
    main()
