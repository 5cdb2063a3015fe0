"""The folder of models. One counts as prepared only when it is whole, and a damaged one is mended."""

import hashlib
import io
import os
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

from egomem.errors import ModelError, first_line
from egomem.models import checksums, graphs
from egomem.models.catalog import CHECKPOINTS, GRAPHS
from egomem.records import Floats
from egomem.system.lazy import lazy_import
from egomem.system.progress import Progress

if TYPE_CHECKING:
    from egomem.models import download
else:
    download = lazy_import("egomem.models.download")


def cache_folder() -> Path:
    return Path(os.environ.get("EGOMEM_MODELS") or user_cache_path("egomem", appauthor=False) / "models")


def model_folder(name: str) -> Path:
    label = re.sub(r"[^\w.-]+", "-", Path(name).name)
    revision = CHECKPOINTS[name].revision if name in CHECKPOINTS else ""
    return cache_folder() / f"{label}-{_digest(name, revision)}"


def image_graph(name: str) -> Path:
    """With its int8 weights."""
    return graphs.filled_path(GRAPHS[name] / "image.onnx", model_folder(name))


def is_prepared(name: str) -> bool:
    """OpenCLIP keeps the weights of an unpinned model, whose folder here has only vectors."""
    if name not in CHECKPOINTS:
        return os.path.isdir(model_folder(name))  # noqa: PTH112, which raises for a locked folder
    return checksums.match(model_folder(name)) and (name not in GRAPHS or image_graph(name).exists())


def prepare(names: Sequence[str], progress: Progress, convert: Callable[[Path], None] | None = None) -> None:
    """Download what the cache lacks of these models, or has damaged. `convert` gets each one's folder."""

    def missing() -> list[str]:
        return [name for name in names if name in CHECKPOINTS and not is_prepared(name)]

    if not missing():
        return
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        with FileLock(cache_folder() / "lock"):
            _prepare(missing(), progress, convert)  # another process may have done some meanwhile
    except OSError as error:
        raise ModelError(
            f"{cache_folder()}: cannot store the models there ({error.strerror}). "
            "Fix that, or set EGOMEM_MODELS to another folder."
        ) from error


def _prepare(names: list[str], progress: Progress, convert: Callable[[Path], None] | None) -> None:
    for folder in map(model_folder, names):
        checksums.discard(folder)
    download.download({model_folder(name): CHECKPOINTS[name] for name in names}, progress)
    for name in names:
        with loading(folder := model_folder(name)):
            if name in GRAPHS:
                graphs.fill(GRAPHS[name] / "image.onnx", folder)
            if convert:
                convert(folder)
        checksums.record(folder)


def cached_vectors(name: str, texts: list[str], embed: Callable[[list[str]], Floats]) -> Floats:
    """The model's vectors for a fixed list of texts. Those that do not ship are computed on first use."""
    file = f"vectors-{_digest(*texts)}.npz"
    for folder in filter(None, (GRAPHS.get(name), model_folder(name))):
        # An archive has a checksum. Whatever is wrong with it, half written included, it is computed again.
        with suppress(Exception), zipfile.ZipFile(folder / file) as archive:
            return np.asarray(np.load(io.BytesIO(archive.read("vectors.npy"))))
    vectors = embed(texts)
    with suppress(OSError):  # a read-only or full cache only costs time
        model_folder(name).mkdir(parents=True, exist_ok=True)
        np.savez(model_folder(name) / file, vectors=vectors)
    return vectors


@contextmanager
def loading(folder: Path) -> Iterator[None]:
    """Explain that a library refuses the model in that folder."""
    try:
        yield
    except Exception as error:  # these libraries' errors share no base class
        raise ModelError(
            f"{folder}: cannot load the model ({first_line(error)}). If the disk and the memory have room, "
            "it is damaged. Delete that folder, and egomem downloads it again."
        ) from error


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="surrogateescape")).hexdigest()[:10]
