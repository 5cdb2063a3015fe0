"""Questions against 1 hour and 300 hours of memory, and the indexed search against the exact one.

    python -m benchmarks.long_memory MEMORY SCRATCH [--hours 300] [--exact]

The long memories are not real footage. They repeat the objects and views of MEMORY, a day apart and with
noise added to the vectors. To spare the disk only the newest hour has its pictures, and the rest a tiny one.
The questions name things that the clips of docs/measurements.md show, and things that they do not.
"""

import argparse
import multiprocessing
import resource
import statistics
import time
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import lance
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from egomem import Memory, pictures
from egomem.records import RecordingRow
from egomem.search.objects import scoring
from egomem.sources.base import combined
from egomem.store import tidying
from egomem.store.rows import matrix

NOISE = 0.2  # of a scene vector's length, which is less than separates two views of one thing
HITS = ("red kettle", "traffic cone", "espresso machine", "wooden spoon", "phone", "spray bottle", "toaster")
MISSES = ("violin", "skateboard", "passport", "trumpet", "stethoscope")


def build(source: Path, folder: Path, hours: float) -> None:
    memory = Memory(folder)
    if memory.recordings():
        return
    store, random = memory._store, np.random.default_rng(0)
    day, tables = as_one_recording(source)
    scenes = matrix(tables["objects"]["scene"])
    noise = NOISE / np.sqrt(scenes.shape[1]) * random.standard_normal((2 * len(scenes), scenes.shape[1]))
    noise = noise.astype(np.float32)
    tiny = pictures.encode(np.zeros((16, 16, 3), np.uint8), "WEBP", 50)
    with store.writing():
        store.open_table("objects").insert(tables["objects"].slice(0, 0), mode="overwrite")
    copies = range(round(hours * 3600 / day.duration_s))
    days = [replace(day, id=combined(day.id, str(n)), start=day.start - timedelta(days=n)) for n in copies]

    def copied(name: str, number: int) -> pa.RecordBatch:
        table = replaced(tables[name], "recording_id", pa.repeat(days[number].id, len(tables[name])))
        if name == "objects":
            noisy = (scenes + noise[random.permutation(len(noise))[: len(scenes)]]).astype(np.float16)
            table = replaced(table, "scene", pa.FixedSizeListArray.from_arrays(noisy.ravel(), noisy.shape[1]))
            table = replaced(table, "id", pc.bit_wise_xor(table["id"], number))
        elif name == "views":
            ids = table["objects"].combine_chunks()
            table = replaced(
                table, "objects", pa.ListArray.from_arrays(ids.offsets, pc.bit_wise_xor(ids.values, number))
            )
        elif number * day.duration_s > 3600:
            table = replaced(table, "webp", pa.repeat(tiny, len(table)))
        return table.combine_chunks().to_batches()[0]

    for name, table in tables.items():
        batches = (copied(name, number) for number in reversed(copies))
        rows = pa.RecordBatchReader.from_batches(table.schema, batches)
        lance.write_dataset(
            rows,
            folder / f"tables/{name}.lance",
            mode="append",
            max_rows_per_file=tidying.ROWS_PER_FILE[name],
        )
    store.put(*days)
    began = time.perf_counter()
    tidying.tidy(store)
    count, took_s = len(scenes) * len(days), time.perf_counter() - began
    print(f"{hours:g} h: {count} objects, tidied and indexed in {took_s:.0f} s", flush=True)


def as_one_recording(source: Path) -> tuple[RecordingRow, dict[str, pa.Table]]:
    """A camera's files are longer than the labelled clips, so those are joined end to end."""
    clips = Memory(source).recordings()
    starts_s = np.cumsum([0, *(each.duration_s + 1 for each in clips)])
    tables = {}
    for name in "objects", "views", "frames":
        table = lance.dataset(source / f"tables/{name}.lance").to_table()
        shifts_s = starts_s[pc.index_in(table["recording_id"], pa.array([each.id for each in clips]))]
        for column in {"offset_s", "since_s", "until_s"} & set(table.column_names):
            table = replaced(table, column, pc.add(table[column], shifts_s))
        tables[name] = table
    length_s = float(starts_s[-1])
    return replace(clips[-1], duration_s=length_s, stored_until_s=length_s, frames=len(table)), tables


def replaced(table: pa.Table, name: str, column: pa.Array) -> pa.Table:
    field = table.schema.field(name)
    return table.set_column(table.column_names.index(name), field, column.cast(field.type))


def answers(memory: Memory, things: tuple[str, ...]) -> tuple[float, list[tuple]]:
    seconds, results = [], []
    for thing in things:
        began = time.perf_counter()
        answer = memory.ask(thing)
        seconds.append(time.perf_counter() - began)
        results.append((answer.status, answer.sightings[0].time if answer.status == "seen" else None))
    return statistics.median(seconds), results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("memory", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--hours", type=float, default=300)
    parser.add_argument(
        "--exact", action="store_true", help="also score every object, which takes 50 MB an hour"
    )
    arguments = parser.parse_args()
    folders = {hours: arguments.scratch / f"{hours:g}h" for hours in (1, arguments.hours)}
    for hours, folder in folders.items():  # in another process, whose memory is not the questions'
        builder = multiprocessing.get_context("spawn").Process(
            target=build, args=(arguments.memory, folder, hours)
        )
        builder.start()
        builder.join()
    models = Memory(arguments.memory)._work.models()
    for hours, folder in folders.items():
        memory = Memory(folder)
        memory._work.models = lambda device="cpu": models
        memory.ask("chair")
        (hit_s, hits), (miss_s, misses) = answers(memory, HITS), answers(memory, MISSES)
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
        statuses = [status for status, _ in hits + misses]
        print(f"{hours:g} h: hit {hit_s:.2f} s, miss {miss_s:.2f} s, peak {peak_mb:.0f} MB", statuses)
        activity_s, _ = answers(memory, ("when did I open the fridge",))
        print(f"  an activity {activity_s:.2f} s")
    if arguments.exact:
        scoring.EXACT_FRAMES = 10**9
        exact_s, exact = answers(memory, HITS + MISSES)
        same = sum(one == other for one, other in zip(exact, hits + misses, strict=True))
        print(f"exact search: {exact_s:.2f} s; the same status and time for {same} of {len(exact)} questions")


if __name__ == "__main__":
    main()
