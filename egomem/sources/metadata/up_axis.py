"""Poses are kept with z up, but visual SLAM writes them with y down, and ARKit and ARCore with y up."""

import numpy as np

from egomem.errors import InputError
from egomem.sources.metadata.motion import UPRIGHT, Motion, transform

_DEGREES_ABOUT_X = {"z": 0, "y": 90, "-y": -90, "-z": 180}
MIN_TRAVEL_M, FLATNESS = 0.5, 3.0


def check_up(up: str | None) -> None:
    if up is not None and up not in _DEGREES_ABOUT_X:
        axes = ", ".join(_DEGREES_ABOUT_X)
        raise InputError(f"--up {up} is not an axis that egomem knows. Give one of: {axes}")


def seems_y_down(motion: Motion) -> bool:
    """A world that is the first camera's frame: the camera turns about y, and travels along z."""
    y_along_y = transform.Rotation.from_quat(motion.states[:, 3:]).apply([0, 1, 0])[:, 1]
    _, along_y, along_z = np.ptp(motion.states[:, :3], axis=0)
    return bool(np.percentile(y_along_y, 10) > UPRIGHT and along_z > max(MIN_TRAVEL_M, FLATNESS * along_y))


def with_z_up(motion: Motion, up: str) -> Motion:
    if up == "z":
        return motion
    turn = transform.Rotation.from_euler("x", _DEGREES_ABOUT_X[up], degrees=True)
    turns = turn * transform.Rotation.from_quat(motion.states[:, 3:])
    if turns.apply([0, 1, 0])[:, 2].mean() > UPRIGHT:  # a graphics camera, which looks along -z
        turns = turns * transform.Rotation.from_euler("x", 180, degrees=True)
    return Motion(motion.times_s, np.column_stack([turn.apply(motion.states[:, :3]), turns.as_quat()]))
