"""Fetch a checkpoint from Hugging Face. This is the only place where egomem uses the network."""

import io
import ssl
from collections.abc import Callable, Iterator
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled
from tqdm import tqdm

from egomem.errors import ModelError, first_line
from egomem.models.catalog import CHECKPOINTS
from egomem.models.checksums import sha256_of
from egomem.records import Checkpoint
from egomem.system.access import is_disk_full
from egomem.system.progress import Progress


def download_missing(names: list[str], progress: Progress) -> None:
    wanted = [CHECKPOINTS[name] for name in names if name in CHECKPOINTS]
    wanted = [checkpoint for checkpoint in dict.fromkeys(wanted) if cached_folder(checkpoint) is None]
    if wanted:
        size_gb = sum(checkpoint.size_mb for checkpoint in wanted) / 1000
        progress.message(f"Downloading {size_gb:.1f} GB of models from Hugging Face. This happens once.")
    for checkpoint in wanted:
        _fetch(checkpoint, progress)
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
    """Return the checkpoint's folder, once its weights have been checked."""
    folder = cached_folder(checkpoint) or _fetch(checkpoint, progress)
    weights = folder / checkpoint.files[-1]
    if sha256_of(weights) != checkpoint.weights_sha256:
        raise ModelError(
            f"{weights.resolve()}: this download of {checkpoint.repo} is damaged. "
            "Delete the file, and egomem downloads it again."
        )
    return folder


def _fetch(checkpoint: Checkpoint, progress: Progress) -> Path:
    """The hub client moves a file into the folder only once it is whole."""
    paths = []
    try:
        with progress.task(checkpoint.repo, checkpoint.size_mb * 1e6, "bytes") as report:
            for name in checkpoint.files:
                bar = _bar_calling(report)
                path = hf_hub_download(checkpoint.repo, name, revision=checkpoint.revision, tqdm_class=bar)
                paths.append(path)
    except Exception as error:  # the client raises its own, its HTTP library's and the system's errors
        raise ModelError(
            f"Cannot download the model {checkpoint.repo} ({checkpoint.size_mb} MB): {_explained(error)}, "
            "and run the command again. After this one download egomem works offline."
        ) from error
    return Path(paths[0]).parent


def _explained(error: BaseException) -> str:
    """The cause and the way out. The client wraps most causes in an error that blames the connection."""
    host = urlsplit(constants.ENDPOINT).hostname  # without the password that a mirror's address may hold
    causes = list(_causes(error))
    for cause in causes:
        if isinstance(cause, OfflineModeIsEnabled):
            return "HF_HUB_OFFLINE or TRANSFORMERS_OFFLINE forbids it. Unset that"
        if isinstance(cause, HfHubHTTPError):
            status = cause.response.status_code
            return f"{host} answered with HTTP status {status}. {_advice_for(status)}"
        if is_disk_full(cause):
            return f"the disk of {constants.HF_HUB_CACHE} is full. Free some space or set HF_HOME"
        if isinstance(cause, OSError) and cause.filename is not None:
            return f"{cause.filename}: {cause.strerror}. Fix that or set HF_HOME to another folder"
        if isinstance(cause, ssl.SSLCertVerificationError):
            return f"the certificate of {host} is not trusted. Check the clock and any proxy's SSL_CERT_FILE"
    return f"{host} did not deliver it ({first_line(causes[-1])}). Check the internet connection"


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def _advice_for(status: int) -> str:
    if status == HTTPStatus.TOO_MANY_REQUESTS or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return "Wait a few minutes"
    return "Check HF_TOKEN, HF_ENDPOINT and any proxy"


def _bar_calling(report: Callable[[float], None]) -> Any:
    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*args, **options | {"file": io.StringIO(), "disable": False})

        def display(self, *args: Any, **options: Any) -> None:
            report(self.n)

    return Bar
