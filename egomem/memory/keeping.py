"""Looking after a memory: its clocks, what it forgets, and its health."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, astuple, replace
from datetime import UTC, datetime, timedelta, tzinfo

from egomem.errors import EgomemError, InputError, StoreError
from egomem.memory.arguments import PathLike, Time, time_range
from egomem.memory.base import Base
from egomem.query.times import parse_duration, parse_time, parse_zone
from egomem.records import REGROUP, Erasure, Health, Recording, Retention
from egomem.store.folder import size_of

MAX_RETAINED = 10_000  # days or gigabytes


class Keeping(Base):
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
        note: str | None = None,
        name: str | None = None,
        confirm: Callable[[Erasure], bool] | None = None,
    ) -> Erasure:
        """Erase a recording, a time range or that range of that recording; or a note by its id; or a name.

        A time range takes its notes with it, and a recording those of its speech. `confirm` is shown what
        would go, and can keep it by returning False. Returns what went, for good.
        """
        from egomem.store.erase import erase, finish_erasing
        from egomem.store.notes import read_notes
        from egomem.store.selection import between, notes_with

        if older_than is not None:
            if before is not None or (age := parse_duration(older_than)) < timedelta():
                raise InputError("--older-than takes an age such as 30d, and stands in place of --before.")
            before = datetime.now(UTC) - age
        by_time = recording is not None or after is not None or before is not None
        if by_time + (note is not None) + (name is not None) != 1:
            raise InputError(
                "Say what to forget: a recording or a time (--after, --before, --older-than), or --note, or "
                "--name."
            )
        if self._folder.erasing.exists():
            finish_erasing(self._writer())
        notes, keys = self._read(read_notes), list[str]()
        if name is not None:
            erasure, keys = self._taught_as(name)
        elif note is not None:
            if not (erasure := Erasure(notes=tuple(each for each in notes if each.id == note))):
                raise InputError(f"{note}: the memory has no such note. `egomem notes` shows the ids.")
        else:
            first, last = time_range(after, before)
            spans = between(self.recordings() if recording is None else self._named(recording), first, last)
            erasure = Erasure(
                tuple(spans), notes_with(notes, spans, (first, last) if recording is None else None)
            )
        if not erasure or (confirm and not confirm(erasure)):
            return Erasure()
        erase(self._writer(), erasure.spans, erasure.notes, keys)
        if not any(REGROUP in dict(each.passes_s) for each in self.recordings()):  # which can take hours
            with suppress(EgomemError):  # the erasure is done, and the next question would try again
                self._backfill()
        return erasure

    def _taught_as(self, name: str) -> tuple[Erasure, list[str]]:
        """Its photos, and the sightings that were rejected for it."""
        from egomem.query.thing import thing_named
        from egomem.store.taught import key_of

        named = thing_named(name)
        keys = (
            [key_of(kind, words) for words in (named.phrase, named.words) for kind in ("thing", "place")]
            if named
            else []
        )
        tables = "names", "rejections"
        if not named or not self._read(
            lambda reader: any(reader.rows(each, ["key"], key) for each in tables for key in keys)
        ):
            raise InputError(f"{name}: nothing has been taught by that name. `egomem teach` lists the names.")
        return Erasure(names=(named.words,)), keys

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
            sources_offline=sum(not (each.live or os.path.exists(each.source)) for each in recordings),  # noqa: PTH110
            memory_bytes=size_of(self.path),
            models_bytes=size_of(cache_folder()),
            free_bytes=shutil.disk_usage(
                next(each for each in (self.path, *self.path.parents) if each.exists())
            ).free,
            retention=self.retention,
            problems=tuple(problems),
        )
