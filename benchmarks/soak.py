"""Does a server that is left running keep its size, and ingest every file exactly once?

    python -m benchmarks.soak SCRATCH [--minutes 240] [--real-models]

A small video arrives every 15 s, by turns in a synced folder and on a card that is plugged in for 45 s and
away for 45 s. A question is asked over HTTP every 4 s. The exit status is 1 if a file or a question failed.
"""

import argparse
import itertools
import os
import re
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import httpx
import psutil

from egomem import Memory
from tests.footage import write_video
from tests.standin import COLOURS

FILE_EVERY_S, CARD_EVERY_S, QUESTION_EVERY_S = 15, 45, 4
VIDEO_S, SETTLE_S, PATIENCE_S = 4, 4, 600
KEPT_ON_CARD = 20  # and so read again at each visit
LINES = 48


class Soak:
    def __init__(self, scratch: Path) -> None:
        self.memory, self.log = scratch / "memory", scratch / "server.log"
        self.synced, self.card, self.pocket = scratch / "synced", scratch / "card", scratch / "pocket"
        self.synced.mkdir(parents=True)
        self.pocket.mkdir()  # the card, while it is away
        self.made: list[str] = []
        self.answered_s: list[float] = []
        self.unanswered: list[str] = []
        self.resident_mb: list[float] = []
        self._colours = itertools.cycle(COLOURS)

    def add_file(self) -> None:
        card = self.card if self.card.exists() else self.pocket
        folder = card if len(self.made) % 2 else self.synced
        self.made.append(name := f"clip{len(self.made):05}.mp4")
        colour = list(COLOURS)[len(self.made) % len(COLOURS)]
        tags = {"creation_time": datetime.now(UTC).isoformat(), "title": name}
        write_video(folder / name, VIDEO_S, [(colour, 1, 2)], tags=tags)
        added = self.added()
        for old in sorted(card.iterdir())[:-KEPT_ON_CARD]:
            if old.name in added:
                old.unlink()

    def move_card(self) -> None:
        if self.card.exists():
            self.card.rename(self.pocket)
        else:
            self.pocket.rename(self.card)

    def ask(self, client: httpx.Client) -> None:
        began = time.monotonic()
        try:
            client.get("/api/status").raise_for_status()
            client.post("/api/ask", data={"q": f"{next(self._colours)} square"}).raise_for_status()
        except httpx.HTTPStatusError as error:
            self.unanswered.append(error.response.text)
        except httpx.TransportError as error:
            self.unanswered.append(repr(error))
        else:
            self.answered_s.append(time.monotonic() - began)

    def added(self) -> Counter[str]:
        return Counter(re.findall(r"^Added .*(clip\d+\.mp4)", self.log.read_text(), re.MULTILINE))

    def wait_for_ingest(self) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while len(self.added()) < len(self.made) and time.monotonic() < deadline:
            time.sleep(1)

    def faults(self) -> list[str]:
        """By the log and by the memory, which must both have each file once, with each of its frames."""
        added, recordings = self.added(), Memory(self.memory).recordings()
        stored = Counter(each.source.name for each in recordings)
        whole = {each.source.name for each in recordings if each.complete and each.frames == VIDEO_S}
        files = [
            f"{name}: logged {added[name]} times, stored {stored[name]} times, whole: {name in whole}"
            for name in self.made
            if (added[name], stored[name]) != (1, 1) or name not in whole
        ]
        return files + [f"A question failed: {each}" for each in self.unanswered]


@contextmanager
def serving(soak: Soak, real_models: bool) -> Iterator[tuple[psutil.Process, httpx.Client]]:
    command = [sys.executable, "-m", "egomem" if real_models else "tests.standin", "serve", "--port=0"]
    command += [f"--memory={soak.memory}", f"--watch={soak.synced}", f"--watch={soak.card}"]
    command += [f"--settle={SETTLE_S}"]
    with (
        soak.log.open("w") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as server,
    ):
        try:
            if not (url := server.stdout.readline().strip()):
                sys.exit(f"The server did not start. See {soak.log}")
            with httpx.Client(base_url=url.partition("?")[0], trust_env=False, timeout=PATIENCE_S) as client:
                client.get(url).raise_for_status()
                yield psutil.Process(server.pid), client
        finally:
            server.terminate()


def repeat(jobs: list[tuple[float, Callable[[], None]]], seconds: float) -> None:
    """Each job at its own interval. One that is late is not made up for."""
    end = time.monotonic() + seconds
    due = [time.monotonic()] * len(jobs)
    while (soonest := min(due)) < end:
        time.sleep(max(0, soonest - time.monotonic()))
        every_s, job = jobs[index := due.index(soonest)]
        job()
        due[index] = max(soonest + every_s, time.monotonic())


def run(soak: Soak, minutes: float, real_models: bool) -> None:
    with serving(soak, real_models) as (server, client):
        soak.add_file()
        soak.wait_for_ingest()  # an empty memory has no answers
        began = time.monotonic()

        def measure() -> None:
            soak.resident_mb.append(server.memory_info().rss / 1e6)
            lately_s = statistics.median(soak.answered_s[-20:] or [0])
            print(
                f"{(time.monotonic() - began) / 60:6.1f} min  {soak.resident_mb[-1]:5.0f} MB  "
                f"{server.num_threads():3} threads  {len(soak.added()):4} of {len(soak.made):4} files  "
                f"{len(soak.answered_s):5} answers, lately {lately_s:.2f} s",
                flush=True,
            )

        jobs = [
            (FILE_EVERY_S, soak.add_file),
            (QUESTION_EVERY_S, lambda: soak.ask(client)),
            (CARD_EVERY_S, soak.move_card),
            (max(10, minutes * 60 / LINES), measure),
        ]
        repeat(jobs, minutes * 60)
        if not soak.card.exists():
            soak.move_card()
        soak.wait_for_ingest()
        time.sleep(2 * SETTLE_S)  # for a second ingest of the card's files to show
        measure()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scratch", type=Path, help="a new folder")
    parser.add_argument("--minutes", type=float, default=240)
    parser.add_argument("--real-models", action="store_true", help="in place of the tests' stand-ins")
    arguments = parser.parse_args()
    if arguments.scratch.exists():
        parser.error(f"{arguments.scratch} exists. Name a new folder.")
    os.environ["EGOMEM_SETTINGS"] = str(arguments.scratch.absolute() / "config/settings.toml")
    run(soak := Soak(arguments.scratch.absolute()), arguments.minutes, arguments.real_models)

    size = len(soak.resident_mb)
    quarters = (soak.resident_mb[size * each // 4 : size * (each + 1) // 4] for each in range(4))
    medians = ", ".join(f"{statistics.median(each):.0f}" for each in quarters if each)
    print(f"Median resident memory in each quarter of the run: {medians} MB")
    if faults := soak.faults():
        sys.exit("\n".join(faults))
    print(f"Each of {len(soak.made)} files was ingested once, and every question was answered.")


if __name__ == "__main__":
    main()
