"""Questions against 1 hour and 30 hours of memory, and the indexed search against the exact one.

    python -m benchmarks.long_memory MEMORY SCRATCH [--hours 30]

The long memories are not real footage: they repeat the real vectors and pictures of MEMORY, with noise added
to the vectors. The questions name things that the clips of docs/accuracy.md show, and things that they do
not.
"""

import argparse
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

from egomem import Memory
from egomem.records import REGION_DIMS
from egomem.sources.base import combined
from egomem.store import reader, upkeep
from egomem.store.writer import Writer

NOISE = 0.1  # of a vector's length, about what separates two frames of one view
HITS = (
    "red kettle",
    "traffic cone",
    "espresso machine",
    "wooden spoon",
    "phone",
    "spray bottle",
    "game controller",
)
MISSES = ("violin", "skateboard", "passport", "trumpet", "stethoscope")


def repeated(source: Memory, folder: Path, hours: float) -> Memory:
    memory = Memory(folder)
    if memory.recordings():
        return memory
    writer: Writer = memory._writer()
    originals = source.recordings()
    tables = {
        name: lance.dataset(source.path / f"tables/{name}.lance").to_table() for name in ("frames", "regions")
    }
    vectors = np.asarray(tables["regions"]["vector"].combine_chunks().flatten(), np.float32).reshape(
        -1, REGION_DIMS
    )
    spread = NOISE * np.linalg.norm(vectors[:, :-1], axis=1, keepdims=True) / np.sqrt(REGION_DIMS)
    random, period = np.random.default_rng(0), originals[-1].end - originals[0].start + timedelta(days=1)
    for copy in range(round(hours * 3600 / sum(each.duration_s for each in originals))):
        ids = pa.array([combined(each.id, str(copy)) for each in originals])
        noisy = (vectors + spread * random.standard_normal(vectors.shape, np.float32)).astype(np.float16)
        for name, table in tables.items():
            places = pc.index_in(table["recording_id"], pa.array([each.id for each in originals]))
            table = table.set_column(0, "recording_id", ids.take(places))
            if name == "regions":
                column = pa.FixedSizeListArray.from_arrays(pa.array(noisy.ravel()), REGION_DIMS)
                table = table.set_column(3, "vector", column)
            writer.table(name).add(table)
        writer.put(
            *(
                replace(each, id=new.as_py(), start=each.start - copy * period)
                for each, new in zip(originals, ids, strict=True)
            )
        )
    began = time.perf_counter()
    upkeep.tidy(writer)
    print(
        f"{hours:g} h: tidied and indexed in {time.perf_counter() - began:.0f} s, "
        f"{memory.health().memory_bytes / 1e9:.2f} GB"
    )
    return memory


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
    parser.add_argument("--hours", type=float, default=30)
    parser.add_argument("--exact", action="store_true", help="also answer without the index, and compare")
    arguments = parser.parse_args()
    for hours in 1, arguments.hours:
        memory = repeated(Memory(arguments.memory), arguments.scratch / f"{hours:g}h", hours)
        memory.ask("chair")
        (hit_s, hits), (miss_s, misses) = answers(memory, HITS), answers(memory, MISSES)
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
        print(
            f"{hours:g} h: hit {hit_s:.2f} s, miss {miss_s:.2f} s, peak {peak_mb:.0f} MB",
            [each for each, _ in hits + misses],
        )
        began = time.perf_counter()
        memory.timeline()
        timeline_s, (activity_s, _) = (
            time.perf_counter() - began,
            answers(memory, ("when did I open the fridge",)),
        )
        print(f"  timeline {timeline_s:.2f} s, an activity {activity_s:.2f} s")
    if arguments.exact:
        reader.EXACT_FRAMES = 10**9
        exact_s, exact = answers(memory, HITS + MISSES)
        same = sum(one == other for one, other in zip(exact, hits + misses, strict=True))
        print(f"exact search: {exact_s:.2f} s; the same status and time for {same} of {len(exact)} questions")


if __name__ == "__main__":
    main()
