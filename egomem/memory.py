"""`Memory`, the one public object. Each method checks its arguments and hands the job to a layer below.

>>> memory = Memory("path/to/memory")
>>> memory.ingest("walk.mp4")
>>> memory.ask("where are my keys").to_dict()
"""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from platformdirs import user_data_path

from egomem import records
from egomem.errors import EgomemError, IngestError, InputError
from egomem.query.times import parse_day, parse_duration, parse_period, parse_time, parse_zone, time_or_now
from egomem.records import Answer, Erasure, IngestReport, Note, Recording, Retention, Sighting
from egomem.system.clock import local_zone, now
from egomem.system.lazy import lazy_import
from egomem.system.progress import Progress
from egomem.system.settings import load_settings
from egomem.system.threads import one_blas_thread

if TYPE_CHECKING:
    from egomem import ingest, learning, notes, search, things, upkeep, wording, workspace
    from egomem.ingest import Feed
    from egomem.search import explaining
else:
    ingest, learning, notes, search, things, upkeep, wording, workspace = (
        lazy_import(f"egomem.{name}")
        for name in ("ingest", "learning", "notes", "search", "things", "upkeep", "wording", "workspace")
    )
    explaining = lazy_import("egomem.search.explaining")

PathLike = str | os.PathLike[str]
Time = datetime | str

MAX_RETAINED = 10_000  # days or gigabytes


