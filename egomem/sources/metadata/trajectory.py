"""A camera's poses from a TUM or CSV file.

TUM has the columns `time x y z qx qy qz qw`. A CSV file names its columns in a header, in any order: a time,
x and y, and optionally z, a quaternion or a yaw, and the frame.
"""

import csv
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from egomem.errors import InputError
from egomem.records import Pose
from egomem.sources.base import fingerprint
from egomem.sources.metadata.motion import Motion, pose_of
from egomem.sources.metadata.text import read_text

_HEADER_LINES = 20  # a title or comments may come first
_TUM = ["time", "x", "y", "z", "qx", "qy", "qz", "qw"]
# For names in lower case without their units, as EuRoC, evo and `rostopic echo -p` also write them.
_COLUMNS = {
    "time": r"t|ts|time|timestamp|stamp|secs?|seconds|offset|(?:time|offset)_s",
    **{axis: rf"(?:t|p_?|p_\w+_|(?:.*[._])?pos(?:ition)?[._])?{axis}(?:_m)?" for axis in "xyz"},
    **{f"q{axis}": rf"(?:q_?|q_\w+_|(?:.*[._])?(?:orientation|quat|rotation)[._]){axis}" for axis in "xyzw"},
    "yaw": r"(?:yaw|theta|heading)(?:_rad|_deg)?",
    "frame": r"(?:.*header\.)?frame(?:_id)?",
}


@dataclass(frozen=True)
class Trajectory:
    path: Path
    id: str
    frame: str
    motion: Motion

    @property
    def first_s(self) -> float:
        return float(self.motion.times_s[0])

    def overlaps(self, first_s: float, last_s: float) -> bool:
        return self.first_s <= last_s and first_s <= self.motion.times_s[-1]

    def at(self, time_s: float) -> Pose | None:
        matrix = self.motion.at(time_s)
        return None if matrix is None else pose_of(matrix, self.frame)


def read_trajectory(path: Path) -> Trajectory:
    try:
        frame, motion = parse_trajectory(read_text(path))
    except (ValueError, csv.Error) as error:
        raise InputError(
            f"{path}: {error}. Give TUM lines (time x y z qx qy qz qw), or a CSV file with a header such as "
            "time,x,y,z,yaw."
        ) from None
    return Trajectory(path, fingerprint(path), frame, motion)


def parse_trajectory(text: str) -> tuple[str, Motion]:
    lines = [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1)]
    lines = [
        (number, line)
        for number, line in lines
        if line.strip(",;\t ") and not line.lower().startswith("sep=")
    ]
    data = [(number, line) for number, line in lines if not line.startswith("#")]
    if not data:
        raise ValueError("it holds no poses")
    separator = next((each for each in ";\t," if each in data[len(data) // 2][1]), None)

    def cells(line: str) -> list[str]:
        split = (
            next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            if separator
            else line.split()
        )
        return [cell.strip() for cell in split]

    headers = ((number, cells(line.lstrip("#% "))) for number, line in lines[:_HEADER_LINES])
    header = next((each for each in headers if {"x", "y"} <= _columns(each[1]).keys()), None)
    rows = [(number, cells(line)) for number, line in data if not header or number > header[0]]
    if not header and len(rows[0][1]) != len(_TUM):
        raise ValueError(f"it has {len(rows[0][1])} columns and no header that says which are x and y")
    names = header[1] if header else _TUM
    columns = _columns(names)
    if "time" not in columns:
        raise ValueError("its header names no time column")
    if 0 < sum(f"q{axis}" in columns for axis in "xyzw") < 4:
        raise ValueError("its header names only part of a quaternion")
    if len(rows) > 1 and len(rows[-1][1]) < len(rows[0][1]):
        rows.pop()  # the logger was stopped in the middle of a line

    def column(name: str) -> np.ndarray:
        values = np.array(
            [_number(row, columns[name], number) for number, row in rows if name in columns], float
        )
        return np.zeros(len(rows)) if name in ("z", "yaw") and np.isnan(values).all() else values

    yaw = column("yaw")
    if "yaw" in columns and "deg" in names[columns["yaw"]].lower():
        yaw = np.radians(yaw)
    yaw = np.where(np.isfinite(yaw), yaw, np.nan)
    turn = (
        [column(f"q{axis}") for axis in "xyzw"]
        if "qw" in columns
        else [0 * yaw, 0 * yaw, np.sin(yaw / 2), np.cos(yaw / 2)]
    )
    motion = Motion.of(
        _seconds(column("time"), names[columns["time"]]), np.column_stack([*map(column, "xyz"), *turn])
    )
    if not len(motion.times_s):
        raise ValueError("it holds no poses")
    named = rows[0][1][columns["frame"] :][:1] if "frame" in columns else []
    return named[0].lstrip("/") if named and not re.fullmatch(r"[\d.]*", named[0]) else "trajectory", motion


def _columns(names: list[str]) -> dict[str, int]:
    bare = [re.sub(r"\s*[\[(].*", "", name).lower().replace(" ", "_") for name in names]
    bare = [re.sub(r"_(?:ns|us|ms)$", "", name) for name in bare]
    found = {
        key: [at for at, name in enumerate(bare) if re.fullmatch(pattern, name)]
        for key, pattern in _COLUMNS.items()
    }
    return {key: places[0] for key, places in found.items() if places}


def _number(row: list[str], column: int, line: int) -> float:
    if column >= len(row):
        raise ValueError(f"line {line} has too few columns")
    try:
        return float(row[column].replace(",", ".") or "nan")
    except ValueError:
        try:
            return datetime.fromisoformat(row[column]).timestamp()
        except (ValueError, OverflowError, OSError):
            raise ValueError(f"line {line} has {row[column][:40]!r} where a number should be") from None


def _seconds(times: np.ndarray, name: str) -> np.ndarray:
    """By the unit in the column's name, or else by the size that a date has in each unit."""
    if unit := re.search(r"[\[(_ ](ns|us|ms)\b", name.lower()):
        return np.asarray(times / {"ms": 1e3, "us": 1e6, "ns": 1e9}[unit[1]])
    largest = times[np.isfinite(times)].max(initial=0)
    return np.asarray(times / next((scale for scale in (1e9, 1e6, 1e3) if largest > 1e8 * scale), 1))
