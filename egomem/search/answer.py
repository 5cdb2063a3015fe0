"""Answer one question: narrow the footage to its limits, search that, and describe what was found."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from egomem.errors import InputError, StoreError
from egomem.models.bundle import Models
from egomem.models.vocabulary import place_names, word_list
from egomem.notes import notes_about
from egomem.query.intent import Intent
from egomem.query.question import understand
from egomem.query.stated_kind import checked_kind
from egomem.query.thing import plain
from egomem.query.times import both, parse_period
from egomem.records import Answer, Asked, Embed, Kind, Name, Period, Reference, Sighting
from egomem.records.shown import HOPELESS
from egomem.search import strategy
from egomem.search.coverage import UPGRADING, coverage_of, undescribed_in, with_gaps
from egomem.search.findings import MAX_PICTURES, Find, Outcome
from egomem.search.footage import Footage
from egomem.search.listing.handled import handled_things
from egomem.search.nearby import Near, parts_near
from egomem.search.objects.by_words import colour_vectors
from egomem.search.scenes.activities import activity_vectors
from egomem.search.scenes.places import Places, place_vectors, suspected_place_vectors
from egomem.search.sheet import sheet_of
from egomem.search.sightings import merged_history, sighting_of
from egomem.search.usual import usual_find
from egomem.search.whereabouts.afterwards import moments_after, open_vectors
from egomem.search.whereabouts.endings import with_ending, with_surroundings
from egomem.sources.photos.reference import read_references
from egomem.store import Reader, Store
from egomem.system.clock import now
from egomem.system.threads import map_ahead, one_blas_thread, return_freed_memory
from egomem.things.told import said_no_to

PICTURES_AT_ONCE = 3
MAX_LIMIT = 100
NO_ROOM_FOR_PICTURES = "The disk is full, so there is no picture."


@dataclass(frozen=True)
class Query:
    intent: Intent
    references: list[Reference]
    near: Near | None
    recording_ids: tuple[str, ...] | None  # those to search, if not all

    @staticmethod
    def of(asked: Asked, taught: list[Name]) -> "Query":
        kind = None if asked.kind is None else checked_kind(asked.kind)
        if asked.photos and kind not in (None, "object"):
            raise InputError("A photo finds an object. Leave out the photo, or the kind.")
        if asked.limit is not None and asked.limit not in range(1, MAX_LIMIT + 1):
            raise InputError(
                f"The limit {asked.limit} is out of range. Give a whole number from 1 to {MAX_LIMIT}."
            )
        intent = intent_of(
            asked.question, taught, with_photo=bool(asked.photos), kind=None if asked.photos else kind
        )
        limits: dict[str, Any] = {
            "period": both(intent.period, parse_period(asked.after, asked.before)),
            "which": "all" if asked.every else intent.which,
            "limit": asked.limit and int(asked.limit),
        }
        intent = replace(intent, also=tuple(replace(each, **limits) for each in intent.also), **limits)
        photos = [Path(each) if isinstance(each, str) else each for each in asked.photos]
        near = Near.of(asked.near, asked.radius)
        return Query(intent, read_references(photos, asked.box), near, asked.recording_ids)


def intent_of(
    question: str, taught: list[Name], *, with_photo: bool = False, kind: Kind | None = None
) -> Intent:
    places = [*place_names(), *(plain(each.name) for each in taught if each.kind == "place")]
    names = [plain(each.name) for each in taught]
    return understand(question, now(), places, names, word_list("things"), with_photo=with_photo, kind=kind)


def warm_up(models: Models) -> None:
    """Compute the vectors that every question needs, so that the first one is as quick as the rest."""
    _ = models.things_for_regions, models.things_for_scene, models.scene_background, models.holding_direction
    for vectors in (
        colour_vectors,
        place_vectors,
        suspected_place_vectors,
        open_vectors,
        activity_vectors,
    ):
        vectors(models)
    models.preload(text=True)
    models.preload(text=False)


def ask(query: Query, store: Store, models: Callable[[], Models], embed: Embed) -> Answer:
    """The picture models are loaded only when there is footage to search."""
    with one_blas_thread():
        answer = store.read(lambda reader: _answer(query, reader, models, embed))
    return_freed_memory()
    if answer is None:
        raise StoreError(f"{store.path}: the memory is empty. Add footage with: egomem ingest VIDEO")
    also = (ask(replace(query, intent=each), store, models, embed) for each in query.intent.also)
    return replace(answer, also=tuple(also))


def _answer(query: Query, reader: Reader, models: Callable[[], Models], embed: Embed) -> Answer | None:
    if not any(each.frames for each in reader.recordings) and not reader.notes():
        return None
    intent = query.intent
    recordings, only = reader.recordings, None
    if query.recording_ids is not None:
        recordings = reader.recordings_among(query.recording_ids)
        only = [each.stored for each in recordings]
    footage = Footage(reader, intent.period, only)
    understood = replace(intent.understood(), near=(query.near.x, query.near.y) if query.near else None)
    result = Answer("not_seen", (), coverage_of(footage, recordings), understood=understood)
    if result.coverage.has_footage:
        result = _searched(query, footage, models(), result)
    period = Period.between(result.understood.after, result.understood.before)
    undescribed = undescribed_in(recordings, period)
    is_in_doubt = intent.cannot_answer or (
        result.status == "not_seen" and (undescribed or not intent.is_named)
    )
    status = "unsure" if is_in_doubt else result.status
    is_last = status == "seen" and intent.which == "last"
    unknown = period & Period(first=result.sightings[0].time.timestamp()) if is_last else period
    result = replace(result, coverage=with_gaps(result.coverage, recordings, unknown))
    notes = tuple(notes_about(intent, period, query.recording_ids, reader, embed, models))
    caveats = *intent.caveats, *result.caveats, *([UPGRADING] if undescribed else [])
    result = replace(result, status=status, notes=notes, caveats=caveats)
    if (sheet := sheet_of(result)) is None:
        return result
    if (path := reader.folder.answers.save_picture("sheet", sheet)).exists():
        return replace(result, sheet=path)
    return replace(result, caveats=(*result.caveats, NO_ROOM_FOR_PICTURES))


def _searched(query: Query, footage: Footage, models: Models, blank: Answer) -> Answer:
    intent, places, caveats = query.intent, Places(footage.reader, models), []
    understood = blank.understood
    if intent.relation:
        side, event = intent.relation
        happened = strategy.find(event, [], strategy.in_place(event, footage, places), places, models)
        if happened.status == "seen":
            footage = footage.during(_around(side, happened.finds[0].span.period))
            understood = replace(understood, after=footage.period.after, before=footage.period.before)
        else:
            caveats.append(
                f'"{event.subject}" was not found, so there is no "{side}". Ask with a time instead.'
            )
    if query.near and footage.spans:
        parts, said = parts_near(query.near, footage)
        footage = footage.limited_to(parts)
        caveats.append(said)
        if not footage.spans:
            return replace(blank, status="unsure", caveats=(said, "The camera never stood there."))
    if footage.spans and not (footage := strategy.in_place(intent, footage, places)).spans and intent.place:
        caveat = f'None of that footage looks like the place "{intent.place}". Ask without it.'
        return replace(blank, status="unsure", caveats=(*caveats, caveat))
    if intent.handled and footage.spans and (held := handled_things(intent, footage, places, models)):
        return replace(
            blank, status="unsure", sightings=tuple(held), understood=understood, caveats=tuple(caveats)
        )
    understood = replace(understood, handled=False)  # the likeliest moments are all that there is to show
    outcome = strategy.find(intent, query.references, footage, places, models)
    if intent.thing and (typed := intent.as_typed):
        unmended = strategy.find(replace(intent, thing=typed), query.references, footage, places, models)
        if unmended.confidence >= outcome.confidence:
            caveats.append(f'It searched for "{typed.words}" as typed, and for "{intent.thing.words}" too.')
            outcome, understood = unmended, replace(understood, subject=typed.alone)
        else:
            caveats.append(f'egomem took "{typed.words}" for "{intent.thing.words}".')
    is_history = outcome.status == "seen" and intent.which == "all"
    # Questions about an activity, the time around one, or a colour are right too seldom to be sure.
    if outcome.status == "seen" and (intent.relation or not outcome.calibrated or intent.asks == "colour"):
        outcome = replace(outcome, status="unsure", later_guess=None)
    if outcome.status == "seen" and intent.which == "last":
        outcome = _with_a_dated_find(outcome, query, footage, places, models)
    if intent.limit and not is_history:
        outcome = outcome.cut_to(intent.limit)
    elif is_history:
        outcome = replace(outcome, candidates=[])
    described = _described(outcome, intent, footage, places, models)
    sightings = [described[find] for find in outcome.finds]
    if is_history and outcome.kind == "object":
        sightings = merged_history(sightings, footage, places)
    if intent.limit and len(sightings) > intent.limit:
        sightings, outcome = sightings[: intent.limit], replace(outcome, searched_all=False)
    usual = None
    if outcome.status == "seen" and (intent.usually or sightings[0].ending == "in_hand"):
        usual = _usual(outcome, query, footage, places, models)
    if intent.usually and usual:
        sightings, outcome = [usual], replace(outcome, later_guess=None, candidates=[])
    elif intent.usually and outcome.status == "seen":
        caveats.append("It was not seen at one spot often enough to say where it usually is.")
    return Answer(
        status=outcome.status,
        sightings=tuple(
            sightings if intent.cannot_answer in (None, "who") or intent.limit else sightings[:1]
        ),
        coverage=replace(blank.coverage, searched_all=outcome.searched_all),
        later_guess=described[outcome.later_guess] if outcome.later_guess else None,
        understood=replace(understood, kind=outcome.kind, taught=outcome.taught),
        subjects=tuple(outcome.subjects),
        caveats=tuple(filter(None, [*caveats, outcome.caveat])),
        calibrated=models.calibrated and outcome.calibrated,
        rejected=len(said_no_to(outcome.key, footage.reader)) if outcome.key else 0,
        key=outcome.key,
        candidates=tuple(described[find] for find in outcome.candidates),
        usual=usual,
        name=outcome.name,
    )


def _with_a_dated_find(
    outcome: Outcome, query: Query, footage: Footage, places: Places, models: Models
) -> Outcome:
    """A copy without a date counts as shot when it was copied. So the last dated sighting is shown too."""
    if not all(find.span.recording.start_is_guess for find in outcome.finds):
        return outcome
    dated = footage.limited_to([span for span in footage.spans if not span.recording.start_is_guess])
    other = strategy.find(query.intent, query.references, dated, places, models)
    if other.status != "seen":
        return outcome
    finds = [outcome.finds[0], other.finds[0]]
    candidates = [each for each in outcome.candidates if each not in finds]
    return replace(
        outcome, finds=finds, candidates=candidates[: max(query.intent.limit or 0, MAX_PICTURES) - len(finds)]
    )


def _usual(
    outcome: Outcome, query: Query, footage: Footage, places: Places, models: Models
) -> Sighting | None:
    def search(there: Footage) -> Outcome:
        return strategy.find(replace(query.intent, which="last"), query.references, there, places, models)

    if (find := usual_find(outcome.history, footage, places, models, search)) is None:
        return None
    return with_surroundings(sighting_of(find, footage, places, guess=False), find, footage, models)


def _described(
    outcome: Outcome, intent: Intent, footage: Footage, places: Places, models: Models
) -> dict[Find, Sighting]:
    is_answer = outcome.status == "seen" and not intent.cannot_answer

    def describe(find: Find) -> Sighting:
        guess = not (is_answer and find in outcome.finds)
        sighting = sighting_of(find, footage, places, guess=guess)
        if find not in outcome.finds[:1] or (outcome.status != "seen" and find.confidence < HOPELESS):
            return sighting
        if intent.which == "first" or outcome.status != "seen":
            return with_surroundings(sighting, find, footage, models)
        sighting = with_ending(sighting, find, footage, models)
        if intent.thing and sighting.on == intent.thing.head:  # a plate of celery lies on no plate
            sighting = replace(sighting, on=None)
        afterwards = moments_after(find, footage, places, models) if sighting.in_hand else ()
        return replace(sighting, afterwards=afterwards)

    finds = list(dict.fromkeys(filter(None, [*outcome.finds, outcome.later_guess, *outcome.candidates])))
    return dict(zip(finds, map_ahead(describe, finds, PICTURES_AT_ONCE, len(finds)), strict=True))


def _around(side: str, event: Period) -> Period:
    return {"before": Period(last=event.first), "after": Period(first=event.last)}.get(side, event)
