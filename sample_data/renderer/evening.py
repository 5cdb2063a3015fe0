"""Render evening.mp4 and evening.json into the folder above: four ways in which a thing's story ends.

Needs what render.py needs, and a FRAMES_DIR of its own:

    python sample_data/renderer/evening.py FRAMES_DIR                  # everything
    python sample_data/renderer/evening.py FRAMES_DIR --stills 4 7 26  # only the frames at these seconds
"""

from dataclasses import dataclass
from itertools import pairwise
from math import radians
from pathlib import Path

import bpy
import hand
import render
import scene as flat
from mathutils import Euler, Matrix, Vector
from shapes import Object, Vec
from sight import Sight

START = "2025-06-14T18:30:00+00:00"
FPS, SECONDS = 1, 28
OUT_OF_SIGHT = (0, 0, -5)

# Two waypoints at the same second make a cut.
ROUTE: render.Route = [
    (0, "hallway", (1.5, 2.28, 1.42), (1.8, 2.84, 0.89)),
    (3, "hallway", (1.62, 2.22, 1.38), (1.83, 2.82, 0.9)),
    (6, "hallway", (1.7, 2.04, 1.21), (1.86, 2.7, 0.81)),
    (13, "hallway", (1.69, 2.07, 1.22), (1.85, 2.72, 0.82)),
    (13, "living room", (1.24, 1.19, 0.98), (1.68, 1.85, 0.58)),
    (15.5, "living room", (1.33, 1.17, 0.95), (1.68, 1.85, 0.58)),
    (17, "living room", (1.3, 1.22, 1.0), (1.45, 1.74, 0.52)),
    (23, "living room", (1.32, 1.24, 0.98), (1.45, 1.74, 0.52)),
    (23, "bedroom", (2.84, 1.12, 1.32), (2.92, 0.5, 0.8)),
    (28, "bedroom", (2.85, 1.08, 1.32), (2.94, 0.55, 0.92)),
]
DRAWER_OUT = [(0, 0.28), (7, 0.28), (9, 0)]  # seconds, metres


@dataclass(frozen=True)
class Handling:
    """What the hand does with one thing. Angles are degrees, and places are measured in the room."""

    room: str
    path: list[tuple[float, Vec, float, str]]  # seconds, the thing's place, its turn, what it is on from then
    wrist: Vec  # in the thing's own frame
    wrist_turn: float
    reach: list[tuple[float, Vec]]  # seconds, the hand's offset from its hold; outside these, no hand


HANDLINGS = {
    "wallet": Handling(
        room="hallway",
        path=[
            (0, (1.8, 2.97, 0.9), -50, "console table"),
            (2, (1.8, 2.97, 0.9), -50, "hand"),
            (3, (1.79, 2.89, 0.98), -42, "hand"),
            (4, (1.79, 2.78, 0.99), -38, "hand"),
            (5, (1.81, 2.71, 0.9), -32, "hand"),
            (6, (1.83, 2.67, 0.78), -32, "hand"),
            (7, (1.83, 2.67, 0.78), -32, "drawer"),
            (9, (1.83, 2.95, 0.78), -32, "drawer"),
        ],
        wrist=(0.114, -0.096, 0.066),
        wrist_turn=22,
        reach=[
            (1, (0.04, -0.16, 0.06)),
            (2, (0, 0, 0)),
            (6, (0, 0, 0)),
            (7, (0.09, -0.1, 0.07)),
            (8, (0.01, -0.22, 0.02)),
            (9, (0.01, -0.22, 0.02)),
        ],
    ),
    "book": Handling(
        room="living room",
        path=[
            (16, (1.36, 1.84, 0.58), 20, "hand"),
            (17, (1.33, 1.76, 0.57), 20, "hand"),
            (18, (1.32, 1.74, 0.48), 22, "hand"),
            (19, (1.32, 1.74, 0.48), 22, "coffee table"),
        ],
        wrist=(0.05, -0.19, 0.078),
        wrist_turn=-16,
        reach=[(16, (0, 0, 0)), (18, (0, 0, 0)), (19, (0.08, -0.08, 0.05))],
    ),
    "glasses": Handling(
        room="bedroom",
        path=[
            (0, (2.86, 0.55, 0.76), 200, "desk"),
            (24, (2.86, 0.55, 0.76), 200, "hand"),
            (25, (2.88, 0.7, 0.98), 182, "hand"),
            (28, (2.88, 0.74, 1.06), 176, "hand"),
        ],
        wrist=(0.112, -0.066, 0.05),
        wrist_turn=10,
        reach=[(24, (0, 0, 0)), (28, (0, 0, 0))],
    ),
}

