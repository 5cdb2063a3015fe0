"""Draw an answer as one picture: the boxed frame, and numbered close-ups with their rooms and times."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from egomem import pictures
from egomem.records import Answer, Box, ListedThing, Moment, Pixels, Sighting
from egomem.records.shown import MAX_CLOSEUPS, later_number, worth_showing
from egomem.system.clock import local_zone

Colour = tuple[int, int, int]

BACKDROP, INK = (12, 14, 13), (235, 239, 236)
CLOSEUP_PX, LINE_PX, FONT_PX, GAP_PX = 230, 31, 23, 12
TILE_HEIGHT_PX = CLOSEUP_PX + 2 * LINE_PX
MAX_FRAME_WIDTH_PX = 800
# Pillow's own font has little beyond ASCII, and a room may be named in any script.
_SYSTEM_FONTS = "Arial Unicode.ttf", "DejaVuSans.ttf", "NotoSans-Regular.ttf", "segoeui.ttf"


@dataclass(frozen=True)
class Tile:
    picture: Path
    badge: str
    colour: Colour  # of the badge
    captions: tuple[str, ...] = ()  # at most two lines
    box: Box | None = None  # the part of the picture to show, if not all


def sheet_of(answer: Answer) -> Pixels | None:
    """None if there is nothing to show."""
    shown = worth_showing(answer)
    if not shown:
        return None
    if answer.understood.handled:
        return sheet_of_things(
            [each for each in shown.values() if isinstance(each, ListedThing)], with_frames=True
        )
    tiles = [_tile(number, shown[number], answer) for number in list(shown)[:MAX_CLOSEUPS]]
    tiles[1:1] = [_afterwards(each, shown[1]) for each in shown[1].afterwards] if answer.sightings else []
    if answer.subjects:
        subject = answer.subjects[0]
        tiles.append(Tile(subject.image, "your photo", INK, box=subject.box))

    if answer.sightings:
        rows = 2 if len(tiles) <= 8 else 3
        grid = _grid(tiles, columns=math.ceil(len(tiles) / rows))
        size = MAX_FRAME_WIDTH_PX, max(grid.height, 2 * TILE_HEIGHT_PX)
        parts = [ImageOps.contain(_read(answer.sightings[0].image), size, Image.Resampling.BILINEAR), grid]
    else:
        parts = [_grid(tiles, columns=max(3, len(tiles)))]
    return np.asarray(_titled(parts, *_title(answer, len(shown))))


def sheet_of_things(things: Sequence[ListedThing], *, with_frames: bool) -> Pixels:
    """Each one's clearest view, and `with_frames` beside it the frame in which it was last seen."""
    tiles = []
    for number, thing in enumerate(things, 1):
        where, when = thing.place or "room unknown", _date_and_time(thing.time)
        captions = (
            (thing.name or "no name yet", when) if with_frames else (thing.name or "no name yet", where)
        )
        tiles.append(Tile(thing.clearest or thing.image, str(number), pictures.ANSWER_COLOUR, captions))
        if with_frames:
            spot = thing.inside or thing.on or ("in a hand" if thing.in_hand else "")
            tiles.append(Tile(thing.image, f"{number}: last seen", INK, (where, spot)))
    title = "What you seem to have handled" if with_frames else "Things, as last seen"
    return np.asarray(_titled([_grid(tiles, columns=6 if len(tiles) <= 24 else 10)], title, INK))


def _afterwards(moment: Moment, sighting: Sighting) -> Tile:
    badge = f"{(moment.time - sighting.time).total_seconds():.0f} s later"
    return Tile(
        moment.image,
        badge,
        INK,
        (moment.place or "room unknown", f"{moment.open} open" if moment.open else ""),
    )


def _tile(number: int, sighting: Sighting, answer: Answer) -> Tile:
    if number == later_number(answer):
        badge, colour = f"{number}: later?", pictures.GUESS_COLOUR
    elif answer.status != "seen" or number > len(answer.sightings):
        badge, colour = f"{number}: guess", pictures.GUESS_COLOUR
    elif number > 1 and answer.understood.which != "all":
        badge, colour = f"{number}: earlier", INK
    else:
        badge, colour = str(number), pictures.ANSWER_COLOUR
    captions = sighting.place or "room unknown", _date_and_time(sighting.time)
    return Tile(sighting.closeup or sighting.image, badge, colour, captions)


