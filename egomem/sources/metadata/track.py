"""Where the camera was, over time."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from egomem.records import LatLon

MAX_GAP_S = 300.0  # between two fixes that a position is still interpolated across
MAX_BEYOND_S = 30.0  # from the nearest fix, otherwise


@dataclass(frozen=True)
class Fix:
    at_s: float  # an offset in a video, or seconds since 1970 in a separate log
    position: LatLon | None
    time_s: float | None = None  # the clock that came with it, in seconds since 1970


class Track:
    def __init__(self, fixes: Iterable[Fix] = ()) -> None:
        rows = sorted((fix.at_s, *fix.position) for fix in fixes if fix.position)
        self._at_s, self._latitudes, longitudes = np.array(rows, float).reshape(-1, 3).T
        self._longitudes = np.unwrap(longitudes, period=360)  # so that the date line is crossed the short way

    def __bool__(self) -> bool:
        return bool(len(self._at_s))

    def at(self, at_s: float) -> LatLon | None:
        if not self:
            return None
        after = int(np.searchsorted(self._at_s, at_s))
        if not 0 < after < len(self._at_s) or self._at_s[after] - self._at_s[after - 1] > MAX_GAP_S:
            nearest_s = float(self._at_s[np.abs(self._at_s - at_s).argmin()])
            if abs(nearest_s - at_s) > MAX_BEYOND_S:
                return None
            at_s = nearest_s
        latitude = float(np.interp(at_s, self._at_s, self._latitudes))
        longitude = float(np.interp(at_s, self._at_s, self._longitudes))
        return round(latitude, 7), round((longitude + 180) % 360 - 180, 7)

    def first_between(self, first_s: float, last_s: float) -> LatLon | None:
        inside = self._at_s[(self._at_s >= first_s) & (self._at_s <= last_s)]
        return self.at(first_s) or (self.at(float(inside[0])) if len(inside) else None)


def position(latitude: float, longitude: float) -> LatLon | None:
    """None for nonsense, and for 0, 0, which devices write when they have no fix."""
    valid = abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude, longitude) != (0, 0)
    return (latitude, longitude) if valid else None


def iso6709(text: str) -> LatLon | None:
    """A phone's location tag, such as +51.5334-000.1255+026.756/."""
    found = re.match(r"([+-]\d{1,2}(?:\.\d+)?)([+-]\d{1,3}(?:\.\d+)?)(?![\d.])", text)
    return position(float(found[1]), float(found[2])) if found else None
