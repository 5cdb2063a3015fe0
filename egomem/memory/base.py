"""What every part of `Memory` stands on: its folder and its models."""

import ctypes
import os
import platform
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from platformdirs import user_data_path
from threadpoolctl import threadpool_limits

from egomem.errors import InputError, StoreError
from egomem.memory.arguments import PathLike
from egomem.models.catalog import default_names, scene_model_name
from egomem.progress import Progress
from egomem.records import Floats, ModelNames, Recording
from egomem.store.folder import Folder
from egomem.store.selection import between

if TYPE_CHECKING:
    from egomem.ingest.live import Live
    from egomem.models.bundle import Models
    from egomem.models.sentences import SentenceModel
    from egomem.store.reader import Reader
    from egomem.store.writer import Writer

Result = TypeVar("Result")


class Base:
    def __init__(
        self,
        path: PathLike | None = None,
        *,
        model: str | None = None,
        device: str = "auto",
        progress: Progress | None = None,
    ) -> None:
        path = path or os.environ.get("EGOMEM_MEMORY") or user_data_path("egomem", appauthor=False) / "memory"
        self._folder = Folder(Path(os.path.normpath(Path(path).expanduser().absolute())))
        self._scene = scene_model_name(model) if model else None
        self._device = device
        self._progress = progress or Progress()
        self._loaded: dict[tuple[ModelNames, str], Models] = {}
        self._sentences: SentenceModel | None = None
        self._cameras: dict[str, Live] = {}
        self._loading = threading.Lock()
        self._model_names()

    @property
    def path(self) -> Path:
        return self._folder.path

    def recordings(self) -> list[Recording]:
        """What is remembered, oldest first."""
        return self._read(lambda reader: reader.recordings)

    def _named(self, recording: PathLike) -> list[Recording]:
        from egomem.sources.base import fingerprint
        from egomem.store.selection import named

        content_id = None
        with suppress(InputError):
            content_id = fingerprint(Path(recording).expanduser())
        return named(self.recordings(), os.fspath(recording), content_id)

    def _read(self, job: "Callable[[Reader], Result]") -> Result:
        from egomem.store.reader import consistently

        return consistently(self._folder, job)

    def _writer(self) -> "Writer":
        from egomem.store.writer import Writer

        return Writer(self._folder, self._model_names())

    def _backfill(self, after: datetime | None = None, before: datetime | None = None) -> None:
        """Migrate, and make the objects that the recordings of that time lack. Most often there are none."""
        if not self._folder.is_current():
            self._writer()
        lacking = between([each for each in self.recordings() if each.lacks_objects], after, before)
        if lacking:
            from egomem.ingest.backfill import backfill

            ids = [span.recording.id for span in lacking]
            models = self._models(self._device)
            with one_blas_thread():
                backfill(ids, self._writer(), models, self._progress)

    def _model_names(self) -> ModelNames:
        names = self._folder.models() or default_names(self._scene)
        if self._scene not in (None, names.scene):
            raise StoreError(
                f"{self.path}: this memory was filled by the model {names.scene}, and its vectors cannot be "
                f"mixed with those of {self._scene}. Leave out --model, or name a new folder with --memory."
            )
        return names

    def _models(self, device: str) -> "Models":
        from egomem.models.bundle import Models
        from egomem.models.runtime import choose_device

        key = self._model_names(), choose_device(device)
        with self._loading:
            if key not in self._loaded:
                self._loaded[key] = Models(key[0], self._progress, key[1])
        return self._loaded[key]

    def _embed_sentence(self, text: str) -> Floats:
        from egomem.models.sentences import SentenceModel

        with self._loading:
            self._sentences = self._sentences or SentenceModel(self._model_names().notes, self._progress)
        return self._sentences.embed(text)


def one_blas_thread() -> threadpool_limits:
    """NumPy's idle threads spin between its small products, and take a core from the models."""
    return threadpool_limits(1, "blas")


def return_freed_memory() -> None:
    """glibc keeps what each of the table reader's threads has freed, which adds up over many questions."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
