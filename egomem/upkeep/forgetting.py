"""Work out what the user wants forgotten, and erase it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from egomem.errors import InputError, StoreError
from egomem.query.thing import Thing, plain, thing_named
from egomem.records import Erasure, Floats, Note, Period, Pixels, Span, by_name, key_of, spans_in
from egomem.sources.base import Sampling, fingerprint
from egomem.store import Reader, Store, erase, purge
from egomem.system.lazy import lazy_import
from egomem.upkeep.recordings import recordings_named

photos = lazy_import("egomem.sources.photos.photo")

KINDS = "thing", "place"
THUMBNAIL_PX, SAME_LEVELS = 32, 2.0  # compression moves a thumbnail by less than that, of 255


def forget(
    store: Store,
    recording: str | None,
    period: Period,
    note_id: str | None,
    name: str | None,
    kind: str | None,
    confirm: Callable[[Erasure], bool] | None,
) -> Erasure:
    by_time = recording is not None or period != Period()
    if by_time + (note_id is not None) + (name is not None) != 1:
        raise InputError(
            "Say what to forget: a recording or a time (--after, --before, --older-than), or --note, or "
            "--name."
        )
    with suppress(StoreError):  # on a full disk this erasure may be what makes room for the last
        purge(store)
    correction_ids: list[str] = []
    if name is not None:
        erasure, correction_ids = store.read(lambda reader: _taught_as(reader, name, kind))
    elif note_id is not None:
        erasure = Erasure(notes=tuple(each for each in store.read(Reader.notes) if each.id == note_id))
        if not erasure:
            raise InputError(f"{note_id}: the memory has no such note. `egomem notes` shows the ids.")
    else:
        erasure = _footage_and_its_notes(store, recording, period)
    if not erasure or (confirm and not confirm(erasure)):
        return Erasure()
    _delete_uploads(store, erasure.spans)
    erase(store, erasure.spans, erasure.notes, correction_ids, as_they_were=period != Period())
    return erasure


def _delete_uploads(store: Store, spans: Sequence[Span]) -> None:
    """A killed server leaves the video that it was sent. If that is unread, the next one reads it first."""
    ids = {span.recording.id for span in spans if span.is_whole or span.recording.complete}
    for video in store.uploads.glob("*/*/*"):
        with suppress(InputError, OSError):  # on Windows a running server holds it, and deletes it itself
            if fingerprint(video) in ids:
                video.unlink()


def _taught_as(reader: Reader, name: str, kind: str | None) -> tuple[Erasure, list[str]]:
    if kind not in (None, *KINDS):
        raise InputError(f"A name is of a thing or of a place, and not of a {kind}.")
    named = thing_named(name)
    kinds = KINDS if kind is None else (kind,)
    found = [ids for each in kinds if named and (ids := _told_of(reader, named, each))]
    if not (named and found):
        raise InputError(f"{name}: nothing has been taught by that name. `egomem teach` lists the names.")
    if len(found) > 1 and named.name == plain(name):  # "my work" is the thing
        raise InputError(f"{name}: that is a thing and a place. Say which with --kind thing or --kind place.")
    return Erasure(names=(named.name,)), found[0]


def _told_of(reader: Reader, named: Thing, kind: str) -> list[str]:
    """The ids of all that was said of it, also under its earlier names.

    Photos go only by the words that they were taught in, since erasing cannot be undone.
    """
    wordings = key_of(kind, f"{named.owner} {named.phrase}".strip()), key_of(kind, named.name)
    names = by_name(reader.all_examples, with_replaced=True)
    examples = [each for key, own in names.items() if key.startswith(wordings) for each in own]
    rejections = reader.rejections(*wordings, *{each.key for each in examples})
    return sorted({each.id for each in examples} | {each.id for each in rejections})


def _footage_and_its_notes(store: Store, name: str | None, period: Period) -> Erasure:
    """A note goes if it was spoken in that footage, even in part, or is from a time that is named alone."""
    if name is not None and (photo := _photo_of_folder(store, name, period)) is not None:
        return photo
    recordings = store.recordings() if name is None else recordings_named(store, name)
    spans = {span.recording.id: span for span in spans_in(recordings, period)}

    def goes(note: Note) -> bool:
        is_from_then = name is None and period.holds(note.time.timestamp())
        span = spans.get(note.recording_id or "")
        return is_from_then or (span is not None and note.is_spoken_in(span))

    return Erasure(tuple(spans.values()), tuple(filter(goes, store.read(Reader.notes))))


def _photo_of_folder(store: Store, name: str, period: Period) -> Erasure | None:
    """None if that is no such photo. Its frame is known by its place among the others, and by its look."""
    path = Path(name).expanduser()
    try:
        content_id = fingerprint(path)
    except InputError:
        return None
    album = next((each for each in store.recordings() if content_id in each.parts), None)
    if album is None or len(album.parts) == 1:
        return None
    offsets_s = [frame.offset_s for frame in store.frames(album.stored)]
    place, left_out = album.parts.index(content_id), len(album.parts) - len(offsets_s)
    possible_s = offsets_s[max(0, place - left_out) : place + 1]
    if left_out:
        photo = _thumbnail(photos.read_photo(path, Sampling(THUMBNAIL_PX * 8)))

        def difference(offset_s: float) -> float:
            stored = store.read(lambda reader: reader.picture(album, offset_s))
            return float(np.abs(_thumbnail(stored) - photo).mean())

        differences = {each: difference(each) for each in possible_s}
        possible_s = sorted((each for each in possible_s if differences[each] < SAME_LEVELS), key=difference)
    spans = (Span(album, each, each) for each in possible_s[:1] if period.holds(album.timestamp_at(each)))
    return Erasure(tuple(spans))


def _thumbnail(pixels: Pixels) -> Floats:
    return np.asarray(Image.fromarray(pixels).resize((THUMBNAIL_PX, THUMBNAIL_PX)), np.float32)
