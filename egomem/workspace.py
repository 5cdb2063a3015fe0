"""What the jobs of one `Memory` share: its store, its loaded models, and its running cameras.

This is internal. The command line and the page get it from `memory.workspace_of`.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from egomem.errors import InputError, StoreError
from egomem.models.bundle import Models
from egomem.models.catalog import default_names, scene_model_name
from egomem.models.runtime import choose_device
from egomem.models.sentences import SentenceModel
from egomem.records import Answer, Asked, Erasure, Floats, ModelNames, Offer, Period, Span, spans_in
from egomem.store import Store, purge
from egomem.system.lazy import lazy_import
from egomem.system.progress import Progress
from egomem.system.settings import load_settings
from egomem.system.threads import one_blas_thread

if TYPE_CHECKING:
    from egomem import ingest, learning, search, things, upkeep
else:
    ingest, learning, search, things, upkeep = (
        lazy_import(f"egomem.{name}") for name in ("ingest", "learning", "search", "things", "upkeep")
    )

ALL_TIME = Period()


class Workspace:
    def __init__(self, path: Path, model: str | None, device: str, progress: Progress) -> None:
        scene = scene_model_name(model) if model else None
        self.store = Store(path, default_names(scene), insist=bool(scene))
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
                self._models[names, device] = Models(
                    names, self.progress, device, judged=load_settings().judge
                )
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
            self._experience = self._experience or learning.Experience(
                self.store, self.cameras.retain_when_due, self.cameras.close
            )
        return self._experience

    # Jobs that take several layers

    def ask(self, asked: Asked) -> Answer:
        query = search.Query.of(asked, self.store.names())
        self.catch_up(query.intent.period)
        answer = search.ask(query, self.store, self.models, self.embed_sentence)
        return replace(answer, asked=asked, also=tuple(replace(each, asked=asked) for each in answer.also))

    def pick(self, offer: Offer, number: int | None) -> Answer:
        if offer.asked is None:
            raise InputError("That answer is not one that `ask` gave, so it cannot be asked again.")
        things.pick(offer, number, self.store)
        again = self.ask(offer.asked)
        return next((each for each in again.also if each.key == offer.key), again)

    def catch_up(self, period: Period = ALL_TIME, sort: Sequence[Span] = ()) -> None:
        """Make the objects that the recordings of that time lack, and sort the newest and those of `sort`."""
        self.store.migrate()
        with suppress(StoreError):  # the rows are hidden, so a full disk need not stop a question
            purge(self.store)
        lacking = spans_in((each for each in self.store.recordings() if each.lacks_objects), period)
        with one_blas_thread():
            if ids := [span.recording.id for span in lacking]:
                ingest.backfill(ids, self.store, self.ingest_models(), self.progress)
            things.sort_into_things(sort, self.store, self.ingest_models)
            things.sort_newest(self.store, self.models)

    def warm_up(self) -> None:
        search.warm_up(self.models())
        self.catch_up()

    def judge_ahead(self) -> Iterator[str]:
        self.warm_up()
        return search.judge_ahead(self.store, self.models())

    def player(self, recording_id: str) -> "search.Player":
        return search.Player(self.store, recording_id, upkeep.face_blur(self.models))

    def apply_retention(self) -> tuple[Erasure, int]:
        return upkeep.apply_retention(self.store, self.models, self.progress)

    def commit_steps(self) -> None:
        if self._experience:
            self._experience.commit()
