"""Putting footage into a memory."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Any

from egomem.clock import local_zone
from egomem.errors import IngestError
from egomem.memory.arguments import PathLike, Time, as_paths
from egomem.memory.base import Base, one_blas_thread
from egomem.query.times import parse_time, parse_zone
from egomem.records import IngestReport, LatLon, Pose, Recording

if TYPE_CHECKING:
    from egomem.models.bundle import Models


class Remembering(Base):
    def ingest(
        self,
        paths: PathLike | Iterable[PathLike],
        *,
        start: Time | None = None,
        tz: str | tzinfo | None = None,
        speed: float | None = None,
        gpx: PathLike | None = None,
        poses: PathLike | None = None,
        topics: str | Sequence[str] = (),
        speech: bool = False,
        detector: PathLike | None = None,
        quality: str = "balanced",
        again: bool = False,
        dry_run: bool = False,
    ) -> IngestReport:
        """Remember videos, photos, bags and folders of them, but not what is there already or was forgotten.

        `tz` is the zone of the camera's clock, where a file does not say. `speed` is the real seconds in a
        second of video. `speech` and `detector` also apply to recordings that are there already. `again`
        brings forgotten footage back. If some files fail, the rest are ingested and `IngestError` is raised.
        """
        from egomem.ingest.quality import quality_named
        from egomem.sources.metadata.describe import Hints
        from egomem.sources.metadata.gpx import read_gpx
        from egomem.sources.metadata.trajectory import read_trajectory
        from egomem.sources.survey import survey

        zone, settings = parse_zone(tz), quality_named(quality)
        hints = Hints(zone, None if start is None else parse_time(start, zone), speed)
        hints = replace(hints, topics=(topics,) if isinstance(topics, str) else tuple(topics))
        if gpx is not None:
            hints = replace(hints, log=read_gpx(Path(gpx).expanduser()))
        if poses is not None:
            hints = replace(hints, trajectory=read_trajectory(Path(poses).expanduser()))
        self._folder.check_usable()
        remembered = self._read(lambda reader: reader.with_forgotten)
        found = survey(
            as_paths(paths), hints, [each for each in remembered if not (again and each.forgotten)]
        )
        report = IngestReport(known=tuple(found.known))
        if dry_run:
            report = replace(report, added=tuple(source.recording for source in found.sources))
        elif found.sources or (found.known and detector):
            from egomem.ingest.run import Job
            from egomem.ingest.speech_and_detector import Passes
            from egomem.store.retention import apply_rule

            weights = None if detector is None else as_paths(detector)[0].expanduser()
            passes = Passes(speech, weights, self._device, self._progress)
            if not remembered:
                self._ingest_models()  # a memory is not created for a model that cannot be had
            job = Job(writer := self._writer(), settings, self._progress)
            with one_blas_thread():
                report = job.run(found, self._ingest_models, again=again)
                report = passes.run(
                    replace(report, known=(*found.known, *report.known)), writer, self._embed_sentence
                )
            report = replace(report, expired=apply_rule(writer))
        if not dry_run:
            self._backfill()
        known = {each.id: each for each in report.known}.values()
        if (gpx or poses) and any(not each.forgotten for each in known):
            self._progress.message(
                "Positions are not added to a recording that is there already. Forget it, then ingest it "
                "with --again."
            )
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
        speech: bool = False,
        detector: PathLike | None = None,
        quality: str = "balanced",
        settle_s: float = 20,
    ) -> Iterator[IngestReport]:
        """While this is iterated, ingest each file in a folder once it has not changed for `settle_s`."""
        from egomem.ingest.quality import quality_named
        from egomem.ingest.watch import settled_files

        zone, _ = parse_zone(tz), quality_named(quality)
        for files in settled_files(as_paths(folder)[0].expanduser(), settle_s):
            try:
                yield self.ingest(files, tz=zone, speech=speech, detector=detector, quality=quality)
            except IngestError as error:
                yield error.report

    def observe(
        self,
        frame: Any,
        *,
        time: Time | float | None = None,
        pose: Pose | dict[str, Any] | None = None,
        gps: LatLon | None = None,
        camera: str = "camera",
    ) -> Recording:
        """Remember one frame, an RGB or grey array or a Pillow image. It can be asked about at once.

        `time` is now by default, and a number is seconds since 1970. The frames that one `Memory` object is
        given for one `camera` are one recording.
        """
        from egomem.ingest.live import Live
        from egomem.ingest.quality import QUALITIES
        from egomem.sources.live.observed import checked_frame

        at = datetime.now(local_zone()) if time is None else parse_time(time)
        checked = checked_frame(frame, pose, gps, QUALITIES["balanced"].sampling)
        models = self._ingest_models()
        with self._loading:
            if camera not in self._cameras:
                run = next((each.run for each in self._cameras.values()), None)
                self._cameras[camera] = Live(self._writer(), str(camera), QUALITIES["balanced"], run)
        with one_blas_thread():
            return self._cameras[camera].remember(checked, at, models)

    def follow(self, camera: str | int, *, quality: str = "balanced") -> Iterator[Recording]:
        """Remember a webcam, by its number, or a stream, by its URL. Yields after each stored frame."""
        from egomem.ingest.live import Live, follow
        from egomem.ingest.quality import quality_named
        from egomem.sources.live.stream import Stream

        settings, models = quality_named(quality), self._ingest_models()
        with Stream(str(camera), self._progress) as stream, one_blas_thread():
            yield from follow(stream, Live(self._writer(), stream.name, settings), models)

    def _ingest_models(self) -> "Models":
        from egomem.search.answer import warm_up

        warm_up(models := self._models(self._device))
        return models
