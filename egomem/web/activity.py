"""What the server is busy with. An ingest reports its progress here, and there waits for the questions."""

import threading
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from egomem.errors import EgomemError
from egomem.memory import Memory
from egomem.system.progress import Progress, Unit

MAX_WAIT_S = 20  # at each report, so that questions without end still let an ingest finish
_INGESTING = "Remembering"  # other tasks hold locks that a question may need, so they never wait


@dataclass(eq=False)
class Task:
    label: str
    share: float | None = None


class Activity(Progress):
    """It passes all reports on to `shown`."""

    def __init__(self, shown: Progress) -> None:
        self._shown = shown
        self._tasks: list[Task] = []
        self._questions, self._is_stopping = 0, False
        self._changed = threading.Condition()

    @contextmanager
    def of(self, memory: Memory) -> Iterator[None]:
        """Take the memory's reports, whichever thread or route causes them."""
        memory.progress = self
        try:
            yield
        finally:
            memory.progress = self._shown

    @property
    def latest(self) -> Task | None:
        return next(iter(self._tasks[-1:]), None)

    def message(self, text: str) -> None:
        with suppress(OSError):  # the log may be on a full disk
            self._shown.message(text)

    @contextmanager
    def task(self, label: str, total: float | None, unit: Unit) -> Iterator[Callable[[float], None]]:
        with self.doing(label) as task, self._shown.task(label, total, unit) as show:

            def report(done: float) -> None:
                task.share = min(1.0, max(0.0, done / total)) if total else None
                show(done)
                if label == _INGESTING:
                    self.give_way()
                self._end_if_stopping()

            yield report

    @contextmanager
    def doing(self, label: str) -> Iterator[Task]:
        self._tasks.append(task := Task(label))
        try:
            yield task
        finally:
            self._tasks.remove(task)

    async def answering(self) -> AsyncIterator[None]:
        """A dependency for the routes that go before an ingest."""
        with self._changed:
            self._questions += 1
        try:
            yield
        finally:
            with self._changed:
                self._questions -= 1
                self._changed.notify_all()

    def give_way(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._is_stopping or not self._questions, MAX_WAIT_S)
        self._end_if_stopping()

    def _end_if_stopping(self) -> None:
        if self._is_stopping:
            raise EgomemError("The server has stopped. What was stored is kept.")

    def close(self) -> None:
        """End each ingest or upgrade at its next report."""
        with self._changed:
            self._is_stopping = True
            self._changed.notify_all()
