"""The date in XMP: inside a photo, where editors keep it when they drop the EXIF, or in a file beside it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from xml.etree import ElementTree

from egomem.errors import InputError
from egomem.sources.metadata.text import read_text

_DATES = (  # the best first
    "{http://ns.adobe.com/exif/1.0/}DateTimeOriginal",
    "{http://ns.adobe.com/photoshop/1.0/}DateCreated",
    "{http://ns.adobe.com/xap/1.0/}CreateDate",
)


def xmp_sidecar_time(media: Path) -> datetime | None:
    """As its owner has set it. An editor may write its own date as `CreateDate`, so that does not count."""
    for name in (f"{stem}.{suffix}" for stem in (media.name, media.stem) for suffix in ("xmp", "XMP")):
        with suppress(InputError):
            text = read_text(media.with_name(name))
            return xmp_time(re.sub(r"^\s*<\?xml.*?\?>", "", text), _DATES[:2])  # it may name another encoding
    return None


def xmp_time(packet: bytes | str, names: Sequence[str] = _DATES) -> datetime | None:
    """Naive if it has no offset. A day alone does not count."""
    data = packet.encode() if isinstance(packet, str) else packet
    try:
        root = ElementTree.fromstring(data.strip(b"\0 \r\n"))
    except (ElementTree.ParseError, ValueError, LookupError):
        return None
    values: dict[str, str] = {}
    for element in root.iter():  # a property may be written as an element or as an attribute
        values |= {element.tag: element.text or "", **element.attrib}
    for name in names:
        if "T" in values.get(name, ""):
            with suppress(ValueError):
                return datetime.fromisoformat(values[name].strip())
    return None
