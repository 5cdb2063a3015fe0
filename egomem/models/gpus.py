"""Which GPUs can run the models. It needs torch alone, and not the slower libraries of the models."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache

import torch

from egomem.errors import ModelError, first_line

NEEDED_BYTES = 1_500_000_000  # two towers of 0.4 GB each, their half-precision copies, and a batch

_mps = threading.RLock()


@cache  # or the models, once they are loaded, would make their own GPU look too full
def best() -> str:
    """The first GPU that works and has room, else the CPU."""
    for device in present():
        with suppress(ModelError):
            check(device)
            if _has_room(device):
                return device
    return "cpu"


def present() -> list[str]:
    """The device names that torch lists, the best first."""
    numbered = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    nvidia = ["cuda", *numbered] if numbered else []
    return [*nvidia, "mps"] if torch.backends.mps.is_available() else nvidia


@cache
def check(device: str) -> None:
    """torch also lists a card that its build has no code for, or whose driver is too old. So try it."""
    with running_on(device), warnings.catch_warnings(action="ignore"):
        _trial(device)


@contextmanager
def running_on(device: str) -> Iterator[None]:
    """Around all work on a device. MPS crashes the process when two threads use it at once."""
    with _mps if device == "mps" else nullcontext():
        try:
            yield
        except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
            if device == "cpu":
                raise
            raise ModelError(
                f"The device {device} cannot run the models ({first_line(error)}). "
                "Use --device cpu, free its memory, or install a torch and a driver that suit it."
            ) from error


def half_precision(device: str) -> torch.autocast:
    """On CUDA only."""
    return torch.autocast("cuda", torch.float16, enabled=device.startswith("cuda"))


def _trial(device: str) -> None:
    """A convolution, a product and attention, as in the towers. Each may come from another library."""
    with torch.inference_mode(), half_precision(device):
        pixels = torch.ones(8, 8, 8, 8, device=device)
        tokens = torch.nn.functional.conv2d(pixels, pixels, padding="same") @ pixels
        torch.nn.functional.scaled_dot_product_attention(tokens, tokens, tokens).cpu()


def _has_room(device: str) -> bool:
    if device == "mps":  # it shares the computer's memory
        return True
    with running_on(device):
        free_bytes, _ = torch.cuda.mem_get_info(device)
    return free_bytes >= NEEDED_BYTES
