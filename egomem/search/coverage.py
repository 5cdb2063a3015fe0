"""What an answer could not search: footage that is not ingested yet, was kept out, or has been thinned."""

from collections.abc import Sequence
from dataclasses import replace

from egomem.records import Coverage, Gap, Recording
from egomem.search.footage import Footage, Stretch, time_of


def coverage_of(footage: Footage) -> Coverage:
    recordings = footage.reader.recordings
    until = max((each.stored_until for each in recordings if each.frames), default=None)
    unread = [unread for each in recordings if (unread := _unread(each, footage.stretch))]
    unread_s = sum(part.last - part.first for parts in unread for part in parts)
    # Only a short range can fall between two frames, or wholly into what was forgotten.
    has_footage = any(span.has_every_frame or footage.reader.frames(span) for span in footage.spans)
    return Coverage(until, len(unread), has_footage=has_footage, unread_s=unread_s)


def _unread(recording: Recording, stretch: Stretch) -> list[Stretch]:
    parts = (
        Stretch(time_of(recording, span.first_s), time_of(recording, span.last_s))
        for span in recording.lacking
    )
    return [part & stretch for part in parts if _overlap(part, stretch)]


def with_gaps(coverage: Coverage, recordings: Sequence[Recording], stretch: Stretch) -> Coverage:
    gaps = (stretch & Stretch.between(gap.start, gap.end) for gap in gaps_in(recordings, stretch))
    thinned = [
        each
        for each in recordings
        if each.is_thinned and _overlap(Stretch.between(each.start, each.end), stretch)
    ]
    return replace(
        coverage,
        excluded_s=sum(max(1.0, gap.last - gap.first) for gap in gaps),
        thinned=len(thinned),
        unread_matters=any(_unread(each, stretch) for each in recordings),
    )


def gaps_in(recordings: Sequence[Recording], stretch: Stretch) -> list[Gap]:
    """Those that an exclusion made, oldest first."""
    gaps = [
        Gap(each.id, each.time_at(first_s), each.time_at(max(first_s, min(last_s, each.duration_s))))
        for each in recordings
        for first_s, last_s in each.private_s
    ]
    return sorted(
        (gap for gap in gaps if _overlap(Stretch.between(gap.start, gap.end), stretch)),
        key=lambda gap: gap.start,
    )


def _overlap(one: Stretch, other: Stretch) -> bool:
    both = one & other
    return both.first <= both.last
