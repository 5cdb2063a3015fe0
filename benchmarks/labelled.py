"""The labelled data sets as memories, with model outputs cached so that a second run takes seconds."""

import argparse
import atexit
import hashlib
import json
import shelve
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

import av
import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

from egomem import Memory, Recording
from egomem.models.bundle import Models
from egomem.models.cache import export_folder
from egomem.records import Pixels
from egomem.search.footage import Footage, Stretch
from egomem.store.folder import Folder
from egomem.store.reader import Reader

FIRST_DAY = datetime(2024, 3, 1, 9, tzinfo=UTC)
SLACK_S = 1.0
Case = dict[str, Any]


@dataclass(frozen=True)
class Clips:
    """Clips ingested a day apart, and questions with the offsets at which an answer is right."""

    folder: Path
    memory: Memory
    cases: list[Case]

    def recording(self, case: Case) -> Recording:
        return next(each for each in self.memory.recordings() if each.source.name == case["video"])

    def stretch(self, case: Case, first_s: float = 0.0, last_s: float = 12 * 3600) -> Stretch:
        if case.get("whole_memory"):
            return Stretch()
        start = self.recording(case).start.timestamp()
        return Stretch(start + first_s, start + min(last_s, case["asked_at_s"] or last_s))

    def reference(self, case: Case) -> Pixels:
        """The labelled box of one frame, with a small margin."""
        reference = case["reference"]
        with av.open(str(self.folder / reference["video"])) as container:
            first_s = float(container.streams.video[0].start_time * container.streams.video[0].time_base)
            container.seek(int(reference["at_s"] * av.time_base))
            frame = next(
                each for each in container.decode(video=0) if each.time - first_s >= reference["at_s"]
            )
            picture = frame.to_image().rotate(frame.rotation, expand=True)
        low, high = np.array(reference["box"]).reshape(2, 2)
        margin = 0.05 * (high - low)
        corners = np.concatenate([low - margin, high + margin]).clip(0, 1) * (picture.size * 2)
        return np.asarray(picture.crop(tuple(corners)))


class Data:
    """`root` holds footage/, belongings/, photos/ and instances/, as docs/accuracy.md describes them."""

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
        models = Memory(self.scratch / "footage")._models("cpu")
        store = shelve.open(self.scratch / "outputs")  # noqa: SIM115 (open for as long as the program runs)
        atexit.register(store.close)
        for model in (models.scene, models.regions, models.identity):
            exported = f"{model.name} {(export_folder(model.name) / 'image.onnx').stat().st_mtime}"
            for method in ("embed_pictures", "embed_texts", "detect"):
                if hasattr(model, method):
                    setattr(model, method, _cached(getattr(model, method), store, f"{exported} {method}"))
        return models

    def footage(self, memory: Memory, stretch: Stretch | None = None) -> Footage:
        return Footage(Reader(Folder(memory.path)), stretch or Stretch())

    def clips(self, name: str) -> Clips:
        folder, memory = self.root / name, Memory(self.scratch / name)
        cases = [json.loads(line) for line in (folder / "cases.jsonl").read_text().splitlines()]
        known = {each.source.name for each in memory.recordings() if each.complete}
        for day, video in enumerate(sorted({case["video"] for case in cases if case["video"]})):
            if video not in known:
                memory.ingest(folder / video, start=FIRST_DAY + timedelta(days=day))
        return Clips(folder, memory, cases)

    def album(self, name: str, photos: list[Path], side_px: int = 640) -> Memory:
        """A memory in which photo number n is at offset n."""
        memory = Memory(self.scratch / name)
        if not any(each.complete for each in memory.recordings()):
            with tempfile.TemporaryDirectory() as folder:
                for number, path in enumerate(photos):
                    photo = Image.open(path).convert("RGB")
                    photo.thumbnail((side_px, side_px))
                    photo.save(Path(folder, f"{number}.bmp"))
                memory.ingest(folder, start=FIRST_DAY)
        return memory

    @cached_property
    def photos(self) -> list[Path]:
        return sorted((self.root / "photos/images").glob("*.jpg"))

    @cached_property
    def instances(self) -> list[Path]:
        return sorted((self.root / "instances").glob("*/*.jpg"))


def photo_number(number: int) -> Stretch:
    return Stretch(FIRST_DAY.timestamp() + number, FIRST_DAY.timestamp() + number)


def _cached(method: Callable[..., Any], store: shelve.Shelf[Any], prefix: str) -> Callable[..., Any]:
    def call(inputs: Any, *rest: Any) -> Any:
        digest = hashlib.sha256(f"{prefix} {rest}".encode())
        for each in inputs if isinstance(inputs, list) else [inputs]:
            digest.update(
                each.encode() if isinstance(each, str) else str(each.shape).encode() + each.tobytes()
            )
        if (key := digest.hexdigest()) not in store:
            store[key] = method(inputs, *rest)
        return store[key]

    return call
