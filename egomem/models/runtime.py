"""Run an exported model with ONNX Runtime. On a GPU, torch_models.py stands in for its image tower."""

import json
import platform
import shutil
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from egomem.errors import ModelError
from egomem.models.cache import export_folder, loading
from egomem.records import Floats, Pixels
from egomem.system.lazy import lazy_import

if TYPE_CHECKING:
    from egomem.models.export import gpus
else:
    gpus = lazy_import("egomem.models.export.gpus")
onnxruntime = lazy_import("onnxruntime")
tokenizers = lazy_import("tokenizers")

Tower = Callable[..., list[Floats]]

DEVICES = ("auto", "cpu", "cuda", "mps")
TEXT_BATCH = 16

gpu_has_failed = threading.Event()  # as after a suspend. Only a new process can use it again.


def choose_device(wanted: str) -> str:
    """Resolve `auto`, and check that a named GPU works. Without a sign of one, torch is not imported."""
    if wanted.partition(":")[0] not in DEVICES:
        raise ModelError(f"There is no device {wanted!r}. Use one of: {', '.join(DEVICES)}.")
    apple_silicon = sys.platform == "darwin" and platform.machine() == "arm64"
    if wanted == "cpu" or gpu_has_failed.is_set():
        return "cpu"
    if wanted == "auto" and not apple_silicon and not shutil.which("nvidia-smi"):
        return "cpu"
    if wanted == "auto":
        return gpus.best()
    if wanted not in gpus.present():
        raise ModelError(f"torch finds no {wanted} device here. Use --device cpu, or install torch for it.")
    gpus.check(wanted)
    return wanted


class OnnxTower:
    """Loads its file when it is first called. Without `threads` it uses every core."""

    def __init__(self, name: str, file: str, threads: int = 0) -> None:
        self._path, self._threads = export_folder(name) / file, threads
        self._session: Any = None
        self._lock = threading.Lock()

    def load(self) -> Any:
        with self._lock:
            if self._session is None:
                self._session = self._open()
            return self._session

    def preload(self) -> None:
        if self._session is None:
            threading.Thread(target=self._load_quietly).start()

    def _load_quietly(self) -> None:
        with suppress(ModelError):  # the first call raises it again
            self.load()

    def _open(self) -> Any:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.intra_op_num_threads = self._threads
        # Spinning threads of one idle model would take the cores from the next, and from the decoder.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        if self._path.stem == "text":  # a question runs it once: packing its weights costs more than it saves
            options.add_session_config_entry("session.disable_prepacking", "1")
        with loading(self._path):
            return onnxruntime.InferenceSession(self._path, options, providers=["CPUExecutionProvider"])

    def __call__(self, *inputs: np.ndarray) -> list[Floats]:
        session = self.load()
        names = [each.name for each in session.get_inputs()]
        outputs: list[Floats] = session.run(None, dict(zip(names, inputs, strict=True)))
        return outputs


class Exported:
    """What the models have in common: towers, a tokenizer and settings in one cache folder."""

    def __init__(self, name: str, image_tower: Tower | None = None) -> None:
        self.name = name
        self._image = image_tower or OnnxTower(name, "image.onnx")
        self._text = OnnxTower(name, "text.onnx")

    @cached_property
    def _settings(self) -> dict[str, Any]:
        with loading(path := export_folder(self.name) / "settings.json"):
            return dict(json.loads(path.read_text()))

    @cached_property
    def _tokenizer(self) -> Any:
        with loading(path := export_folder(self.name) / "tokenizer.json"):
            return tokenizers.Tokenizer.from_file(str(path))

    def _token_ids(self, texts: list[str]) -> np.ndarray:
        return np.array([self._tokenizer.encode(text.lower()).ids for text in texts], np.int64)

    def embed_texts(self, texts: list[str]) -> Floats:
        ids = self._token_ids(texts)
        batches = [self._text(ids[at : at + TEXT_BATCH])[0] for at in range(0, len(ids), TEXT_BATCH)]
        return np.concatenate(batches)

    def _run_squashed(self, pictures: list[Pixels]) -> list[Floats]:
        """The image tower's outputs for pictures that are each resized to its square."""
        size, mean, std = (self._settings[name] for name in ("size", "mean", "std"))
        batch = np.stack([normalised(resized(each, size, size), mean, std) for each in pictures])
        return self._run(np.ascontiguousarray(batch.transpose(0, 3, 1, 2)))

    def _run(self, batch: Floats, *shared: np.ndarray) -> list[Floats]:
        if not isinstance(self._image, OnnxTower):
            with suppress(ModelError):
                return self._image(batch, *shared)
            self._image = OnnxTower(self.name, "image.onnx")  # so that an ingest goes on with the CPU
        # int8 takes its range from the whole batch, so that one picture would change another's vector.
        outputs = [self._image(each[None], *shared) for each in batch]
        return [np.concatenate(parts) for parts in zip(*outputs, strict=True)]

    def preload(self, *, text: bool = False, image: bool = False) -> None:
        if text:
            self._text.preload()
        if image and isinstance(self._image, OnnxTower):
            self._image.preload()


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
