"""What one assistant has been told, and the photos that it hands over."""

import base64
import io
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path

from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult
from PIL import Image

from egomem.errors import EgomemError
from egomem.mcp import results
from egomem.records import Answer, Offer, Sighting
from egomem.records.shown import numbered

KEPT_SIGHTINGS, KEPT_ANSWERS = 1000, 20
MAX_PATH_CHARS, MAX_PHOTO_CHARS = 1024, 70 * 10**6  # the second is 50 MB as base64
_FORMATS = "JPEG", "PNG", "WEBP"


class Conversation:
    def __init__(self, *, may_read_files: bool) -> None:
        self._may_read_files = may_read_files
        self.sightings: deque[Sighting] = deque(maxlen=KEPT_SIGHTINGS)
        self._answers: deque[tuple[int, Offer]] = deque(maxlen=KEPT_ANSWERS)
        self._ids = count(1)

    def told(self, answer: Answer, *, compact: bool) -> CallToolResult:
        """A compact result has no structured content, since many clients then drop its pictures."""
        with_ids = [(next(self._ids), each) for each in (answer, *answer.also)]
        for key, each in reversed(with_ids):  # so that the first thing of a list is the last answer
            offer = Offer.of(each)
            self._answers.append((key, replace(offer, shown=list(numbered(each))) if compact else offer))
            sightings = *each.sightings, *each.candidates, each.later_guess, each.usual
            self.sightings.extend(filter(None, sightings))
        if not compact:
            return results.whole(answer)
        blocks = [block for key, each in with_ids for block in results.compact(each, key)]
        return CallToolResult(content=blocks)

    def offer(self, answer_id: int | None) -> Offer:
        """By default the last."""
        for key, offer in reversed(self._answers.copy()):
            if answer_id in (None, key):
                return offer
        raise ToolError("There is no such recent answer. Ask again.")

    def sighting(self, image: str) -> Sighting | None:
        return next((each for each in self.sightings.copy() if str(each.image) == image), None)

    def photo(self, given: str) -> Path | Image.Image:
        """Base64, with or without the head of a data URL, or else a path."""
        if len(given) > MAX_PHOTO_CHARS:
            raise ToolError("The photo is over the limit of 50 MB. Scale it down.")
        try:
            data = base64.b64decode("".join(given.rpartition("base64,")[2].split()), validate=True)
            return Image.open(io.BytesIO(data), formats=_FORMATS)
        except (OSError, ValueError, Image.DecompressionBombError):
            if self._may_read_files and 0 < len(given) <= MAX_PATH_CHARS and "\0" not in given:
                return Path(given)
        raise ToolError(
            "Give the photo as a JPEG, PNG or WebP file in base64. A path works only if the server was "
            "started with --allow-corrections."
        )


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except EgomemError as error:
        raise ToolError(str(error)) from error
