"""Time egomem and the baseline side by side, each as a whole process.

    python -m benchmarks.speed SCRATCH WALK COUNTER [--only MEASURE...]

WALK is footage of a camera that moves through rooms. COUNTER shows at least 30 seconds of work at one spot.
The long walk joins all the videos in WALK's folder, which should last over five minutes together.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from pathlib import Path

import av

from benchmarks import camera_files
from egomem import Memory
from egomem.ingest.pieces import pieces_of

QUESTIONS = ("where is the chair", "where is my mug", "where is my violin")
MORE_QUESTIONS = tuple(f"where is my {each}" for each in ("phone", "bottle", "bag", "laptop", "keys", "shoe"))


@dataclass(frozen=True)
class Run:
    wall_s: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.wall_s:.1f} s, {self.peak_mb:.0f} MB"


def run(module: str, *arguments: str | Path) -> Run:
    began = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", module, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"{module} {arguments} failed")
    return Run(time.perf_counter() - began, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def row(name: str, ours: Run, other: Run, other_name: str = "baseline") -> None:
    print(f"{name}: egomem {ours}; {other_name} {other}; {other.wall_s / ours.wall_s:.2f}x", flush=True)


def wait_for_pieces(memory: Memory, count: int) -> float:
    """Returns how many seconds of its one recording are then read."""
    while True:
        for recording in memory.recordings():
            if recording.frames and len(recording.unread_s) <= len(pieces_of(recording)) - count:
                return recording.work_done_s
        time.sleep(1)


class Bench:
    def __init__(self, scratch: Path, walk: Path, counter: Path) -> None:
        self.scratch, self.walk, self.counter = scratch, walk, counter
        scratch.mkdir(parents=True, exist_ok=True)

    def ingest(self, name: str, *arguments: str | Path) -> Run:
        shutil.rmtree(self.scratch / name, ignore_errors=True)
        return run("egomem", "ingest", "--device", "cpu", "--memory", self.scratch / name, *arguments)

    def plain(self, *videos: Path) -> Run:
        return run("benchmarks.plain", "ingest", self.scratch / "plain.npy", *videos)

    def disk(self, name: str) -> str:
        memory = Memory(self.scratch / name)
        hours = sum(each.duration_s for each in memory.recordings()) / 3600
        return f"{memory.health().memory_bytes / hours / 1e6:.0f} MB an hour"

    @cached_property
    def at_counter(self) -> Run:
        return self.ingest("counter", camera_files.looped_1080p(self.counter, self.scratch))

    def walking(self) -> None:
        for name, file in ("walk", self.walk), ("walk-1080p", camera_files.as_1080p(self.walk, self.scratch)):
            row(name, self.ingest(name, file), self.plain(file))
            print("  disk:", self.disk(name))

    def newest_first(self) -> None:
        """The ingest is stopped after some pieces, and its whole time is worked out from their pace."""
        file = camera_files.joined_to_an_hour(sorted(self.walk.parent.glob("*.mp4")), self.scratch)
        shutil.rmtree(self.scratch / "hour", ignore_errors=True)
        memory, began = Memory(self.scratch / "hour"), time.perf_counter()
        command = [sys.executable, "-m", "egomem", "ingest", "--device", "cpu", "--memory", memory.path, file]
        with subprocess.Popen(command) as ingest:
            read_s, newest_s = wait_for_pieces(memory, 1), time.perf_counter() - began
            end = memory.recordings()[0].end
            answer = memory.ask(QUESTIONS[0], after=end - timedelta(minutes=1))
            answered_s = time.perf_counter() - began
            more_s = wait_for_pieces(memory, 2) - read_s
            pace = (time.perf_counter() - began - newest_s) / more_s
            ingest.terminate()
        whole_s = newest_s + pace * (memory.recordings()[0].duration_s - read_s)
        print(
            f"an hour: its newest piece read after {newest_s:.0f} s, and {answer.status} after "
            f"{answered_s:.0f} s; all would take {whole_s:.0f} s; {answered_s / whole_s:.1%}"
        )

    def warm(self) -> None:
        """Asks the memory that the walk leaves."""
        memory, seconds = Memory(self.scratch / "walk"), []
        memory.warm_up()
        memory.ask("where is the window")
        for question in QUESTIONS + MORE_QUESTIONS:
            began = time.perf_counter()
            memory.ask(question)
            seconds.append(time.perf_counter() - began)
        print(f"warm question: {statistics.median(seconds):.2f} s")

    def full_hd(self) -> None:
        row(
            "counter, 1080p, 2 minutes",
            self.at_counter,
            self.plain(camera_files.looped_1080p(self.counter, self.scratch)),
        )
        print("  disk:", self.disk("counter"))

    def ultra_hd(self) -> None:
        file = camera_files.moving_4k(self.counter, self.scratch)
        row("4K HEVC, 1 minute", self.ingest("4k", file), self.plain(file))

    def still(self) -> None:
        row(
            "still, 2 minutes",
            self.ingest("still", camera_files.still_1080p(self.counter, self.scratch)),
            self.at_counter,
            "counter",
        )

    def cold(self) -> None:
        """Asks the memories that the counter's measure leaves."""
        if not (self.scratch / "counter").exists():
            self.full_hd()
        shutil.rmtree(self.scratch / "counter/answers", ignore_errors=True)
        ours = [run("egomem", "ask", "--memory", self.scratch / "counter", each) for each in QUESTIONS]
        theirs = [run("benchmarks.plain", "ask", self.scratch / "plain.npy", each) for each in QUESTIONS]
        row(
            "cold question",
            *(
                Run(statistics.median(r.wall_s for r in runs), max(r.peak_mb for r in runs))
                for runs in (ours, theirs)
            ),
        )

    def flat(self) -> None:
        for minutes in 1, 10:
            file = camera_files.looped_1080p(self.counter, self.scratch, minutes)
            print(f"1080p, {minutes} min: {self.ingest('long', file)}, {self.disk('long')}", flush=True)

    def live(self) -> None:
        """The walk is played in real time."""
        shutil.rmtree(self.scratch / "live", ignore_errors=True)
        seconds = []
        with av.open(str(self.walk)) as container, Memory(self.scratch / "live", device="cpu").feed() as feed:
            began = time.perf_counter()
            for frame in container.decode(video=0):
                pixels = frame.to_ndarray(format="rgb24")
                time.sleep(max(0, began + frame.time - time.perf_counter()))
                before = time.perf_counter()
                feed.put(pixels)
                seconds.append(time.perf_counter() - before)
        print(f"feed: the slowest put took {max(seconds):.3f} s; {feed.report}")

    def qualities(self) -> None:
        for quality in "fast", "thorough":
            file = camera_files.looped_1080p(self.counter, self.scratch)
            row(quality, self.ingest(quality, file, "--quality", quality), self.at_counter, "balanced")
            print("  disk:", self.disk(quality))


def main() -> None:
    measures = {
        "walk": Bench.walking,
        "counter": Bench.full_hd,
        "4k": Bench.ultra_hd,
    }
    # From here on some load models, and a later child's peak memory would count those.
    measures |= {
        name: getattr(Bench, name) for name in ("still", "cold", "flat", "qualities", "warm", "live")
    }
    measures["newest"] = Bench.newest_first
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("walk", type=Path)
    parser.add_argument("counter", type=Path)
    parser.add_argument("--only", nargs="+", choices=list(measures), default=list(measures))
    arguments = parser.parse_args()
    bench = Bench(arguments.scratch, arguments.walk, arguments.counter)
    for name in arguments.only:
        measures[name](bench)


if __name__ == "__main__":
    main()
