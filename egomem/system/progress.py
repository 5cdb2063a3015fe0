"""How long jobs tell their caller what is happening. The library itself never prints."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

Unit = Literal["bytes", "seconds", "steps"]


class Progress:
    """Ignores every report. Subclass it to show them."""

    def message(self, text: str) -> None:
        """Something the user should read, such as a download's size or a warning."""

    @contextmanager
    def task(self, label: str, total: float | None, unit: Unit) -> Iterator[Callable[[float], None]]:
        """A job of `total` units. Yields a function that is called with the amount done so far."""
        yield lambda done: None
