"""Answer one question: narrow the footage to its limits, search that, and describe what was found."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

from egomem.clock import local_zone
from egomem.models.bundle import Models
from egomem.query.intent import Intent
from egomem.records import Answer, Coverage, Recording, Reference, Sighting, Understood
from egomem.search.footage import Footage, Stretch, time_of
from egomem.search.nearby import Near, parts_near
from egomem.search.notes import Embed, notes_about
from egomem.search.objects.by_words import colour_vectors
from egomem.search.scenes.activities import activity_vectors
from egomem.search.scenes.places import place_vectors
from egomem.search.sightings import Find, merged_by_place, sighting_of
from egomem.search.strategy import JUDGED_BY_LOOKS, Finder, Found
from egomem.search.whereabouts import posture_vectors, with_surroundings
from egomem.store.reader import Reader
from egomem.store.taught import read_rejections
from egomem.threads import map_ahead

PICTURES_AT_ONCE = 3


@dataclass(frozen=True)
class Query:
    intent: Intent
    references: list[Reference]
    near: Near | None = None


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


def answer(query: Query, reader: Reader, models: Callable[[], Models], embed: Embed) -> Answer:
    """The picture models are loaded only when there is footage to search."""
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
    return replace(result, status=status, notes=tuple(notes_about(intent, stretch, reader, embed)))


def _searched(query: Query, footage: Footage, models: Models, blank: Answer) -> Answer:
    intent, finder, caveats = query.intent, Finder(footage.reader, models), []
    understood = blank.understood
    if intent.relation:
        side, event = intent.relation
        outcome = finder.find(event, [], footage).outcome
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
    found = finder.find(intent, query.references, footage)
    sightings, later_guess, candidates = _described(found, intent, footage, finder, models)
    return Answer(
        found.outcome.status,
        tuple(sightings[:1] if intent.beyond else sightings),
        replace(blank.coverage, searched_all=found.outcome.searched_all),
        later_guess,
        replace(understood, kind=found.kind, taught=found.taught),
        found.subjects,
        caveats=tuple(caveats + ([found.caveat] if found.caveat else [])),
        calibrated=models.calibrated and found.caveat != JUDGED_BY_LOOKS,
        rejected=len(read_rejections(footage.reader, found.key)) if found.key else 0,
        key=found.key,
        candidates=tuple(candidates),
    )


def _described(
    found: Found, intent: Intent, footage: Footage, finder: Finder, models: Models
) -> tuple[list[Sighting], Sighting | None, list[Sighting]]:
    """The sightings, the later guess and the candidates."""
    outcome = found.outcome
    is_answer = outcome.status == "seen" and not intent.beyond

    def describe(find: Find) -> Sighting:
        guess = not (is_answer and find in outcome.finds)
        sighting = sighting_of(find, footage, finder.places, models, guess=guess)
        if outcome.status == "seen" and find is outcome.finds[0]:
            return with_surroundings(sighting, find.span.recording, footage, models)
        return sighting

    finds = list(dict.fromkeys(filter(None, [*outcome.finds, outcome.later_guess, *outcome.candidates])))
    described = dict(zip(finds, map_ahead(describe, finds, PICTURES_AT_ONCE, len(finds)), strict=True))
    sightings = [described[find] for find in outcome.finds]
    if outcome.status == "seen" and intent.which == "all" and found.kind == "object":
        sightings = merged_by_place(sightings)
    later_guess = described[outcome.later_guess] if outcome.later_guess else None
    return sightings, later_guess, [described[find] for find in outcome.candidates]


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
    has_footage = any(
        (span.first_s <= 0 and span.last_s >= (span.recording.stored_until_s or 0))
        or footage.reader.moments(span)
        for span in footage.spans
    )
    return Coverage(until, pending, has_footage=has_footage)


def _pending(recording: Recording, stretch: Stretch) -> bool:
    return (
        not recording.complete
        and recording.stored_until.timestamp() <= stretch.last
        and recording.end.timestamp() >= stretch.first
    )
