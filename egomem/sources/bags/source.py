"""A bag's cameras as sources."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, tzinfo
from itertools import islice
from pathlib import Path

import cv2
import humanize
import numpy as np

from egomem.errors import InputError
from egomem.records import Frame, RecordingRow
from egomem.sources.bags.images import IMAGE_TYPES, is_depth, pictures_in
from egomem.sources.bags.poses import Poses
from egomem.sources.bags.reading import Bag, Message, open_bag
from egomem.sources.base import Sampling, Source, combined, fingerprint, require_present
from egomem.sources.metadata.hints import Hints
from egomem.sources.metadata.start_time import choose_start, plausible

DISAGREEMENT_S = 10.0
_PROBE_MESSAGES = 600
_MAX_REPLAY_SPEED, _MAX_LEAP_S = 100, 3600  # a bag that was played and recorded again has a faster log


def bag_sources(path: Path, hints: Hints) -> list[Source]:
    files = [path]
    if path.is_dir():
        files = sorted(each for each in path.iterdir() if {".mcap", ".db3"} & {*each.suffixes})
    identities = {file: fingerprint(file) for file in files}
    with open_bag(path) as bag:
        cameras = _chosen_cameras(path, bag, hints.topics)
        return [BagSource(path, identities, bag, topic, hints.zone) for topic in cameras]


def _chosen_cameras(path: Path, bag: Bag, wanted: tuple[str, ...]) -> list[str]:
    firsts = (next(bag.messages([topic]), None) for topic, kind in bag.types.items() if kind in IMAGE_TYPES)
    depth = {first.topic: is_depth(first) for first in firsts if first}
    cameras = sorted(topic for topic in depth if not depth[topic])
    if not cameras:
        topics = ", ".join(sorted(bag.types)[:8]) or "empty topics"
        has = "only depth images" if depth else f"no camera, only {topics}"
        raise InputError(f"{path}: the bag has {has}. Record it with a colour or grey image topic.")
    if wanted:
        names = {name.strip("/") for name in wanted}
        chosen = [topic for topic in cameras if topic.strip("/") in names]
        if missing := names - {topic.strip("/") for topic in chosen}:
            raise InputError(
                f"{path}: /{min(missing)} is not a camera in it. Give --topic one of: {', '.join(cameras)}"
            )
        return chosen
    # image_transport offers one camera as /image and as /image/compressed.
    distinct = [topic for topic in cameras if topic.rpartition("/")[0] not in cameras]
    if len(distinct) > 1:
        raise InputError(
            f"{path}: the bag has several cameras. Choose with --topic, which may be repeated: "
            f"{', '.join(cameras)}"
        )
    return distinct


class BagSource:
    def __init__(self, path: Path, identities: dict[Path, str], bag: Bag, topic: str, zone: tzinfo) -> None:
        """`identities` holds the fingerprint of each of the bag's files."""
        self._path, self._identities, self._topic = path, identities, topic
        run = next(iter(identities.values())) if len(identities) == 1 else combined(*identities.values())
        self.warnings: list[str] = []
        self.can_seek = False
        self._first, size = self._first_picture(bag)
        header, log = (_date(each, zone) for each in (self._first.header_s, self._first.log_s))
        second = next(islice(bag.messages([topic]), 1, None), None)
        frozen = second is not None and second.header_s == next(bag.messages([topic])).header_s
        self._by_header = header is not None and not frozen
        duration_s = max(0.0, bag.end_s - self._first.log_s)
        evidence = {"bag_header": header if self._by_header else None, "bag_log": log}
        start = choose_start(evidence.items(), path, duration_s, zone)
        gap_s = abs(self._first.header_s - self._first.log_s)
        if start.evidence != "file_date" and self._first.header_s and gap_s > DISAGREEMENT_S:
            used = "the headers" if self._by_header else "the log"
            self.warnings.append(
                f"{path}: the image headers and the bag's log are {humanize.naturaldelta(gap_s)} apart. "
                f"The time is from {used}; if that is wrong, correct it with: egomem retime"
            )
        recording = RecordingRow(combined(run, topic), path, start.time, start.evidence, duration_s, size)
        self.recording = replace(recording, topic=topic, run=run)

    def _first_picture(self, bag: Bag) -> tuple[Message, tuple[int, int]]:
        cause = "none of its pictures can be decoded"
        for message, picture in pictures_in(islice(bag.messages([self._topic]), _PROBE_MESSAGES)):
            try:
                height, width = picture().shape[:2]
            except ValueError as error:
                cause = str(error)
            else:
                return message, (width, height)
        raise InputError(f"{self._path} {self._topic}: {cause}. Record it as rgb8, JPEG or H.264.")

    def frames(self, sampling: Sampling, from_s: float = 0.0) -> Iterator[Frame]:
        try:
            yield from self._frames(sampling, from_s)
        except InputError:
            self._require_present()
            raise
        self._require_present()

    def _require_present(self) -> None:
        for file, identity in self._identities.items():
            require_present(file, identity)

    def _frames(self, sampling: Sampling, from_s: float) -> Iterator[Frame]:
        due, damaged, last_s = sampling.slot(self.recording, from_s), 0, 0.0
        with open_bag(self._path) as bag:
            poses = Poses(bag, self._first)
            if poses.fleet.own is None:
                self.warnings.append(
                    f"{self._path}: it does not say which robot ({', '.join(sorted(poses.fleet.robots))}) "
                    f"carries {self._topic}, so there are no poses. Record the camera under that robot's "
                    "namespace, or give its trajectory with --poses."
                )
            for message, picture in pictures_in(bag.messages([self._topic])):
                offset_s = self._offset_s(message)
                last_s = max(last_s, offset_s)
                if (slot := sampling.slot(self.recording, offset_s)) >= due and offset_s >= 0:
                    try:
                        pixels = picture()
                    except ValueError:
                        damaged += 1
                        continue
                    size, due = sampling.fitted(*pixels.shape[1::-1]), slot + 1
                    pixels = np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)
                    yield Frame(offset_s, pixels, pose=poses.at(message))
        self.recording = replace(self.recording, duration_s=last_s)
        if damaged:
            self.warnings.append(f"{self._path}: {damaged} pictures are damaged and were left out.")

    def _offset_s(self, message: Message) -> float:
        """A header that leaps away from the log, as when a robot's clock is set, is not believed."""
        by_log_s, by_header_s = message.log_s - self._first.log_s, message.header_s - self._first.header_s
        latest_s = _MAX_REPLAY_SPEED * by_log_s + _MAX_LEAP_S
        believed = self._by_header and -DISAGREEMENT_S < by_header_s < latest_s
        return round(by_header_s if believed else by_log_s, 6)


def _date(seconds: float, zone: tzinfo) -> datetime | None:
    time = datetime.fromtimestamp(seconds, zone) if 0 < seconds < 1e10 else None
    return time if time and plausible(time) else None
