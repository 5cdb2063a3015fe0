"""Show pictures in the terminal, where the terminal can.

Terminals differ in where they leave the cursor after a picture, so a row of pictures is sent as one.
"""

import base64
import io
import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from PIL import Image, ImageDraw, ImageFont, ImageOps

MAX_COLUMNS = 60
CLOSEUP_COLUMNS = 14  # five fit in a terminal of 80
_FRAME_HEIGHT_PX = 480
_CLOSEUP_PX = 240
_GAP_PX = 12
_NUMBER_PX = 52
_BACKDROP = (12, 14, 13)
_AMBER = (255, 194, 71)  # the colour of a guess
_GREEN = (91, 214, 147)
_KITTY_CHUNK = 4096


def shows_pictures() -> bool:
    return sys.stdout.isatty() and _protocol(os.environ) is not None


def show_picture(path: Path, beside: Path | None = None) -> None:
    """`beside` is a close-up, which goes to its right."""
    if not shows_pictures():
        return
    if beside is None:
        _send(path.read_bytes(), MAX_COLUMNS)
        return
    with Image.open(path) as image:
        frame = ImageOps.contain(image, (3 * _FRAME_HEIGHT_PX, _FRAME_HEIGHT_PX))
    _show_row([frame, _square(beside, frame.height)], MAX_COLUMNS + CLOSEUP_COLUMNS)


def show_closeup(path: Path | None) -> None:
    if path and shows_pictures():
        _show_row([_square(path, _CLOSEUP_PX)], CLOSEUP_COLUMNS)


def show_numbered(paths: Sequence[Path], first: int = 1, *, guesses: bool = True) -> None:
    """Close-ups, small and side by side, numbered from `first`."""
    if not shows_pictures():
        return
    tiles = [_square(path, _CLOSEUP_PX) for path in paths]
    font = ImageFont.load_default(0.8 * _NUMBER_PX)
    for number, tile in enumerate(tiles, first):
        pen = ImageDraw.Draw(tile)
        pen.rectangle((0, 0, _NUMBER_PX, _NUMBER_PX), _AMBER if guesses else _GREEN)
        pen.text((_NUMBER_PX / 2, _NUMBER_PX / 2), str(number), _BACKDROP, font, anchor="mm")
    _show_row(tiles, CLOSEUP_COLUMNS * len(tiles))


def _protocol(environment: Mapping[str, str]) -> Literal["iterm", "kitty"] | None:
    program, term = environment.get("TERM_PROGRAM", ""), environment.get("TERM", "")
    if "TMUX" in environment or term.startswith(("screen", "tmux")):
        return None
    if program in ("iTerm.app", "WezTerm", "mintty") or "KONSOLE_VERSION" in environment:
        return "iterm"
    if "kitty" in term or "ghostty" in term:
        return "kitty"
    return None


def _send(picture: bytes, columns: int) -> None:
    fitting = min(columns, shutil.get_terminal_size().columns - 4)
    sys.stdout.write(picture_codes(picture, os.environ, fitting))


def _square(path: Path, side_px: int) -> Image.Image:
    with Image.open(path) as image:
        return ImageOps.pad(image.convert("RGB"), (side_px, side_px), color=_BACKDROP)


def _show_row(tiles: Sequence[Image.Image], columns: int) -> None:
    width_px = sum(tile.width + _GAP_PX for tile in tiles) - _GAP_PX
    row = Image.new("RGB", (width_px, tiles[0].height), _BACKDROP)
    left_px = 0
    for tile in tiles:
        row.paste(tile, (left_px, 0))
        left_px += tile.width + _GAP_PX
    jpeg = io.BytesIO()
    row.save(jpeg, "JPEG", quality=90)
    _send(jpeg.getvalue(), columns)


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
