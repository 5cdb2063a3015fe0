"""Render walk.mp4, the reference pictures and truth.json into the folder above.

Needs Python 3.11 with Blender's module (`pip install bpy==5.0.1`) and `ffmpeg` on the PATH:

    python sample_data/renderer/render.py FRAMES_DIR                  # everything
    python sample_data/renderer/render.py FRAMES_DIR --stills 0 7 33  # only the frames at these seconds

Frames that are already in FRAMES_DIR are kept, so an interrupted render carries on where it stopped.
"""

import argparse
import json
import subprocess
from math import atan2, hypot, pi, radians, sin, tau
from pathlib import Path

import bpy
import props
import scene as flat
from mathutils import Matrix, Vector
from shapes import Object, Vec, box, grain, group, light, tiles
from sight import Sight

SAMPLES = Path(__file__).resolve().parents[1]
START = "2025-06-14T16:30:00+00:00"
FPS, SECONDS, SIZE = 4, 42, (960, 540)
KEYS_MOVE_AT = 16.0

# Seconds, room, where the eye is and what it looks at (both measured from the room's corner).
Route = list[tuple[float, str, Vec, Vec]]
WALK: Route = [
    (0, "kitchen", (0.8, 0.5, 1.6), (1.7, 2.9, 1.1)),
    (3, "kitchen", (1.15, 1.35, 1.58), (1.8, 2.9, 1.05)),
    (5.5, "kitchen", (1.42, 2.2, 1.4), (1.76, 2.84, 1.0)),
    (9, "kitchen", (1.56, 2.26, 1.37), (1.8, 2.84, 1.0)),
    (11, "kitchen", (2.2, 1.45, 1.58), (3.4, 2.1, 1.2)),
    (13, "living room", (0.1, 0.95, 1.58), (2.0, 2.2, 0.8)),
    (15, "living room", (0.55, 0.85, 1.5), (1.9, 2.25, 0.7)),
    (17, "living room", (1.22, 1.2, 0.98), (1.68, 1.85, 0.6)),
    (20, "living room", (1.36, 1.16, 0.93), (1.68, 1.85, 0.6)),
    (22, "living room", (2.3, 1.0, 1.55), (3.8, 1.7, 1.1)),
    (24, "hallway", (0.1, 1.1, 1.6), (2.3, 2.8, 1.15)),
    (26, "hallway", (0.55, 1.85, 1.55), (2.3, 2.85, 1.05)),
    (28.5, "hallway", (1.02, 2.56, 1.3), (1.9, 2.9, 1.0)),
    (32.5, "hallway", (1.1, 2.62, 1.25), (1.9, 2.87, 0.98)),
    (34, "hallway", (1.4, 1.7, 1.58), (3.0, 1.0, 1.2)),
    (36, "bedroom", (1.7, 3.15, 1.6), (1.6, 0.6, 0.8)),
    (38, "bedroom", (2.3, 2.3, 1.58), (1.7, 0.5, 0.75)),
    (40, "bedroom", (2.7, 1.4, 1.35), (2.35, 0.4, 0.82)),
    (42, "bedroom", (2.68, 1.2, 1.28), (2.45, 0.4, 0.82)),
]


