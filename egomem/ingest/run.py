"""Ingest several sources, newest first: skip what is known, and let no bad file stop the rest."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, tzinfo
from functools import partial
from pathlib import Path

from filelock import Timeout

from egomem.errors import InputError
from egomem.ingest.describing_again import describe_again, describe_orphans
from egomem.ingest.pipeline import store_recording
from egomem.ingest.privacy import Privacy
from egomem.ingest.quality import Quality
from egomem.ingest.speech_and_detector import Passes
from egomem.ingest.stand_ins import StandIns, is_covered
from egomem.models.bundle import Models
from egomem.records import IngestReport, RecordingRow, Span, merged
from egomem.sources.base import Source, fingerprint
from egomem.sources.metadata.gpx import read_gpx
from egomem.sources.metadata.hints import Hints
from egomem.sources.metadata.trajectory import read_trajectory
from egomem.sources.survey import Survey, survey
from egomem.store import Store, erase, purge, tidy_when_due
from egomem.system.progress import Progress
from egomem.things.carrying import carry_corrections

_SIDECARS = "xmp", "sidecar", "takeout"  # kinds of evidence that can arrive after their file


def hints_from(
    zone: tzinfo,
    start: datetime | None,
    speed: float | None,
    gpx: Path | None,
    poses: Path | None,
    topics: str | Sequence[str],
) -> Hints:
    hints = Hints(zone, start, speed, topics=(topics,) if isinstance(topics, str) else tuple(topics))
    if gpx:
        hints = replace(hints, log=read_gpx(gpx))
    return replace(hints, trajectory=read_trajectory(poses)) if poses else hints


class Run:
    """One call of `Memory.ingest`."""

    def __init__(
        self,
        store: Store,
        quality: Quality,
        models: Callable[[], Models],
        privacy: Privacy,
        progress: Progress,
    ) -> None:
        self._privacy = privacy
        self._store, self._quality, self._models, self._progress = store, quality, models, progress
        self._added: list[RecordingRow] = []
        self._known: list[RecordingRow] = []
        self._failures: list[str] = []
        self._stand_ins: dict[
            str, list[RecordingRow]
        ] = {}  # by the id of the recording that takes their place
        self._proxy_ids: dict[str, list[str]] = {}  # likewise, of those that may not be stored

    def ingest(
        self,
        paths: list[Path],
        hints: Hints,
        load_passes: Callable[[], Passes] | None,
        again: bool,
        dry_run: bool,
    ) -> IngestReport:
        """With `again`, forgotten footage comes back, and excluded footage goes."""
        self._store.check_usable()
        remembered = self._store.read(lambda reader: reader.with_forgotten)
        found = survey(paths, hints, [each for each in remembered if not (again and each.forgotten)])
        self._known, self._failures = list(found.known), list(found.failures)
        warnings = (each for source in found.sources for each in source.warnings) if dry_run else ()
        if again and self._privacy.keeps_out and (albums := {each.source for each in found.known}):
            self._progress.message(
                f"{min(albums)}: not all of its photos were given, so --again leaves it as it is. To "
                "erase some, use: egomem forget"
            )
        for line in *found.left_out.lines(), *warnings:
            self._progress.message(line)
        if dry_run:
            self._added = [source.recording for source in found.sources]
        if dry_run or not (found.sources or (found.known and load_passes)):
            return self._report(hints)
        passes = load_passes() if load_passes else None
        if not remembered:
            self._models()  # a memory is not created for a model that cannot be had
        self._add(found, again)
        return passes.run(self._report(hints), self._store, self._privacy) if passes else self._report(hints)

    def _report(self, hints: Hints) -> IngestReport:
        known = {each.id: each for each in self._known}.values()
        kept = tuple(each for each in known if not each.forgotten)
        if replaced := sum(each.is_replaced and each.forgotten for each in known):
            self._progress.message(
                f"Left out {replaced} file(s) of which a better copy was ingested. --again reads them."
            )
        if kept and (hints.log or hints.trajectory):
            self._progress.message(
                "Positions are not added to a recording that is there already. Forget it, then ingest it "
                "with --again."
            )
        return IngestReport(
            tuple(self._added), kept, tuple(self._failures), left_out=len(known) - len(kept) - replaced
        )

    def _add(self, found: Survey, again: bool) -> None:
        purge(self._store)
        unique = {source.recording.id: source for source in reversed(found.sources)}
        sources = sorted(unique.values(), key=lambda source: -source.recording.end.timestamp())
        if again:
            self._privacy = replace(self._privacy, applies_to_stored=True)
            self._unforget([source.recording for source in sources])
        sources = self._register(sources, again)
        self._store.put(*found.marks)
        for corrected in found.corrected:
            self._store.update(
                [corrected.id], partial(replace, start=corrected.start, start_from=corrected.start_from)
            )
        if sources:
            self._store_all(sources, self._models())
        self._erase_replaced(found.outdated)

    def _erase_replaced(self, outdated: dict[str, list[str]]) -> None:
        """Only once all that takes a recording's place is stored, and reaches as far."""
        stored = self._store.stored()
        done = {each.id: each for each in stored.values() if each.complete and each.frames}
        successors = {old: new for old, new in outdated.items() if done.keys() >= set(new)}
        for new in (done[each] for each in self._stand_ins if each in done):
            successors |= {old.id: [new.id] for old in self._stand_ins[new.id] if is_covered(old, new)}
            # So that a proxy does not bring the footage back once its original is forgotten and deleted.
            unread = (
                replace(new, id=each, is_replaced=True)
                for each in self._proxy_ids[new.id]
                if each not in stored
            )
            self._store.put(*(replace(each, written_id="", file_bytes=0).as_tombstone() for each in unread))
        if replaced := self._store.update(successors, partial(replace, is_replaced=True)):
            for each in replaced:
                carry_corrections(each, [done[new] for new in successors[each.id]], self._store, self._models)
            erase(self._store, [Span(each, 0, each.duration_s) for each in replaced], is_replaced=True)
        for each in replaced:
            self._progress.message(f"{each.source}: a better copy has taken the place of what was stored.")

    def _unforget(self, recordings: list[RecordingRow]) -> None:
        for recording in recordings:
            with (
                self._store.lock(recording.id),
                self._store.lock(f"{recording.id}-objects"),
                self._store.writing(),
            ):
                if (stored := self._store.stored([recording.id]).get(recording.id)) is None:
                    continue
                if stored.forgotten:
                    self._store.remove(recording.id)
                elif stored.erased_s or stored.unheard_s or stored.is_thinned or self._privacy.keeps_out:
                    self._store.put(self._reopened(stored))

    def _reopened(self, stored: RecordingRow) -> RecordingRow:
        # A thinned object's key is that of its last view, and no longer that of its exemplar.
        if stored.is_thinned:
            stored = replace(stored, has_orphans=True)
            self._store.put(stored)
            self._store.delete_offsets(stored.id, 0.0, tables=["objects"])
        return replace(stored, erased_s=(), private_s=(), unheard_s=(), is_thinned=False).with_holes()

    def _register(self, sources: list[Source], again: bool) -> list[Source]:
        """List the recordings first, so that `ask` can say what is pending. Returns those to read."""
        with self._store.writing():
            stored, changed, unfinished = self._store.stored(), [], []
            stand_ins = StandIns(stored)
            for source in sources:
                new, old = source.recording, stored.get(source.recording.id)
                if old is None and not again and stand_ins.was_forgotten(new):
                    changed.append(new.as_tombstone())
                    self._known.append(changed[-1])
                    continue
                videos = [] if old and old.forgotten else stand_ins.of_video(new)
                if not (old and old.forgotten):  # a complete one's ingest may have been killed just too soon
                    self._stand_ins[new.id] = [*videos, *stand_ins.of_photos(new)]
                    self._proxy_ids[new.id] = list(stand_ins.proxy_ids(new))
                if old is None:
                    new = new if again else replace(new, erased_s=stand_ins.forgotten_beginning_s(new))
                    changed.append(self._listed(_in_place_of(videos, new)))
                elif not old.forgotten and (corrected := _corrected(old, new)) != old:
                    changed.append(old := corrected)
                if old and old.complete:
                    self._known.append(old)
                else:
                    unfinished.append(source)
                if old and not old.forgotten and new.start_from == "user" and new.start != old.start:
                    self._progress.message(
                        f"{new.source} keeps the start it has. Change it with: egomem retime"
                    )
            self._store.put(*changed)
        return unfinished

    def _listed(self, new: RecordingRow) -> RecordingRow:
        """Its position may be that of a frame that will be left out. It then gets that of a stored one."""
        may_lose_frames = self._privacy.keeps_out or new.erased_s
        return replace(new, gps=None if may_lose_frames else new.gps, ingested=datetime.now(UTC))

    def _store_all(self, sources: list[Source], models: Models) -> None:
        done_s, busy = 0.0, []
        with self._progress.task("Remembering", sum(map(_work_s, sources)), "seconds") as report:
            # What another ingest is working on is left until last, and then waited for.
            for source in sources:
                try:
                    with self._store.lock(source.recording.id).acquire(blocking=False):
                        self._store_one(source, models, partial(_report_from, report, done_s))
                    report(done_s := done_s + _work_s(source))
                except Timeout:
                    busy.append(source)
            for source in busy:
                self._progress.message(f"Waiting for another ingest of {source.recording.source.name}.")
                with self._store.lock(source.recording.id):
                    self._store_one(source, models, partial(_report_from, report, done_s))
                report(done_s := done_s + _work_s(source))

    def _store_one(self, source: Source, models: Models, report: Callable[[float], None]) -> None:
        with self._store.writing():
            if not self._store.stored([source.recording.id]):  # another ingest gave up on it
                self._store.put(self._listed(source.recording))
            recording = self._store.stored([source.recording.id])[source.recording.id]
        if recording.complete:
            self._known.append(recording)
            return
        if recording.lacks_objects:  # the new frames are grouped with them
            describe_again([recording.stored], self._store, models, self._progress)
            describe_orphans([recording.id], self._store, models, self._progress)
        streams = models.side_by_side if recording.work_s(recording.duration_s) > 1 else models
        try:
            recording = store_recording(
                source, recording, streams, self._quality.of(recording), self._privacy, self._store, report
            )
        except InputError as error:
            self._failures.append(str(error))
            is_new = not (recording.erased_s or recording.has_holes)
            if is_new and not self._store.stored([recording.id])[recording.id].frames:
                self._store.remove(recording.id)
        else:
            (self._known if recording.forgotten else self._added).append(recording)
            tidy_when_due(self._store)
        for warning in source.warnings:
            self._progress.message(warning)