class Memory:
    """One memory folder. It is created by the first thing that is stored.

    `path` defaults to `EGOMEM_MEMORY`, then to the settings, then to the user's data folder. `model` names
    the OpenCLIP scene model of a new memory. `device` is where ingest runs the models. Threads may share one.
    """

    def __init__(
        self,
        path: PathLike | None = None,
        *,
        model: str | None = None,
        device: str = "auto",
        progress: Progress | None = None,
    ) -> None:
        path = path or os.environ.get("EGOMEM_MEMORY") or load_settings().memory
        path = path or user_data_path("egomem", appauthor=False) / "memory"
        folder = Path(os.path.normpath(Path(path).expanduser().absolute()))
        self._work = workspace.Workspace(folder, model, device, progress or Progress())
        self._store = self._work.store

    @property
    def path(self) -> Path:
        return self._store.path

    # Remembering

    def ingest(
        self,
        paths: PathLike | Iterable[PathLike],
        *,
        start: Time | None = None,
        tz: str | tzinfo | None = None,
        local_header: bool = False,
        speed: float | None = None,
        gpx: PathLike | None = None,
        poses: PathLike | None = None,
        up: str | None = None,
        topics: str | Sequence[str] = (),
        speech: bool = False,
        detector: PathLike | None = None,
        quality: str = "balanced",
        again: bool = False,
        dry_run: bool = False,
        by_folder: bool = False,
    ) -> IngestReport:
        """Remember videos, photos, bags and folders of them, but not what is there already or was forgotten.

        `tz` is the zone of the camera's clock, where a file does not say, and with `local_header` also that
        of the date in a video's header. `speed` is the real seconds in a second of video. `up` is the axis
        of `poses` that points up. `speech` and `detector` also apply to recordings that are there already.
        `again` brings forgotten footage back, and erases what is now excluded. With `by_folder`, named photos
        of one folder are one recording. If some files fail, it does the rest and raises `IngestError`.
        """
        zone = parse_zone(tz or load_settings().zone)
        began = None if start is None else parse_time(start, zone)
        work = self._work
        hints = ingest.hints_from(zone, began, speed, _path(gpx), _path(poses), topics)
        hints = replace(hints, local_header=local_header, up=up, by_folder=by_folder)
        passes = partial(
            ingest.Passes, speech, _path(detector), work.device, work.embed_sentence, work.progress
        )
        run = ingest.Run(
            self._store,
            ingest.quality_named(quality),
            work.ingest_models,
            work.excluder.privacy(),
            work.progress,
        )
        with one_blas_thread():
            report = run.ingest(_paths(paths), hints, passes if speech or detector else None, again, dry_run)
        if not dry_run:
            work.upgrade(sort=[each.stored for each in report.added])
        if not dry_run and report.recordings and self.retention != Retention():
            expired, thinned = work.apply_retention()
            frames = {each.id: each.frames for each in self.recordings()}
            added = tuple(replace(each, frames=frames.get(each.id, 0)) for each in report.added)
            report = replace(report, added=added, expired=expired, thinned=thinned)
            work.catch_up()
        if report.failures:
            raise IngestError(report)
        return report

    def watch(
        self,
        folder: PathLike,
        *,
        tz: str | tzinfo | None = None,
        local_header: bool = False,
        speech: bool = False,
        detector: PathLike | None = None,
        quality: str = "balanced",
        settle_s: float = 20,
    ) -> Iterator[IngestReport]:
        """While this is iterated, ingest each file in a folder once it has not changed for `settle_s`."""
        ingest.quality_named(quality)  # so that a mistake is told before a file arrives
        zone = parse_zone(tz or load_settings().zone)
        add = partial(self.ingest, tz=zone, local_header=local_header, speech=speech, detector=detector)
        for files in ingest.settled_files(_file(folder), settle_s, self._work.progress):
            try:
                yield add(files, quality=quality, by_folder=True)
            except IngestError as error:
                yield error.report

    def observe(
        self,
        frame: Any,
        *,
        time: Time | float | None = None,
        pose: records.Pose | dict[str, Any] | None = None,
        gps: records.LatLon | None = None,
        camera: str = "camera",
        action: Any = None,
        reward: float | None = None,
        done: bool | None = None,
        state: Any = None,
    ) -> Recording:
        """Remember one frame, an RGB or grey array or a Pillow image. It can be asked about at once.

        `time` is now by default, and a number is seconds since 1970. The frames that one `Memory` object is
        given for one `camera` are one recording.

        With any of the last four it is also a step: the `action` that was taken from this frame, its
        `reward`, and whether it ended the episode. With a `state` vector the frame may be None.
        """
        when = time_or_now(time)
        remember = partial(self._work.cameras.observe, str(camera), frame, when, pose, gps)
        if all(each is None for each in (action, reward, done, state)):
            return remember()
        step = learning.checked_step(self._state(frame, state), action, reward, done)
        return self._work.experience.add(step, str(camera), when, None if frame is None else remember)

    def feed(self, camera: str = "camera", *, quality: str = "balanced", queue: int = 8) -> "Feed":
        """Like `observe`, for a loop that cannot wait: `feed.put(frame)` returns at once.

        At most `queue` frames wait to be stored, and `feed.report` says how many were dropped. Use it in a
        `with` block, or call `feed.close()`.
        """
        return self._work.cameras.feed(str(camera), ingest.quality_named(quality), queue)

    def follow(self, camera: str | int, *, quality: str = "balanced") -> Iterator[Recording]:
        """Remember a webcam, by its number, or a stream, by its URL. Yields after each stored frame."""
        yield from self._work.cameras.follow(str(camera), ingest.quality_named(quality), self._work.progress)

    # Asking

    def ask(
        self,
        question: str | None = None,
        *,
        image: Any = None,
        box: Sequence[float] | None = None,
        after: Time | None = None,
        before: Time | None = None,
        all: bool = False,
        near: Sequence[float] | None = None,
        radius: float | None = None,
        explain: str | None = None,
        recording: PathLike | Recording | None = None,
        limit: int | None = None,
        kind: str | None = None,
    ) -> Answer:
        """When and where a thing, an activity or a place was last seen, or with `all` each time.

        `image` is one or more photos of a thing: paths, RGB arrays or Pillow images. `box` marks it in the
        first, as left, top, right, bottom, in fractions or pixels of the upright photo. Words beside a photo
        say which thing in it is meant. `near` is an x and a y, and keeps to frames that were taken within
        `radius` metres of there. `explain` is the address of an OpenAI-compatible server, which is sent the
        answer's pictures.

        `recording` searches only that one. `limit` is how many sightings and candidates to give together.
        `kind` says that the words are an "object", an "activity" or a "scene".
        """
        server = explaining.Server(explain) if explain else None
        period = parse_period(after, before)
        asked = records.Asked(
            question or "",
            photos=tuple(str(each) if isinstance(each, Path) else each for each in _photos(image)),
            box=None if box is None else tuple(map(float, box)),
            after=period.after.isoformat() if period.after else None,
            before=period.before.isoformat() if period.before else None,
            every=all,
            near=None if near is None else tuple(map(float, near)),
            radius=radius,
            recording_ids=None if recording is None else self._ids_of(recording),
            limit=limit,
            kind=kind,
        )
        answer = self._work.ask(asked)
        if server is None:
            return answer
        return wording.with_text(server.explained(question or "", answer, self._work.progress), now())

    def pick(self, answer: Answer | records.Offer, number: int | None) -> Answer:
        """Say which of an answer's numbered pictures shows the thing, or with None that none does.

        That holds for the question from now on. Returns its new answer.
        """
        return self._work.pick(records.Offer.of(answer) if isinstance(answer, Answer) else answer, number)

    def understand(self, question: str) -> records.Understood:
        """How `ask` would read a question. Nothing is searched."""
        return search.intent_of(question, self.names()).understood()

    def warm_up(self) -> None:
        """Load the models now, so that the first question does not wait for them."""
        self._work.warm_up()

    def things(
        self,
        place: str | None = None,
        after: Time | None = None,
        before: Time | None = None,
        *,
        handled: bool = False,
    ) -> "list[records.ListedThing]":
        """Where everything is: the last sighting of each thing, with taught ones first.

        With `handled`, only what was in the wearer's hand, newest first.
        """
        period = parse_period(after, before)
        spans = records.spans_in(self._store.recordings(), period)
        self._work.catch_up(period, sort=records.newest_piece(spans, search.LISTED_FRAMES))
        return search.list_things(place, period, self._store, self._work.models, handled_only=handled)

    def timeline(self, day: date | str | None = None, *, digest: bool = True) -> records.Timeline:
        """One day as episodes and notes, by default the last that has any. Its digest takes some seconds."""
        wanted, zone = parse_day(day, now()) if isinstance(day, str) else day, local_zone()
        self._work.catch_up(search.whole_day(wanted, zone) if wanted else workspace.ALL_TIME)
        with one_blas_thread():
            found = self._store.read(partial(search.timeline, wanted, zone, self._work.models))
            return search.with_digest(found, zone, self._store, self._work.models) if digest else found

    def clip(self, sighting: Sighting, path: PathLike) -> Path:
        """Save a sighting as an MP4, from its video, or from the stored frames when that is gone."""
        target = _file(path)
        self.player(sighting.recording_id).cut_sighting(sighting, target, self.progress)
        return target

    # Telling

    def note(
        self, text: str, *, at: Time | None = None, importance: int = 5, kind: str = "observation"
    ) -> Note:
        """Store words. `kind` is observation, action or reflection, and `importance` is from 1 to 10."""
        return notes.write(self._store, text, time_or_now(at), kind, importance, self._work.embed_sentence)

    def notes(
        self,
        *,
        kind: str | None = None,
        after: Time | None = None,
        before: Time | None = None,
        limit: int | None = None,
    ) -> list[Note]:
        """Newest first. Listing a note does not count as recalling it."""
        return notes.listed(self._store, kind, parse_period(after, before), limit)

    def recall(
        self, question: str, *, kind: str | None = None, limit: int | None = 5
    ) -> list[records.Recalled]:
        """The most relevant, recent and important notes, best first. Each then counts as recent again."""
        return notes.recall(self._store, question, kind, limit, now(), self._work.embed_sentence)

    def teach(
        self,
        name: str,
        photos: Any = (),
        *,
        box: Sequence[float] | None = None,
        place: bool = False,
        at: Time | float | None = None,
        recording: PathLike | None = None,
    ) -> list[records.Subject]:
        """Make a name mean the very thing, or place, that the photos show. Returns the part used of each.

        Teaching a name again adds to its photos. `box` marks the thing in the first photo. In place of
        photos, `at` names the place where the camera was: at that time, or that offset of `recording`.
        """
        paths, models = _photos(photos), self._work.models
        if (at is not None and (paths or box is not None or not place)) or (recording and at is None):
            raise InputError("--at names the place of a moment. Give it with --place, and with no photo.")
        if place and box is not None:
            raise InputError("A place is the whole photo. Leave out --box.")
        with one_blas_thread():
            if at is not None:
                moment = partial(upkeep.moment, self._store, os.fspath(recording) if recording else None, at)
                self._work.catch_up(search.taught_from(*moment()))
                return search.teach_moment(name, *moment(), self._store, models)
            if place:
                return search.teach_place(name, paths, self._store, models)
            return search.teach_thing(name, paths, box, self._store, models)

    def confirm(
        self,
        object_id: str,
        name: str | None = None,
        *,
        replace: bool | Callable[[records.Name], bool] = False,
    ) -> records.Name:
        """Say that an object is yours, so that its picture teaches the name. Returns the name that was used.

        `object_id` is a sighting's, or its beginning. Without a name, it gets that of its kind. A new name
        for a named thing renames it. If the name has so far meant another thing, it now means both, or with
        `replace` only this one. A function there is called with that name, to decide.
        """
        self._work.catch_up()
        with one_blas_thread():
            return things.confirm(object_id, name, replace, self._store, self._work.models)

    def corrections(self) -> list[records.Correction]:
        """All that has been taught, picked and rejected, newest first."""
        return self._store.read(things.corrections)

    def undo(self, correction_id: str | None = None) -> records.Correction:
        """Take a correction back, by default the last. Returns it."""
        return things.undo(correction_id, self._store)

    def names(self) -> list[records.Name]:
        """What has been taught."""
        return self._store.names()

    def reject(self, object_id: str, *, undo: bool = False) -> None:
        """Say that an object is not yours, so that no question offers it. `undo` takes that back."""
        if not isinstance(object_id, str):
            raise InputError("Give a sighting's `object_id`. To say no to an answer, use pick(answer, None).")
        self._work.catch_up()
        things.disown(object_id, self._store, undo=undo)

    # Learning

    def replay(self, n: int, seed: int | None = None) -> records.Transitions:
        """Transitions, drawn uniformly: arrays of states, actions, rewards, next_states and dones."""
        return self._work.experience.replay(n, seed)

    def action_values(self, frame: Any = None, k: int = 11, *, state: Any = None) -> dict[int, float]:
        """For each action, its best return from this state, or else the mean of the `k` nearest states'."""
        return self._work.experience.action_values(self._state(frame, state), k)

    def novelty(self, frame: Any = None, k: int = 10, *, state: Any = None, camera: str = "camera") -> float:
        """How unlike the `k` nearest states of the current episode this one is. Ask before observing it."""
        return self._work.experience.novelty(self._state(frame, state), k, str(camera))

    def export(self, folder: PathLike, per_class: int | None = None) -> records.Exported:
        """Write taught and confirmed things as an Ultralytics data set, with `per_class` views of each."""
        self._work.upgrade()
        with one_blas_thread():
            return learning.export_things(
                _file(folder), per_class, self._store, self._work.models, self._work.progress
            )

    # Looking after it

    def recordings(self) -> list[Recording]:
        """What is remembered, oldest first."""
        return list(self._store.recordings())

    def upgrade(self) -> None:
        """Describe again all footage that an earlier model described, newest first. It can be stopped."""
        self._work.upgrade()

    def retime(
        self,
        recording: PathLike,
        *,
        start: Time | None = None,
        shift: timedelta | str | None = None,
        tz: str | tzinfo | None = None,
    ) -> list[Recording]:
        """Correct the clock of a recording, or of all in a folder. Nothing is embedded again.

        The earliest begins at `start`, or all move by `shift`.
        """
        return list(upkeep.retime(self._store, os.fspath(recording), start, shift, parse_zone(tz)))

    def forget(
        self,
        recording: PathLike | None = None,
        *,
        after: Time | None = None,
        before: Time | None = None,
        older_than: timedelta | str | None = None,
        note: str | None = None,
        name: str | None = None,
        kind: str | None = None,
        confirm: Callable[[Erasure], bool] | None = None,
    ) -> Erasure:
        """Erase a recording, a photo, a time range or that range of a recording; or a note's id; or a name.

        A time range takes its notes with it, and a recording those of its speech. `confirm` is shown what
        would go, and can keep it by returning False. Returns what went, for good. `kind` is "thing" or
        "place", for a name that is both.
        """
        if older_than is not None:
            if before is not None or (age := parse_duration(older_than)) < timedelta():
                raise InputError("--older-than takes an age such as 30d, and stands in place of --before.")
            before = datetime.now(UTC) - age
        self._work.commit_steps()
        named = None if recording is None else os.fspath(recording)
        erased = upkeep.forget(self._store, named, parse_period(after, before), note, name, kind, confirm)
        upgrading = any(each.is_upgrading for each in self._store.recordings())
        if erased.spans and not upgrading:  # which would keep the user waiting
            with suppress(EgomemError):  # the erasure is done, and the next question would try again
                self._work.catch_up()
        return erased

    @property
    def retention(self) -> Retention:
        return self._store.retention()

    def retain(
        self, *, days: float | None = None, gigabytes: float | None = None, thin_after: float | None = None
    ) -> None:
        """From the next ingest on, forget the oldest footage beyond these limits. With none, keep all.

        Footage that is over `thin_after` days old keeps only the last sighting of each thing.
        """
        if not all(limit is None or 0 < limit <= MAX_RETAINED for limit in (days, gigabytes, thin_after)):
            raise InputError(f"Days and gigabytes must be above 0 and at most {MAX_RETAINED}.")
        self._store.set_retention(Retention(days, gigabytes, thin_after))

    def pause(self, length: timedelta | str | None = None) -> None:
        """Store nothing that is recorded from now on, for that long or until `resume`."""
        upkeep.pause(self._store, length)

    def resume(self) -> None:
        upkeep.pause(self._store, timedelta())

    def backup(self, path: PathLike) -> None:
        """Write a consistent copy to a new file. An ingest may be running."""
        self._work.commit_steps()
        upkeep.back_up(self._store, _file(path), self._work.progress)

    def restore(self, path: PathLike) -> None:
        """Check a backup, and make this memory of it. The folder must be new or empty."""
        upkeep.restore(self._store, _file(path), self._work.progress)

    def health(self, *, repair: bool = False, discard: bool = False) -> records.Health:
        """The models, the device, the disk and any damage.

        `repair` first keeps all that can be read, and `discard` deletes what earlier repairs have set aside.
        """
        return upkeep.health_of(self._store, self._work.device, repair, discard)

    # For the terminal, the page and MCP. The manual does not show these, so they may change.

    @property
    def progress(self) -> Progress:
        return self._work.progress

    @progress.setter
    def progress(self, progress: Progress) -> None:
        self._work.progress = progress

    @property
    def last_offer(self) -> records.Offer:
        """The numbered pictures that the terminal showed last."""
        try:
            return records.Offer.from_dict(json.loads(self._store.answers.last_answer()))
        except (ValueError, KeyError, TypeError):
            raise InputError("There is no answer to pick from. Ask first: egomem ask THING") from None

    @last_offer.setter
    def last_offer(self, offer: records.Offer) -> None:
        self._store.answers.save_last_answer(json.dumps(asdict(offer)).encode())

    def note_pick(self, offer: records.Offer, number: int | None) -> None:
        """Like `pick`, for a caller that asks again by itself."""
        things.pick(offer, number, self._store)

    def show(self, offered: records.Offered) -> Sighting:
        return self._store.read(partial(search.shown_again, offered, self._work.models()))

    def sheet_of(self, listed: Sequence[records.ListedThing], *, with_frames: bool) -> Path:
        sheet = search.sheet_of_things(listed, with_frames=with_frames)
        return self._store.answers.save_picture("things", sheet)

    def picture_of(self, correction_id: str) -> records.Pixels | None:
        return self._store.read(partial(things.picture_of, correction_id))

    def player(self, recording_id: str) -> "search.Player":
        return search.Player(self._store, recording_id, upkeep.face_blur(self._work.models))

    def checked_places(self, names: Sequence[str]) -> list[str]:
        return list(upkeep.checked_places(names, self._store))

    def versions(self) -> dict[str, int]:
        """Numbers that rise with every erasure, and with every change to a table."""
        tables = "recordings", "notes", "names", "rejections"
        return {"erasures": self._store.erasures()} | {
            each: self._store.latest_version(each) for each in tables
        }

    def warm_up_notes(self) -> None:
        self._work.embed_sentence("")

    @property
    def uploads(self) -> Path:
        return self._store.uploads

    @contextmanager
    def uploading(self) -> Iterator[None]:
        """Create the memory's folder, and explain any failure to write to it."""
        with self._store.explaining("write to"):
            self._store.create()
            yield

    def _ids_of(self, recording: PathLike | Recording) -> tuple[str, ...]:
        name = recording.id if isinstance(recording, Recording) else os.fspath(recording)
        return tuple(each.id for each in upkeep.recordings_named(self._store, name))

    def _state(self, frame: Any, state: Any) -> records.Floats:
        if frame is None and state is None:
            raise InputError("Give a frame, or a vector as the state.")
        return learning.checked_state(self._work.cameras.scene_of(frame) if state is None else state)


def _paths(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    named = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if "" in named:  # a Path would take it for the current folder
        raise InputError("A file name is empty. Give the path of a file or a folder.")
    if any(re.match(r"[a-zA-Z]{3,}:/", os.fspath(path)) for path in named):
        # The address is not shown, since it may hold a password.
        raise InputError(
            "An address is not a file. Download it first, or follow a camera with: egomem watch URL"
        )
    return [Path(path) for path in named]


def _photos(given: Any) -> list[Any]:
    """Each as a path, or as a Pillow image of its own. An array can be iterated, but is one photo."""
    is_one = isinstance(given, str | bytes) or hasattr(given, "__array__") or not isinstance(given, Iterable)
    photos = () if given is None else [given] if is_one else given
    return [_file(each) if isinstance(each, str | os.PathLike) else search.own_copy(each) for each in photos]


def _file(path: PathLike) -> Path:
    return _paths(path)[0].expanduser().absolute()


def _path(path: PathLike | None) -> Path | None:
    return None if path is None else _file(path)
