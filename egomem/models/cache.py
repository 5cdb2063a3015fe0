"""The folder of exported models. An entry appears whole or not at all, and a damaged one is made again."""

import hashlib
import io
import os
import re
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import humanize
import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

from egomem.errors import ModelError, first_line
from egomem.models import checksums
from egomem.models.catalog import PREPARING_S, Role, names_by_role
from egomem.records import Floats, ModelNames
from egomem.system.lazy import lazy_import
from egomem.system.progress import Progress

if TYPE_CHECKING:
    from egomem.models import download
else:
    download = lazy_import("egomem.models.download")

EXPORT_VERSION = 3  # raise it when an export's inputs or outputs change
REFUSED = 2  # the exit status of an export that has printed a message for the user


def cache_folder() -> Path:
    return Path(os.environ.get("EGOMEM_MODELS") or user_cache_path("egomem", appauthor=False) / "models")


def export_folder(name: str) -> Path:
    label = re.sub(r"[^\w.-]+", "-", Path(name).name)
    return cache_folder() / f"{label}-{_digest(name, str(EXPORT_VERSION))}"


def present_models(names: ModelNames) -> dict[str, bool]:
    """For each model that a memory needs, whether the cache has it."""
    return {name: export_folder(name).is_dir() for name in names_by_role(names).values()}


def is_prepared(name: str) -> bool:
    folder = export_folder(name)
    return os.path.isdir(folder) and checksums.match(folder)  # noqa: PTH112, which raises for a locked folder


def prepare(names: Mapping[Role, str], progress: Progress, for_later: Iterable[str] = ()) -> None:
    """Download and export those of the models that are not in the cache yet, or are damaged there.

    If any is, the models that will be needed later are downloaded along with it.
    """
    if all(map(is_prepared, names.values())):
        return
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        with FileLock(cache_folder() / "lock"):
            missing = {role: name for role, name in names.items() if not is_prepared(name)}
            for folder in filter(Path.exists, map(export_folder, missing.values())):
                progress.message(f"{folder}: the model is damaged, so it is prepared again.")
            later = [name for name in for_later if not is_prepared(name)]
            download.download_missing(list(dict.fromkeys([*missing.values(), *later])), progress)
            _export_all(missing, progress)
    except OSError as error:
        raise ModelError(
            f"{cache_folder()}: cannot store the models there ({error.strerror}). "
            "Free 5 GB, or set EGOMEM_MODELS to another folder."
        ) from error


def cached_vectors(name: str, texts: list[str], embed: Callable[[list[str]], Floats]) -> Floats:
    """The model's vectors for a fixed list of texts, computed on first use."""
    path = export_folder(name) / f"vectors-{_digest(*texts)}.npz"
    # An archive has a checksum. Whatever is wrong with it, half written included, it is computed again.
    with suppress(Exception), zipfile.ZipFile(path) as archive:
        return np.asarray(np.load(io.BytesIO(archive.read("vectors.npy"))))
    vectors = embed(texts)
    with suppress(OSError):  # a read-only or full cache only costs time
        np.savez(path, vectors=vectors)
    return vectors


@contextmanager
def loading(path: Path) -> Iterator[None]:
    """Explain a file or folder of the cache that its library refuses."""
    try:
        yield
    except Exception as error:  # these libraries' errors share no base class
        folder = cache_folder() / path.relative_to(cache_folder()).parts[0]
        raise ModelError(
            f"{path}: cannot load the model ({first_line(error)}). It is probably damaged. "
            f"Delete {folder}, and egomem prepares it again."
        ) from error


def _export_all(names: Mapping[Role, str], progress: Progress) -> None:
    if not names:  # another process has done it meanwhile
        return
    done_s, total_s = 0.0, sum(PREPARING_S[role] for role in names)
    progress.message(
        "Preparing the models for this computer. This happens once, and takes about "
        f"{humanize.naturaldelta(total_s)} on two cores."
    )
    with progress.task("Preparing", total_s, "seconds") as report:
        for role, name in names.items():
            _export(role, name)
            report(done_s := done_s + PREPARING_S[role])


def _export(role: Role, name: str) -> None:
    target = export_folder(name)
    partial = target.with_name(target.name + ".partial")
    shutil.rmtree(partial, ignore_errors=True)  # left by a killed run
    fresh = partial / "fresh"
    fresh.mkdir(parents=True)
    try:
        command = [sys.executable, "-P", "-m", "egomem.models.convert", role, name, str(fresh)]
        child = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        if child.returncode == REFUSED and child.stdout.strip():
            raise ModelError(child.stdout.strip())
        if child.returncode:
            cause = (child.stderr.strip().splitlines() or ["the process was stopped"])[-1]
            raise ModelError(
                f"Cannot prepare the model {name}: {cause}\n"
                "It takes up to 4 GB of free memory and 2 GB of disk. Free some and try again. "
                "If there is enough, its download may be damaged: delete that from HF_HOME."
            )
        checksums.record(fresh)
        with suppress(FileNotFoundError):
            target.rename(partial / "damaged")
        fresh.rename(target)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="surrogateescape")).hexdigest()[:10]