def _corrected(old: RecordingRow, new: RecordingRow) -> RecordingRow:
    """With the new path if its file has moved, and the new start if better evidence has come since."""
    if old.source != new.source and not _still_there(old):
        old = replace(old, source=new.source)
    is_better = old.start_is_guess or (new.start_from in _SIDECARS and old.start_from != "user")
    is_better |= new.start_from == "chapter" and old.start_from != "user" and new.start > old.start
    if is_better and not new.start_is_guess and new.start_from != "user" and len(old.parts) <= 1:
        return replace(old, start=new.start, start_from=new.start_from)
    return old


def _in_place_of(stand_ins: list[RecordingRow], new: RecordingRow) -> RecordingRow:
    """What the user has said of them holds for it too."""
    timed = next((each for each in stand_ins if each.start_from == "user"), None)
    if timed and new.start_from != "user":
        new = replace(new, start=timed.start, start_from="user")
    erased_s = merged(each for old in (new, *stand_ins) for each in old.erased_s)
    return replace(
        new, erased_s=erased_s, unheard_s=merged(each for old in stand_ins for each in old.unheard_s)
    )


def _still_there(recording: RecordingRow) -> bool:
    try:
        return recording.source.is_dir() or fingerprint(recording.source) in (recording.id, recording.run)
    except (InputError, OSError):
        return False


def _report_from(report: Callable[[float], None], done_s: float, offset_s: float) -> None:
    report(done_s + offset_s)


def _work_s(source: Source) -> float:
    return source.recording.work_s(source.recording.duration_s)
