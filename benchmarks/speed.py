"""Time egomem and the baseline side by side, each as a whole process.

    python -m benchmarks.speed SCRATCH VIDEO [--clips FOLDER] [--only MEASURE...]

VIDEO is any footage with at least 30 seconds of motion. FOLDER holds clips that are cheap to decode.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import av

from benchmarks import camera_files
from egomem import Memory

QUESTIONS = ("where is the chair", "where is my mug", "where is my violin")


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


class Bench:
    def __init__(self, scratch: Path, video: Path, clips: Path | None) -> None:
        self.scratch, self.video, self.folder = scratch, video, clips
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
    def moving(self) -> Run:
        return self.ingest("moving", camera_files.moving_1080p(self.video, self.scratch))

    def full_hd(self) -> None:
        row("1080p, 2 minutes", self.moving, self.plain(camera_files.moving_1080p(self.video, self.scratch)))
        print("  disk:", self.disk("moving"))

    def ultra_hd(self) -> None:
        file = camera_files.moving_4k(self.video, self.scratch)
        row("4K HEVC, 1 minute", self.ingest("4k", file), self.plain(file))

    def still(self) -> None:
        row(
            "still, 2 minutes",
            self.ingest("still", camera_files.still_1080p(self.video, self.scratch)),
            self.moving,
            "moving",
        )

    def clips(self) -> None:
        files = sorted(self.folder.glob("*.mp4")) if self.folder else [self.video]
        row("clips", self.ingest("clips", *files), self.plain(*files))
        print("  disk:", self.disk("clips"))

    def cold(self) -> None:
        """Asks the memories that the 1080p measure leaves."""
        if not (self.scratch / "plain.npy").exists():
            self.full_hd()
        ours = [run("egomem", "ask", "--memory", self.scratch / "moving", each) for each in QUESTIONS]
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
            file = camera_files.moving_1080p(self.video, self.scratch, minutes)
            print(f"1080p, {minutes} min: {self.ingest('long', file)}, {self.disk('long')}", flush=True)

    def live(self) -> None:
        shutil.rmtree(self.scratch / "live", ignore_errors=True)
        memory, seconds = Memory(self.scratch / "live", device="cpu"), []
        with av.open(str(camera_files.moving_1080p(self.video, self.scratch))) as container:
            for frame in islice(container.decode(video=0), 0, 700, 10):
                began = time.perf_counter()
                memory.observe(frame.to_ndarray(format="rgb24"))
                seconds.append(time.perf_counter() - began)
        print(
            f"observe, 1080p: median {statistics.median(seconds):.2f} s, slowest after the first "
            f"{max(seconds[1:]):.2f} s"
        )

    def qualities(self) -> None:
        for quality in "fast", "thorough":
            file = camera_files.moving_1080p(self.video, self.scratch)
            row(quality, self.ingest(quality, file, "--quality", quality), self.moving, "balanced")
            print("  disk:", self.disk(quality))


def main() -> None:
    measures = {"1080p": Bench.full_hd, "4k": Bench.ultra_hd}
    measures |= {
        name: getattr(Bench, name) for name in ("still", "clips", "cold", "flat", "qualities", "live")
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("video", type=Path)
    parser.add_argument("--clips", type=Path)
    parser.add_argument("--only", nargs="+", choices=list(measures), default=list(measures))
    arguments = parser.parse_args()
    bench = Bench(arguments.scratch, arguments.video, arguments.clips)
    for name in arguments.only:
        measures[name](bench)


if __name__ == "__main__":
    main()
