"""Fetch a checkpoint from Hugging Face. This is the only place where egomem uses the network."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tqdm import tqdm

from egomem.errors import ModelError
from egomem.models.catalog import CHECKPOINTS, Checkpoint
from egomem.progress import Progress


def download_missing(names: list[str], progress: Progress) -> None:
    wanted = [CHECKPOINTS[name] for name in names if name in CHECKPOINTS]
    wanted = [checkpoint for checkpoint in wanted if cached_folder(checkpoint) is None]
    if wanted:
        size_gb = sum(checkpoint.size_mb for checkpoint in wanted) / 1000
        progress.message(f"Downloading {size_gb:.1f} GB of models from Hugging Face. This happens once.")
    for checkpoint in wanted:
        download(checkpoint, progress)
    for name in names:
        if name not in CHECKPOINTS and not Path(name).is_absolute():
            progress.message(f"OpenCLIP will download {name} unless it has it already.")


def cached_folder(checkpoint: Checkpoint) -> Path | None:
    """The folder that holds all of the checkpoint's files, if they have been downloaded."""
    paths = [
        try_to_load_from_cache(checkpoint.repo, name, revision=checkpoint.revision)
        for name in checkpoint.files
    ]
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None


def download(checkpoint: Checkpoint, progress: Progress) -> Path:
    """Return the checkpoint's folder. The hub client moves a file there only once it is whole."""
    if folder := cached_folder(checkpoint):
        return folder
    paths = []
    try:
        with progress.task(checkpoint.repo, checkpoint.size_mb * 1e6, "bytes") as report:
            for name in checkpoint.files:
                bar = _bar_calling(report)
                path = hf_hub_download(checkpoint.repo, name, revision=checkpoint.revision, tqdm_class=bar)
                paths.append(path)
    except Exception as error:  # the client raises its own, its HTTP library's and the system's errors
        if isinstance(error, OSError) and error.errno is not None and error.filename is not None:
            cause = f"{error.filename}: {error.strerror}. Fix that"
        else:
            cause = "huggingface.co did not deliver it. Connect to the internet"
        raise ModelError(
            f"Cannot download the model {checkpoint.repo} ({checkpoint.size_mb} MB): {cause} "
            "and run the command again. After this one download egomem works offline."
        ) from error
    return Path(paths[0]).parent


def _bar_calling(report: Callable[[float], None]) -> Any:
    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*args, **options | {"file": io.StringIO(), "disable": False})

        def display(self, *args: Any, **options: Any) -> None:
            report(self.n)

    return Bar
