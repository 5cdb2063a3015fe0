"""What an answer could not search: footage that is unread, not upgraded, kept out or thinned."""

from collections.abc import Sequence
from dataclasses import replace

from egomem.records import Coverage, Gap, Period, RecordingRow, Span
from egomem.search.footage import Footage

UPGRADING = "Older footage is not searched until it has been upgraded. `egomem upgrade` does that."


def coverage_of(footage: Footage, recordings: Sequence[RecordingRow]) -> Coverage:
    until = max((each.stored_until for each in recordings if each.frames), default=None)
    unread = [unread for each in recordings if (unread := _unread(each, footage.period))]
    unread_s = sum(part.last - part.first for parts in unread for part in parts)
    # Only a short range can fall between two frames, or wholly into what was forgotten.
    has_footage = any(span.has_every_frame or footage.reader.frames(span) for span in footage.spans)
    return Coverage(until, len(unread), has_footage=has_footage, unread_s=unread_s)


def _unread(recording: RecordingRow, period: Period) -> list[Period]:
    spans = *recording.lacking, *recording.undescribed
    return [span.period & period for span in spans if _overlap(span.period, period)]


def undescribed_in(recordings: Sequence[RecordingRow], period: Period) -> list[Span]:
    return [span for each in recordings for span in each.undescribed if _overlap(span.period, period)]


def with_gaps(coverage: Coverage, recordings: Sequence[RecordingRow], period: Period) -> Coverage:
    gaps = (period & Period.between(gap.start, gap.end) for gap in gaps_in(recordings, period))
    thinned = [
        each
        for each in recordings
        if each.is_thinned and _overlap(Period.between(each.start, each.end), period)
    ]
    return replace(
        coverage,
        excluded_s=sum(max(1.0, gap.last - gap.first) for gap in gaps),
        thinned=len(thinned),
        unread_matters=any(_unread(each, period) for each in recordings),
    )


def gaps_in(recordings: Sequence[RecordingRow], period: Period) -> list[Gap]:
    """Those that an exclusion made, oldest first."""
    gaps = [
        Gap(each.id, each.time_at(first_s), each.time_at(max(first_s, min(last_s, each.duration_s))))
        for each in recordings
        for first_s, last_s in each.private_s
    ]
    return sorted(
        (gap for gap in gaps if _overlap(Period.between(gap.start, gap.end), period)),
        key=lambda gap: gap.start,
    )


def _overlap(one: Period, other: Period) -> bool:
    return not (one & other).is_empty
