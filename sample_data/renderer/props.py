"""The small things. Each is built at the origin of the open group, resting on z = 0."""

from math import sin

from shapes import Material, Vec, arc, box, disc, grain, group, lathe, light, paint, plate, tube


def _key(metal: Material, phase: float) -> None:
    """A cylinder-lock key along +x, with its hole at the origin."""
    bow = [(x + 0.008, y) for x, y in arc(0.0155, 25, 335)]
    teeth = [(0.03 + 0.0042 * i, -0.0005 - 0.0035 * (i % 2) - 0.0012 * sin(i + phase)) for i in range(10)]
    blade = [(0.028, -0.0065), *teeth, (0.074, 0.001), (0.069, 0.005), (0.028, 0.005), (0.028, 0.0065)]
    plate((0, 0, 0), bow + blade, 0.0022, metal)
    dark = paint("3a342c")
    disc((0, 0, 0), 0.0036, 0.0024, dark)
    box((0.047, 0.0022, 0.002), (0.042, 0.001, 0.0004), dark)


def keys() -> None:
    steel, brass = paint("b0b3b8", 0.45, 0.8, 0.2), paint("bf9f56", 0.45, 0.8, 0.2)
    tube((0, 0, 0.006), [(x, y, 0) for x, y in arc(0.019)], 0.0016, steel)
    for i, (turn, metal) in enumerate(((-150, steel), (-100, brass), (-52, steel), (-2, brass))):
        with group((0, 0, 0.001 + 0.001 * i), turn), group((0.02, 0, 0.002), tilt=6):
            _key(metal, 2.0 * i)
    with group((0, 0, 0), 140):
        tube((0.025, 0, 0.006), [(x, y, y / 3) for x, y in arc(0.009)], 0.0013, steel)
        box((0.035, 0, 0.001), (0.012, 0.018, 0.009), steel)
        box((0.062, 0, 0), (0.05, 0.031, 0.012), paint("17171a", 0.4), 0.006)
        for x in (0.053, 0.07):
            disc((x, 0, 0.011), 0.0055, 0.0016, paint("85888e"))


def red_mug() -> None:
    """Tall, straight and plain."""
    glaze = paint("c4161c", 0.2)
    wall = [(0.038, 0), (0.043, 0.005), (0.043, 0.01), (0.043, 0.1), (0.042, 0.103), (0.04, 0.103)]
    lathe((0, 0, 0), [*wall, (0.039, 0.1), (0.038, 0.01)], glaze)
    tube((0.041, 0, 0.054), [(x * 1.1, 0, z) for x, z in arc(0.03, -90, 90)], 0.006, glaze)


def blue_mug() -> None:
    """Wide and round, with white stripes and coffee in it."""
    glaze, white = paint("1c54b4", 0.2), paint("f4f1ea", 0.25)
    belly = [(0.03, 0), (0.041, 0.008), (0.049, 0.022), (0.052, 0.036), (0.052, 0.084), (0.05, 0.087)]
    lathe((0, 0, 0), [*belly, (0.048, 0.084), (0.047, 0.03)], glaze)
    for z in (0.038, 0.054, 0.07):
        lathe((0, 0, z), [(0.0524, 0), (0.0524, 0.006)], white, caps=False)
    disc((0, 0, 0.068), 0.048, 0.001, paint("35190a", 0.2))
    tube((0.059, 0, 0.05), [(x, 0, z) for x, z in arc(0.023, -125, 115)], 0.006, white)


def wallet() -> None:
    leather, thread = grain("3c1e10", "5a2f18", (90, 90, 90)), paint("c9a36c")
    box((0.008, 0.026, 0.008), (0.085, 0.054, 0.001), paint("3c8ab0"))
    box((-0.004, 0.018, 0.007), (0.09, 0.06, 0.001), paint("b7c9a0"))
    for z in (0, 0.009):
        box((0, 0, z), (0.115, 0.088, 0.009), leather)
    box((0.04, 0, 0.002), (0.042, 0.028, 0.019), leather)
    disc((0.032, 0, 0.02), 0.006, 0.002, paint("d8b870", 0.3, 0.8))
    for i in range(17):
        for y in (-0.037, 0.037):
            box((-0.048 + 0.006 * i, y, 0.018), (0.0035, 0.001, 0.0004), thread)


def glasses() -> None:
    frame = paint("1a1412", 0.3)
    for side in (-1, 1):
        tube((side * 0.034, 0, 0.022), [(x * 1.25, 0, z) for x, z in arc(0.02)], 0.0026, frame)
        arm = [(0.058, 0, 0.03), (0.067, 0.004, 0.03), (0.066, 0.1, 0.024), (0.06, 0.135, 0.003)]
        tube((0, 0, 0), [(side * x, y, z) for x, y, z in arm], 0.0024, frame)
    tube((0, 0, 0.026), [(x, 0, z / 2) for x, z in arc(0.011, 0, 180)], 0.0024, frame)


