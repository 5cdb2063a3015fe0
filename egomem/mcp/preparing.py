"""A client gives up on a call after a minute, and a download or an upgrade takes longer.

So that work goes on beside the calls. One that would wait too long for it says how far it has come.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from mcp.server.mcpserver.exceptions import ToolError

from egomem.errors import EgomemError
from egomem.memory import Memory
from egomem.system.progress import Progress, Unit

PATIENCE_S = 30.0


class Preparing(Progress):
    def __init__(self, memory: Memory) -> None:
        self._memory, self._log = memory, memory.progress
        memory.progress = self
        self._state = "Loading the models"
        self._threads: dict[str, threading.Thread] = {}
        self._lock = threading.Lock()

    def message(self, text: str) -> None:
        self._log.message(text)

    @contextmanager
    def task(self, label: str, total: float | None, unit: Unit) -> Iterator[Callable[[float], None]]:
        def report(done: float) -> None:
            self._state = f"{label}: {done / total:.0%} done" if total else label

        yield report

    def wait_for_footage(self) -> None:
        """A memory of notes alone is no reason to download the picture models."""
        if self._memory.recordings():
            self._wait_for("footage", self._memory.warm_up)

    def wait_for_notes(self) -> None:
        self._wait_for("notes", self._memory.warm_up_notes)

    def _wait_for(self, what: str, job: Callable[[], object]) -> None:
        def run() -> None:
            with suppress(EgomemError):  # the call meets it again, and reports it
                job()

        with self._lock:
            if what not in self._threads or not self._threads[what].is_alive():
                self._threads[what] = threading.Thread(target=run, daemon=True)
                self._threads[what].start()
        self._threads[what].join(PATIENCE_S)
        if self._threads[what].is_alive():
            raise ToolError(
                f"egomem is getting ready, which happens once. {self._state}. Call again in a minute."
            )
