"""Choose how to look for what a question asks: as an object, a detector's class, an activity or a place."""

from dataclasses import replace

from egomem import pictures
from egomem.models.bundle import Models
from egomem.models.calibration import SEEN
from egomem.query.intent import Intent
from egomem.query.thing import Thing, thing_named
from egomem.records import TICK_S, Box, Period, Pixels, Reference, Span, Subject, Which, key_of
from egomem.search.detections import find_detected
from egomem.search.findings import MAX_SIGHTINGS, SIGHTING_GAP_S, Find, Outcome, chosen
from egomem.search.footage import Footage
from egomem.search.objects.by_photo import NameTarget, PhotoTarget, find_subject
from egomem.search.objects.by_words import WordsTarget
from egomem.search.objects.decision import find_thing
from egomem.search.scenes.activities import OFTEN_WRONG, find_activity, find_scene, likeliest_moments
from egomem.search.scenes.episodes import parts_in, stays, stays_in
from egomem.search.scenes.places import Places
from egomem.store import Folder
from egomem.things.embedding import embed_photo
from egomem.things.meaning import key_of_name_within, key_of_thing
from egomem.things.told import Told, told_about


def in_place(intent: Intent, footage: Footage, places: Places) -> Footage:
    if intent.place and footage.spans:
        footage = footage.limited_to(parts_in(places.called(intent.place) or "", footage, places))
    if intent.excluded_place and footage.spans:
        footage = footage.without(parts_in(places.called(intent.excluded_place) or "", footage, places))
    return footage


def find(
    intent: Intent, references: list[Reference], footage: Footage, places: Places, models: Models
) -> Outcome:
    if not footage.spans:
        return Outcome("not_seen", kind=intent.kind)
    if references:
        return _find_photographed(intent, references, footage, models)
    if intent.action:
        moments = likeliest_moments(intent.action, footage, models)
        return Outcome(
            "unsure", moments[: intent.limit or MAX_SIGHTINGS], caveat=OFTEN_WRONG, calibrated=False
        )
    thing, key = intent.thing, ""
    if intent.asks == "who" and not thing:  # the wearer's own arms are a person too, but have no face
        thing = thing_named("face")
    if thing:
        models.preload(text=True)
        key = key_of_thing(thing, footage.reader, models)
    is_surely_a_thing = thing and (key in footage.reader.names() or thing.phrase in models.things)
    if not thing or (intent.kind != "object" and not is_surely_a_thing):
        outcome = _find_event(intent, footage, places, models)
        if outcome.status == "seen" or not thing:
            return outcome

    outcome = _find_called(thing, key, intent, footage, models)
    if outcome.status == "seen" or outcome.taught:
        return outcome
    if near := key_of_name_within(thing, footage.reader):
        taught = _find_called(thing, near, intent, footage, models)
        if taught.status == "seen" or outcome.status == "not_seen":
            return replace(taught, caveat=f'egomem took that for your "{taught.name}".')
    return outcome


def _find_photographed(
    intent: Intent, references: list[Reference], footage: Footage, models: Models
) -> Outcome:
    models.preload(text=False)
    boxed = subjects_of(references, intent.thing, models)
    key = key_of("photo", *(pictures.crop(pixels, box).tobytes() for pixels, box in boxed))
    told = told_about(key, footage.reader, models)
    told = replace(told, photos=[*(embed_photo(*each, models) for each in boxed), *told.photos])
    outcome = find_thing(
        footage.knowing(told), PhotoTarget(told.photos, models), intent.which, models, intent.limit
    )
    return replace(outcome, key=key, subjects=saved_subjects(references, boxed, footage.reader.folder))


def _find_called(thing: Thing, key: str, intent: Intent, footage: Footage, models: Models) -> Outcome:
    told, taught = told_about(key, footage.reader, models), footage.reader.names().get(key)
    name, footage = taught.name if taught else thing.name, footage.knowing(told)
    if not told.photos:
        return replace(_find_described(thing, intent, footage, models), key=key, name=name)
    target = NameTarget(told.photos, WordsTarget(thing, models), models)
    return replace(
        find_thing(footage, target, intent.which, models, intent.limit), key=key, name=name, taught=True
    )