def phone() -> None:
    box((0, 0, 0), (0.074, 0.15, 0.008), paint("16171a", 0.3))
    box((0, 0, 0.008), (0.064, 0.136, 0.0004), paint("1d3a66", 0.15, glow=0.8))
    for i in range(20):
        icon = paint(("f0b030", "50c070", "e8e8f0")[i % 3], glow=0.6)
        box((-0.0225 + 0.015 * (i % 4), -0.05 + 0.024 * (i // 4), 0.0085), (0.01, 0.01, 0.0002), icon)


def remote() -> None:
    box((0, 0, 0), (0.046, 0.18, 0.018), paint("1b1b1e", 0.4), 0.007)
    grey, red = paint("b4b6ba"), paint("d02020")
    for i in range(21):
        disc((0.012 * (i % 3 - 1), 0.07 - 0.02 * (i // 3), 0.017), 0.004, 0.003, grey if i else red)


def book() -> None:
    cover, gold = paint("2c6148"), paint("e8d9a8")
    box((0.001, 0, 0.003), (0.144, 0.21, 0.026), paint("f1ead6"), 0.001)
    box((-0.074, 0, 0), (0.005, 0.22, 0.032), cover)
    for z in (0, 0.029):
        box((0, 0, z), (0.15, 0.22, 0.003), cover)
    for y, width in ((0.06, 0.1), (0.035, 0.07), (-0.07, 0.05)):
        box((0, y, 0.032), (width, 0.012, 0.0003), gold)


def bottle() -> None:
    body = [(0.033, 0), (0.036, 0.008), (0.036, 0.17), (0.03, 0.2), (0.014, 0.235), (0.013, 0.28)]
    lathe((0, 0, 0), body, paint("1f5a2c", 0.12))
    disc((0, 0, 0.06), 0.0365, 0.08, paint("efe8d2"))
    disc((0, 0, 0.27), 0.015, 0.022, paint("c8a850", 0.3, 0.7))


def laptop() -> None:
    shell, black = paint("b9bcc2", 0.4, 0.4), paint("18181b")
    box((0, 0, 0), (0.33, 0.23, 0.012), shell)
    box((0, -0.075, 0.012), (0.1, 0.06, 0.0004), paint("94979d"))
    for i in range(65):
        box((0.023 * (i % 13 - 6), -0.015 + 0.023 * (i // 13), 0.012), (0.019, 0.019, 0.0015), black)
    with group((0, 0.115, 0.01), tilt=-15):
        box((0, 0, 0), (0.33, 0.007, 0.22), black)
        box((0, -0.004, 0.012), (0.31, 0.001, 0.198), paint("3f7cc4", glow=0.7))
        box((0.02, -0.005, 0.045), (0.19, 0.001, 0.135), paint("eef0f4", glow=0.6))


def plant(at: Vec, size: float) -> None:
    greens = paint("2f6b2c", 0.4), paint("4f8c38", 0.4)
    with group(at) as root:
        root.scale = (size, size, size)
        lathe((0, 0, 0), [(0.13, 0), (0.18, 0.3), (0.165, 0.3), (0.16, 0.27)], paint("c07a52"))
        disc((0, 0, 0.27), 0.16, 0.005, paint("2a1c12"))
        leaf = [(x * 0.36 * (1 - y * 2.5), y) for x, y in arc(0.15)[:-1]]
        for i in range(30):
            reach = 0.52 - 0.011 * i
            with group((0, 0, 0.27), 137.5 * i, 88 - 1.5 * i):
                tube((0, 0, 0), [(0, 0, 0), (0, reach, 0)], 0.004, greens[0])
                with group((0, reach, 0), tilt=-35):
                    plate((0, 0.13, 0), leaf, 0.002, greens[i % 2])


def lamp(at: Vec, height: float, watts: float) -> None:
    with group(at):
        brass = paint("c9a35a", 0.3, 0.8)
        lathe((0, 0, 0), [(0.07, 0), (0.07, 0.012), (0.012, 0.03), (0.008, height - 0.05)], brass)
        shade = lathe((0, 0, height - 0.05), [(0.13, 0), (0.09, 0.18)], paint("ffdca8", glow=0.9), caps=False)
        shade.visible_diffuse = False
        light((0, 0, height + 0.04), watts, "ffd6a0", 0.03)


def coat(at: Vec, colour: str, length: float) -> None:
    """Hangs from `at` on a wall that faces -y."""
    cloth = paint(colour, 0.9)
    with group(at):
        shape = [(0.23, -length), (0.18, -0.45), (0.19, -0.2), (0.16, -0.13), (0.06, -0.07), (0.07, 0)]
        lathe((0, 0, 0), shape, cloth).scale.y = 0.4
        for side in (-1, 1):
            sleeve = [(side * x, -0.02, -z) for x, z in ((0.1, 0.14), (0.18, 0.2), (0.22, 0.4), (0.22, 0.75))]
            tube((0, 0, 0), sleeve, 0.048, cloth)
        for i in range(5):
            box((0, -0.08, -0.25 - 0.12 * i), (0.022, 0.016, 0.022), paint("20160f"), 0.008)
