"""Fetch checkpoints from Hugging Face. A file that was begun goes on from where it stopped."""

import io
import os
import shutil
import ssl
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from huggingface_hub import constants, hf_hub_url, try_to_load_from_cache
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]
from humanize import naturalsize
from tqdm import tqdm

from egomem.errors import ModelError, first_line
from egomem.models.checksums import sha256_of
from egomem.models.graphs import FILLED_BYTES
from egomem.records import Checkpoint, PinnedFile
from egomem.system.access import is_disk_full
from egomem.system.progress import Progress


@dataclass(frozen=True)
class _Wanted:
    checkpoint: Checkpoint
    file: PinnedFile
    path: Path

    @property
    def partial(self) -> Path:
        return self.path.with_name(f"{self.path.name}.partial")

    @property
    def bytes_there(self) -> int:
        return self.partial.stat().st_size if self.partial.exists() else 0

    def is_whole_at(self, path: Path) -> bool:
        return path.exists() and sha256_of(path) == self.file.sha256


def download(checkpoints: Mapping[Path, Checkpoint], progress: Progress) -> None:
    """Bring each checkpoint's files into its folder. Those that are there and whole stay."""
    wanted = [
        _Wanted(each, file, folder / file.name) for folder, each in checkpoints.items() for file in each.files
    ]
    missing = [each for each in wanted if not _is_at_hand(each)]
    if not missing:
        return
    left_bytes = sum(each.file.size_bytes - each.bytes_there for each in missing)
    _check_room(missing[0].path.parent, left_bytes + len(checkpoints) * FILLED_BYTES)
    more = " more" if any(each.bytes_there for each in missing) else ""
    size = naturalsize(left_bytes)
    progress.message(f"Downloading {size}{more} of models from Hugging Face. This happens once.")
    with progress.task("Downloading", sum(each.file.size_bytes for each in missing), "bytes") as report:
        done_bytes = 0
        for each in missing:
            _fetch(each, _bar_calling(report, done_bytes))
            done_bytes += each.file.size_bytes


def _is_at_hand(wanted: _Wanted) -> bool:
    """Where the hub client's own cache has the file, the two share one copy."""
    if wanted.is_whole_at(wanted.path):
        return True
    wanted.path.parent.mkdir(parents=True, exist_ok=True)
    wanted.path.unlink(missing_ok=True)
    with suppress(OSError):  # as from another disk
        checkpoint = wanted.checkpoint
        cached = try_to_load_from_cache(checkpoint.repo, wanted.file.name, revision=checkpoint.revision)
        if isinstance(cached, str) and wanted.is_whole_at(Path(cached)):
            os.link(Path(cached).resolve(), wanted.path)
            wanted.partial.unlink(missing_ok=True)
    return wanted.path.exists()


def _check_room(folder: Path, needed_bytes: int) -> None:
    if (free_bytes := shutil.disk_usage(folder).free) < needed_bytes:
        raise ModelError(
            f"{folder}: the models need {naturalsize(needed_bytes)}, and only "
            f"{naturalsize(free_bytes)} are free. Make room, or set EGOMEM_MODELS to another disk."
        )


def _fetch(wanted: _Wanted, bar: Any) -> None:
    """`hf_hub_download` would begin each attempt from nothing, under a new name."""
    repo, file = wanted.checkpoint.repo, wanted.file
    try:
        with wanted.partial.open("ab") as partial:
            if partial.tell() < file.size_bytes:
                url = hf_hub_url(repo, file.name, revision=wanted.checkpoint.revision)
                http_get(
                    url,
                    partial,
                    resume_size=partial.tell(),
                    expected_size=file.size_bytes,
                    headers=build_hf_headers(),
                    tqdm_class=bar,
                )
    except Exception as error:  # the client raises its own, its HTTP library's and the system's errors
        raise ModelError(
            f"Cannot download {file.name} of the model {repo}: {_explained(error)}, and run the command "
            "again, which goes on from there."
        ) from error
    if not wanted.is_whole_at(wanted.partial):
        wanted.partial.unlink()
        raise ModelError(
            f"The download of {file.name} of the model {repo} came out damaged. Check any proxy, and run the "
            "command again."
        )
    wanted.partial.replace(wanted.path)


def _explained(error: BaseException) -> str:
    """The cause and the way out."""
    host = urlsplit(constants.ENDPOINT).hostname  # without the password that a mirror's address may hold
    causes = list(_causes(error))
    for cause in causes:
        if isinstance(cause, OfflineModeIsEnabled):
            return "HF_HUB_OFFLINE or TRANSFORMERS_OFFLINE forbids it. Unset that"
        if isinstance(cause, HfHubHTTPError):
            status = cause.response.status_code
            is_busy = status == HTTPStatus.TOO_MANY_REQUESTS or status >= HTTPStatus.INTERNAL_SERVER_ERROR
            advice = "Wait a few minutes" if is_busy else "Check HF_TOKEN, HF_ENDPOINT and any proxy"
            return f"{host} answered with HTTP status {status}. {advice}"
        if is_disk_full(cause):
            return "the disk is full. Free some space or set EGOMEM_MODELS"
        if isinstance(cause, OSError) and cause.filename is not None:
            return f"{cause.filename}: {cause.strerror}. Fix that or set EGOMEM_MODELS to another folder"
        if isinstance(cause, ssl.SSLCertVerificationError):
            return f"the certificate of {host} is not trusted. Check the clock and any proxy's SSL_CERT_FILE"
    return f"{host} did not deliver it ({first_line(causes[-1])}). Check the internet connection"


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def _bar_calling(report: Callable[[float], None], done_bytes: int) -> Any:
    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*args, **options | {"file": io.StringIO(), "disable": False, "mininterval": 0})

        def display(self, *args: Any, **options: Any) -> None:
            report(done_bytes + self.n)

    return Bar
