"""The subtitles that a DJI camera writes, beside a video or in it: a clock and a position in every cue."""

import re
import warnings
from collections.abc import Iterable
from datetime import datetime, tzinfo

import pysubs2

from egomem.records import LatLon
from egomem.sources.metadata.text import read_text
from egomem.sources.metadata.track import Fix, position
from egomem.sources.video.file import VideoFile, side_packets

_NUMBER = r"\s*(-?\d{1,3}(?:\.\d+)?)"
_CLOCK = re.compile(r"(\d{4})[-.](\d\d?)[-.](\d\d?) (\d\d?):(\d\d):(\d\d)(?:[,.:](\d{3}))?")
_LATITUDE = re.compile(rf"latitude\s*:{_NUMBER}")
_LONGITUDE = re.compile(rf"longt?itude\s*:{_NUMBER}")  # some models misspell it
_PAIR = re.compile(rf"GPS\s*\({_NUMBER},{_NUMBER}(?:,\s*-?[\d.]+(M)?)?")


def read_fixes(video: VideoFile, zone: tzinfo, near: LatLon | None) -> list[Fix]:
    beside = next((path for path in map(video.path.with_suffix, (".SRT", ".srt")) if path.is_file()), None)
    fixes = parse_subtitles(read_text(beside), zone, near) if beside else []
    if fixes or not video.has_subtitles:
        return fixes
    packets = side_packets(video.path, lambda stream: getattr(stream.codec_context, "name", "") == "mov_text")
    # The text of an MP4's cue comes after two bytes that give its length.
    cues = ((at_s, data[2:].decode(errors="replace")) for at_s, data in packets if data[2:])
    return _fixes(cues, zone, near)


def parse_subtitles(text: str, zone: tzinfo, near: LatLon | None = None) -> list[Fix]:
    """Empty for ordinary subtitles. `near` is a position known from elsewhere."""
    with warnings.catch_warnings(action="ignore"):  # pysubs2 would warn about the clock in every cue
        cues = pysubs2.SSAFile.from_string(text, format_="srt")
    return _fixes(((cue.start / 1000, cue.text) for cue in cues), zone, near)


def _fixes(cues: Iterable[tuple[float, str]], zone: tzinfo, near: LatLon | None) -> list[Fix]:
    fixes = [Fix(at_s, _position(text, near), _clock_s(text, zone)) for at_s, text in cues]
    # One date in a film's dialogue is no clock.
    dated = sum(fix.time_s is not None for fix in fixes) > len(fixes) / 2
    return fixes if dated or any(fix.position for fix in fixes) else []


def _clock_s(text: str, zone: tzinfo) -> float | None:
    if not (found := _CLOCK.search(text)):
        return None
    year, month, day, hour, minute, second, millisecond = (int(part or 0) for part in found.groups())
    try:
        return datetime(year, month, day, hour, minute, second, millisecond * 1000, zone).timestamp()
    except (ValueError, OverflowError):
        return None


def _position(text: str, near: LatLon | None) -> LatLon | None:
    if (latitude := _LATITUDE.search(text)) and (longitude := _LONGITUDE.search(text)):
        return position(float(latitude[1]), float(longitude[1]))
    if not (pair := _PAIR.search(text)):
        return None
    # Models that end in an altitude in metres write the latitude first; the others, the longitude.
    first, second = float(pair[1]), float(pair[2])
    if not pair[3]:
        first, second = second, first
    readings = [position(first, second), position(second, first)]  # the likelier first
    possible = [reading for reading in readings if reading]
    if near:
        possible.sort(key=lambda each: abs(each[0] - near[0]) + abs(each[1] - near[1]))
    return possible[0] if possible else None
