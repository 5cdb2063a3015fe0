"""A camera's poses from a TUM or CSV file.

TUM has the columns `time x y z qx qy qz qw`. A CSV file names its columns in a header, in any order: a time,
x and y, and optionally z, a quaternion or a yaw, and the frame.
"""

import csv
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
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
_ARIA = "_(?:world|odometry)_device"
_METRES = {
    "m|met(?:re|er)s?": 1.0,
    "mm|millimet(?:re|er)s?": 0.001,
    "cm|centimet(?:re|er)s?": 0.01,
    "ft|feet": 0.3048,
    "inch(?:es)?": 0.0254,
}
_DAY_S = 86_400
_SPREADSHEET_1970, _SPREADSHEET_DAYS = 25_569, (36_526, 73_051)  # days since 1899; those of 2000 to 2100
_SPREADSHEET_STEP = 5e-4  # 43 s in days, and in seconds faster than any tracker
_DATE_FORMS = ("%d.%m.%Y %H:%M:%S", "%Y/%m/%d %H:%M:%S")
# For names in lower case without their units, from EuRoC, evo, Aria, PlotJuggler and `rostopic echo -p`.
_COLUMNS = {
    "utc": r"utc(?:_time(?:stamp)?)?",
    "time": r"t|ts|(?:date_?)?time|(?:tracking_)?timestamp|stamp|secs?|seconds|offset",
    **{
        axis: rf"(?:t|p_?|p_\w+_|(?:.*[._])?(?:pos|position|translation)[._])?{axis}(?:{_ARIA})?"
        for axis in "xyz"
    },
    **{
        f"q{axis}": rf"(?:q_?|q_\w+_|(?:.*[._])?(?:orientation|quat|rotation)[._]){axis}(?:{_ARIA})?"
        for axis in "xyzw"
    },
    "yaw": r"(?:.*\.)?(?:yaw|theta|heading)(?:_rad|_deg)?",
    "frame": r"(?:.*header\.)?frame(?:_id)?",
}


@dataclass(frozen=True)
class Trajectory:
    path: Path
    id: str
    frame: str
    motion: Motion
    is_local: bool  # its times are a wall clock's, counted as if that showed UTC
    is_tum: bool

    def in_zone(self, zone: tzinfo) -> "Trajectory":
        if not self.is_local:
            return self
        minutes, places = np.unique(self.motion.times_s // 60, return_inverse=True)
        clocks = [datetime.fromtimestamp(60 * each, UTC) for each in minutes]
        behind_s = np.array([each.replace(tzinfo=zone).timestamp() - each.timestamp() for each in clocks])
        motion = Motion.of(self.motion.times_s + behind_s[places], self.motion.states)
        return replace(self, motion=motion, is_local=False)

    def at(self, time_s: float) -> Pose | None:
        matrix = self.motion.at(time_s)
        return None if matrix is None else pose_of(matrix, self.frame)


def read_trajectory(path: Path) -> Trajectory:
    text = read_text(path)
    try:
        names, rows = _table(text)
        frame, motion, is_local = _parsed(names, rows, _comments(text))
    except (ValueError, csv.Error) as error:
        raise InputError(
            f"{path}: {error}. Give TUM lines (time x y z qx qy qz qw), or a CSV file with a header such as "
            "time,x,y,z,yaw."
        ) from None
    is_tum = [_columns(names).get(name) for name in _TUM] == list(range(len(_TUM)))
    return Trajectory(path, fingerprint(path), frame, motion, is_local, is_tum)


def _parsed(names: list[str], rows: list[Row], comments: str) -> tuple[str, Motion, bool]:
    """The name of the coordinate frame, the motion in it, and whether its times are a wall clock's."""
    columns = _columns(names)
    # Aria writes -1 for as long as it does not know the date.
    by_utc = "utc" in columns and any(_number(row, columns["utc"]) > 0 for row in rows)
    if by_utc:
        columns["time"] = columns["utc"]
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
    times = np.where(column("time") > 0, column("time"), np.nan) if by_utc else column("time")
    if is_local := _are_spreadsheet_days(times):
        times_s = (times - _SPREADSHEET_1970) * _DAY_S
    else:
        times_s = _seconds(times, names[columns["time"]])
        dates = [_date(cells[columns["time"]]) for _, cells in rows[:_HEADER_LINES]]
        is_local = any(each and not each.tzinfo for each in dates)
    position = column("x"), column("y"), column("z")
    metres = _metres_in(names[columns["x"]]) or _metres_in(comments) or 1.0
    motion = Motion.of(times_s, np.column_stack([*(metres * each for each in position), *quaternion]))
    if not len(motion.times_s):
        raise ValueError("it holds no poses")
    _, first_cells = rows[0]
    frame = dict(enumerate(first_cells)).get(columns.get("frame", -1), "")
    is_name = not re.fullmatch(r"[\d.]*", frame)  # a column called frame may count the video's frames
    return frame.lstrip("/") if is_name else "trajectory", motion, is_local and not by_utc


def _table(text: str) -> tuple[list[str], list[Row]]:
    """The names of the columns, and the rows below them."""
    lines = [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1)]
    lines = [(number, line) for number, line in lines if line.strip(_SEPARATORS)]
    lines = [(number, line) for number, line in lines if not line.lower().startswith("sep=")]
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
            return re.findall(r"\S+(?:\s+[\[(]\S+[\])])?", line)  # a unit belongs to the name before it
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
    bare = [re.sub(rf"[_/](?:s|ns|us|ms|{'|'.join(_METRES)})$", "", name) for name in bare]
    bare = [name.replace("/", ".").lstrip("_.") for name in bare]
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
    if time := _date(cells[column]):
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
    raise ValueError(f"line {line} has {cells[column][:40]!r} where a number or an ISO 8601 time should be")


