"""Procedural materials and mesh primitives. Lengths are metres; a shape joins the open `group`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from math import cos, pi, radians, sin

import bpy  # isort: skip (bmesh and mathutils exist only once bpy is imported)
import bmesh
from mathutils import Matrix, Vector

Vec = tuple[float, float, float]
Material = bpy.types.Material
Object = bpy.types.Object

AMBIENT = 0.10  # Every surface glows a little, which stands in for the light bounces that are not traced.
_groups: list[Object] = []


def rgba(colour: str) -> tuple[float, ...]:
    """Turn sRGB hex into linear RGBA."""
    return (*((channel / 255) ** 2.2 for channel in bytes.fromhex(colour)), 1.0)


def paint(colour: str, rough: float = 0.6, metal: float = 0.0, glow: float = AMBIENT) -> Material:
    material = bpy.data.materials.new(colour)
    material.cycles.emission_sampling = "NONE"
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = inputs["Emission Color"].default_value = rgba(colour)
    inputs["Roughness"].default_value = rough
    inputs["Metallic"].default_value = metal
    inputs["Emission Strength"].default_value = glow
    return material


def _textured(kind: str, rough: float, scale: Vec, tilt: float = 0) -> tuple[Material, bpy.types.Node]:
    """A material and a texture node that is laid out in world space."""
    material = paint("ffffff", rough)
    nodes, links = material.node_tree.nodes, material.node_tree.links
    mapping, texture = nodes.new("ShaderNodeMapping"), nodes.new(kind)
    mapping.inputs["Scale"].default_value = scale
    mapping.inputs["Rotation"].default_value = (tilt, 0, 0)
    links.new(nodes.new("ShaderNodeNewGeometry").outputs["Position"], mapping.inputs["Vector"])
    links.new(mapping.outputs[0], texture.inputs["Vector"])
    return material, texture


def _colour_from(material: Material, node: bpy.types.Node) -> Material:
    tree = material.node_tree
    for name in ("Base Color", "Emission Color"):
        tree.links.new(node.outputs["Color"], tree.nodes["Principled BSDF"].inputs[name])
    return material


def grain(dark: str, light: str, scale: Vec = (0.7, 18, 18), rough: float = 0.45) -> Material:
    """Noise between two colours: wood when stretched along one axis, stone or cloth when not."""
    material, noise = _textured("ShaderNodeTexNoise", rough, scale)
    noise.inputs["Detail"].default_value = 3
    noise.inputs["Roughness"].default_value = 0.7
    ramp = material.node_tree.nodes.new("ShaderNodeValToRGB")
    for stop, position, colour in zip(ramp.color_ramp.elements, (0.3, 0.7), (dark, light), strict=True):
        stop.position, stop.color = position, rgba(colour)
    material.node_tree.links.new(noise.outputs[0], ramp.inputs[0])
    return _colour_from(material, ramp)


def tiles(colours: tuple[str, str, str], width: float, height: float, upright: bool = False) -> Material:
    """Tiles or floorboards in two shades, with joints of the third colour."""
    material, brick = _textured("ShaderNodeTexBrick", 0.4, (1, 1, 1), pi / 2 if upright else 0)
    for name, colour in zip(("Color1", "Color2", "Mortar"), colours, strict=True):
        brick.inputs[name].default_value = rgba(colour)
    for name, value in {
        "Scale": 1,
        "Mortar Size": 0.0025,
        "Brick Width": width,
        "Row Height": height,
    }.items():
        brick.inputs[name].default_value = value
    return _colour_from(material, brick)


def _add(name: str, data: bpy.types.ID | None, at: Vec) -> Object:
    obj = bpy.data.objects.new(name, data)
    obj.location = at
    obj.parent = _groups[-1] if _groups else None
    bpy.context.scene.collection.objects.link(obj)
    return obj


@contextmanager
def group(at: Vec, turn: float = 0, tilt: float = 0, name: str = "group") -> Iterator[Object]:
    """Open a local frame, tilted about x and then turned about z (degrees)."""
    root = _add(name, None, at)
    root.rotation_euler = (radians(tilt), 0, radians(turn))
    _groups.append(root)
    try:
        yield root
    finally:
        _groups.pop()


def _solid(shape: bmesh.types.BMesh, at: Vec, material: Material) -> Object:
    mesh = bpy.data.meshes.new("mesh")
    bmesh.ops.recalc_face_normals(shape, faces=shape.faces)
    shape.to_mesh(mesh)
    shape.free()
    mesh.materials.append(material)
    return _add("part", mesh, at)


def box(at: Vec, size: Vec, material: Material, bevel: float = 0.004) -> Object:
    """A bevelled box; `at` is the middle of its underside."""
    shape = bmesh.new()
    bmesh.ops.create_cube(shape, size=1)
    bmesh.ops.scale(shape, vec=size, verts=shape.verts)
    bmesh.ops.translate(shape, vec=(0, 0, size[2] / 2), verts=shape.verts)
    offset = min(bevel, 0.45 * min(size))
    rounded = bmesh.ops.bevel(shape, geom=shape.edges, offset=offset, segments=4, profile=0.5, affect="EDGES")
    for face in rounded["faces"]:
        face.smooth = True
    return _solid(shape, at, material)


def _skin(loops: Sequence[Sequence[Vec]], at: Vec, material: Material, caps: bool = True) -> Object:
    """Stretch a surface over loops that have the same number of points."""
    shape = bmesh.new()
    rows = [[shape.verts.new(point) for point in loop] for loop in loops]
    for low, high in pairwise(rows):
        for i in range(len(low)):
            shape.faces.new((low[i - 1], low[i], high[i], high[i - 1])).smooth = True
    if caps:
        shape.faces.new(rows[0])
        shape.faces.new(rows[-1])
    obj = _solid(shape, at, material)
    obj.data.set_sharp_from_angle(angle=radians(50))
    return obj


def arc(radius: float, start: float = 0, end: float = 360, steps: int = 32) -> list[tuple[float, float]]:
    angles = (radians(start + (end - start) * i / steps) for i in range(steps + 1))
    return [(radius * cos(angle), radius * sin(angle)) for angle in angles]


def lathe(at: Vec, profile: Sequence[tuple[float, float]], material: Material, caps: bool = True) -> Object:
    """Spin (radius, height) points about z."""
    return _skin([[(x, y, z) for x, y in arc(radius)[:-1]] for radius, z in profile], at, material, caps)


def disc(at: Vec, radius: float, height: float, material: Material) -> Object:
    return lathe(at, [(radius, 0), (radius, height)], material)


def plate(at: Vec, outline: Sequence[tuple[float, float]], thickness: float, material: Material) -> Object:
    return _skin([[(x, y, z) for x, y in outline] for z in (0, thickness)], at, material)


def tube(at: Vec, path: Sequence[Vec], radius: float, material: Material) -> Object:
    points, loops = [Vector(point) for point in path], []
    side = (points[1] - points[0]).orthogonal()
    for i, point in enumerate(points):
        ahead = (points[min(i + 1, len(points) - 1)] - points[max(i - 1, 0)]).normalized()
        side = (side - side.project(ahead)).normalized()
        loops.append([point + side * u + ahead.cross(side) * v for u, v in arc(radius, steps=10)[:-1]])
    return _skin(loops, at, material)


def flesh(limbs: Sequence[Sequence[tuple[Vec, float]]], material: Material) -> Object:
    """One smooth surface around limbs, each a chain of (joint, radius)."""
    shape = bmesh.new()
    for limb in limbs:
        for joint, radius in limb:
            bmesh.ops.create_icosphere(shape, subdivisions=2, radius=radius, matrix=Matrix.Translation(joint))
        for (a, radius1), (b, radius2) in pairwise(limb):
            bone = Vector(b) - Vector(a)
            place = Matrix.LocRotScale(Vector(a) + bone / 2, bone.to_track_quat("Z"), None)
            size = {"radius1": radius1, "radius2": radius2, "depth": bone.length}
            bmesh.ops.create_cone(shape, cap_ends=True, segments=16, matrix=place, **size)
    obj = _solid(shape, (0, 0, 0), material)
    fuse = obj.modifiers.new("fuse", "REMESH")
    fuse.voxel_size, fuse.use_smooth_shade = 0.0025, True
    obj.modifiers.new("smooth", "SMOOTH").iterations = 14
    obj.data = bpy.data.meshes.new_from_object(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()))
    obj.modifiers.clear()
    return obj


def light(at: Vec, watts: float, colour: str, radius: float = 0.15) -> Object:
    lamp = bpy.data.lights.new("light", "POINT")
    lamp.energy, lamp.color, lamp.shadow_soft_size = watts, rgba(colour)[:3], radius
    return _add("light", lamp, at)
