"""Work out from the geometry which things the camera sees, and where in the frame."""

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from shapes import Object

MIN_VISIBLE = 0.3  # share of a thing's vertices that must be in the frame and not behind something else


def _vertices(part: Object) -> list[Vector]:
    matrix = part.matrix_world
    return [matrix @ vertex.co for vertex in part.data.vertices]


class Sight:
    """A snapshot of the scene's meshes; take a new one after moving anything but the camera."""

    def __init__(self, roots: dict[str, Object]) -> None:
        bpy.context.view_layer.update()
        names = {part: name for name, root in roots.items() for part in root.children_recursive}
        own: dict[str, list[Vector]] = {name: [] for name in roots}
        vertices, faces = [], []
        self._owners: list[str | None] = []
        for part in bpy.context.scene.objects:
            if part.type != "MESH":
                continue
            points = _vertices(part)
            faces += [[len(vertices) + i for i in face.vertices] for face in part.data.polygons]
            vertices += points
            self._owners += [names.get(part)] * len(part.data.polygons)
            if part in names:
                own[names[part]] += points
        self._tree = BVHTree.FromPolygons(vertices, faces)
        self._points = {name: np.array(points) for name, points in own.items()}

    def _clear(self, name: str, eye: Vector, point: Vector) -> bool:
        ray = point - eye
        face = self._tree.ray_cast(eye, ray.normalized(), ray.length - 0.002)[2]
        return face is None or self._owners[face] == name

    def box(self, camera: Object, name: str) -> list[float] | None:
        """Left, top, right and bottom of the visible part, or None if too little is visible."""
        render, points = bpy.context.scene.render, self._points[name]
        eye, focal = camera.matrix_world.translation, camera.data.lens / camera.data.sensor_width
        right, up, back = ((points - np.array(eye)) @ np.array(camera.matrix_world.to_3x3())).T
        xs = 0.5 - focal * right / back
        ys = 0.5 + focal * up / back * render.resolution_x / render.resolution_y
        framed = np.flatnonzero((back < 0) & (abs(xs - 0.5) <= 0.5) & (abs(ys - 0.5) <= 0.5))
        seen = [i for i in framed if self._clear(name, eye, Vector(points[i]))]
        if len(seen) < MIN_VISIBLE * len(points):
            return None
        xs, ys = xs[seen], ys[seen]
        return [round(float(edge), 4) for edge in (xs.min(), ys.min(), xs.max(), ys.max())]
