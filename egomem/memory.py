"""`Memory`, the one public object.

>>> memory = Memory("path/to/memory")
>>> memory.ingest("walk.mp4")
>>> memory.ask("where are my keys").to_dict()

The model, video and table libraries take seconds to import, so each method imports the layers it needs.
"""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_data_path
from threadpoolctl import threadpool_limits

from egomem.errors import IngestError, InputError, StoreError
from egomem.models.catalog import default_names, scene_model_name
from egomem.progress import Progress
from egomem.records import Answer, IngestReport, ModelNames, Recording
from egomem.search.question import find_thing, parse_question
from egomem.store.folder import Folder
from egomem.times import parse_time, parse_zone

if TYPE_CHECKING:
    from egomem.models.bundle import Models
    from egomem.store.reader import Reader

PathLike = str | os.PathLike[str]
Time = datetime | str


class Memory:
    """One memory folder. It is created by the first ingest.

    `path` defaults to `EGOMEM_MEMORY`, then to the user's data folder. `model` names the OpenCLIP scene model
    of a new memory. `device` is where ingest runs the models.
    """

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
        self._model_names()

    @property
    def path(self) -> Path:
        return self._folder.path

    def recordings(self) -> list[Recording]:
        """What is remembered, oldest first."""
        return list(self._reader().recordings)

    def ingest(
        self,
        paths: PathLike | Iterable[PathLike],
        *,
        start: Time | None = None,
        tz: str | tzinfo | None = None,
        quality: str = "balanced",
        dry_run: bool = False,
    ) -> IngestReport:
        """Remember videos, photos and folders of them. What is already there is skipped.

        `tz` is the zone of the camera's clock, where a file does not say. If some files fail, the rest are
        ingested and `IngestError` is raised.
        """
        from egomem.ingest.quality import quality_named
        from egomem.sources.survey import Hints, survey

        zone, settings = parse_zone(tz), quality_named(quality)
        hints = Hints(zone, None if start is None else parse_time(start, zone))
        self._folder.check_usable()
        found = survey(_as_paths(paths), hints, self.recordings())
        report = IngestReport()
        if dry_run:
            report = IngestReport(added=tuple(source.recording for source in found.sources))
        elif found.sources:
            from egomem.ingest.job import ingest_sources
            from egomem.search.ask import warm_up
            from egomem.store.writer import Writer

            models = self._models(self._device)
            warm_up(models)
            with _one_blas_thread():
                writer = Writer(self._folder, models.names)
                report = ingest_sources(found.sources, models, settings, writer, self._progress)
        report = replace(
            report, known=(*found.known, *report.known), failures=(*found.failures, *report.failures)
        )
        if report.failures:
            raise IngestError(report)
        return report

    def ask(
        self,
        question: str | None = None,
        *,
        image: PathLike | Iterable[PathLike] | None = None,
        box: Sequence[float] | None = None,
        after: Time | None = None,
        before: Time | None = None,
    ) -> Answer:
        """When and where a thing was last seen.

        `image` is one or more photos of it. `box` marks it in the first photo, as left, top, right, bottom,
        in fractions or pixels of the upright photo. Words beside a photo say which thing in it is meant.
        """
        from egomem.search.ask import answer
        from egomem.search.footage import Stretch
        from egomem.sources.reference import read_references

        photos = [] if image is None else _as_paths(image)
        parsed = (find_thing if photos else parse_question)(question or "")
        references = read_references(photos, box)
        stretch = Stretch.between(*_time_range(after, before))
        reader = self._reader()
        if not any(recording.frames for recording in reader.recordings):
            raise StoreError(f"{self.path}: the memory is empty. Add footage with: egomem ingest VIDEO")
        with _one_blas_thread(), self._folder.explaining("read"):
            return answer(parsed, references, stretch, reader, self._models("cpu"))

    def _reader(self) -> "Reader":
        from egomem.store.reader import Reader

        return Reader(self._folder)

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
        if key not in self._loaded:
            self._loaded[key] = Models(key[0], self._progress, key[1])
        return self._loaded[key]


def _as_paths(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    named = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if "" in named:  # a Path would take it for the current folder
        raise InputError("A file name is empty. Give the path of a file or a folder.")
    return [Path(path) for path in named]


def _time_range(after: Time | None, before: Time | None) -> tuple[datetime | None, datetime | None]:
    first, last = (None if time is None else parse_time(time) for time in (after, before))
    if first and last and first.timestamp() > last.timestamp():
        raise InputError(f"--after ({first:%Y-%m-%d %H:%M:%S}) is later than --before. Swap them.")
    return first, last


def _one_blas_thread() -> threadpool_limits:
    """NumPy's idle threads spin between its small products, and take a core from the models."""
    return threadpool_limits(1, "blas")
