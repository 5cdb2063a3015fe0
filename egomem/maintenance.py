"""Look after a memory: correct its clocks, forget what the user names, and report its health."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta, tzinfo
from functools import partial
from itertools import accumulate
from pathlib import Path

import numpy as np
from PIL import Image

from egomem.errors import InputError, StoreError
from egomem.lazy import lazy_import
from egomem.models.bundle import Models
from egomem.models.cache import cache_folder, present_models
from egomem.models.runtime import choose_device
from egomem.progress import Progress
from egomem.query.thing import thing_named
from egomem.query.times import Period, parse_duration, parse_time
from egomem.records import (
    Erasure,
    Floats,
    Health,
    Note,
    Pixels,
    Recording,
    Retention,
    Span,
    by_name,
    key_of,
    spans_between,
)
from egomem.sources.base import Sampling, fingerprint
from egomem.store import (
    Reader,
    Store,
    apply_retention,
    due_for_thinning,
    erase,
    find_damage,
    purge,
    repair_damage,
    size_of,
    thin,
)
from egomem.threads import one_blas_thread

search = lazy_import("egomem.search")
photos = lazy_import("egomem.sources.photos.photo")

MIN_ID_CHARS = 4
MAX_MISS = timedelta(minutes=1)  # a time is often given only to the minute
THINNED_TOGETHER_S = 4 * 3600  # whose objects are in memory at once
THUMBNAIL_PX, SAME_LEVELS = 32, 2.0  # compression moves a thumbnail by less than that, of 255


def retime(
    store: Store, name: str, start: datetime | str | None, shift: timedelta | str | None, zone: tzinfo
) -> list[Recording]:
    chosen = _recordings_named(store, name)
    if start is not None and shift is None:
        began = parse_time(start, zone)
        by = began.astimezone(UTC) - chosen[0].start
        starts = {each.id: parse_time(each.start + by).astimezone(began.tzinfo) for each in chosen}
    elif shift is not None and start is None:
        starts = {each.id: parse_time(each.start + parse_duration(shift)) for each in chosen}
    else:
        raise InputError("Give either the right start, with --start, or how far to move it, with --shift.")
    return store.update(starts, lambda each: replace(each, start=starts[each.id], start_from="user"))


def forget(
    store: Store,
    recording: str | None,
    period: Period,
    note_id: str | None,
    name: str | None,
    confirm: Callable[[Erasure], bool] | None,
) -> Erasure:
    by_time = recording is not None or period.after is not None or period.before is not None
    if by_time + (note_id is not None) + (name is not None) != 1:
        raise InputError(
            "Say what to forget: a recording or a time (--after, --before, --older-than), or --note, or "
            "--name."
        )
    with suppress(StoreError):  # on a full disk this erasure may be what makes room for the last
        purge(store)
    correction_ids: list[str] = []
    if name is not None:
        erasure, correction_ids = store.read(lambda reader: _taught_as(reader, name))
    elif note_id is not None:
        erasure = Erasure(notes=tuple(each for each in store.read(Reader.notes) if each.id == note_id))
        if not erasure:
            raise InputError(f"{note_id}: the memory has no such note. `egomem notes` shows the ids.")
    else:
        erasure = _footage_and_its_notes(store, recording, period)
    if not erasure or (confirm and not confirm(erasure)):
        return Erasure()
    erase(store, erasure.spans, erasure.notes, correction_ids)
    return erasure


def retain(store: Store, models: Callable[[], Models], progress: Progress) -> tuple[Erasure, int]:
    """Apply the retention rule. Returns what was erased, and how many recordings were thinned."""
    due, count = due_for_thinning(store), 0
    while due:
        lengths_s = accumulate(each.duration_s for each in due)
        together = due[: max(1, sum(length_s <= THINNED_TOGETHER_S for length_s in lengths_s))]
        progress.message(f"Thinning footage from {together[0].start:%Y-%m-%d}.")
        with one_blas_thread():
            count += thin(store, together, store.read(partial(search.thinned, together, models=models())))
        due = due[len(together) :]
    return apply_retention(store), count


def health(store: Store, device: str, with_repair: bool) -> Health:
    repairs = repair_damage(store) if with_repair else []
    problems = find_damage(store)
    models, retention, recordings = store.new_models, Retention(), []
    with suppress(StoreError):  # which is one of the problems
        models, retention = store.models, store.retention()
        recordings = store.recordings()
    on_the_same_disk = next(each for each in (store.path, *store.path.parents) if each.exists())
    return Health(
        path=store.path,
        models=present_models(models),
        device=choose_device(device),
        recordings=len(recordings),
        pending=sum(not each.complete for each in recordings),
        sources_offline=sum(not (each.live or os.path.exists(each.source)) for each in recordings),  # noqa: PTH110
        memory_bytes=size_of(store.path),
        models_bytes=size_of(cache_folder()),
        free_bytes=shutil.disk_usage(on_the_same_disk).free,
        retention=retention,
        problems=tuple(problems),
        repairs=tuple(repairs),
    )


def _taught_as(reader: Reader, name: str) -> tuple[Erasure, list[str]]:
    """The ids of all that was said of it, also under its earlier names.

    Photos go only by the words that they were taught in, since erasing cannot be undone.
    """
    if named := thing_named(name):
        forms = f"{named.owner} {named.phrase}".strip(), named.name
        wordings = tuple(key_of(kind, words) for words in forms for kind in ("thing", "place"))
        names = by_name(reader.all_examples, with_replaced=True)
        examples = [each for key, own in names.items() if key.startswith(wordings) for each in own]
        rejections = reader.rejections(*wordings, *{each.key for each in examples})
        if ids := {each.id for each in examples} | {each.id for each in rejections}:
            return Erasure(names=(named.name,)), sorted(ids)
    raise InputError(f"{name}: nothing has been taught by that name. `egomem teach` lists the names.")


def _footage_and_its_notes(store: Store, name: str | None, period: Period) -> Erasure:
    """A note goes if it was spoken in that footage, even in part, or is from a time that is named alone."""
    if name is not None and (photo := _photo_of_folder(store, name, period)) is not None:
        return photo
    recordings = store.recordings() if name is None else _recordings_named(store, name)
    spans = {span.recording.id: span for span in spans_between(recordings, period.after, period.before)}

    def goes(note: Note) -> bool:
        is_from_then = name is None and period.holds(note.time)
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
    spans = (Span(album, each, each) for each in possible_s[:1] if period.holds(album.time_at(each)))
    return Erasure(tuple(spans))


def _thumbnail(pixels: Pixels) -> Floats:
    return np.asarray(Image.fromarray(pixels).resize((THUMBNAIL_PX, THUMBNAIL_PX)), np.float32)


def moment(store: Store, name: str | None, at: datetime | str | float) -> tuple[Recording, float]:
    """A recording and an offset. A number is that offset itself, and a time may fall between two frames."""
    recordings = [
        each
        for each in (store.recordings() if name is None else _recordings_named(store, name))
        if each.frames
    ]
    if name is not None and isinstance(at, int | float):
        moments = [(each, float(at)) for each in recordings if 0 <= at <= each.duration_s]
    else:
        time = parse_time(at)
        near = (
            spans_between(recordings, time, time)
            or spans_between(recordings, time - MAX_MISS, time + MAX_MISS)[-1:]
        )
        moments = [(span.recording, span.first_s) for span in near]
    if not moments:
        raise InputError(
            f"The memory has no footage of {at}. `egomem list` and `egomem timeline` show its times."
        )
    if len(moments) > 1:
        ids = " and ".join(f"{each.id[:8]} ({each.source.name})" for each, _ in moments[:5])
        raise InputError(f"Several recordings show that moment: {ids}. Name one with --recording.")
    return moments[0]


def _recordings_named(store: Store, name: str) -> list[Recording]:
    """By the content of the file at that path, by path or folder, by file name, or by id or its beginning."""
    recordings = store.recordings()
    path = Path(os.path.normpath(Path(name).expanduser().absolute()))
    # A card reuses its paths, so a file that is there means its own content and not its predecessors'.
    with suppress(InputError):
        content_id = fingerprint(path)
        if matches := [each for each in recordings if content_id in (each.id, each.run)]:
            return matches
    if matches := [each for each in recordings if name and each.source.is_relative_to(path)]:
        return matches
    may_be_id = len(name) >= MIN_ID_CHARS
    matches = [
        each for each in recordings if each.source.name == name or (may_be_id and each.id.startswith(name))
    ]
    if not matches:
        raise InputError(f"{name}: the memory has no such recording. `egomem list` shows the ids and paths.")
    if len(matches) > 1:
        raise InputError(
            f"{name}: this could be {' or '.join(each.id for each in matches[:5])}. Give the id."
        )
    return matches
