"""Videos that were sent to the page. Each waits in the memory's folder until it is ingested."""

import secrets
import shutil
import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Literal

from filelock import FileLock, Timeout
from humanize import naturalsize

from egomem.errors import EgomemError, IngestError, InputError, first_line
from egomem.memory import Memory
from egomem.records import IngestReport
from egomem.system.files import sync_names
from egomem.system.settings import load_settings
from egomem.web.shown import without_commands

KEPT_OUTCOMES = 20
_ARRIVING, _WHOLE = "arriving", "video"  # the name of the folder around a video says which it is

State = Literal["working", "done", "failed", "forgotten"]


@dataclass(frozen=True)
class Upload:
    id: str
    name: str
    state: State = "working"
    message: str = ""


class Uploads:
    """Each has a folder, which the server that works on it keeps locked."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._uploads: dict[str, Upload] = {}
        self._locks: dict[str, FileLock] = {}
        self._taken_over: set[str] = set()
        self._queue: SimpleQueue[tuple[Upload, bool]] = SimpleQueue()

    def listed(self) -> list[Upload]:
        return list(self._uploads.values())

    def check_room(self, name: str, size_bytes: int) -> None:
        folder = next(each for each in (self._memory.path, *self._memory.path.parents) if each.exists())
        if size_bytes > (free := shutil.disk_usage(folder).free):
            raise InputError(
                f"{name}: it takes {naturalsize(size_bytes)}, and the memory's disk has "
                f"{naturalsize(free)} free. Make room there."
            )

    def begin(self, name: str) -> tuple[Upload, Path]:
        """Returns where to write the video. Either `accept` or `discard` must follow."""
        upload = Upload(secrets.token_hex(8), name)
        with self._memory.uploading():
            self._lock(upload.id)
            (arriving := self._memory.uploads / upload.id / _ARRIVING).mkdir()
        return upload, arriving / name

    def accept(self, upload: Upload, *, again: bool = False) -> None:
        if (arriving := self._memory.uploads / upload.id / _ARRIVING).exists():
            arriving.rename(arriving.with_name(_WHOLE))
            sync_names(arriving.parent)
        self._uploads[upload.id] = upload = Upload(upload.id, upload.name)
        self._queue.put((upload, again))

    def add_again(self, upload_id: str) -> None:
        if (upload := self._uploads.get(upload_id)) is None or upload.state != "forgotten":
            raise InputError("That video is not here any more. Add it anew.")
        self.accept(upload, again=True)

    def dismiss(self, upload_id: str) -> None:
        if (upload := self._uploads.get(upload_id)) and upload.state != "working":
            self.discard(self._uploads.pop(upload_id))

    def discard(self, upload: Upload) -> None:
        if lock := self._locks.pop(upload.id, None):
            for name in _ARRIVING, _WHOLE:
                shutil.rmtree(self._memory.uploads / upload.id / name, ignore_errors=True)
            lock.release()
            shutil.rmtree(self._memory.uploads / upload.id, ignore_errors=True)

    def take_over(self) -> None:
        """Those that an earlier server has left. One that never arrived whole is deleted."""
        for folder in sorted(self._memory.uploads.glob("*")):
            with suppress(Timeout, OSError):  # another server has it
                self._lock(folder.name)
                if video := next((folder / _WHOLE).glob("*"), None):
                    self._taken_over.add(folder.name)
                    self.accept(Upload(folder.name, video.name))
                else:
                    self.discard(Upload(folder.name, ""))

    def work(self, stopping: threading.Event) -> None:
        """One at a time, until the server stops."""
        while not stopping.is_set():
            with suppress(Empty):
                outcome = self._ingested(*self._queue.get(timeout=0.2))
                self._uploads[outcome.id] = outcome
                for old in [each for each in self.listed() if each.id not in self._locks][:-KEPT_OUTCOMES]:
                    self._uploads.pop(old.id, None)
        for upload in (each for each in self.listed() if each.state == "forgotten"):
            self.discard(upload)
        for lock in list(self._locks.values()):
            lock.release()

    def _lock(self, upload_id: str) -> None:
        lock = FileLock(self._memory.uploads / upload_id / "lock", thread_local=False)
        lock.acquire(blocking=False)
        self._locks[upload_id] = lock

    def _ingested(self, upload: Upload, again: bool) -> Upload:
        path = self._memory.uploads / upload.id / _WHOLE / upload.name
        try:
            report = self._memory.ingest(path, quality=load_settings().quality, again=again)
            state, message = _outcome(upload.name, report)
        except Exception as error:  # nobody else would tell the page
            cause = str(error) if isinstance(error, EgomemError) else f"{first_line(error)}."
            cause = cause.replace(str(path), upload.name).removeprefix(f"{upload.name}: ")
            state, message = "failed", f"{upload.name} was not added: {without_commands(cause)}"
            if not isinstance(error, IngestError):  # the fault is not the file's
                message += " It is tried again when egomem restarts."
                return replace(upload, state=state, message=message)
        if state == "forgotten" and upload.id in self._taken_over:  # nobody is there to want it back
            state = "done"
        if state != "forgotten":
            self.discard(upload)
        return replace(upload, state=state, message=message)


def _outcome(name: str, report: IngestReport) -> tuple[State, str]:
    if report.left_out or any(set(each.erased_s) - set(each.private_s) for each in report.known):
        what = name if report.left_out else f"A part of {name}"
        return "forgotten", f"{what} was forgotten before, and so was left out."
    if not report.added:
        return "done", f"{name} is in the memory already."
    recording, *_ = report.added
    cuts = ["your exclusions kept out"] if recording.private_s else []
    if any(span.recording.id == recording.id for span in report.expired.spans):
        cuts.append("the retention rule erased")
    if not recording.frames:
        return "failed", f"{name} was not added: {' and '.join(cuts) or 'you have forgotten'} all of it."
    return "done", f"Added {name}, but {' and '.join(cuts)} a part." if cuts else f"Added {name}."
