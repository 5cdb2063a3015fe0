"""A rigid motion that is known at some instants."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from egomem.records import Pose
from egomem.system.lazy import lazy_import

transform = lazy_import("scipy.spatial.transform")

Matrix = NDArray[np.float64]  # 4 x 4

MAX_BEYOND_S = 1.0
# A longer gap is bridged only where little happened in it: some sources say nothing while the robot stands.
MAX_GAP_S, STILL_M = 5.0, 0.5
OPTICAL_TILT = -0.3  # a frame whose y axis points down more than this is a camera's own, and looks along z
UPRIGHT = 0.7  # so does one whose x axis points up or down more than this, as a camera on its side


@dataclass(frozen=True)
class Motion:
    times_s: NDArray[np.float64]
    states: NDArray[np.float64]  # x, y, z, and a quaternion's x, y, z, w

    @staticmethod
    def of(times_s: NDArray[np.float64], states: NDArray[np.float64]) -> "Motion":
        """In order, and without the rows that trackers write while they are lost."""
        valid = np.isfinite(times_s) & np.isfinite(states).all(axis=1) & states[:, 3:].any(axis=1)
        times_s, rows = np.unique(times_s[valid], return_index=True)
        return Motion(times_s, states[valid][rows])

    def at(self, time_s: float) -> Matrix | None:
        if not len(self.times_s):
            return None
        after = int(np.searchsorted(self.times_s, time_s))
        rows = slice(max(0, after - 1), after + 1)
        times_s, places, quaternions = self.times_s[rows], self.states[rows, :3], self.states[rows, 3:]
        matrix = np.eye(4)
        if len(times_s) == 2 and (np.ptp(times_s) <= MAX_GAP_S or math.dist(*places) <= STILL_M):
            turning = transform.Slerp(times_s, transform.Rotation.from_quat(quaternions))
            matrix[:3, :3] = turning(time_s).as_matrix()
            matrix[:3, 3] = [np.interp(time_s, times_s, axis) for axis in places.T]
            return matrix
        nearest = np.abs(times_s - time_s).argmin()
        matrix[:3, :3] = transform.Rotation.from_quat(quaternions[nearest]).as_matrix()
        matrix[:3, 3] = places[nearest]
        return matrix if abs(times_s[nearest] - time_s) <= MAX_BEYOND_S else None


def pose_of(matrix: Matrix, frame: str) -> Pose:
    is_optical = matrix[2, 1] < OPTICAL_TILT or abs(matrix[2, 0]) > UPRIGHT
    forward = matrix[:, 2] if is_optical else matrix[:, 0]
    x, y, z = (round(float(each), 4) for each in matrix[:3, 3])
    return Pose(frame, x, y, z, round(math.atan2(forward[1], forward[0]), 4))
