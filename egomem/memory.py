"""`Memory`, the one public object.

>>> memory = Memory("path/to/memory")
>>> memory.ingest("walk.mp4")
>>> memory.ask("where are my keys").to_dict()

The model, video and table libraries take seconds to import, so each method imports the layers it needs.
"""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, astuple, replace
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from platformdirs import user_data_path
from threadpoolctl import threadpool_limits

from egomem.errors import IngestError, InputError, StoreError
from egomem.models.catalog import default_names, scene_model_name
from egomem.progress import Progress
from egomem.records import Answer, Health, IngestReport, ModelNames, Recording, Retention, Span
from egomem.search.question import find_thing, parse_question
from egomem.store.folder import Folder, size_of
from egomem.times import parse_duration, parse_time, parse_zone

if TYPE_CHECKING:
    from egomem.models.bundle import Models
    from egomem.store.reader import Reader
    from egomem.store.writer import Writer

PathLike = str | os.PathLike[str]
Time = datetime | str
Result = TypeVar("Result")

MAX_RETAINED = 10_000  # days or gigabytes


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
        return self._read(lambda reader: reader.recordings)

    def ingest(
        self,
        paths: PathLike | Iterable[PathLike],
        *,
        start: Time | None = None,
        tz: str | tzinfo | None = None,
        speed: float | None = None,
        gpx: PathLike | None = None,
        quality: str = "balanced",
        again: bool = False,
        dry_run: bool = False,
    ) -> IngestReport:
        """Remember videos, photos and folders of them. What is already there, or was forgotten, is skipped.

        `tz` is the zone of the camera's clock, where a file does not say. `speed` is the real seconds in a
        second of video. `again` brings forgotten footage back. If some files fail, the rest are ingested and
        `IngestError` is raised.
        """
        from egomem.ingest.quality import quality_named
        from egomem.sources.describe import Hints
        from egomem.sources.gpx import read_gpx
        from egomem.sources.survey import survey

        zone, settings = parse_zone(tz), quality_named(quality)
        hints = Hints(zone, None if start is None else parse_time(start, zone), speed)
        if gpx is not None:
            hints = replace(hints, log=read_gpx(Path(gpx).expanduser()))
        self._folder.check_usable()
        remembered = self._read(lambda reader: reader.with_forgotten)
        found = survey(
            _as_paths(paths), hints, [each for each in remembered if not (again and each.forgotten)]
        )
        report = IngestReport()
        if dry_run:
            report = IngestReport(added=tuple(source.recording for source in found.sources))
        elif found.sources:
            from egomem.ingest.job import Job
            from egomem.store.retention import apply_rule

            if not remembered:
                self._ingest_models()  # a memory is not created for a model that cannot be had
            job = Job(writer := self._writer(), settings, self._progress)
            with _one_blas_thread():
                report = job.run(found, self._ingest_models, again=again)
            report = replace(report, expired=tuple(apply_rule(writer)))
        known = {each.id: each for each in (*found.known, *report.known)}.values()
        report = replace(
            report,
            known=tuple(each for each in known if not each.forgotten),
            left_out=sum(each.forgotten for each in known),
            failures=(*found.failures, *report.failures),
        )
        if report.failures:
            raise IngestError(report)
        return report

    def watch(
        self,
        folder: PathLike,
        *,
        tz: str | tzinfo | None = None,
        quality: str = "balanced",
        settle_s: float = 20,
    ) -> Iterator[IngestReport]:
        """Ingest each file in a folder once it has not changed for `settle_s`, for as long as this is iterated."""
        from egomem.ingest.quality import quality_named
        from egomem.ingest.watch import settled_files

        zone, _ = parse_zone(tz), quality_named(quality)
        for files in settled_files(_as_paths(folder)[0].expanduser(), settle_s):
            try:
                yield self.ingest(files, tz=zone, quality=quality)
            except IngestError as error:
                yield error.report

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
        if not any(recording.frames for recording in self.recordings()):
            raise StoreError(f"{self.path}: the memory is empty. Add footage with: egomem ingest VIDEO")
        models = self._models("cpu")
        with _one_blas_thread():
            return self._read(lambda reader: answer(parsed, references, stretch, reader, models))

    def retime(
        self,
        recording: PathLike,
        *,
        start: Time | None = None,
        shift: timedelta | str | None = None,
        tz: str | tzinfo | None = None,
    ) -> list[Recording]:
        """Correct the clock of a recording, or of all in a folder. The earliest begins at `start`, or all move
        by `shift`. Nothing is embedded again."""
        chosen, zone = self._named(recording), parse_zone(tz)
        if start is not None and shift is None:
            began = parse_time(start, zone)
            by, zone = began.astimezone(UTC) - chosen[0].start, began.tzinfo or zone
        elif shift is not None and start is None:
            by = parse_duration(shift)
        else:
            raise InputError(
                "Give either the right start, with --start, or how far to move it, with --shift."
            )
        starts = {each.id: parse_time(each.start + by) for each in chosen}
        if start is not None:
            starts = {each: time.astimezone(zone) for each, time in starts.items()}
        return self._writer().update(
            starts, lambda each: replace(each, start=starts[each.id], start_from="user")
        )

    def forget(
        self,
        recording: PathLike | None = None,
        *,
        after: Time | None = None,
        before: Time | None = None,
        older_than: timedelta | str | None = None,
        confirm: Callable[[list[Span]], bool] | None = None,
    ) -> list[Span]:
        """Erase a recording, a time range, or that range of that recording, for good. Returns what went.

        `confirm` is shown what would go, and can keep it by returning False.
        """
        from egomem.store.erase import erase, finish_erasing
        from egomem.store.selection import between

        if older_than is not None:
            if before is not None or (age := parse_duration(older_than)) < timedelta():
                raise InputError("--older-than takes an age such as 30d, and stands in place of --before.")
            before = datetime.now(UTC) - age
        if recording is None and after is None and before is None:
            raise InputError("Say what to forget: a recording, --after, --before or --older-than.")
        if self._folder.erasing.exists():
            finish_erasing(self._writer())
        chosen = self.recordings() if recording is None else self._named(recording)
        spans = between(chosen, *_time_range(after, before))
        if not spans or (confirm and not confirm(spans)):
            return []
        erase(self._writer(), spans)
        return spans

    @property
    def retention(self) -> Retention:
        return self._folder.retention()

    def retain(self, *, days: float | None = None, gigabytes: float | None = None) -> None:
        """From the next ingest on, forget the oldest footage beyond these limits. With neither, keep all."""
        if not all(limit is None or 0 < limit <= MAX_RETAINED for limit in (days, gigabytes)):
            raise InputError(f"Days and gigabytes must be above 0 and at most {MAX_RETAINED}.")
        with self._writer().writing():
            self._folder.update_stamp(retention=asdict(Retention(days, gigabytes)))

    def health(self) -> Health:
        """The models, the device, the disk and any damage."""
        from egomem.models.cache import cache_folder, export_folder
        from egomem.models.runtime import choose_device
        from egomem.store.health import find_damage

        problems = find_damage(self._folder)
        try:
            recordings = self.recordings()
        except StoreError:  # which is one of the problems
            recordings = []
        return Health(
            path=self.path,
            models={name: export_folder(name).is_dir() for name in astuple(self._model_names())},
            device=choose_device(self._device),
            recordings=len(recordings),
            pending=sum(not each.complete for each in recordings),
            sources_offline=sum(not os.path.exists(each.source) for each in recordings),  # noqa: PTH110
            memory_bytes=size_of(self.path),
            models_bytes=size_of(cache_folder()),
            free_bytes=shutil.disk_usage(
                next(each for each in (self.path, *self.path.parents) if each.exists())
            ).free,
            retention=self.retention,
            problems=tuple(problems),
        )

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

    def _ingest_models(self) -> "Models":
        from egomem.search.ask import warm_up

        warm_up(models := self._models(self._device))
        return models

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
