"""Answers as the results of tools: whole, or compact for an assistant that can see."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import Image
from mcp.types import CallToolResult, ContentBlock, ImageContent, TextContent

from egomem import wording
from egomem.records import Answer, Sighting
from egomem.records.shown import MAX_CLOSEUPS, numbered, worth_showing


def whole(answer: Answer) -> CallToolResult:
    fields = without_tracks(answer.to_dict())
    lines = (line for each in (answer, *answer.also) for line in _lines(each))
    content: list[ContentBlock] = [_text(lines), TextContent(text=json.dumps(fields))]
    return CallToolResult(content=content, structured_content=fields)


def compact(answer: Answer, answer_id: int) -> list[ContentBlock]:
    """Its sentences, and each numbered picture under its line, however unlikely egomem finds it."""
    status = f"Status: {answer.status}. answer_id: {answer_id}."
    lines = *wording.opening(answer, wording.now()), *_closing(answer), status
    content: list[ContentBlock] = [_text(lines)]
    for number, sighting in numbered(answer).items():
        object_id = f" · object_id {sighting.object_id}" if sighting.object_id else ""
        content.append(_text([_numbered_line(number, sighting, answer) + object_id]))
        content += _images([sighting.closeup or sighting.image]) if number <= MAX_CLOSEUPS else []
    return content


def pictures(sighting: Sighting) -> list[ImageContent]:
    return _images([sighting.image, sighting.closeup])


def without_tracks(fields: Any) -> Any:
    """A box for each second would crowd out the rest."""
    if isinstance(fields, list):
        return list(map(without_tracks, fields))
    if isinstance(fields, dict):
        return {name: without_tracks(value) for name, value in fields.items() if name != "track"}
    return fields


def _images(paths: Iterable[Path | None]) -> list[ImageContent]:
    """Those that are still there: forgetting erases the pictures of all answers."""
    return [Image(path=path).to_image_content() for path in paths if path and path.exists()]


def _text(lines: Iterable[str]) -> TextContent:
    return TextContent(text="\n".join(map(wording.one_line, lines)))


def _lines(answer: Answer) -> Iterator[str]:
    yield from wording.opening(answer, wording.now())
    for number, sighting in worth_showing(answer).items():
        yield _numbered_line(number, sighting, answer)
    yield from _closing(answer)


def _numbered_line(number: int, sighting: Sighting, answer: Answer) -> str:
    line = wording.numbered_line(number, sighting, answer, wording.now())
    return f"{line} · {wording.confidence(sighting)}"


def _closing(answer: Answer) -> Iterator[str]:
    if reading := wording.reading(answer, wording.now()):
        yield reading
    yield from wording.caveats(answer, wording.now(), verbose=True)
