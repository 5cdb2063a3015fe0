"""The flat. Kitchen, living room and hallway run from west to east; the bedroom is south of the hallway."""

from collections.abc import Callable
from dataclasses import dataclass

import props
from shapes import Material, Object, Vec, arc, box, disc, grain, group, lathe, light, paint, tiles, tube

WIDTH, DEPTH, HEIGHT = 3.4, 3.2, 2.5
ROOMS = {
    "kitchen": (0, 0),
    "living room": (WIDTH, 0),
    "hallway": (2 * WIDTH, 0),
    "bedroom": (2 * WIDTH, -DEPTH),
}


@dataclass
class Thing:
    """A belonging whose whereabouts go into the truth."""

    root: Object
    room: str
    on: str

    def move(self, room: str, on: str, at: Vec) -> None:
        self.room, self.on, self.root.location = room, on, world(room, at)


BELONGINGS: list[tuple[Callable[[], None], str, str, Vec, float]] = [
    (props.keys, "kitchen", "counter", (1.61, 2.76, 0.92), 15),
    (props.red_mug, "kitchen", "counter", (1.83, 2.78, 0.92), -20),
    (props.bottle, "kitchen", "counter", (0.25, 3.0, 0.92), 0),
    (props.blue_mug, "living room", "coffee table", (1.6, 1.72, 0.48), -35),
    (props.book, "living room", "coffee table", (1.36, 1.9, 0.48), 20),
    (props.remote, "living room", "coffee table", (1.88, 1.76, 0.48), -65),
    (props.wallet, "hallway", "console table", (1.8, 2.97, 0.9), -50),
    (props.laptop, "bedroom", "desk", (2.55, 0.42, 0.76), 190),
    (props.phone, "bedroom", "desk", (2.24, 0.52, 0.76), 165),
    (props.glasses, "bedroom", "desk", (2.86, 0.55, 0.76), 200),
]


def world(room: str, at: Vec) -> Vec:
    """Turn a point measured from a room's south-west corner into a point of the flat."""
    return (ROOMS[room][0] + at[0], ROOMS[room][1] + at[1], at[2])


def room_at(x: float, y: float) -> str:
    return next(name for name, (x0, y0) in ROOMS.items() if x0 <= x < x0 + WIDTH and y0 <= y < y0 + DEPTH)


def _shell(wall: str, floor: Material, doors: dict[str, float]) -> None:
    """Floor, ceiling and walls; `doors` says how far anticlockwise along a wall its doorway begins."""
    plaster, white = paint(wall, 0.9), paint("f0ece4")
    box((WIDTH / 2, DEPTH / 2, -0.1), (WIDTH, DEPTH, 0.1), floor, 0.0001)
    box((WIDTH / 2, DEPTH / 2, HEIGHT), (WIDTH, DEPTH, 0.1), white)
    corners = {"S": (0, 0, 0), "E": (WIDTH, 0, 0), "N": (WIDTH, DEPTH, 0), "W": (0, DEPTH, 0)}
    for i, (side, corner) in enumerate(corners.items()):
        length = DEPTH if i % 2 else WIDTH
        spans = [(0, length)]
        with group(corner, 90 * i):
            if side in doors:
                start = doors[side]
                spans = [(0, start), (start + 1, length)]
                box((start + 0.5, 0.01, 2.05), (1, 0.02, HEIGHT - 2.05), plaster)
                box((start + 0.5, 0.02, 2.02), (1.08, 0.04, 0.08), white)
                for x in (start, start + 1):
                    box((x, 0.02, 0), (0.08, 0.04, 2.02), white)
            for low, high in spans:
                box(((low + high) / 2, 0.01, 0), (high - low, 0.02, HEIGHT), plaster)
                box(((low + high) / 2, 0.026, 0), (high - low, 0.014, 0.11), white)


def _table(at: Vec, size: Vec, wood: Material, apron: float = 0.06) -> None:
    width, depth, height = size
    with group(at):
        box((0, 0, height - 0.03), (width, depth, 0.03), wood, 0.008)
        box((0, 0, height - 0.03 - apron), (width - 0.07, depth - 0.07, apron), wood)
        for x in (-1, 1):
            for y in (-1, 1):
                box((x * (width / 2 - 0.045), y * (depth / 2 - 0.045), 0), (0.04, 0.04, height - 0.03), wood)


