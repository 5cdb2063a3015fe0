"""A camera's poses from a TUM or CSV file.

TUM has the columns `time x y z qx qy qz qw`. A CSV file names its columns in a header, in any order: a time,
x and y, and optionally z, a quaternion or a yaw, and the frame.
"""

import csv
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from egomem.errors import InputError
from egomem.records import Pose
from egomem.sources.base import fingerprint
from egomem.sources.metadata.motion import Motion, pose_of
from egomem.sources.metadata.text import read_text

Row = tuple[int, list[str]]  # a line's number, and its cells

_SEPARATORS = ";\t, "  # the earlier wins: beside a semicolon or a tab, a comma is a decimal mark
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
    """The name of the coordinate frame, and the motion in it."""
    names, rows = _table(text)
    columns = _columns(names)
    if "time" not in columns:
        raise ValueError("its header names no time column")
    if 0 < sum(f"q{axis}" in columns for axis in "xyzw") < 4:
        raise ValueError("its header names only part of a quaternion")

    def column(name: str) -> np.ndarray:
        values = np.array([_number(row, columns[name]) for row in rows if name in columns], float)
        return np.zeros(len(rows)) if name in ("z", "yaw") and np.isnan(values).all() else values

    yaw = column("yaw")
    if "yaw" in columns and "deg" in names[columns["yaw"]].lower():
        yaw = np.radians(yaw)
    yaw = np.where(np.isfinite(yaw), yaw, np.nan)
    if "qw" in columns:
        quaternion = [column(f"q{axis}") for axis in "xyzw"]
    else:
        quaternion = [0 * yaw, 0 * yaw, np.sin(yaw / 2), np.cos(yaw / 2)]
    times_s = _seconds(column("time"), names[columns["time"]])
    motion = Motion.of(times_s, np.column_stack([*map(column, "xyz"), *quaternion]))
    if not len(motion.times_s):
        raise ValueError("it holds no poses")
    _, first_cells = rows[0]
    frame = dict(enumerate(first_cells)).get(columns.get("frame", -1), "")
    is_name = not re.fullmatch(r"[\d.]*", frame)  # a column called frame may count the video's frames
    return frame.lstrip("/") if is_name else "trajectory", motion


def _table(text: str) -> tuple[list[str], list[Row]]:
    """The names of the columns, and the rows below them."""
    lines = [
        (number, line)
        for number, line in enumerate(map(str.strip, text.split("\n")), 1)
        if line.strip(_SEPARATORS) and not line.lower().startswith("sep=")
    ]
    data = [(number, line) for number, line in lines if not line.startswith("#")]
    if not data:
        raise ValueError("it holds no poses")
    _, typical_line = data[len(data) // 2]
    # Quotes would make the sniffer split `1, "map"` at the space. The added space serves a single column.
    sample = re.sub("[\"']", "", typical_line) + " "
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    separator = sniffer.sniff(sample, _SEPARATORS).delimiter

    def cells(line: str) -> list[str]:
        if separator == " ":  # TUM allows any run of white space
            return line.split()
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]

    headers = ((number, cells(line.lstrip("#% "))) for number, line in lines[:_HEADER_LINES])
    with_x_and_y = ((number, names) for number, names in headers if {"x", "y"} <= _columns(names).keys())
    header_line, names = next(with_x_and_y, (0, _TUM))
    rows = [(number, cells(line)) for number, line in data if number > header_line]
    widths = [len(row) for _, row in rows]
    if not header_line and widths[0] != len(_TUM):
        raise ValueError(f"it has {widths[0]} columns and no header that says which are x and y")
    if rows and widths[-1] < widths[0]:
        rows.pop()  # the logger was stopped in the middle of a line
    return names, rows


def _columns(names: list[str]) -> dict[str, int]:
    bare = [re.sub(r"\s*[\[(].*", "", name).lower().replace(" ", "_") for name in names]
    bare = [re.sub(r"_(?:ns|us|ms)$", "", name) for name in bare]
    found = {
        key: [at for at, name in enumerate(bare) if re.fullmatch(pattern, name)]
        for key, pattern in _COLUMNS.items()
    }
    return {key: places[0] for key, places in found.items() if places}


def _number(row: Row, column: int) -> float:
    line, cells = row
    if column >= len(cells):
        raise ValueError(f"line {line} has too few columns")
    with suppress(ValueError):
        return float(cells[column].replace(",", ".") or "nan")
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(cells[column]).timestamp()
    raise ValueError(f"line {line} has {cells[column][:40]!r} where a number should be")


def _seconds(times: np.ndarray, name: str) -> np.ndarray:
    """By the unit in the column's name, or else by the size that a date has in each unit."""
    if unit := re.search(r"[\[(_ ](ns|us|ms)\b", name.lower()):
        return np.asarray(times / {"ms": 1e3, "us": 1e6, "ns": 1e9}[unit[1]])
    largest = times[np.isfinite(times)].max(initial=0)
    return np.asarray(times / next((scale for scale in (1e9, 1e6, 1e3) if largest > 1e8 * scale), 1))
