"""Answer one question: narrow the footage to its limits, search that, and describe what was found."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from egomem.clock import local_zone
from egomem.errors import StoreError
from egomem.models.bundle import Models
from egomem.models.vocabulary import place_names
from egomem.query.intent import Intent, understand
from egomem.query.times import Period
from egomem.records import Answer, Coverage, Embed, Name, Recording, Reference, Sighting, Understood
from egomem.search import strategy
from egomem.search.findings import Find, Outcome
from egomem.search.footage import Footage, Stretch, time_of
from egomem.search.nearby import Near, parts_near
from egomem.search.notes import notes_about
from egomem.search.objects.by_words import colour_vectors
from egomem.search.scenes.activities import activity_vectors
from egomem.search.scenes.places import Places, place_vectors
from egomem.search.sightings import merged_by_place, sighting_of
from egomem.search.whereabouts.endings import posture_vectors, with_ending, with_surroundings
from egomem.sources.photos.reference import read_references
from egomem.store import Reader, Store
from egomem.threads import map_ahead, one_blas_thread, return_freed_memory

PICTURES_AT_ONCE = 3


@dataclass(frozen=True)
class Query:
    intent: Intent
    references: list[Reference]
    near: Near | None

    @staticmethod
    def of(
        question: str,
        taught: list[Name],
        period: Period,
        every: bool,
        photos: list[Path],
        box: Sequence[float] | None,
        near: Near | None,
    ) -> "Query":
        places = [*place_names(), *(each.name for each in taught if each.kind == "place")]
        names, now = [each.name for each in taught], datetime.now(local_zone())
        intent = understand(question, now, places, names, with_photo=bool(photos))
        intent = replace(intent, period=intent.period & period, which="all" if every else intent.which)
        return Query(intent, read_references(photos, box), near)


def warm_up(models: Models) -> None:
    """Compute the vectors that every question needs, so that the first one is as quick as the rest."""
    _ = (
        models.things_for_regions,
        models.things_for_scene,
        models.scene_background,
        models.identity_background,
    )
    for vectors in colour_vectors, place_vectors, posture_vectors, activity_vectors:
        vectors(models)


def ask(query: Query, store: Store, models: Callable[[], Models], embed: Embed) -> Answer:
    """The picture models are loaded only when there is footage to search."""
    with one_blas_thread():
        answer = store.read(lambda reader: _answer(query, reader, models, embed))
    return_freed_memory()
    if answer is None:
        raise StoreError(f"{store.path}: the memory is empty. Add footage with: egomem ingest VIDEO")
    return answer


def _answer(query: Query, reader: Reader, models: Callable[[], Models], embed: Embed) -> Answer | None:
    if not any(each.frames for each in reader.recordings) and not reader.notes():
        return None
    intent, period = query.intent, query.intent.period
    footage = Footage(reader, Stretch.between(period.after, period.before))
    understood = Understood(
        kind=intent.kind,
        subject=intent.subject,
        which=intent.which,
        after=period.after,
        before=period.before,
        place=intent.place,
        relation=intent.relation and _relation_words(*intent.relation),
        cannot_answer=intent.beyond,
    )
    result = Answer("not_seen", (), _coverage(footage), understood=understood)
    if result.coverage.has_footage:
        result = _searched(query, footage, models(), result)
    stretch = Stretch.between(result.understood.after, result.understood.before)
    status = "unsure" if intent.beyond else result.status
    return replace(result, status=status, notes=tuple(notes_about(intent, stretch, reader, embed, models)))


def _searched(query: Query, footage: Footage, models: Models, blank: Answer) -> Answer:
    intent, places, caveats = query.intent, Places(footage.reader, models), []
    understood = blank.understood
    if intent.relation:
        side, event = intent.relation
        outcome = strategy.find(event, [], footage, places, models)
        if outcome.status != "seen":
            caveat = f'"{event.subject}" was not found, so there is no "{side}". Ask with a time instead.'
            return replace(blank, status="unsure", caveats=(caveat,))
        footage = footage.during(_around(side, outcome.finds[0]))
        after, before = (
            datetime.fromtimestamp(at, local_zone()) if abs(at) < float("inf") else None
            for at in (footage.stretch.first, footage.stretch.last)
        )
        understood = replace(understood, after=after, before=before)
    if query.near and footage.spans:
        parts, said = parts_near(query.near, footage)
        footage = footage.limited_to(parts)
        caveats.append(said)
        if not footage.spans:
            return replace(blank, status="unsure", caveats=(said, "The camera never stood there."))
    outcome = strategy.find(intent, query.references, footage, places, models)
    described = _described(outcome, intent, footage, places, models)
    sightings = [described[find] for find in outcome.finds]
    if outcome.status == "seen" and intent.which == "all" and outcome.kind == "object":
        sightings = merged_by_place(sightings)
    return Answer(
        status=outcome.status,
        sightings=tuple(sightings[:1] if intent.beyond else sightings),
        coverage=replace(blank.coverage, searched_all=outcome.searched_all),
        later_guess=described[outcome.later_guess] if outcome.later_guess else None,
        understood=replace(understood, kind=outcome.kind, taught=outcome.taught),
        subjects=tuple(outcome.subjects),
        caveats=tuple(filter(None, [*caveats, outcome.caveat])),
        calibrated=models.calibrated and outcome.calibrated,
        rejected=len(footage.reader.rejections(outcome.key)) if outcome.key else 0,
        key=outcome.key,
        candidates=tuple(described[find] for find in outcome.candidates),
    )


def _described(
    outcome: Outcome, intent: Intent, footage: Footage, places: Places, models: Models
) -> dict[Find, Sighting]:
    is_answer = outcome.status == "seen" and not intent.beyond

    def describe(find: Find) -> Sighting:
        guess = not (is_answer and find in outcome.finds)
        sighting = sighting_of(find, footage, places, models, guess=guess)
        if outcome.status != "seen" or find is not outcome.finds[0]:
            return sighting
        in_detail = with_surroundings if intent.which == "first" else with_ending
        return in_detail(sighting, find, footage, models)

    finds = list(dict.fromkeys(filter(None, [*outcome.finds, outcome.later_guess, *outcome.candidates])))
    return dict(zip(finds, map_ahead(describe, finds, PICTURES_AT_ONCE, len(finds)), strict=True))


def _around(side: str, event: Find) -> Stretch:
    ended = time_of(event.span.recording, event.span.last_s)
    return {"before": Stretch(last=event.began), "after": Stretch(first=ended)}.get(
        side, Stretch(event.began, ended)
    )


def _relation_words(side: str, event: Intent) -> str:
    doing = {"object": "seeing the ", "scene": "being at the ", "activity": ""}[event.kind]
    return f"{side} {'first ' if event.which == 'first' else ''}{doing}{event.subject}"


def _coverage(footage: Footage) -> Coverage:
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
