"""The labelled data sets as memories, with model outputs cached so that a second run takes seconds."""

import argparse
import atexit
import hashlib
import json
import pickle
import shelve
import shutil
import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from benchmarks.cutting import cut_out
from benchmarks.home_labels import Home
from benchmarks.verdicts import Case
from egomem import Memory
from egomem.models.bundle import Models
from egomem.models.cache import image_graph
from egomem.models.calibration import Fit
from egomem.models.vocabulary import place_names
from egomem.query.question import understand
from egomem.query.thing import Thing, thing_named
from egomem.records import Period, RecordingRow
from egomem.search.footage import Footage
from egomem.store import Reader

FIRST_DAY = datetime(2024, 3, 1, 9, tzinfo=UTC)
FOLDS = 4  # one for each home
# Each set's folder, and its file of cases.
SETS = {
    "rooms": ("rooms", "cases.jsonl"),
    "footage": ("footage", "cases.jsonl"),
    "handled": ("footage", "handled.jsonl"),
    "office": ("office", "cases.jsonl"),
    "robot": ("robot", "cases.jsonl"),
    "belongings": ("belongings", "cases.jsonl"),
}

_shelf_lock = threading.Lock()  # ingest runs the models on two threads, and a shelf takes one at a time


@dataclass(frozen=True)
class Clips:
    """Clips ingested a day apart, and questions with the offsets at which an answer is right."""

    folder: Path
    memory: Memory
    cases: list[Case]

    def recording(self, case: Case) -> RecordingRow:
        return next(each for each in self.memory.recordings() if each.source.name == case["video"])

    def period(self, case: Case, first_s: float = 0.0, last_s: float = 12 * 3600) -> Period:
        if case.get("whole_memory"):
            return Period()
        start = self.recording(case).start.timestamp()
        return Period(start + first_s, start + min(last_s, case["asked_at_s"] or last_s))

    def fold(self, case: Case) -> int:
        """All cases of one clip or photo are left out of a fit together."""
        return sorted({each["video"] or "" for each in self.cases}).index(case["video"] or "") % FOLDS

    def thing(self, case: Case) -> Thing:
        intent = understand(case["question"], FIRST_DAY, place_names())
        return intent.thing or thing_named(case["question"])

    def reference(self, case: Case) -> Path:
        """A separate photo, or else the labelled box of one frame."""
        reference = case["reference"]
        if isinstance(reference, str):
            return self.folder / reference
        photo = self.memory.path.with_name("reference.png")
        cut_out(self.folder / reference["video"], reference["at_s"], reference["box"]).save(photo)
        return photo


class Data:
    """`root` holds the folders that docs/measurements.md describes."""

    def __init__(self, root: Path, scratch: Path) -> None:
        self.root, self.scratch = root, scratch
        scratch.mkdir(parents=True, exist_ok=True)
        threadpool_limits(1, "blas")

    @staticmethod
    def parser(description: str | None) -> argparse.ArgumentParser:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("data", type=Path, help="folder of the labelled data sets")
        parser.add_argument("scratch", type=Path, help="folder for memories and cached model outputs")
        return parser

    @cached_property
    def models(self) -> Models:
        models = Memory(self.scratch / "rooms")._work.models()
        store = shelve.open(self.scratch / "outputs")  # noqa: SIM115 (open for as long as the program runs)
        atexit.register(store.close)
        for model, name in (models.scene, models.names.scene), (models.regions, models.names.regions):
            for method in ("embed_pictures", "embed_tiles", "embed_texts", "detect"):
                if hasattr(model, method):
                    setattr(
                        model,
                        method,
                        _cached(getattr(model, method), store, f"{image_graph(name).name} {method}"),
                    )
        return models

    def memory_in(self, folder: Path) -> Memory:
        memory = Memory(folder)
        memory._work.models = lambda device="cpu": self.models
        return memory

    def footage(self, memory: Memory, period: Period | None = None) -> Footage:
        memory._store.migrate()
        return Footage(Reader(memory._store), period or Period())

    def clips(self, name: str) -> Clips:
        folder = self.root / SETS[name][0]
        cases = [json.loads(line) for line in (folder / SETS[name][1]).read_text().splitlines()]
        # The handled things are asked of one clip at a time, so their memory may hold other clips too.
        if name == "handled" and not (self.scratch / name).exists():
            shutil.copytree(self.clips("footage").memory.path, self.scratch / name)
        memory = Memory(self.scratch / name)
        known = {each.source.name for each in memory.recordings() if each.complete}
        new = sorted({case["video"] for case in cases if case["video"]} - known)
        for day, video in enumerate(new, start=len(known)):
            memory.ingest(folder / video, start=FIRST_DAY + timedelta(days=day))
        memory._work.models = lambda device="cpu": self.models
        return Clips(folder, memory, cases)

    @cached_property
    def homes(self) -> list[Home]:
        return [Home(each.parent) for each in sorted(self.root.glob("homes/*/labels.json"))]

    def memory_of(self, home: Home) -> Memory:
        memory = self.memory_in(self.scratch / home.folder.name)
        memory.ingest(sorted(home.folder.glob("*.mp4")))
        return memory

    def fits_without(self, fold: int) -> Path:
        """benchmarks/calibrate.py writes it."""
        return self.scratch / f"without-{fold}.json"

    def held_out(self, fold: int) -> dict[str, Fit]:
        return {name: Fit(**each) for name, each in json.loads(self.fits_without(fold).read_text()).items()}


def _cached(method: Callable[..., Any], store: shelve.Shelf[Any], prefix: str) -> Callable[..., Any]:
    def call(inputs: Any, *rest: Any) -> Any:
        digest = hashlib.sha256(prefix.encode() + pickle.dumps(rest))
        for each in inputs if isinstance(inputs, list) else [inputs]:
            digest.update(
                each.encode() if isinstance(each, str) else str(each.shape).encode() + each.tobytes()
            )
        key = digest.hexdigest()
        with _shelf_lock:
            outputs = store.get(key)
        if outputs is None:
            outputs = method(inputs, *rest)
            with _shelf_lock:
                store[key] = outputs
        return outputs

    return call
