"""The optional dependencies."""

import shlex
import sys
from importlib.metadata import requires
from importlib.util import find_spec

from egomem.errors import InputError

_MODULES = {
    "ros": ("rosbags", "mcap", "zstandard"),
    "mcp": ("mcp",),
    "speech": ("faster_whisper",),
    "yolo": ("ultralytics",),
}


def require(extra: str, purpose: str) -> None:
    """Raise an error with the command that installs the extra into this very Python."""
    if not all(map(find_spec, _MODULES[extra])):
        listed = (line.replace('"', "'").partition(";") for line in requires("egomem") or ())
        packages = [package.strip() for package, _, marker in listed if f"extra == '{extra}'" in marker]
        command = shlex.join([sys.executable, "-m", "pip", "install", *packages])
        raise InputError(f"{purpose} needs egomem's extra `{extra}`. Install it with: {command}")