def _drawer(name: str, at: Vec, front: Material, handle: Material) -> None:
    """A closed drawer that faces -y. To open it, move the object called `name`."""
    inside = grain("c9a574", "e2c79a")
    box((at[0], at[1] + 0.005, at[2] + 0.003), (0.38, 0.001, 0.085), paint("140c08", 1))  # the opening
    with group(at, name=name):
        box((0, 0, 0), (0.4, 0.012, 0.09), front)
        box((0, -0.015, 0.035), (0.08, 0.016, 0.012), handle)
        box((0, 0.166, 0.005), (0.36, 0.32, 0.01), inside)
        for x in (-0.18, 0.18):
            box((x, 0.166, 0.005), (0.012, 0.32, 0.078), inside)


def _framed(at: Vec, width: float, height: float, frame: str, inside: Material) -> None:
    """A picture, window or screen that faces -y."""
    with group(at):
        box((0, 0, 0), (width, 0.03, height), paint(frame, 0.4))
        box((0, -0.015, 0.03), (width - 0.06, 0.004, height - 0.06), inside)


def _kitchen() -> None:
    _shell("ece8dc", tiles(("cfcac0", "bdb8ae", "77736c"), 0.4, 0.4), {"E": 0.5})
    green, steel, black = paint("9db5a4", 0.4), paint("c8cbd0", 0.3, 0.7), paint("141416", 0.2)
    box((1.5, 3.17, 0.9), (3, 0.02, 0.65), tiles(("f6f5f0", "e9ebe6", "8f8f8a"), 0.2, 0.1, upright=True))
    box((1.4, 2.92, 0), (2.76, 0.54, 0.88), paint("56655b"))
    box((1.4, 2.88, 0.88), (2.76, 0.6, 0.04), grain("4a4d52", "5c6066", (25, 25, 25), 0.5))
    for i in range(5):
        x = 0.295 + 0.55 * i
        if i < 4:
            for z, height in ((0.1, 0.58), (0.69, 0.18)):
                box((x, 2.635, z), (0.54, 0.025, height), green)
                box((x, 2.61, z + height - 0.09), (0.2, 0.02, 0.014), steel)
        if i in (0, 2, 3):
            box((x, 3.02, 1.5), (0.54, 0.33, 0.7), green)
            box((x + 0.2, 2.845, 1.55), (0.014, 0.02, 0.16), steel)
    for x in (0.7, 0.99):
        _framed((x, 3.15, 1.35), 0.29, 0.8, "ffffff", paint("cfe6ff", glow=1.1))
    box((0.9, 2.86, 0.92), (0.66, 0.44, 0.006), steel)
    box((0.9, 2.85, 0.921), (0.56, 0.34, 0.006), paint("70757c", 0.3, 0.8))
    disc((0.9, 2.87, 0.927), 0.03, 0.001, black)
    tube((0.9, 2.99, 1.14), [(0, 0.1, -0.22), *((0, y, z) for y, z in arc(0.1, 0, 190))], 0.013, steel)
    with group((2.49, 2.88, 0)):  # the cooker and its hood
        box((0, -0.25, 0.1), (0.54, 0.03, 0.77), steel)
        box((0, -0.27, 0.22), (0.46, 0.01, 0.42), black)
        box((0, -0.29, 0.68), (0.46, 0.025, 0.02), steel)
        box((0, 0, 0.92), (0.54, 0.5, 0.008), black)
        for i in range(4):
            box((0.12 * i - 0.18, -0.275, 0.78), (0.04, 0.03, 0.04), black, 0.014)
            ring = [(x, y, 0) for x, y in arc(0.08)]
            tube((0.26 * (i % 2) - 0.13, 0.24 * (i // 2) - 0.12, 0.93), ring, 0.005, steel)
        lathe((-0.13, 0.12, 0.935), [(0.1, 0), (0.1, 0.12), (0.02, 0.14), (0.02, 0.165)], steel)
        tube((-0.13, 0.12, 1.03), [(0.1, 0, 0), (0.27, -0.06, 0.02)], 0.011, black)
        box((0, 0.06, 1.55), (0.54, 0.46, 0.07), steel)
        box((0, 0.17, 1.62), (0.26, 0.24, 0.88), steel)
    for z, height, handle in ((0.02, 0.68, 0.3), (0.71, 1.15, 0.85)):  # the fridge
        box((3.08, 2.85, z), (0.58, 0.64, height), paint("eceeee", 0.25), 0.025)
        box((2.86, 2.51, handle), (0.022, 0.035, 0.33), steel)
    with group((1.55, 3.09, 0.92), tilt=-10):
        box((0, 0, 0), (0.24, 0.018, 0.32), grain("b88a52", "d8b078"), 0.008)
    light((1.5, 1.7, 2.25), 85, "fff8f0", 0.2)


def _living_room(floor: Material) -> None:
    _shell("d5dbd6", floor, {"W": 1.7, "E": 0.5})
    cloth, oak = paint("85888c", 0.95), grain("b08a58", "d2b07e")
    box((1.6, 1.85, 0), (2.1, 1.5, 0.012), grain("c2b8a4", "e0d8c8", (30, 30, 30), 1))
    with group((1.5, 2.72, 0)):  # the sofa
        box((0, 0, 0.07), (1.9, 0.82, 0.22), cloth, 0.03)
        box((0, 0.34, 0.1), (1.9, 0.18, 0.7), cloth, 0.05)
        for side in (-1, 1):
            box((side * 0.95, 0, 0.07), (0.2, 0.86, 0.56), cloth, 0.06)
            box((side * 0.425, -0.07, 0.29), (0.84, 0.72, 0.16), cloth, 0.05)
            with group((side * 0.425, 0.15, 0.44), tilt=-12):
                box((0, 0, 0), (0.83, 0.18, 0.46), cloth, 0.07)
            with group((side * 0.62, -0.04, 0.45), -side * 18, -22):
                box((0, 0, 0), (0.38, 0.13, 0.36), paint("d9a437" if side > 0 else "e8e0d0", 0.9), 0.06)
    _table((1.6, 1.84, 0), (1.0, 0.52, 0.48), oak)
    with group((3.16, 2.2, 0), -90):  # the television
        box((0, 0, 0.05), (1.25, 0.38, 0.42), oak)
        box((0, 0, 0.47), (0.4, 0.2, 0.015), paint("101012"))
        box((0, 0.03, 0.47), (0.08, 0.03, 0.2), paint("101012"))
        _framed((0, 0, 0.56), 1.1, 0.65, "101012", paint("1a2430", 0.15))
    _framed((1.5, 3.16, 1.15), 1.0, 0.65, "30261c", grain("2c6478", "f0d9a8", (0.3, 0.3, 0.8)))
    props.lamp((0.24, 2.9, 0), 1.4, 6)
    props.plant((2.85, 2.92, 0), 1.0)
    light((1.5, 1.3, 2.25), 80, "fff4e6", 0.2)


def _hallway(floor: Material) -> None:
    _shell("e6d8c0", floor, {"W": 1.7, "S": 1.2})
    walnut, brass, white = grain("5a3620", "8c5c36"), paint("d8b060", 0.3, 0.8), paint("f0ece4")
    _table((1.65, 2.97, 0), (1.0, 0.4, 0.9), walnut, 0.12)
    _drawer("left drawer", (1.42, 2.8, 0.765), walnut, brass)
    _drawer("right drawer", (1.88, 2.8, 0.765), walnut, brass)
    props.lamp((2.03, 3.07, 0.9), 0.36, 2.2)
    props.plant((1.25, 3.06, 0.9), 0.28)
    _framed((1.58, 3.16, 1.25), 0.5, 0.7, "a88440", paint("e8ecec", 0.03, 1, 0))
    with group((3.36, 2.55, 0), -90):  # the front door
        teal = paint("2f5f66", 0.4)
        box((0, 0.01, 0), (1.06, 0.04, 2.12), white)
        box((0, -0.01, 0.01), (0.9, 0.04, 2.03), teal)
        for x in (-0.19, 0.19):
            _framed((x, -0.025, 0.16), 0.28, 0.56, "27525a", teal)
            _framed((x, -0.025, 1.02), 0.28, 0.85, "27525a", paint("e6f0f8", glow=1.0))
        box((0, -0.035, 0.83), (0.28, 0.012, 0.07), brass)
        box((0.39, -0.035, 0.88), (0.045, 0.01, 0.2), brass)
        tube(
            (0.39, -0.03, 1.02), [(0, 0, 0), (0, -0.05, 0), (-0.02, -0.06, 0), (-0.13, -0.06, 0)], 0.01, brass
        )
        box((0, -0.35, 0), (0.8, 0.5, 0.015), grain("7a5528", "a88048", (40, 40, 40), 1))
    box((2.75, 3.17, 1.62), (0.9, 0.025, 0.1), walnut)
    for x in (2.4, 2.6, 2.8, 3.05):
        tube((x, 3.16, 1.66), [(0, 0, 0), (0, -0.06, -0.01), (0, -0.09, 0.05)], 0.007, brass)
    props.coat((2.6, 3.08, 1.67), "b9852e", 0.95)
    props.coat((3.05, 3.08, 1.67), "39465e", 1.1)
    for y in (1.72, 1.86):  # boots
        box((3.17, y, 0), (0.28, 0.1, 0.09), paint("3d2a1c"), 0.04)
        lathe(
            (3.26, y, 0.04),
            [(0.048, 0), (0.046, 0.1), (0.056, 0.3), (0.05, 0.3), (0.04, 0.1)],
            paint("3d2a1c"),
        )
    box((1.6, 2.2, 0), (1.9, 0.7, 0.008), grain("7d3a2c", "9a5440", (20, 20, 20), 1))
    light((1.9, 1.9, 2.25), 70, "ffefda", 0.2)


def _bedroom(floor: Material) -> None:
    _shell("c5cfdf", floor, {"N": 1.2})
    oak, linen = grain("b08a58", "d2b07e"), paint("f2f0ea", 0.9)
    with group((1.0, 1.05, 0)):  # the bed
        box((0, 0, 0.08), (1.46, 2.0, 0.22), oak)
        box((0, -0.99, 0), (1.5, 0.06, 1.05), oak, 0.02)
        box((0, 0, 0.3), (1.4, 1.94, 0.22), linen, 0.06)
        box((0, 0.3, 0.26), (1.52, 1.42, 0.31), paint("6c7fa6", 0.9), 0.07)
        box((0, -0.33, 0.3), (1.54, 0.24, 0.29), linen, 0.06)
        for x in (-0.35, 0.35):
            with group((x, -0.72, 0.55), tilt=-28):
                box((0, 0, 0), (0.62, 0.42, 0.15), linen, 0.07)
    _table((2.55, 0.36, 0), (1.2, 0.62, 0.76), paint("e9e4da", 0.4))
    props.lamp((2.07, 0.18, 0.76), 0.34, 2)
    with group((0, 0.04, 0), 180):
        for x in (-2.4, -2.85):
            _framed((x, 0, 1.15), 0.45, 0.9, "ffffff", paint("cfe6ff", glow=1.1))
    light((1.9, 1.7, 2.25), 70, "fff6ec", 0.2)


def build() -> dict[str, Thing]:
    """Build the flat in the current scene and return its belongings by name."""
    boards = tiles(("b08050", "94663c", "4a3018"), 1.3, 0.12)
    with group(world("kitchen", (0, 0, 0))):
        _kitchen()
    for room, furnish in {"living room": _living_room, "hallway": _hallway, "bedroom": _bedroom}.items():
        with group(world(room, (0, 0, 0))):
            furnish(boards)
    things = {}
    for make, room, on, at, turn in BELONGINGS:
        with group(world(room, at), turn) as root:
            make()
        things[make.__name__.replace("_", " ")] = Thing(root, room, on)
    return things
