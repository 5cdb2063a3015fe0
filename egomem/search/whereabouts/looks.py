"""One stored frame, and where its points lie in another frame of the same spot."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from egomem import pictures
from egomem.records import Box, Floats, FrameViews, Objects, Pixels, Recording
from egomem.search.footage import Footage, time_of

ALIGNED_PX = 480  # the long side at which frames are compared
MAX_CORNERS = 800
MIN_CONTRAST = 0.015  # under OpenCV's usual 0.04, since worktops and walls are plain
DISTINCT = 0.8  # a corner's best match must be this much nearer than its second best
SLACK_PX = 4.0
MIN_MATCHES = 12


class Look:
    """Each part is read or computed when it is first needed."""

    def __init__(self, footage: Footage, recording: Recording, offset_s: float) -> None:
        self._footage, self.recording, self.offset_s = footage, recording, offset_s
        self.time = time_of(recording, offset_s)

    @cached_property
    def picture(self) -> Pixels:
        return self._footage.picture(self.recording, self.offset_s)

    @cached_property
    def shown(self) -> tuple[FrameViews, Objects] | None:
        return self._footage.reader.in_frame(self.recording, self.offset_s)

    @cached_property
    def small(self) -> Pixels:
        return pictures.shrunk(self.picture, ALIGNED_PX)

    @cached_property
    def corners(self) -> tuple[Floats, Floats]:
        """Their positions in the small picture, and their descriptors."""
        grey = cv2.cvtColor(self.small, cv2.COLOR_RGB2GRAY)
        finder = cv2.SIFT.create(MAX_CORNERS, contrastThreshold=MIN_CONTRAST)
        points, descriptors = finder.detectAndCompute(grey, None)
        return np.array([each.pt for each in points], np.float32).reshape(-1, 2), np.asarray(descriptors)

    @property
    def size(self) -> Floats:
        """The small picture's width and height."""
        return np.array(self.small.shape[1::-1], np.float32)


@dataclass(frozen=True)
class Alignment:
    """How the room moved from one look to another."""

    first: Look
    second: Look
    homography: Floats  # between their small pictures

    def carried(self, box: Box) -> Floats:
        """Where a thing that did not move would be in the second look."""
        left, top, right, bottom = box
        middle_x, middle_y = (left + right) / 2, (top + bottom) / 2
        # The middles of the edges, because the corners of a turned box would make it grow.
        edges = np.array([[(left, middle_y), (right, middle_y), (middle_x, top), (middle_x, bottom)]])
        moved = cv2.perspectiveTransform(edges * self.first.size, self.homography)[0] / self.second.size
        return np.concatenate([moved.min(axis=0), moved.max(axis=0)]).astype(np.float32)

    def second_as_first(self) -> Pixels:
        """The second picture, as it would look from where the first was taken."""
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        size = self.first.small.shape[1::-1]
        warped = cv2.warpPerspective(
            self.second.small, self.homography, size, flags=flags, borderMode=cv2.BORDER_REPLICATE
        )
        return np.asarray(warped, np.uint8)


def align(first: Look, second: Look, without: Box) -> Alignment | None:
    """By the corners outside one box of the first look. None if the two do not show the same spot."""
    (points, descriptors), (other_points, other_descriptors) = first.corners, second.corners
    outside = ~pictures.holds_points(np.array(without, np.float32), points / first.size)
    if min(outside.sum(), len(other_points)) < MIN_MATCHES:
        return None
    pairs = cv2.BFMatcher().knnMatch(descriptors[outside], other_descriptors, k=2)
    matches = [best for best, next_best in pairs if best.distance < DISTINCT * next_best.distance]
    if len(matches) < MIN_MATCHES:
        return None
    here = points[outside][[match.queryIdx for match in matches]]
    there = other_points[[match.trainIdx for match in matches]]
    homography, agreeing = cv2.findHomography(here, there, cv2.USAC_DEFAULT, SLACK_PX)
    if homography is None or agreeing.sum() < MIN_MATCHES:
        return None
    return Alignment(first, second, np.asarray(homography, np.float32))
