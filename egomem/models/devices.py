"""Choose where ingest runs the picture models."""

import platform
import shutil
import sys
import threading
from typing import TYPE_CHECKING

from egomem.errors import ModelError
from egomem.system.lazy import lazy_import

if TYPE_CHECKING:
    from egomem.models import gpus
else:
    gpus = lazy_import("egomem.models.gpus")

DEVICES = ("auto", "cpu", "cuda", "mps")

gpu_has_failed = threading.Event()  # as after a suspend. Only a new process can use it again.


def choose_device(wanted: str) -> str:
    """Resolve `auto`, and check that a named GPU works. Without a sign of one, torch is not imported."""
    if wanted.partition(":")[0] not in DEVICES:
        raise ModelError(f"There is no device {wanted!r}. Use one of: {', '.join(DEVICES)}.")
    apple_silicon = sys.platform == "darwin" and platform.machine() == "arm64"
    if wanted == "cpu" or gpu_has_failed.is_set():
        return "cpu"
    if wanted == "auto":
        return gpus.best() if apple_silicon or shutil.which("nvidia-smi") else "cpu"
    if wanted not in gpus.present():
        raise ModelError(f"torch finds no {wanted} device here. Use --device cpu, or install torch for it.")
    gpus.check(wanted)
    return wanted
