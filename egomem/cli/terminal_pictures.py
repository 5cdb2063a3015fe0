"""Show pictures in the terminal, where the terminal can."""

import base64
import io
import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from PIL import Image

MAX_COLUMNS = 110
PX_PER_COLUMN = 14  # at which a sheet's captions are about as large as the terminal's own text
_KITTY_CHUNK = 4096


def shows_pictures() -> bool:
    return sys.stdout.isatty() and _protocol(os.environ) is not None


def show_picture(jpeg: Path) -> None:
    if not shows_pictures():
        return
    data = jpeg.read_bytes()
    with Image.open(io.BytesIO(data)) as image:
        columns = min(image.width // PX_PER_COLUMN, MAX_COLUMNS, shutil.get_terminal_size().columns - 4)
    sys.stdout.write(picture_codes(data, os.environ, columns))


def _protocol(environment: Mapping[str, str]) -> Literal["iterm", "kitty"] | None:
    program, term = environment.get("TERM_PROGRAM", ""), environment.get("TERM", "")
    if "TMUX" in environment or term.startswith(("screen", "tmux")):
        return None
    if program in ("iTerm.app", "WezTerm", "mintty") or "KONSOLE_VERSION" in environment:
        return "iterm"
    if "kitty" in term or "ghostty" in term:
        return "kitty"
    return None


def picture_codes(data: bytes, environment: Mapping[str, str], columns: int) -> str:
    """Empty for a terminal that is not known to show pictures, since it would print the codes."""
    protocol = _protocol(environment)
    if protocol == "iterm":
        encoded = base64.b64encode(data).decode()
        return f"  \x1b]1337;File=inline=1;size={len(data)};width={columns}:{encoded}\a\n"
    if protocol == "kitty":
        return f"  {_kitty_codes(data, columns)}\n"
    return ""


def _kitty_codes(data: bytes, columns: int) -> str:
    png = io.BytesIO()
    with Image.open(io.BytesIO(data)) as image:
        image.save(png, "PNG", compress_level=1)
    encoded = base64.b64encode(png.getvalue()).decode()
    codes = []
    for at in range(0, len(encoded), _KITTY_CHUNK):
        header = f"a=T,f=100,q=2,c={columns}," if at == 0 else ""
        more = int(at + _KITTY_CHUNK < len(encoded))
        codes.append(f"\x1b_G{header}m={more};{encoded[at : at + _KITTY_CHUNK]}\x1b\\")
    return "".join(codes)
