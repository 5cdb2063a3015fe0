"""GoPro cameras cut a long recording into chapters, and many give every chapter the first one's date."""

from dataclasses import replace
from pathlib import Path

from egomem.records import RecordingRow
from egomem.sources.base import combined
from egomem.sources.metadata.file_names import Chapter, gopro_chapter

SAME_DATE_S = 2.0
MAX_RECORDING_S = 86400.0  # beyond it, a chapter with the same number is from another recording
OPEN_TO_CORRECTION = ("header", "chapter_guess")


def earlier_chapter_files(path: Path) -> list[Path]:
    chapter = gopro_chapter(path.stem)
    if chapter is None or chapter.number == 1:
        return []
    siblings = [(each, gopro_chapter(each.stem)) for each in path.parent.glob(f"[Gg]*{path.suffix}")]
    return [
        each
        for each, other in siblings
        if other and other.recording == chapter.recording and other.number < chapter.number
    ]


def with_own_ids(recordings: list[RecordingRow], remembered: list[RecordingRow]) -> list[RecordingRow]:
    """Two chapters of one recording are different stretches of time, even if their bytes are the same."""
    holders: dict[tuple[str, str], int] = {}  # the chapter that keeps the plain id
    for each in [*remembered, *sorted(recordings, key=lambda each: each.source.stem.upper()[2:])]:
        if chapter := gopro_chapter(each.source.stem):
            holders.setdefault((each.id, chapter.recording), chapter.number)

    def own_id(recording: RecordingRow) -> str:
        chapter = gopro_chapter(recording.source.stem)
        if chapter is None or holders[recording.id, chapter.recording] == chapter.number:
            return recording.id
        return combined(recording.id, str(chapter.number))

    return [replace(each, id=own_id(each)) for each in recordings]


def end_to_end(recordings: list[RecordingRow]) -> list[RecordingRow]:
    """The recordings, in the same order, with each chapter starting where the one before it ends."""
    result = list(recordings)
    named = (gopro_chapter(each.source.stem) for each in recordings)
    chapters = {index: chapter for index, chapter in enumerate(named) if chapter}
    by_chapter: dict[Chapter, list[int]] = {}
    for index, chapter in sorted(chapters.items(), key=lambda item: item[1].number):
        by_chapter.setdefault(chapter, []).append(index)
        recording = result[index]
        if chapter.number == 1 or recording.start_from not in OPEN_TO_CORRECTION:
            continue
        earlier = [result[each] for each in by_chapter.get(replace(chapter, number=chapter.number - 1), [])]
        start_s = recording.start.timestamp()
        previous = min(earlier, key=lambda each: abs(each.start.timestamp() - start_s), default=None)
        result[index] = _after(previous, recording)
    return result


def _after(previous: RecordingRow | None, recording: RecordingRow) -> RecordingRow:
    if previous is None or abs(previous.start.timestamp() - recording.start.timestamp()) > MAX_RECORDING_S:
        return replace(recording, start_from="chapter_guess")
    dated_later = recording.start.timestamp() > previous.start.timestamp() + SAME_DATE_S
    if dated_later and previous.start_from == "header":
        return replace(recording, start_from="header")  # this camera dates each chapter
    evidence = "chapter_guess" if previous.start_is_guess else "chapter"
    return replace(recording, start=previous.end.astimezone(recording.start.tzinfo), start_from=evidence)
