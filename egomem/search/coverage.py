"""What an answer could not search: footage that is not ingested yet, was kept out, or has been thinned."""

from collections.abc import Sequence
from dataclasses import replace

from egomem.records import Coverage, Gap, Recording
from egomem.search.footage import Footage, Stretch


def coverage_of(footage: Footage) -> Coverage:
    recordings = footage.reader.recordings
    until = max((each.stored_until for each in recordings if each.frames), default=None)
    pending = sum(_pending(recording, footage.stretch) for recording in recordings)
    # Only a short range can fall between two frames, or wholly into what was forgotten.
    has_footage = any(span.has_every_frame or footage.reader.frames(span) for span in footage.spans)
    return Coverage(until, pending, has_footage=has_footage)


def _pending(recording: Recording, stretch: Stretch) -> bool:
    lacking_from = recording.start if recording.has_holes else recording.stored_until
    return (
        not recording.complete
        and lacking_from.timestamp() <= stretch.last
        and recording.end.timestamp() >= stretch.first
    )


def with_gaps(coverage: Coverage, recordings: Sequence[Recording], stretch: Stretch) -> Coverage:
    gaps = (stretch & Stretch.between(gap.start, gap.end) for gap in gaps_in(recordings, stretch))
    thinned = [
        each
        for each in recordings
        if each.is_thinned and _overlap(Stretch.between(each.start, each.end), stretch)
    ]
    return replace(
        coverage, excluded_s=sum(max(1.0, gap.last - gap.first) for gap in gaps), thinned=len(thinned)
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
