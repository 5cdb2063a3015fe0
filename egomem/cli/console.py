"""Results go to standard output; progress, warnings and errors to standard error."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from egomem.progress import Progress, Unit
from egomem.wording import readable


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def say_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def printable(text: str) -> str:
    """File names may hold codes that would steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", readable(text))


class TerminalProgress(Progress):
    def message(self, text: str) -> None:
        warn(text)

    @contextmanager
    def task(self, label: str, total: float | None, unit: Unit) -> Iterator[Callable[[float], None]]:
        from rich import progress
        from rich.console import Console

        amount = {
            "bytes": progress.DownloadColumn(),
            "steps": progress.MofNCompleteColumn(),
            "seconds": progress.TaskProgressColumn(),
        }[unit]
        columns = progress.TextColumn(label, markup=False), progress.BarColumn(), amount
        left = progress.TimeRemainingColumn(), progress.TextColumn("left")
        console = Console(stderr=True)
        with progress.Progress(
            *columns,
            *left,
            console=console,
            transient=True,
            redirect_stdout=False,
            speed_estimate_period=300,
            disable=not console.is_terminal,
        ) as bar:
            task = bar.add_task(label, total=total)
            yield lambda done: bar.update(task, completed=done)