def new_scene(size: tuple[int, int], samples: int, lens_mm: float) -> Object:
    """Start an empty scene, set up for speed on a CPU, and return its camera."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.use_persistent_data = True
    scene.view_settings.view_transform = "Standard"
    cycles = scene.cycles
    cycles.samples, cycles.use_adaptive_sampling, cycles.filter_width = samples, False, 1.2
    cycles.max_bounces, cycles.diffuse_bounces, cycles.glossy_bounces = 1, 0, 1
    cycles.caustics_reflective = cycles.caustics_refractive = False
    cycles.sample_clamp_indirect = 2
    cycles.use_denoising, cycles.denoising_quality, cycles.denoising_prefilter = True, "FAST", "NONE"
    scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    scene.camera.data.lens, scene.camera.data.clip_start = lens_mm, 0.02
    scene.collection.objects.link(scene.camera)
    return scene.camera


def heading(eye: Vec, target: Vec) -> tuple[float, float]:
    """Yaw (anticlockwise from +x) and pitch."""
    x, y, z = Vector(target) - Vector(eye)
    return atan2(y, x), atan2(z, hypot(x, y))


def aim(camera: Object, eye: Vec, yaw: float, pitch: float, roll: float = 0) -> None:
    turn = Matrix.Rotation(yaw - pi / 2, 4, "Z") @ Matrix.Rotation(pitch + pi / 2, 4, "X")
    camera.matrix_world = Matrix.Translation(eye) @ turn @ Matrix.Rotation(roll, 4, "Z")
    bpy.context.view_layer.update()


def pose(route: Route, t: float) -> tuple[Vec, float, float, float]:
    """Eye, yaw, pitch and roll at `t` seconds: the waypoints, eased, plus the sway of a head."""
    i = max(i for i, waypoint in enumerate(route[:-1]) if waypoint[0] <= t)
    a, b = (
        Vector((*flat.world(room, eye), *heading(eye, target))) for _, room, eye, target in route[i : i + 2]
    )
    b[3] = a[3] + (b[3] - a[3] + pi) % tau - pi
    share = (t - route[i][0]) / (route[i + 1][0] - route[i][0])
    x, y, z, yaw, pitch = a.lerp(b, share - 0.5 * sin(tau * share) / tau)
    eye = (x, y, z + 0.006 * sin(5.1 * t))
    return eye, yaw + 0.012 * sin(1.9 * t), pitch + 0.008 * sin(2.7 * t + 1), 0.012 * sin(1.3 * t)


def shoot(path: Path, file_format: str) -> None:
    render = bpy.context.scene.render
    render.image_settings.file_format, render.filepath = file_format, str(path)
    bpy.ops.render.render(write_still=True)


def shoot_frame(folder: Path, number: int) -> None:
    if not (path := folder / f"{number:04}.png").exists():
        shoot(path, "PNG")


def look(camera: Object, route: Route, t: float, things: dict[str, flat.Thing], sight: Sight) -> dict:
    """Put the camera where the route has it at `t` seconds, and return the truth about what it sees."""
    (x, y, z), yaw, pitch, roll = pose(route, t)
    aim(camera, (x, y, z), yaw, pitch, roll)
    objects = {
        name: {"box": seen, "room": thing.room, "on": thing.on}
        for name, thing in things.items()
        if (seen := sight.box(camera, name))
    }
    where = {name: round(value, 3) for name, value in {"x": x, "y": y, "z": z, "yaw": yaw}.items()}
    return {"offset_s": t, "room": flat.room_at(x, y), "camera": where, "objects": objects}


def move_keys(keys: flat.Thing) -> None:
    keys.move("hallway", "console table", (1.62, 2.87, 0.9))
    keys.root.rotation_euler.z = radians(-45)


def render_walk(folder: Path, numbers: list[int]) -> list[dict]:
    """Render the frames with these numbers, which must ascend, and return the truth about each."""
    camera = new_scene(SIZE, samples=3, lens_mm=25)
    things, frames = flat.build(), []
    roots = {name: thing.root for name, thing in things.items()}
    sight = Sight(roots)
    for number in numbers:
        t = number / FPS
        if t >= KEYS_MOVE_AT and things["keys"].room == "kitchen":
            move_keys(things["keys"])
            sight = Sight(roots)
        frames.append(look(camera, WALK, t, things, sight))
        shoot_frame(folder, number)
    return frames


def render_references() -> dict[str, dict]:
    """Photograph the keys and each mug alone, on surfaces and from angles that the walk does not have."""
    shots = [
        (props.keys, lambda: grain("4d6670", "66808a", (60, 60, 60), 0.9), 70, (0.03, -0.13, 0.36), 0),
        (props.red_mug, lambda: grain("c8a878", "e6cfa4"), 205, (0.05, -0.36, 0.22), 0.05),
        (
            props.blue_mug,
            lambda: tiles(("d8d2c6", "c8c0b2", "8a8478"), 0.15, 0.15),
            170,
            (-0.08, -0.34, 0.24),
            0.04,
        ),
    ]
    references = {}
    for make, surface, turn, eye, height in shots:
        camera = new_scene((512, 512), samples=12, lens_mm=50)
        box((0, 0, -0.02), (6, 6, 0.02), surface())
        light((-0.7, -0.7, 1.1), 55, "f0f5ff", 0.3)
        light((0.9, 0.4, 1.2), 15, "ffffff", 0.3)
        with group((0, 0, 0), turn) as root:
            make()
        aim(camera, eye, *heading(eye, (0, 0, height)))
        name, thing = f"{make.__name__}.jpg", make.__name__.replace("_", " ")
        shoot(SAMPLES / name, "JPEG")
        references[name] = {"object": thing, "box": Sight({thing: root}).box(camera, thing)}
    return references


def encode(folder: Path, video: Path, start: str, fps: int, crf: int = 26) -> None:
    source = ["-framerate", str(fps), "-i", str(folder / "%04d.png")]
    codec = f"-c:v libx264 -preset medium -crf {crf} -pix_fmt yuv420p -g {fps} -sc_threshold 0".split()
    header = ["-metadata", f"creation_time={start.replace('+00:00', 'Z')}", "-movflags", "+faststart"]
    subprocess.run(["ffmpeg", "-y", "-v", "error", *source, *codec, *header, video], check=True)


def write_truth(path: Path, start: str, fps: int, frames: list[dict], **more: dict) -> None:
    """Write JSON with one frame a line."""
    head = json.dumps({"start": start, "fps": fps, "size": SIZE})[:-1]
    lines = ",\n".join(json.dumps(frame) for frame in frames)
    path.write_text(f'{head}, "frames": [\n{lines}\n], {json.dumps(more)[1:]}\n')


def arguments(description: str) -> tuple[Path, list[float] | None]:
    """The folder for the frames, and the seconds of the stills if only those are wanted."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("frames_dir", type=Path, help="scratch folder for the PNG frames")
    parser.add_argument("--stills", type=float, nargs="+", metavar="SECONDS", help="render only these frames")
    args = parser.parse_args()
    return args.frames_dir.resolve(), args.stills


def main() -> None:
    folder, stills = arguments(__doc__)
    if stills:
        render_walk(folder, sorted(round(t * FPS) for t in stills))
        return
    references = render_references()
    frames = render_walk(folder, list(range(SECONDS * FPS)))
    encode(folder, SAMPLES / "walk.mp4", START, FPS)
    write_truth(SAMPLES / "truth.json", START, FPS, frames, references=references)


if __name__ == "__main__":
    main()
