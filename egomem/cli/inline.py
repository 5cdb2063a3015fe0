"""Show a picture in the terminal, where the terminal can."""

import base64
import io
import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

MAX_COLUMNS = 60
_KITTY_CHUNK = 4096


def show_picture(path: Path) -> None:
    if sys.stdout.isatty():
        columns = min(MAX_COLUMNS, shutil.get_terminal_size().columns - 4)
        sys.stdout.write(picture_codes(path, os.environ, columns))


def picture_codes(path: Path, environment: Mapping[str, str], columns: int) -> str:
    """Empty for a terminal that is not known to show pictures, since it would print the codes."""
    program, term = environment.get("TERM_PROGRAM", ""), environment.get("TERM", "")
    if "TMUX" in environment or term.startswith(("screen", "tmux")):
        return ""
    if program in ("iTerm.app", "WezTerm", "mintty") or "KONSOLE_VERSION" in environment:
        data = path.read_bytes()
        encoded = base64.b64encode(data).decode()
        return f"  \x1b]1337;File=inline=1;size={len(data)};width={columns}:{encoded}\a\n"
    if "kitty" in term or "ghostty" in term:
        return f"  {_kitty_codes(path, columns)}\n"
    return ""


def _kitty_codes(path: Path, columns: int) -> str:
    from PIL import Image

    png = io.BytesIO()
    with Image.open(path) as image:
        image.save(png, "PNG", compress_level=1)
    encoded = base64.b64encode(png.getvalue()).decode()
    codes = []
    for at in range(0, len(encoded), _KITTY_CHUNK):
        header = f"a=T,f=100,q=2,c={columns}," if at == 0 else ""
        more = int(at + _KITTY_CHUNK < len(encoded))
        codes.append(f"\x1b_G{header}m={more};{encoded[at : at + _KITTY_CHUNK]}\x1b\\")
    return "".join(codes)
