"""Conditions on rows. Lance logs them, so only ids and numbers go in, and never a user's text."""

from collections.abc import Callable, Iterable, Sequence

from egomem.records import Span

_FOR_EVER_S = 1e18
MAX_ALTERNATIVES = 100  # Lance plans a condition by recursion


def one_of(column: str, ids: Iterable[str]) -> str:
    """A damaged id may hold any character."""
    quoted = ", ".join("'{}'".format(each.replace("'", "''")) for each in sorted(set(ids)))
    return f"{column} IN ({quoted})" if quoted else "false"


def numbered(column: str, numbers: Iterable[int]) -> str:
    listed = ", ".join(f"{each:d}" for each in numbers)
    return f"{column} IN ({listed})" if listed else "false"


def offsets_of(recording_id: str, first_s: float, last_s: float = _FOR_EVER_S) -> str:
    """Both ends included, and whether the rows are committed or not."""
    return f"{one_of('recording_id', [recording_id])} AND {_between(first_s, last_s)}"


def spoken_in(span: Span) -> str:
    """The notes that were spoken there, even in part."""
    return f"{offsets_of(span.recording.id, 0, span.last_s)} AND end_s >= {float(span.first_s)}"


def any_of(conditions: Sequence[str]) -> list[str]:
    """A few conditions that together select the same rows as these many."""
    groups = (conditions[at : at + MAX_ALTERNATIVES] for at in range(0, len(conditions), MAX_ALTERNATIVES))
    return [" OR ".join(f"({condition})" for condition in group) for group in groups]


def within(spans: Sequence[Span]) -> str:
    return _in_any(spans, lambda span: _between(span.first_s, span.last_s))


def open_in(spans: Sequence[Span]) -> str:
    """The objects that could take views at some time in the spans."""
    return _in_any(
        spans, lambda span: f"until_s >= {float(span.first_s)} AND since_s <= {float(span.last_s)}"
    )


def needs_no_offsets(span: Span) -> bool:
    """A recording that still grows may have rows that are not committed yet."""
    return span.has_every_frame and span.recording.complete and not span.recording.live


def _between(first_s: float, last_s: float) -> str:
    return f"offset_s BETWEEN {float(min(first_s, _FOR_EVER_S))} AND {float(min(last_s, _FOR_EVER_S))}"


def _in_any(spans: Sequence[Span], condition: Callable[[Span], str]) -> str:
    whole = one_of("recording_id", (span.recording.id for span in spans if needs_no_offsets(span)))
    parts = [
        f"({one_of('recording_id', [span.recording.id])} AND {condition(span)})"
        for span in spans
        if not needs_no_offsets(span)
    ]
    if not parts:
        return whole
    # The first half says nothing new, but only it can use the index.
    recordings = one_of("recording_id", (span.recording.id for span in spans))
    return f"{recordings} AND ({' OR '.join([whole, *parts])})"
