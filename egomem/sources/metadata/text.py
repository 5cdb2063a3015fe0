"""Read the text files that come beside footage, however they were saved."""

import gzip
import zlib
from pathlib import Path

from charset_normalizer.utils import identify_sig_or_bom

from egomem.errors import InputError
from egomem.sources.base import unreadable

MAX_TEXT_MB = 200  # an hour of DJI subtitles at 60 frames a second is about 70


def read_text(path: Path) -> str:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            data = file.read(MAX_TEXT_MB * 10**6 + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: it cannot be unpacked. Download or copy it again.") from error
    except OSError as error:
        raise unreadable(path, error) from error
    if len(data) > MAX_TEXT_MB * 10**6:
        raise InputError(f"{path}: the file is over the limit of {MAX_TEXT_MB} MB. Split it.")
    marked_encoding, _ = identify_sig_or_bom(data)
    # Only digits and keywords are read from these files, so a letter in another encoding can be lost.
    text = data.decode(marked_encoding or "utf-8", errors="replace").removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n")