def _date(cell: str) -> datetime | None:
    if not re.search(r"\d[-:T]\d", cell):  # some numbers would pass for dates
        return None
    with suppress(ValueError):
        time = datetime.fromisoformat(cell)
        return time if 1900 < time.year < 2200 else None
    for form in _DATE_FORMS:
        with suppress(ValueError):
            return datetime.strptime(cell.replace(",", "."), form + ".%f" * (cell[-3] != ":"))  # noqa: DTZ007
    return None


def _are_spreadsheet_days(times: np.ndarray) -> bool:
    """Seconds since a robot was switched on can be as large, but not as close together."""
    days = np.unique(times[np.isfinite(times)])
    first, last = _SPREADSHEET_DAYS
    in_range = len(days) > 1 and first < days[0] and days[-1] < last
    return bool(in_range and np.median(np.diff(days)) < _SPREADSHEET_STEP)


def _comments(text: str) -> str:
    lines = map(str.strip, text.split("\n", _HEADER_LINES)[:_HEADER_LINES])
    comments = [line for line in lines if line.startswith("#")]
    return " ".join(line for line in comments if re.search(r"(?i)unit|position|\bin ", line))


def _metres_in(words: str) -> float | None:
    """The first unit that they name."""
    named = [
        (found.start(), metres)
        for unit, metres in _METRES.items()
        if (found := re.search(rf"[\[(_ /:=](?:{unit})\b", words.lower()))
    ]
    return min(named)[1] if named else None


def _seconds(times: np.ndarray, name: str) -> np.ndarray:
    """By the unit in the column's name, or else by the size that a date has in each unit."""
    if unit := re.search(r"[\[(_ /](ns|us|ms)\b", name.lower()):
        return np.asarray(times / {"ms": 1e3, "us": 1e6, "ns": 1e9}[unit[1]])
    largest = times[np.isfinite(times)].max(initial=0)
    return np.asarray(times / next((scale for scale in (1e9, 1e6, 1e3) if largest > 1e8 * scale), 1))