def _date_and_time(time: datetime) -> str:
    """Never "today", since a picture outlasts the day."""
    now = datetime.now(local_zone())
    time = time.astimezone(now.tzinfo)
    day = f"{time:%a} {time.day} {time:%b}" if time.year == now.year else f"{time.day} {time:%b %Y}"
    return f"{day}, {time:%H:%M}"


def _title(answer: Answer, count: int) -> tuple[str, Colour]:
    if not answer.sightings:
        return "Only guesses, and probably something else", pictures.GUESS_COLOUR
    if answer.understood.cannot_answer:
        return "Not an answer: only the closest view", pictures.GUESS_COLOUR
    if answer.status != "seen":
        return "Not sure: these are only guesses", pictures.GUESS_COLOUR
    if count > MAX_CLOSEUPS:
        return f"The newest {MAX_CLOSEUPS} of {count}", INK
    return "The frame shows number 1", INK


def _titled(parts: list[Image.Image], title: str, colour: Colour) -> Image.Image:
    top_px = LINE_PX + 2 * GAP_PX
    width_px = GAP_PX + sum(part.width + GAP_PX for part in parts)
    sheet = Image.new("RGB", (width_px, top_px + max(part.height for part in parts) + GAP_PX), BACKDROP)
    _write(sheet, title, (GAP_PX, GAP_PX), colour, width_px - 2 * GAP_PX)
    left_px = GAP_PX
    for part in parts:
        sheet.paste(part, (left_px, top_px))
        left_px += part.width + GAP_PX
    return sheet


def _grid(tiles: Sequence[Tile], columns: int) -> Image.Image:
    across_px, down_px = CLOSEUP_PX + GAP_PX, TILE_HEIGHT_PX + GAP_PX
    rows = math.ceil(len(tiles) / columns)
    grid = Image.new("RGB", (columns * across_px - GAP_PX, rows * down_px - GAP_PX), BACKDROP)
    for index, tile in enumerate(tiles):
        row, column = divmod(index, columns)
        grid.paste(_drawn(tile), (column * across_px, row * down_px))
    return grid


def _drawn(tile: Tile) -> Image.Image:
    picture = _read(tile.picture)
    if tile.box:
        picture = Image.fromarray(pictures.crop(np.asarray(picture), tile.box))
    drawn = Image.new("RGB", (CLOSEUP_PX, TILE_HEIGHT_PX), BACKDROP)
    drawn.paste(ImageOps.pad(picture, (CLOSEUP_PX, CLOSEUP_PX), Image.Resampling.BILINEAR, BACKDROP))
    badge_px = round(_own_font().getlength(tile.badge)) + 2 * GAP_PX
    drawn.paste(tile.colour, (0, 0, badge_px, LINE_PX))
    _write(drawn, tile.badge, (GAP_PX, 0), BACKDROP, CLOSEUP_PX)
    for line, caption in enumerate(tile.captions):
        _write(drawn, caption, (0, CLOSEUP_PX + line * LINE_PX), INK, CLOSEUP_PX)
    return drawn


def _write(picture: Image.Image, text: str, corner_xy: tuple[int, int], colour: Colour, room_px: int) -> None:
    """One line, cut short where it would not fit."""
    font = _own_font() if text.isascii() else _system_font()
    line = kept = " ".join(text.split())
    while font.getlength(line) > room_px:
        kept = kept[:-1]
        line = f"{kept}..."
    left_px, top_px = corner_xy
    ImageDraw.Draw(picture).text((left_px, top_px + LINE_PX / 2), line, colour, font, anchor="lm")


def _read(path: Path) -> Image.Image:
    if not path.exists():  # the disk was full
        return Image.new("RGB", (CLOSEUP_PX, CLOSEUP_PX), BACKDROP)
    with Image.open(path) as image:
        return image.convert("RGB")


@cache
def _own_font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(FONT_PX)


@cache
def _system_font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    for name in _SYSTEM_FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, FONT_PX)
    return _own_font()
