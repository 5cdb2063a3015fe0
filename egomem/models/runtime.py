"""A model's towers, and running them with ONNX Runtime."""

import threading
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Protocol, Self, TypeVar

import cv2
import numpy as np

from egomem.errors import ModelError
from egomem.models import graphs
from egomem.models.cache import image_graph, loading, model_folder
from egomem.records import Floats, Pixels

TEXT_BATCH = 16

Part = TypeVar("Part")


class Tower(Protocol):
    def __call__(self, *inputs: Any) -> list[Floats]:
        """The first input, and each output, has a row for each picture or text."""

    def preload(self) -> None:
        """Start loading it."""


@dataclass(frozen=True)
class Towers:
    image: Tower
    text: Tower  # which takes a list of texts


class Loaded(Generic[Part]):
    """A part of the model in a folder. It is loaded once, when it is first needed."""

    def __init__(self, folder: Path, load: Callable[[], Part]) -> None:
        self._folder, self._load = folder, load
        self._part: Part | None = None
        self._lock = threading.Lock()

    def get(self) -> Part:
        with self._lock, loading(self._folder):
            if self._part is None:
                self._part = self._load()
            return self._part

    def preload(self) -> None:
        if self._part is None:
            threading.Thread(target=self._get_quietly).start()

    def _get_quietly(self) -> None:
        with suppress(ModelError):  # the first use raises it again
            self.get()


class OnnxTower:
    """Without `threads` it uses every core."""

    def __init__(self, graph: Path, folder: Path, threads: int = 0, *, runs_seldom: bool = False) -> None:
        def load() -> Any:
            options = graphs.session_options(folder)
            options.intra_op_num_threads = threads
            if runs_seldom:  # so that packing its weights would cost more than it saves
                options.add_session_config_entry("session.disable_prepacking", "1")
            return graphs.open_session(graph, options)

        self._session = Loaded(folder, load)

    def preload(self) -> None:
        self._session.preload()

    def __call__(self, *inputs: Any) -> list[Floats]:
        session = self._session.get()
        names = [each.name for each in session.get_inputs()]
        return list(session.run(None, dict(zip(names, inputs, strict=True))))


class ImageTower(OnnxTower):
    """One picture at a time. int8 takes its range from a batch, so one would change another's vector."""

    def __init__(self, name: str, threads: int = 0) -> None:
        super().__init__(image_graph(name), model_folder(name), threads)

    def __call__(self, *inputs: Any) -> list[Floats]:
        (batch, *shared), run = inputs, super().__call__
        outputs = [run(each[None], *shared) for each in batch]
        return [np.concatenate(parts) for parts in zip(*outputs, strict=True)]


class TextTower(OnnxTower):
    """It stays in float32: in int8 its vectors drift enough to change answers."""

    def __init__(self, graph: Path, folder: Path, tokenizer_in: Callable[[Path], Any]) -> None:
        super().__init__(graph, folder, runs_seldom=True)
        self._tokenizer = Loaded(folder, lambda: tokenizer_in(folder))

    def preload(self) -> None:
        super().preload()
        self._tokenizer.preload()

    def __call__(self, *inputs: Any) -> list[Floats]:
        return super().__call__(token_ids(self._tokenizer.get(), *inputs))


def token_ids(tokenizer: Any, texts: list[str]) -> np.ndarray:
    return np.array([tokenizer.encode(text.lower()).ids for text in texts], np.int64)


def padded(tokenizer: Any, length: int, pad_id: int) -> Any:
    tokenizer.enable_truncation(length)
    tokenizer.enable_padding(length=length, pad_id=pad_id)
    return tokenizer


class PictureModel:
    """What the two have in common."""

    def __init__(self, towers: Towers) -> None:
        self.towers = towers

    def embed_texts(self, texts: list[str]) -> Floats:
        batches = (texts[at : at + TEXT_BATCH] for at in range(0, len(texts), TEXT_BATCH))
        return np.concatenate([self.towers.text(batch)[0] for batch in batches])

    def preload(self, *, text: bool = False, image: bool = False) -> None:
        if text:
            self.towers.text.preload()
        if image:
            self.towers.image.preload()

    def with_image_tower(self, image: Tower) -> Self:
        changed = copy(self)
        changed.towers = Towers(image, self.towers.text)
        return changed


def resized(pixels: Pixels, width: int, height: int) -> Pixels:
    shrinks = width * height < pixels.shape[0] * pixels.shape[1]
    interpolation = cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=interpolation))


def normalised(pixels: Pixels, mean: list[float], std: list[float]) -> Floats:
    # As one matrix for OpenCV: NumPy is ten times slower along an axis of three.
    matrix = np.column_stack([np.diag(1 / (255 * np.array(std))), -np.divide(mean, std)])
    return np.asarray(cv2.transform(pixels.astype(np.float32), matrix), np.float32)


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), np.float32)
