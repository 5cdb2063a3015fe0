"""The list of things: each once, at its last clear view, with taught ones first and nameless ones last."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from egomem import pictures
from egomem.errors import InputError, StoreError
from egomem.models.bundle import Models
from egomem.models.runtime import unit
from egomem.query.intent import Intent
from egomem.query.thing import as_written, thing_named
from egomem.records import MAX_THINGS, Box, ListedThing, Objects, Period, Span
from egomem.search import strategy
from egomem.search.findings import Find
from egomem.search.footage import Footage
from egomem.search.listing.inventory import Entry, FrameKey, each_once, inventory
from egomem.search.scenes.episodes import stays_in
from egomem.search.scenes.places import Places
from egomem.search.sightings import sighting_of
from egomem.search.whereabouts.endings import with_ending
from egomem.store import Reader, Store
from egomem.system.threads import map_ahead, one_blas_thread, return_freed_memory
from egomem.things.likeness import likeness_in

LISTED_FRAMES = 3600  # in which things that were not taught are looked for
MAX_ENDINGS = 16  # each takes a picture model and some frames
PICTURES_AT_ONCE = 2


def list_things(
    place: str | None,
    period: Period,
    store: Store,
    load_models: Callable[[], Models],
    *,
    handled_only: bool = False,
) -> list[ListedThing]:
    """With `place`, the things that were last seen there."""
    with one_blas_thread():
        things = store.read(lambda reader: _things(place, period, reader, load_models, handled_only))
    return_freed_memory()
    if things is None:
        raise StoreError(f"{store.path}: the memory has no footage. Add some with: egomem ingest VIDEO")
    return things


def _things(
    place: str | None, period: Period, reader: Reader, load_models: Callable[[], Models], handled_only: bool
) -> list[ListedThing] | None:
    if not any(each.frames for each in reader.recordings):
        return None
    models = load_models()
    places = Places(reader, models)
    wanted = None if place is None else _known_place(place, places)
    footage = Footage(reader, period)
    if not footage.spans:
        return []
    entries = entries_in(footage, places, models, handled_only=handled_only)
    if wanted:
        parts = [stay.span for stay in stays_in(wanted, footage, places)]
        entries = [each for each in entries if _lies_in(each.find, parts)]
    if handled_only:
        return described(
            sorted(entries, key=lambda each: -each.find.time)[:MAX_THINGS], footage, places, models
        )
    ranked = sorted(
        entries[:MAX_THINGS],
        key=lambda each: (not each.taught, not each.name, not each.held_at, -each.find.time),
    )
    listed = described(ranked, footage, places, models)
    return sorted(
        listed, key=lambda each: (not each.taught, not each.name, not (each.handled or each.inside))
    )


def described(entries: list[Entry], footage: Footage, places: Places, models: Models) -> list[ListedThing]:
    def describe(number: int) -> ListedThing:
        entry = entries[number]
        sighting = sighting_of(entry.find, footage, places, guess=False)
        if number < MAX_ENDINGS:
            sighting = with_ending(sighting, entry.find, footage, models)
        sighting = replace(sighting, handled=bool(entry.held_at) or sighting.in_hand)
        clearest = _closeup_of(entry.clearest, footage) if entry.clearest else sighting.closeup
        return ListedThing(**vars(sighting), name=entry.name, taught=entry.taught, clearest=clearest)

    return list(map_ahead(describe, range(len(entries)), PICTURES_AT_ONCE, PICTURES_AT_ONCE))


def _closeup_of(single: Objects, footage: Footage) -> Path:
    picture = footage.picture(footage.reader.recording(single.recording_ids[0]), float(single.offsets_s[0]))
    closeup = pictures.closeup(picture, pictures.as_box(single.boxes_xyxy[0]))
    return footage.reader.folder.answers.save_picture(f"{single.ids[0]:016x}-closeup", closeup)


def _lies_in(find: Find, parts: list[Span]) -> bool:
    own = (part for part in parts if part.recording.id == find.span.recording.id)
    return any(part.holds(find.offset_s) for part in own)


def _known_place(name: str, places: Places) -> str:
    if known := places.called(as_written(name)):
        return known
    names = ", ".join(sorted({*places.kinds, *places.taught}))
    raise InputError(
        f'egomem knows no place called "{name}". It knows: {names}. '
        "Name your own with: egomem teach --place NAME --at TIME"
    )


def entries_in(footage: Footage, places: Places, models: Models, *, handled_only: bool) -> list[Entry]:
    newest, _ = footage.split(LISTED_FRAMES, earliest=False)
    untaught = inventory(footage.during(newest), models, handled_only=handled_only)
    entries = each_once(chain(taught_entries(footage, places, models), untaught))
    return [each for each in entries if each.held_at or not handled_only]


def taught_entries(footage: Footage, places: Places, models: Models) -> Iterator[Entry]:
    likeness = likeness_in(footage.reader, models)
    for name in [each.name for each in footage.reader.names().values() if each.kind == "thing"]:
        outcome = strategy.find(Intent(thing=thing_named(name)), [], footage, places, models)
        if outcome.status == "seen" and (exemplar := outcome.finds[0].exemplar) is not None:
            boxes = {
                (each.span.recording.id, at_s): box
                for each in outcome.history
                for at_s, box in each.trail.items()
            }
            yield Entry(
                name,
                outcome.finds[0],
                boxes,
                likeness.of(exemplar)[0],
                unit(exemplar.colours[0]),
                taught=True,
            )


def every_view(name: str, reader: Reader, models: Models) -> dict[FrameKey, Box]:
    """Of a taught thing, where it is sure. Each recording is searched alone, so none is crowded out."""
    views: dict[FrameKey, Box] = {}
    everything = Footage(reader, Period())
    intent, places = Intent(thing=thing_named(name), which="all"), Places(reader, models)
    for span in everything.spans:
        outcome = strategy.find(intent, [], everything.limited_to([span]), places, models)
        for find in outcome.finds if outcome.status == "seen" else ():
            views |= {(span.recording.id, at_s): box for at_s, box in find.trail.items()}
    return views
