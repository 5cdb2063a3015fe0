"""The list of things: each once, at its last clear view, with taught and handled ones first."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import count, islice

from egomem import pictures
from egomem.errors import InputError, StoreError
from egomem.models.bundle import Models
from egomem.models.vocabulary import place_names
from egomem.query.intent import Intent
from egomem.query.thing import thing_named
from egomem.query.times import Period
from egomem.records import MAX_THINGS, Box, ListedThing
from egomem.search import strategy
from egomem.search.findings import Find
from egomem.search.footage import Footage, Stretch
from egomem.search.scenes.places import Places
from egomem.search.sightings import sighting_of
from egomem.search.things.entries import Entry, FrameKey
from egomem.search.things.inventory import inventory
from egomem.search.whereabouts.endings import with_ending
from egomem.store import Reader, Store
from egomem.threads import map_ahead, one_blas_thread, return_freed_memory

NEWEST_FRAMES = 3600  # in which things that were not taught are looked for
MAX_DESCRIBED = 2 * MAX_THINGS  # to find those of one place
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
    footage = Footage(reader, Stretch.between(period.after, period.before))
    if not footage.spans:
        return []
    entries = _entries(footage, places, models)
    ranked = sorted(((each, each.was_handled(footage)) for each in entries), key=lambda pair: _rank(*pair))
    ranked = [(entry, handled) for entry, handled in ranked if handled or not handled_only]

    with_endings = count()

    def describe(pair: tuple[Entry, bool]) -> ListedThing:
        entry, handled = pair
        sighting = sighting_of(entry.find, footage, places, models, guess=False)
        if wanted in (None, sighting.place) and next(with_endings) < MAX_ENDINGS:
            sighting = with_ending(sighting, entry.find, footage, models)
        sighting = replace(sighting, handled=handled or sighting.handled)
        return ListedThing(**vars(sighting), name=entry.name, taught=entry.taught)

    with closing(map_ahead(describe, ranked[:MAX_DESCRIBED], PICTURES_AT_ONCE, PICTURES_AT_ONCE)) as things:
        return list(islice((each for each in things if wanted in (None, each.place)), MAX_THINGS))


def _known_place(name: str, places: Places) -> str:
    named = thing_named(name)
    words = named.name if named else name
    if words in places.names:
        return words
    if words in place_names():
        return place_names()[words]
    raise InputError(
        f'egomem knows no place called "{name}". It knows: {", ".join(sorted(places.names))}. '
        "Name your own with: egomem teach --place NAME --at TIME"
    )


def _entries(footage: Footage, places: Places, models: Models) -> list[Entry]:
    """Of two names for one thing, the taught one stays, or else the surer."""
    taught = [each.name for each in footage.reader.names().values() if each.kind == "thing"]
    entries = list(taught_entries(taught[:MAX_THINGS], footage, places, models))
    newest, _ = footage.split(NEWEST_FRAMES, earliest=False)
    for entry in inventory(footage.during(newest), models):
        if not any(map(entry.is_same_as, entries)):
            entries.append(entry)
    return entries


def taught_entries(names: list[str], footage: Footage, places: Places, models: Models) -> Iterator[Entry]:
    for name in names:
        outcome = strategy.find(Intent(thing=thing_named(name)), [], footage, places, models)
        if outcome.status == "seen":
            yield Entry(name, outcome.finds[0], _known_boxes(outcome.finds), taught=True)


def every_view(name: str, reader: Reader, models: Models) -> dict[FrameKey, Box]:
    """Of a taught thing, where it is sure. Each recording is searched alone, so none is crowded out."""
    views: dict[FrameKey, Box] = {}
    everything = Footage(reader, Stretch())
    intent, places = Intent(thing=thing_named(name), which="all"), Places(reader, models)
    for span in everything.spans:
        outcome = strategy.find(intent, [], everything.limited_to([span]), places, models)
        for find in outcome.finds if outcome.status == "seen" else ():
            views |= {(span.recording.id, at_s): box for at_s, box in find.trail.items()}
    return views


def _known_boxes(finds: list[Find]) -> dict[FrameKey, Box]:
    """The views of each sighting, and the thing's clearest."""
    boxes = {(each.span.recording.id, at_s): box for each in finds for at_s, box in each.trail.items()}
    if (clearest := finds[0].exemplar) is not None:
        frame = str(clearest.recording_ids[0]), float(clearest.offsets_s[0])
        boxes.setdefault(frame, pictures.as_box(clearest.boxes_xyxy[0]))
    return boxes


def _rank(entry: Entry, handled: bool) -> tuple[bool, bool, float]:
    return not entry.taught, not handled, -entry.find.time
