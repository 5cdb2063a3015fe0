"""The wearer's right hand, palm down. The wrist is at the origin, the fingers point along +y."""

from math import cos, radians, sin

from mathutils import Vector
from shapes import Object, Vec, flesh, grain, group, paint

Limb = list[tuple[Vec, float]]  # joints, each with its radius

# From index to little finger: the knuckle, the length, the radius, and how far it fans out (degrees).
FINGERS = [
    ((-0.029, 0.09, 0.002), 0.092, 0.0098, -7),
    ((-0.007, 0.096, 0.005), 0.1, 0.01, 1),
    ((0.014, 0.091, 0.002), 0.094, 0.0094, 9),
    ((0.032, 0.08, -0.003), 0.075, 0.0084, 20),
]
BONES = [(0.46, 1.02), (0.3, 0.9), (0.24, 0.78)]  # shares of a finger's length and of its radius

# For each pose: how far each joint of the index finger bends (degrees), and where the thumb's tip is.
POSES: dict[str, tuple[float, Vec]] = {
    "open": (7, (-0.088, 0.088, -0.016)),
    "grasp": (13, (-0.078, 0.082, -0.03)),
}


def _finger(knuckle: Vec, length: float, radius: float, fan: float, bend: float) -> Limb:
    joint = Vector(knuckle)
    limb = [((0.42 * joint.x, 0.008, 0), 0.018), (knuckle, 1.32 * radius)]
    for i, (share, taper) in enumerate(BONES, 1):
        down, out = radians(bend * i), radians(fan)
        joint = joint + length * share * Vector((sin(out) * cos(down), cos(out) * cos(down), -sin(down)))
        limb.append((joint, radius * taper))
    return limb


def _thumb(tip: Vec) -> Limb:
    base = Vector((-0.016, 0.016, -0.004))
    knuckle = base.lerp(tip, 0.45) + Vector((-0.009, -0.002, 0.003))
    joint = base.lerp(tip, 0.75) + Vector((-0.007, -0.001, 0.002))
    return [(base, 0.02), (knuckle, 0.0142), (joint, 0.0118), (tip, 0.0095)]


def _nail(digit: Limb) -> Limb:
    (joint, _), (tip, radius) = digit[-2:]
    along = (Vector(tip) - joint).normalized()
    up = along.cross(Vector((0, 0, 1))).cross(along).normalized()
    return [(Vector(tip) + 0.38 * radius * up - back * along, 0.7 * radius) for back in (-0.001, 0.005)]


def _forearm() -> list[Limb]:
    """Two bones side by side, so that the wrist is wider than it is thick."""
    return [
        [
            ((side * 0.01, 0, 0), 0.019),
            ((0.008 + side * 0.009, -0.035, 0.001), 0.0195),
            ((0.06 + side * 0.008, -0.2, 0.01), 0.034),
            ((0.13, -0.42, 0.03), 0.04),
        ]
        for side in (-1, 1)
    ]


def build(pose: str) -> Object:
    """Build the hand and forearm in one of the POSES and return their root."""
    bend, thumb_tip = POSES[pose]
    fingers = [_finger(*finger, bend * (1 - 0.1 * i)) for i, finger in enumerate(FINGERS)]
    thumb = _thumb(thumb_tip)
    web = [(thumb[1][0], 0.011), ((-0.026, 0.07, -0.002), 0.012)]
    palm = [[((-0.023, y, -0.001), 0.0155), ((0.02, y - 0.004, -0.002), 0.0155)] for y in (0.04, 0.055, 0.07)]
    with group((0, 0, 0), name="hand") as root:
        flesh([*fingers, thumb, web, *palm, *_forearm()], grain("c48c6e", "d29f82", (9, 9, 9), 0.55))
        flesh([_nail(digit) for digit in (*fingers, thumb)], paint("e4b8aa", 0.3))
    return root
