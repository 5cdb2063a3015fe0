"""Results go to standard output; progress, warnings and errors to standard error."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from egomem.system.lazy import lazy_import
from egomem.system.progress import Progress, Unit
from egomem.wording import one_line, readable

progress = lazy_import("rich.progress")
rich_console = lazy_import("rich.console")
Result = TypeVar("Result")


def say(text: str = "") -> None:
    print(printable(one_line(text)), flush=True)


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def show(result: Result, as_json: bool, as_text: Callable[[Result], None]) -> None:
    """A command's result, which is a record or a list of them."""
    if as_json:
        print(json.dumps(result, indent=2, default=lambda record: record.to_dict()))
    else:
        as_text(result)


def printable(text: str) -> str:
    """File names may hold codes that would steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", readable(text))


class TerminalProgress(Progress):
    def message(self, text: str) -> None:
        warn(text)

    @contextmanager
    def task(self, label: str, total: float | None, unit: Unit) -> Iterator[Callable[[float], None]]:
        amounts = {
            "bytes": progress.DownloadColumn,
            "steps": progress.MofNCompleteColumn,
            "seconds": progress.TaskProgressColumn,
        }
        done = progress.TextColumn(label, markup=False), progress.BarColumn(), amounts[unit]()
        left = progress.TimeRemainingColumn(), progress.TextColumn("left")
        console = rich_console.Console(stderr=True)
        with progress.Progress(
            *done,
            *left,
            console=console,
            transient=True,
            redirect_stdout=False,
            speed_estimate_period=300,
            disable=not console.is_terminal,
        ) as bar:
            task = bar.add_task(label, total=total)
            yield lambda amount: bar.update(task, completed=amount)