def subjects_of(references: list[Reference], thing: Thing | None, models: Models) -> list[tuple[Pixels, Box]]:
    words = WordsTarget(thing, models) if thing else None
    return [(each.pixels, each.box or find_subject(each.pixels, models, words)) for each in references]


def saved_subjects(
    references: list[Reference], boxed: list[tuple[Pixels, Box]], folder: Folder
) -> list[Subject]:
    return [
        Subject(each.path, box, folder.answers.save_picture("photo", pictures.with_box(pixels, box)))
        for each, (pixels, box) in zip(references, boxed, strict=True)
    ]


def _find_event(intent: Intent, footage: Footage, places: Places, models: Models) -> Outcome:
    key, place = key_of("thing", intent.words), places.called(intent.words)
    footage = footage.knowing(Told(rejections=footage.reader.rejections(key)))
    search = find_activity if intent.kind == "activity" else find_scene
    if not intent.words and intent.which != "all":
        outcome = chosen(_end_of(footage, intent.which), intent.which)
    elif intent.kind == "scene" and (place or not intent.words):
        finds = [
            replace(stay, confidence=max(stay.confidence, SEEN))
            for stay in reversed(stays_in(place, footage, places) if place else stays(footage, places))
            if not footage.is_rejected(stay.span.recording, stay.offset_s)
        ]
        outcome = chosen(finds, intent.which, intent.limit)
    elif finds := search(intent.words, footage, models, intent.limit):
        outcome = replace(chosen(finds, intent.which, intent.limit), caveat=OFTEN_WRONG, calibrated=False)
    else:
        outcome = Outcome("not_seen", caveat="A brief or subtle activity can be missed.")
    return replace(outcome, kind=intent.kind, key=key, name=intent.words)


def _find_described(thing: Thing, intent: Intent, footage: Footage, models: Models) -> Outcome:
    """A detector that knows the name decides for the footage that it has seen. Words search the rest."""
    detected, detectors = find_detected(thing, footage)
    words, which = WordsTarget(thing, models), intent.which
    if not any(find.confidence >= SEEN for find in detected):
        outcome = find_thing(footage, words, which, models, intent.limit)
        return outcome if outcome.status == "seen" or not detected else chosen(detected, which, intent.limit)
    rest = footage.limited_to([_beyond_detectors(span, detectors) for span in footage.spans])
    if rest.spans:
        detected = sorted(
            detected + find_thing(rest, words, which, models).finds, key=lambda find: -find.time
        )
    outcome = chosen(detected, which, intent.limit)
    later = footage.during(Period(first=outcome.finds[0].time + SIGHTING_GAP_S))
    if which == "last" and not outcome.later_guess and later.spans:  # a detector has its blind spots too
        again = find_thing(later, words, which, models)
        return replace(outcome, later_guess=again.finds[0] if again.status == "seen" else None)
    return outcome


def _beyond_detectors(span: Span, detectors: set[str]) -> Span:
    done_s = max((until_s for each, until_s in span.recording.passes_s if each in detectors), default=-1)
    return replace(span, first_s=max(span.first_s, done_s + TICK_S))


def _end_of(footage: Footage, which: Which) -> list[Find]:
    """The frame that the footage ends with, or begins with."""
    if which == "first":
        spans = sorted(footage.spans, key=lambda span: span.recording.time_at(span.first_s))
    else:
        spans = sorted(footage.spans, key=lambda span: span.recording.time_at(span.last_s))[::-1]
    for span in spans:
        offsets_s = [frame.offset_s for frame in footage.reader.frames(span)]
        for offset_s in offsets_s if which == "first" else reversed(offsets_s):
            if footage.searched(span.recording, [offset_s])[0]:
                return [Find(Span(span.recording, offset_s, offset_s), offset_s, 1.0)]
    return []
