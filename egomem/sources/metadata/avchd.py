"""The date that AVCHD camcorders write inside the H.264 stream, where FFmpeg does not look."""

from datetime import datetime, timedelta, timezone

_DATE_TAG, _TIME_TAG = 0x18, 0x19
_ENTRY_BYTES = 5


def avchd_time(packet: bytes) -> datetime | None:
    """From a stream's first packet: after MDPM come a count and entries of a tag and four bytes."""
    _, marker, rest = packet.partition(b"MDPM")
    data = rest[:2048].replace(b"\0\0\3", b"\0\0")  # H.264 escapes two zeros with a three
    if not marker or not data:
        return None
    starts = range(1, min(len(data) - _ENTRY_BYTES + 1, 1 + data[0] * _ENTRY_BYTES), _ENTRY_BYTES)
    entries = {data[at]: data[at + 1 : at + _ENTRY_BYTES] for at in starts}
    try:
        zone, digits = entries[_DATE_TAG][0], (entries[_DATE_TAG][1:] + entries[_TIME_TAG]).hex()
        # Bits 1 to 4 are hours, bit 0 a half hour and bit 5 the sign. Summer time (bit 6) is already in them.
        offset = timedelta(hours=zone >> 1 & 15, minutes=30 * (zone & 1)) * (-1 if zone & 32 else 1)
        return datetime.strptime(digits, "%Y%m%d%H%M%S").replace(tzinfo=timezone(offset))
    except (KeyError, ValueError):
        return None
