"""The pictures that answers point to."""

import hashlib
import os
from pathlib import Path

from egomem import pictures
from egomem.records import Pixels
from egomem.store.folder import Folder

KEPT = 1000
JPEG_QUALITY = 88


def save_answer_picture(folder: Folder, name: str, picture: Pixels) -> Path:
    data = pictures.encode(picture, "JPEG", JPEG_QUALITY)
    path = folder.answers / f"{name}-{hashlib.sha256(data).hexdigest()[:6]}.jpg"
    with folder.explaining("save the answer's picture in"), folder.lock("answers"):
        folder.answers.mkdir(exist_ok=True)
        partial = folder.answers / "partial"
        partial.write_bytes(data)
        partial.replace(path)
        if len(os.listdir(folder.answers)) > KEPT:  # noqa: PTH208 (a tenth of the time that paths take)
            for old in sorted(folder.answers.iterdir(), key=lambda each: each.stat().st_mtime)[: KEPT // 10]:
                old.unlink()
    return path
