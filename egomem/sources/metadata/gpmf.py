"""GoPro's telemetry track (GPMF): nested records of a key, a type, an item size and an item count."""

import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import av

from egomem.sources.metadata.track import Fix, position
from egomem.sources.video.file import open_video

MIN_FIX = 2  # 0 is none, 2 is two-dimensional
MAX_DILUTION = 10.0  # of precision; above it a position can be streets away, while the clock is still right
_YEAR_2000_S = datetime(2000, 1, 1, tzinfo=UTC).timestamp()
_MAX_DEPTH = 4
_SETTINGS_BYTES = 2**20  # the camera's settings lie near one end of the file


def read_fixes(path: Path) -> list[Fix]:
    """About one a second."""
    fixes = []
    with open_video(path) as (container, _):
        tracks = [
            each for each in container.streams.data if "GoPro MET" in each.metadata.get("handler_name", "")
        ]
        for stream in container.streams:
            if stream not in tracks:
                stream.discard = av.stream.Discard.all  # or gigabytes of video would be read as well
        with suppress(av.InvalidDataError):  # cut off: what came before counts
            for packet in container.demux(tracks[0]) if tracks else ():
                if packet.pts is not None:
                    fixes.append(parse_payload(bytes(packet), float(packet.pts * packet.time_base)))
    return [fix for fix in fixes if fix]


def lapse_speed(path: Path, fps: float) -> float | None:
    """Real seconds per second, by the camera's time-lapse setting. It is written in other modes too."""
    with path.open("rb") as file:
        head = file.read(_SETTINGS_BYTES)
        file.seek(max(0, path.stat().st_size - _SETTINGS_BYTES))
        found = re.search(rb"RATEc...(?:([1-9])_)?([1-9]\d?)(X|SEC|MIN)", head + file.read(), re.DOTALL)
    if not found:
        return None
    frames, amount = int(found[1] or 1), int(found[2])
    return amount if found[3] == b"X" else fps * amount / frames * (60 if found[3] == b"MIN" else 1)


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
