"""The date in a photo's XMP, where editors keep it when they drop the EXIF."""

from contextlib import suppress
from datetime import datetime
from xml.etree import ElementTree

_DATES = (  # the best first
    "{http://ns.adobe.com/exif/1.0/}DateTimeOriginal",
    "{http://ns.adobe.com/photoshop/1.0/}DateCreated",
    "{http://ns.adobe.com/xap/1.0/}CreateDate",
)


def xmp_time(packet: bytes | str) -> datetime | None:
    """Naive if it has no offset. A day alone does not count."""
    data = packet.encode() if isinstance(packet, str) else packet
    try:
        root = ElementTree.fromstring(data.strip(b"\0 \r\n"))
    except (ElementTree.ParseError, ValueError, LookupError):
        return None
    values: dict[str, str] = {}
    for element in root.iter():  # a property may be written as an element or as an attribute
        values |= {element.tag: element.text or "", **element.attrib}
    for name in _DATES:
        if "T" in values.get(name, ""):
            with suppress(ValueError):
                return datetime.fromisoformat(values[name].strip())
    return None
