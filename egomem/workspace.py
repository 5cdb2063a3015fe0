"""What the jobs of one `Memory` share: its store, its loaded models, and its running cameras."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from egomem import wording
from egomem.errors import InputError, StoreError
from egomem.models.bundle import Models
from egomem.models.catalog import names_for, scene_model_name
from egomem.models.devices import choose_device
from egomem.models.sentences import SentenceModel
from egomem.records import (
    Answer,
    Asked,
    Erasure,
    Floats,
    ModelNames,
    Offer,
    Period,
    Span,
    newest_piece,
    spans_in,
)
from egomem.store import Reader, Store, purge
from egomem.system.lazy import lazy_import
from egomem.system.progress import Progress
from egomem.system.threads import one_blas_thread

if TYPE_CHECKING:
    from egomem import ingest, learning, search, things, upkeep
else:
    ingest, learning, search, things, upkeep = (
        lazy_import(f"egomem.{name}") for name in ("ingest", "learning", "search", "things", "upkeep")
    )

ALL_TIME = Period()
UPGRADED_FRAMES = 300  # the newest of its time, for which a question waits


class Workspace:
    def __init__(self, path: Path, model: str | None, device: str, progress: Progress) -> None:
        scene = scene_model_name(model) if model else None
        self.store = Store(path, partial(names_for, wanted_scene=scene), scene)
        self.device, self.progress = device, progress
        self._models: dict[tuple[ModelNames, str], Models] = {}
        self._sentences: SentenceModel | None = None
        self._cameras: ingest.Cameras | None = None
        self._experience: learning.Experience | None = None
        self._loading = threading.RLock()

    # Each of these is loaded once, when it is first needed.

    def models(self, device: str = "cpu") -> Models:
        """Questions always run on the CPU."""
        names, device = self.store.models, choose_device(device)
        with self._loading:
            if (names, device) not in self._models:
                self._models[names, device] = Models(names, self.progress, device)
        return self._models[names, device]

    def ingest_models(self) -> Models:
        return self.models(self.device)

    def embed_sentence(self, text: str) -> Floats:
        with self._loading:
            self._sentences = self._sentences or SentenceModel(self.store.models.notes, self.progress)
        return self._sentences.embed(text)

    @cached_property
    def excluder(self) -> "upkeep.Excluder":
        return upkeep.Excluder(self.store, self.ingest_models)

    @property
    def cameras(self) -> "ingest.Cameras":
        with self._loading:
            self._cameras = self._cameras or ingest.Cameras(
                self.store, self.ingest_models, self.excluder.privacy, self.apply_retention
            )
        return self._cameras

    @property
    def experience(self) -> "learning.Experience":
        with self._loading:
            if self._experience is None:
                self.describe_again(
                    self.store.read(_undescribed_steps)
                )  # their states may be frames' vectors
                self._experience = learning.Experience(
                    self.store, self.cameras.retain_when_due, self.cameras.close
                )
        return self._experience

    # Jobs that take several layers

    def ask(self, asked: Asked) -> Answer:
        query = search.Query.of(asked, self.store.names())
        listed = newest_piece(spans_in(self.store.recordings(), query.intent.period), search.LISTED_FRAMES)
        self.catch_up(query.intent.period, sort=listed if query.intent.handled else ())
        answer = search.ask(query, self.store, self.models, self.embed_sentence)
        answer = replace(answer, asked=asked, also=tuple(replace(each, asked=asked) for each in answer.also))
        return wording.with_text(answer, wording.now())

    def pick(self, offer: Offer, number: int | None) -> Answer:
        if number and offer.is_a_list:
            return self._pick_listed(offer, number)
        if offer.asked is None:
            raise InputError("That answer is not one that `ask` gave, so it cannot be asked again.")
        things.pick(offer, number, self.store)
        again = self.ask(offer.asked)
        return next((each for each in again.also if each.key == offer.key), again)

    def _pick_listed(self, offer: Offer, number: int) -> Answer:
        """The thing is then what its name on the list means."""
        picked = offer.listed[number - 1] if number <= len(offer.listed) else None
        if not (picked and picked.name and picked.object_id):
            raise InputError(
                f'Number {number} has no name to pick it for. Name it: egomem confirm {number} --as "my keys"'
            )
        things.confirm(picked.object_id, picked.name, True, self.store, self.models)
        return self.ask(Asked(picked.name, kind="object"))

    def catch_up(self, period: Period = ALL_TIME, sort: Sequence[Span] = ()) -> None:
        """Make the vectors that a question about that time needs, and sort the newest objects and `sort`."""
        self.store.migrate()
        with suppress(StoreError):  # the rows are hidden, so a full disk need not stop a question
            purge(self.store)
        with one_blas_thread():
            with suppress(StoreError):  # a question then embeds the photos itself
                things.describe_examples(self.store, self.models)
            spans = [span for span in spans_in(self.store.recordings(), period) if span.recording.frames]
            self.describe_again(newest_piece(spans, UPGRADED_FRAMES))
            if ids := [span.recording.id for span in spans if span.recording.has_orphans]:
                ingest.describe_orphans(ids, self.store, self.ingest_models(), self.progress)
            things.sort_into_things(sort, self.store, self.ingest_models)
            things.sort_newest(self.store, self.models)

    def upgrade(self, sort: Sequence[Span] = ()) -> None:
        """Like `catch_up`, for all footage, however long that takes."""
        self.describe_again([each.stored for each in self.store.recordings()])
        self.catch_up(sort=sort)

    def describe_again(self, spans: Sequence[Span]) -> None:
        if any(span.overlap(part) for span in spans for part in span.recording.undescribed):
            with one_blas_thread():
                ingest.describe_again(spans, self.store, self.ingest_models().side_by_side, self.progress)

    def warm_up(self) -> None:
        search.warm_up(self.models())
        self.catch_up()

    def apply_retention(self) -> tuple[Erasure, int]:
        return upkeep.apply_retention(self.store, self.models, self.progress)

    def commit_steps(self) -> None:
        if self._experience:
            self._experience.commit()


def _undescribed_steps(reader: Reader) -> list[Span]:
    return [each.stored for each in reader.recordings if each.is_upgrading and reader.step_offsets(each)]
