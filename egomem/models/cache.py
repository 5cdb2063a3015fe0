"""The folder of exported models. An entry appears in it whole, by a rename, or not at all."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

from egomem.errors import ModelError
from egomem.lazy import lazy_import
from egomem.models.catalog import Role
from egomem.progress import Progress
from egomem.records import Floats

if TYPE_CHECKING:
    from egomem.models import download
else:
    download = lazy_import("egomem.models.download")

EXPORT_VERSION = 2  # raise it when an export's inputs or outputs change
REFUSED = 2  # the exit status of an export that has printed a message for the user


def cache_folder() -> Path:
    return Path(os.environ.get("EGOMEM_MODELS") or user_cache_path("egomem", appauthor=False) / "models")


def export_folder(name: str) -> Path:
    label = re.sub(r"[^\w.-]+", "-", Path(name).name)
    return cache_folder() / f"{label}-{_digest(name, str(EXPORT_VERSION))}"


def prepare(names: Mapping[Role, str], progress: Progress) -> None:
    """Download and export those of the models that are not in the cache yet."""
    if all(export_folder(name).is_dir() for name in names.values()):
        return
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        with FileLock(cache_folder() / "lock"):
            missing = {role: name for role, name in names.items() if not export_folder(name).is_dir()}
            download.download_missing(list(missing.values()), progress)
            progress.message("Preparing the models for this computer. This happens once.")
            with progress.task("Preparing", len(missing), "steps") as report:
                for done, (role, name) in enumerate(missing.items(), start=1):
                    _export(role, name)
                    report(done)
    except OSError as error:
        raise ModelError(
            f"{cache_folder()}: cannot store the models there ({error.strerror}). "
            "Free 3 GB, or set EGOMEM_MODELS to another folder."
        ) from error


def cached_vectors(name: str, texts: list[str], embed: Callable[[list[str]], Floats]) -> Floats:
    """The model's vectors for a fixed list of texts, computed on first use."""
    path = export_folder(name) / f"vectors-{_digest(*texts)}.npy"
    if path.exists():
        vectors: Floats = np.load(path)
        return vectors
    vectors = embed(texts)
    partial = path.with_suffix(f".{os.getpid()}.partial.npy")
    try:
        np.save(partial, vectors)
        partial.replace(path)
    except OSError:  # a read-only or full cache only costs time
        partial.unlink(missing_ok=True)
    return vectors


def _export(role: Role, name: str) -> None:
    target = export_folder(name)
    partial = target.with_name(target.name + ".partial")
    shutil.rmtree(partial, ignore_errors=True)  # left by a killed run
    partial.mkdir()
    try:
        command = [sys.executable, "-P", "-m", "egomem.models.export.convert", role, name, str(partial)]
        child = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        if child.returncode == REFUSED and child.stdout.strip():
            raise ModelError(child.stdout.strip())
        if child.returncode:
            cause = (child.stderr.strip().splitlines() or ["the process was stopped"])[-1]
            raise ModelError(
                f"Cannot prepare the model {name}: {cause}\n"
                "It takes about 5 GB of free memory and 3 GB of disk. Free some and try again."
            )
        partial.rename(target)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="surrogateescape")).hexdigest()[:10]
