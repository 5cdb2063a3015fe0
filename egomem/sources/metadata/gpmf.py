"""GoPro's telemetry track (GPMF): nested records of a key, a type, an item size and an item count."""

import re
import struct
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from egomem.sources.metadata.track import Fix, position
from egomem.sources.video.file import both_ends, side_packets

MIN_FIX = 2  # 0 is none, 2 is two-dimensional
MAX_DILUTION = 10.0  # of precision; above it a position can be streets away, while the clock is still right
_YEAR_2000_S = datetime(2000, 1, 1, tzinfo=UTC).timestamp()
_MAX_DEPTH = 4


def read_fixes(path: Path) -> list[Fix]:
    """About one a second."""
    packets = side_packets(path, lambda stream: "GoPro MET" in stream.metadata.get("handler_name", ""))
    return [fix for offset_s, payload in packets if (fix := parse_payload(payload, offset_s))]


def lapse_speed(path: Path, fps: float) -> float | None:
    """Real seconds per second, by the camera's time-lapse setting. It is written in other modes too."""
    found = re.fullmatch(r"(?:(\d)_)?([1-9]\d{0,2})(X|SEC|MIN)", lapse_setting(path))
    if not found:
        return None
    amount = int(found[2])
    if found[3] == "X":
        return amount
    # Both 0_5SEC and 2_1SEC, two frames in a second, are half a second.
    interval = float(f"0.{amount}") if found[1] == "0" else amount / int(found[1] or 1)
    return fps * interval * (60 if found[3] == "MIN" else 1)


def lapse_setting(path: Path) -> str:
    """Such as 10SEC or 5X, or AUTO when the camera varied it."""
    found = re.search(rb"RATEc...([\d_]+(?:X|SEC|MIN)|AUTO)", both_ends(path), re.DOTALL)
    return found[1].decode() if found else ""


def parse_payload(payload: bytes, offset_s: float) -> Fix | None:
    """The first GPS sample of one packet, if the receiver had a fix."""
    streams = list(_streams(payload, _MAX_DEPTH))
    for key, parse in (b"GPS9", _gps9), (b"GPS5", _gps5):
        for stream in streams:
            if key in stream:
                try:
                    return parse(stream, offset_s)
                except (struct.error, KeyError, ValueError, ZeroDivisionError):
                    return None
    return None


def _streams(data: bytes, depth: int) -> Iterator[dict[bytes, bytes]]:
    """The plain records of each level of nesting."""
    records, at = {}, 0
    while at + 8 <= len(data):
        key, kind, size, count = struct.unpack_from(">4sBBH", data, at)
        body = data[at + 8 : at + 8 + size * count]
        if kind:
            records[key] = body
        elif depth:
            yield from _streams(body, depth - 1)
        at += 8 + (size * count + 3) // 4 * 4  # a body is padded to four bytes
    yield records


def _gps5(stream: dict[bytes, bytes], offset_s: float) -> Fix | None:
    if struct.unpack(">L", stream[b"GPSF"])[0] < MIN_FIX:
        return None
    latitude, longitude = _scaled(stream, b"GPS5", ">2l")
    time = datetime.strptime(stream[b"GPSU"].decode(), "%y%m%d%H%M%S.%f").replace(tzinfo=UTC)
    precise = struct.unpack(">H", stream.get(b"GPSP", b"\0\0"))[0] / 100 <= MAX_DILUTION
    return Fix(offset_s, position(latitude, longitude) if precise else None, time.timestamp())


def _gps9(stream: dict[bytes, bytes], offset_s: float) -> Fix | None:
    latitude, longitude, _, _, _, days, seconds, dilution, fix = _scaled(stream, b"GPS9", ">7l2H")
    if fix < MIN_FIX:
        return None
    place = position(latitude, longitude) if dilution <= MAX_DILUTION else None
    return Fix(offset_s, place, _YEAR_2000_S + days * 86400 + seconds)


def _scaled(stream: dict[bytes, bytes], key: bytes, layout: str) -> list[float]:
    values = struct.unpack_from(layout, stream[key])
    scales = struct.unpack_from(f">{len(values)}l", stream[b"SCAL"])
    return [value / scale for value, scale in zip(values, scales, strict=True)]
