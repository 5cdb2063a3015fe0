"""A memory that is always brought up to date before it is read or written."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from egomem.errors import StoreError
from egomem.records import Keyframe, ModelNames, Name, RecordingRow, Span
from egomem.store import erasing, migrations, outdating, schema
from egomem.store.folder import FORMAT, DamageError
from egomem.store.reader import Reader
from egomem.store.writer import Writer

MAX_READS, MAX_FAILED_READS = 20, 3

Result = TypeVar("Result")


class Store(Writer):
    """The first write creates the memory, or migrates one of an earlier format.

    `names_for` gives the models to use, from those that have filled the memory, if any have. With
    `scene`, a memory that goes with another scene model is refused.
    """

    def __init__(
        self, path: Path, names_for: Callable[[ModelNames | None], ModelNames], scene: str | None = None
    ) -> None:
        super().__init__(path)
        self._names_for, self._scene = names_for, scene
        self.new_models = names_for(None)
        with suppress(DamageError):  # it has to be opened to be repaired
            _ = self.models  # so that a memory that cannot be used is refused at once

    @property
    def models(self) -> ModelNames:
        stamp = self.stamp()
        models = self._names_for(ModelNames.in_stamp(stamp)) if stamp else self.new_models
        if self._scene and models.scene != self._scene:
            raise StoreError(
                f"{self.path}: this memory goes with the model {models.scene}, and its vectors cannot be "
                f"mixed with those of {self._scene}. Leave out --model, or name a new folder with --memory."
            )
        return models

    def read(self, job: Callable[[Reader], Result]) -> Result:
        """A job may run models for seconds, so it holds no lock. It runs again if a writer was in its way."""
        self.migrate()
        failures = 0
        for attempt in range(MAX_READS):
            if attempt or self._is_unsettled():
                self._wait_for_writer()
            erasures = self.erasures()
            try:
                with self.explaining("read"):
                    result = job(Reader(self))
            except StoreError:  # tidying up may have removed a file
                failures += not self._was_erased_since(erasures)
                if failures == MAX_FAILED_READS:
                    raise
            else:
                if not self._was_erased_since(erasures):
                    return result
            finally:
                if self._was_erased_since(erasures):
                    self.answers.delete_all()
        raise StoreError(
            f"{self.path}: footage was being forgotten all the while. Try again when that is done."
        )

    def _is_unsettled(self) -> bool:
        return self.erasing.exists() or self.repairing.exists()

    def _was_erased_since(self, erasures: int) -> bool:
        return self._is_unsettled() or self.erasures() != erasures

    def _wait_for_writer(self) -> None:
        """And finish an erasure that was cut short."""
        with self.holding_still("read"):
            if self._is_unsettled():
                self._catch_up()
                self.answers.delete_all()

    @contextmanager
    def holding_still(self, action: str) -> Iterator[None]:
        """Keep writers out, and change nothing."""
        with self.explaining(action), nullcontext() if self.is_read_only else self.lock():
            yield

    def recordings(self) -> list[RecordingRow]:
        return self.read(lambda reader: reader.recordings)

    def names(self) -> list[Name]:
        return list(self.read(Reader.names).values())

    def frames(self, span: Span, *columns: str) -> list[Keyframe]:
        return self.read(lambda reader: reader.frames(span, *columns))

    def in_pieces(self, span: Span, frames: int) -> list[Span]:
        """Each with that many stored frames, but for the last."""
        offsets_s = [frame.offset_s for frame in self.frames(span)]
        pieces = [offsets_s[at : at + frames] for at in range(0, len(offsets_s), frames)]
        return [Span(span.recording, piece[0], piece[-1]) for piece in pieces]

    @property
    def is_up_to_date(self) -> bool:
        """In its format and its models. An upgrade changes the one and then the other."""
        stamp = self.stamp()
        return stamp is None or (stamp["format"] == FORMAT and ModelNames.in_stamp(stamp) == self.models)

    def migrate(self) -> None:
        """Before anything is read, so that only the migrations know of earlier formats."""
        if self.is_up_to_date:
            return
        if self.is_read_only:
            raise StoreError(
                f"{self.path}: an earlier egomem filled this memory, and it cannot be upgraded while it is "
                "read-only. Make it writable, or copy it and name the copy with --memory."
            )
        with self.writing():
            return

    def bring_up_to_date(self, stamp: dict[str, Any]) -> None:
        """Under the write lock."""
        migrations.migrate(self, stamp["format"])
        if ModelNames.in_stamp(stamp) != self.models:
            outdating.outdate(self, self.models)

    def _catch_up(self) -> None:
        if self.repairing.exists():
            raise DamageError(self.path, "a repair has not finished")
        if (stamp := self.stamp()) is None:
            self.create_tables(*schema.TABLES)
            self.update_stamp(format=FORMAT, models=asdict(self.models))  # last: a stamp promises the tables
        else:
            self.bring_up_to_date(stamp)
            erasing.hide(self)
