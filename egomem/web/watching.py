"""Ingest what arrives in some folders, in a thread that no file and no fault can end."""

import os
import threading
from collections.abc import Sequence
from pathlib import Path

from egomem.errors import EgomemError, IngestError, InputError, first_line
from egomem.ingest.watch import POLLS_PER_SETTLE, Arrivals
from egomem.memory import Memory
from egomem.records import IngestReport
from egomem.sources.base import unreadable
from egomem.system.settings import load_settings
from egomem.system.threads import return_freed_memory
from egomem.web.activity import Activity
from egomem.wording import count


class Watcher:
    """The folders take turns, since two ingests would only share the same cores."""

    def __init__(self, memory: Memory, folders: Sequence[Path], settle_s: float, activity: Activity) -> None:
        absolute = (Path(os.path.normpath(each.expanduser().absolute())) for each in folders)
        self.folders = list(dict.fromkeys(absolute))
        self.problems: list[str] = []
        arrivals = (Arrivals(each, settle_s, activity) for each in self.folders)
        self._watched = [_Folder(each, memory, activity) for each in arrivals]
        self._activity, self._poll_s = activity, settle_s / POLLS_PER_SETTLE

    def watch(self, stopping: threading.Event) -> None:
        for path in self.folders:
            self._activity.message(f"Watching {path}.")
        while self._watched and not stopping.is_set():
            for folder in self._watched:
                folder.take_arrivals()
                self._note_problems()
            stopping.wait(self._poll_s)

    def _note_problems(self) -> None:
        """Each goes into the log once, however often its file is tried."""
        told = set(self.problems)
        self.problems = list(dict.fromkeys(each for folder in self._watched for each in folder.problems))
        for problem in self.problems:
            if problem not in told:
                self._activity.message(problem)


class _Folder:
    def __init__(self, arrivals: Arrivals, memory: Memory, activity: Activity) -> None:
        self._arrivals, self._path, self._memory, self._activity = arrivals, arrivals.folder, memory, activity
        if os.path.isfile(self._path):  # noqa: PTH113 (unlike Path.is_file, it raises nothing)
            raise InputError(f"{self._path}: this is a file. --watch takes the folder that files arrive in.")
        self._own_problem: str | None = None
        self._failures: dict[Path, str] = {}
        self._was_there = False

    @property
    def problems(self) -> list[str]:
        return list(filter(None, [self._own_problem, *self._failures.values()]))

    def take_arrivals(self) -> None:
        try:
            self._own_problem = self._why_unreadable()
            files = self._arrivals.poll()
        except Exception as error:
            self._own_problem = f"{self._path}: cannot look into it ({first_line(error)}). Check its drive."
            return
        self._failures = {path: each for path, each in self._failures.items() if self._still_fails(path)}
        if files:
            with self._activity.doing(f"Reading {count(len(files), 'file')} in {self._path.name}"):
                self._ingest(files)
            return_freed_memory()

    def _still_fails(self, path: Path) -> bool:
        """Not once it is changed or deleted. But the user should hear that a card left unfinished."""
        if file := self._arrivals.files.get(path):
            return file.has_failed
        return not self._arrivals.files and not os.access(path.parent, os.F_OK)

    def _why_unreadable(self) -> str | None:
        """A card that was here and has left is no problem. A folder that never was may be misspelt."""
        try:
            os.scandir(self._path).close()
        except FileNotFoundError:
            never_seen = f"{self._path}: it is not there yet. Plug its drive in, or check the name."
            return None if self._was_there else never_seen
        except OSError as error:
            return str(unreadable(self._path, error))
        self._was_there = True
        return None

    def _ingest(self, files: list[Path]) -> None:
        try:
            self._activity.give_way()
            report = self._memory.ingest(files, quality=load_settings().quality, by_folder=True)
        except IngestError as error:
            report = error.report
        except EgomemError as error:  # of the memory, the models or the settings, and so of no one file
            self._try_later(dict.fromkeys(files, str(error)))
            return
        except BaseException as error:  # a panic in a library that is written in Rust is no Exception
            self._after_fault(files, error)
            return
        for file in files:
            self._failures.pop(file, None)
        self._try_later(_by_file(report.failures, files))
        self._tell(report)

    def _after_fault(self, files: list[Path], error: BaseException) -> None:
        if len(files) > 1:  # so that the file that causes it holds up no other
            for file in files:
                self._ingest([file])
            return
        failure = (
            f"{files[0]}: an unexpected error stopped its ingest ({first_line(error)}). "
            "If this stays, move the file out of the folder, and please report this message."
        )
        self._try_later({files[0]: failure})

    def _try_later(self, failures: dict[Path, str]) -> None:
        self._failures |= failures
        for file in failures:
            self._arrivals.retry(file)

    def _tell(self, report: IngestReport) -> None:
        for recording in filter(lambda each: each.frames, report.added):
            self._activity.message(f"Added {recording.source} ({count(recording.frames, 'frame')}).")
        if spans := report.expired.spans:
            self._activity.message(f"The retention rule erased from {count(len(spans), 'recording')}.")


def _by_file(failures: Sequence[str], files: list[Path]) -> dict[Path, str]:
    """A failure begins with its file. One that does not may be any file's."""
    found: dict[Path, str] = {}
    beginnings = {file: (f"{file}:", f"{file}{os.sep}") for file in files}
    for failure in failures:
        named = [file for file in files if failure.startswith(beginnings[file])]
        found = found | dict.fromkeys(named, failure) if named else dict.fromkeys(files, failure) | found
    return found
