"""Where a bag's camera was: from tf, odometry or a pose topic, in `map` where there is one."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from egomem.records import Pose
from egomem.sources.bags.reading import Bag, Message, stamp_s
from egomem.sources.bags.robots import BODY_FRAMES, Fleet, Link, is_body
from egomem.sources.metadata.motion import Matrix, Motion, pose_of

TF_TYPES = ("TFMessage", "tfMessage")
POSE_TYPES = ("Odometry", "PoseWithCovarianceStamped", "PoseStamped")  # in the order of trust
MIN_STEP_S = 0.05  # a thousand poses a second would only fill the memory
SAME_CLOCK_S = 60.0
_ROW = 9  # numbers in a sample: its header's time, its log time, a position and a quaternion
_NOT_THE_ROBOT = re.compile(
    r"(?<![a-z])(?:goal|initialpose|initial|target|setpoint|cmd|command|desired|waypoint|marker|aruco|"
    r"apriltag|tag|object|dock)s?(?![a-z])"
)


@dataclass(frozen=True)
class _Series:
    """The motion of one frame in its parent."""

    parent: str
    motion: Motion
    by_header: bool
    static: bool

    def at(self, image: Message) -> Matrix | None:
        if self.static:
            return self.motion.at(float(self.motion.times_s[-1])) if len(self.motion.times_s) else None
        return self.motion.at(image.header_s if self.by_header else image.log_s)


class Poses:
    def __init__(self, bag: Bag, first_image: Message) -> None:
        self._tree: dict[str, _Series] = {}
        self._topics: list[tuple[str, _Series]] = []
        body = first_image.body
        self._camera = str(body.header.frame_id if hasattr(body, "header") else body.frame_id).lstrip("/")
        samples = _samples(bag)
        self.fleet = Fleet.of(samples, first_image.topic, self._camera)

        def trust(link: Link) -> tuple[int, int]:
            return (*TF_TYPES, *POSE_TYPES).index(bag.types[link.topic]), -len(samples[link])

        for link in sorted(filter(self.fleet.is_own, samples), key=trust):
            series = _series(link.parent, samples[link], link.is_static, first_image)
            if bag.types[link.topic] in TF_TYPES:
                self._tree.setdefault(link.child, series)
            else:
                self._topics.append((link.child, series))

    def at(self, image: Message) -> Pose | None:
        found = list(self._candidates(image))
        pose = next((pose for pose in found if pose.frame == "map"), found[0] if found else None)
        return pose and replace(pose, frame=self.fleet.frame_name(pose.frame))

    def _candidates(self, image: Message) -> Iterator[Pose]:
        # The robot's body stands in for a camera that tf does not know.
        bodies = [frame for name in BODY_FRAMES for frame in self._tree if frame.rpartition("/")[2] == name]
        for start in self._camera, *bodies:
            moving = [(frame, matrix) for frame, matrix, moves in self._ancestors(start, image) if moves]
            # A camera on a moving arm or head is not yet a place in the world.
            if moving and not is_body(moving[-1][0]):
                frame, matrix = next((each for each in moving if each[0] == "map"), moving[-1])
                yield pose_of(matrix, frame)
        mounts = {frame: matrix for frame, matrix, _ in self._ancestors(self._camera, image)}
        for child, series in self._topics:
            if (placed := series.at(image)) is not None:
                mount = mounts.get(child or BODY_FRAMES[0], np.eye(4))
                yield pose_of(placed @ mount, series.parent or "unnamed")

    def _ancestors(self, frame: str, image: Message) -> Iterator[tuple[str, Matrix, bool]]:
        """Each frame above this one, this one's pose in it, and whether that can change."""
        matrix, moves = np.eye(4), False
        for _ in self._tree:  # which also ends a loop in a broken tree
            if (series := self._tree.get(frame)) is None or (step := series.at(image)) is None:
                return
            frame, matrix = series.parent, step @ matrix
            moves = moves or not series.static or frame == "map"
            yield frame, matrix, moves


def _series(parent: str, rows: np.ndarray, static: bool, first_image: Message) -> _Series:
    """Headers say when a thing was measured, but only match if both kinds of message keep one clock."""
    skew_s = first_image.header_s - first_image.log_s
    nearest = rows[np.abs(rows[:, 1] - first_image.log_s).argmin()]
    is_same_clock = abs(nearest[0] - nearest[1] - skew_s) < SAME_CLOCK_S
    by_header = bool(first_image.header_s and np.ptp(rows[:, 0]) and is_same_clock)
    return _Series(parent, Motion.of(rows[:, 0 if by_header else 1], rows[:, 2:]), by_header, static)


def _samples(bag: Bag) -> dict[Link, np.ndarray]:
    samples: dict[Link, array[float]] = defaultdict(lambda: array("d"))
    topics = [
        topic
        for topic, kind in bag.types.items()
        if kind in TF_TYPES or (kind in POSE_TYPES and not _NOT_THE_ROBOT.search(topic.lower()))
    ]
    for message in bag.messages(topics):
        is_tf = bag.types[message.topic] in TF_TYPES
        for each in message.body.transforms if is_tf else [message.body]:
            parent, child = each.header.frame_id.lstrip("/"), getattr(each, "child_frame_id", "").lstrip("/")
            numbers, header_s = samples[Link(message.topic, parent, child)], stamp_s(each.header.stamp)
            last_header_s, last_log_s = numbers[-_ROW:][:2] or (-np.inf, -np.inf)
            if abs(header_s - last_header_s) >= MIN_STEP_S or message.log_s - last_log_s >= MIN_STEP_S:
                numbers.extend((header_s, message.log_s, *_state(each, is_tf)))
    return {key: np.reshape(numbers, (-1, _ROW)) for key, numbers in samples.items()}


def _state(body: Any, is_tf: bool) -> tuple[float, ...]:
    if is_tf:
        place, turn = body.transform.translation, body.transform.rotation
    else:
        pose = getattr(body.pose, "pose", body.pose)
        place, turn = pose.position, pose.orientation
    # A publisher of positions alone leaves all at 0.
    w = turn.w if turn.x or turn.y or turn.z or turn.w else 1.0
    return place.x, place.y, place.z, turn.x, turn.y, turn.z, w
