"""Tell the camera's robot from the others in a bag. Each has a namespace, for its topics or its frames."""

import re
from collections.abc import Collection
from dataclasses import dataclass

BODY_FRAMES = ("base_link", "base_footprint")


@dataclass(frozen=True)
class Link:
    """What one topic says about one frame in its parent."""

    topic: str
    parent: str
    child: str

    @property
    def is_static(self) -> bool:
        return self.topic.endswith("static")


@dataclass(frozen=True)
class Fleet:
    robots: frozenset[str]  # their namespaces, of which one may be empty
    own: str | None  # the camera's, if that is known

    @staticmethod
    def of(links: Collection[Link], camera_topic: str, camera_frame: str) -> "Fleet":
        robots = frozenset(_robots(links, camera_topic))
        if len(robots) < 2:
            return Fleet(robots, next(iter(robots), ""))
        names = camera_frame, camera_topic, *_frames_above(camera_frame, links)
        named = (_namespace(name, robots) for name in names)
        return Fleet(robots, next(filter(None, named), "" if "" in robots else None))

    def is_own(self, link: Link) -> bool:
        if len(self.robots) < 2:
            return True
        if robot := _namespace(link.child, self.robots) or _namespace(link.topic, self.robots):
            return robot == self.own
        may_be_another_robot = not link.is_static and (not link.child or is_body(link.child))
        return self.own == "" or not may_be_another_robot

    def frame_name(self, frame: str) -> str:
        """Each robot's odometry starts somewhere else, so it may not pass for another's."""
        is_shared = frame in ("map", "earth", "world")
        if len(self.robots) < 2 or not self.own or is_shared or _namespace(frame, self.robots):
            return frame
        return f"{self.own}/{frame}"


def is_body(frame: str) -> bool:
    return frame.rpartition("/")[2] in BODY_FRAMES


def _robots(links: Collection[Link], camera_topic: str) -> set[str]:
    robots = set()
    for link in links:
        if is_body(link.child) and "/" in link.child:
            robots.add(link.child.rpartition("/")[0])
        elif is_body(link.child) and (found := re.fullmatch(r"/?(?:(.+)/)?tf", link.topic)):
            robots.add(found[1] or "")
    # Pose topics alone: /a/odom is another robot's if the camera is /b/image and there is a /b/odom.
    own = camera_topic.strip("/").partition("/")[0]
    split = {link.topic.strip("/").partition("/")[::2] for link in links}
    twins = {first for first, rest in split if rest and (own, rest) in split}
    return robots | twins if len(twins) > 1 and "" not in robots else robots


def _frames_above(frame: str, links: Collection[Link]) -> list[str]:
    parents = {link.child: link.parent for link in links}
    frames = [frame]
    while frames[-1] in parents and parents[frames[-1]] not in frames:
        frames.append(parents[frames[-1]])
    return frames[1:]


def _namespace(name: str, robots: Collection[str]) -> str:
    return max((robot for robot in robots if name.lstrip("/").startswith(f"{robot}/")), key=len, default="")
