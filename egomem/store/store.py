"""A memory that is always brought up to date before it is read or written."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import asdict
from pathlib import Path
from typing import TypeVar

from egomem.errors import StoreError
from egomem.records import Keyframe, ModelNames, Name, Recording, Span
from egomem.store import erasing, migrations, schema
from egomem.store.folder import FORMAT, DamageError
from egomem.store.reader import Reader
from egomem.store.writer import Writer

MAX_READS, MAX_FAILED_READS = 20, 3

Result = TypeVar("Result")


class Store(Writer):
    """The first write creates the memory, for `new_models`, or migrates one of an earlier format.

    With `insist`, a memory that another scene model has filled is refused.
    """

    def __init__(self, path: Path, new_models: ModelNames, *, insist: bool = False) -> None:
        super().__init__(path)
        self.new_models, self._insist = new_models, insist
        with suppress(DamageError):  # it has to be opened to be repaired
            _ = self.models  # so that a memory that cannot be used is refused at once

    @property
    def models(self) -> ModelNames:
        stamp = self.stamp()
        models = ModelNames(**stamp["models"]) if stamp else self.new_models
        if self._insist and models.scene != self.new_models.scene:
            raise StoreError(
                f"{self.path}: this memory was filled by the model {models.scene}, and its vectors cannot be "
                f"mixed with those of {self.new_models.scene}. Leave out --model, or name a new folder with "
                "--memory."
            )
        return models

    def read(self, job: Callable[[Reader], Result]) -> Result:
        """A job may run models for seconds, so it holds no lock. It runs again if a writer was in its way."""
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

    def recordings(self) -> list[Recording]:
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

    def migrate(self) -> None:
        """Format 2 can be read as it is, so there a read-only or full disk stops no question."""
        if self.format() == FORMAT or (self.format() > 1 and self.is_read_only):
            return
        with suppress(StoreError) if self.format() > 1 else nullcontext(), self.writing():
            return

    def _catch_up(self) -> None:
        if self.repairing.exists():
            raise DamageError(self.path, "a repair has not finished")
        if (stamp := self.stamp()) is None:
            self.create_tables(*schema.TABLES)
            self.update_stamp(format=FORMAT, models=asdict(self.models))  # last: a stamp promises the tables
        else:
            migrations.migrate(self, stamp["format"])
            erasing.hide(self)
