"""What looking after a memory costs, apart from the models.

    python -m benchmarks.upkeep SCRATCH [--only observe doctor forget] [--memory MEMORY]

`observe` and `doctor` use the tests' stand-in models. `forget` repeats MEMORY to 30 hours.
"""

import argparse
import resource
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pyarrow as pa

from benchmarks import long_memory
from egomem import Memory
from egomem.records import Span
from egomem.sources.base import combined
from egomem.store import erase, tidying
from tests.footage import scene, write_video
from tests.standin import standin_models

CALLS, RECORDINGS, HOURS = 20_000, 1000, 30


def with_stand_ins(folder: Path) -> Memory:
    memory = Memory(folder)
    memory._work.models = lambda device="cpu": standin_models(memory._work)
    return memory


def observe(scratch: Path, _: Path) -> None:
    memory, start, began = with_stand_ins(scratch / "observed"), datetime.now(UTC), time.perf_counter()
    for call in range(1, CALLS + 1):
        memory.observe(scene(call, [("red", 0, CALLS)], (96, 54)), time=start + timedelta(seconds=call))
        if call % (CALLS // 10) == 0:
            peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
            each_ms = (time.perf_counter() - began) / call * 1e3
            print(f"{call} calls: peak {peak_mb:.0f} MB, {each_ms:.0f} ms a call", flush=True)


def doctor(scratch: Path, _: Path) -> None:
    memory = with_stand_ins(scratch / "many")
    (one,) = memory.ingest(write_video(scratch / "one.mp4", 10, [("red", 0, 9)])).added
    copies = [replace(one, id=combined(one.id, str(number))) for number in range(RECORDINGS - 1)]
    store = memory._store
    for name in "frames", "objects", "views":
        rows = store.open_table(name).to_table()
        ids = (pa.repeat(each.id, len(rows)) for each in copies)
        renamed = [long_memory.replaced(rows, "recording_id", each) for each in ids]
        store.open_table(name).insert(pa.concat_tables(renamed))
    store.put(*copies)
    tidying.tidy(store)
    began = time.perf_counter()
    health = memory.health()
    print(f"doctor: {time.perf_counter() - began:.1f} s, {health.recordings} recordings", health.problems)


def forget(scratch: Path, source: Path) -> None:
    long_memory.build(source, scratch / "long", HOURS)
    memory = Memory(scratch / "long")
    recordings = memory.recordings()
    spans = {
        "a minute": Span(recordings[-1], 60, 120),
        "a recording": recordings[len(recordings) // 2].stored,
    }
    for name, span in spans.items():
        began = time.perf_counter()
        erase(memory._store, [span])
        print(f"forget {name} of {HOURS} h: {time.perf_counter() - began:.1f} s")


def main() -> None:
    measures = {each.__name__: each for each in (observe, doctor, forget)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--only", nargs="+", choices=list(measures), default=list(measures))
    parser.add_argument("--memory", type=Path, help="a memory of real footage")
    arguments = parser.parse_args()
    if "forget" in arguments.only and not arguments.memory:
        parser.error("forget needs --memory")
    for name in arguments.only:
        measures[name](arguments.scratch, arguments.memory)


if __name__ == "__main__":
    main()