# `from_s` is when the ending first holds, or for the remote, when its empty spot is first seen.
ENDINGS = {
    "wallet": {"ending": "inside", "inside": "drawer", "room": "hallway", "from_s": 7.0},
    "remote": {"ending": "gone", "on": "coffee table", "room": "living room", "from_s": 13.0},
    "book": {"ending": "resting", "on": "coffee table", "room": "living room", "from_s": 19.0},
    "glasses": {"ending": "in_hand", "room": "bedroom", "from_s": 24.0},
}


def at_time(waypoints: list[tuple[float, float | Vector]], t: float) -> float | Vector:
    """Move steadily between (seconds, value) waypoints, and stay at the last."""
    for (start, a), (end, b) in pairwise(waypoints):
        if t < end:
            return a + (b - a) * ((t - start) / (end - start))
    return waypoints[-1][1]


def placed(at: Vec, turn: float, tilt: float = 0) -> Matrix:
    return Matrix.LocRotScale(at, Euler((radians(tilt), 0, radians(turn))), None)


def handle(handling: Handling, thing: flat.Thing, hands: dict[str, Object], t: float) -> None:
    """Put the thing, and the hand if it is busy with it, where they are at `t` seconds."""
    if t < handling.path[0][0]:
        return
    at = at_time([(s, Vector(at)) for s, at, _, _ in handling.path], t)
    turn = at_time([(s, turn) for s, _, turn, _ in handling.path], t)
    on = [on for s, _, _, on in handling.path if s <= t][-1]
    thing.move(handling.room, on, at)
    thing.root.rotation_euler.z = radians(turn)
    if handling.reach[0][0] <= t <= handling.reach[-1][0]:
        offset = at_time([(s, Vector(offset)) for s, offset in handling.reach], t)
        hold = placed(handling.wrist, handling.wrist_turn, tilt=-10)
        pose = "grasp" if on == "hand" else "open"
        hands[pose].matrix_world = placed(thing.root.location + offset, turn) @ hold


def render_evening(folder: Path, numbers: list[int]) -> list[dict]:
    """Render the frames with these numbers, which must ascend, and return the truth about each."""
    camera = render.new_scene(render.SIZE, samples=3, lens_mm=25)
    things, frames = flat.build(), []
    render.move_keys(things["keys"])
    things.pop("remote").root.location = OUT_OF_SIGHT
    hands = {pose: hand.build(pose) for pose in hand.POSES}
    drawer = bpy.data.objects["right drawer"]
    closed_y = drawer.location.y
    for number in numbers:
        t = number / FPS
        drawer.location.y = closed_y - at_time(DRAWER_OUT, t)
        for root in hands.values():
            root.location = OUT_OF_SIGHT
        for name, handling in HANDLINGS.items():
            handle(handling, things[name], hands, t)
        sight = Sight({name: thing.root for name, thing in things.items()})
        frames.append(render.look(camera, ROUTE, t, things, sight))
        render.shoot_frame(folder, number)
    return frames


def main() -> None:
    folder, stills = render.arguments(__doc__)
    if stills:
        render_evening(folder, sorted(round(t * FPS) for t in stills))
        return
    frames = render_evening(folder, list(range(SECONDS * FPS)))
    render.encode(folder, render.SAMPLES / "evening.mp4", START, FPS, crf=33)
    render.write_truth(render.SAMPLES / "evening.json", START, FPS, frames, endings=ENDINGS)


if __name__ == "__main__":
    main()
