"""Choose how to look for what a question asks, and look."""

from dataclasses import dataclass, replace

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.models.vocabulary import place_names
from egomem.query.intent import Intent
from egomem.query.thing import Thing
from egomem.records import Box, Kind, Objects, Pixels, Recording, Reference, Span, Subject, Which
from egomem.search.detections import find_detected
from egomem.search.footage import Footage, Stretch, Struck
from egomem.search.objects.by_photo import PhotoTarget, find_subject
from egomem.search.objects.by_words import WordsTarget
from egomem.search.objects.calibration import SEEN
from egomem.search.objects.decision import find_thing
from egomem.search.scenes.activities import find_activity, find_scene
from egomem.search.scenes.episodes import parts_in, stays
from egomem.search.scenes.places import Places
from egomem.search.sightings import SIGHTING_GAP_S, Find, Outcome, chosen
from egomem.store.answers import save_answer_picture
from egomem.store.folder import Folder
from egomem.store.reader import Reader
from egomem.store.taught import key_of, read_photos, read_rejections

JUDGED_BY_LOOKS = "This is judged by how single frames look, and often wrongly. Check the picture."


@dataclass(frozen=True)
class Found:
    outcome: Outcome
    kind: Kind = "object"
    key: str = ""  # under which rejected sightings are filed
    subjects: tuple[Subject, ...] = ()
    taught: bool = False
    caveat: str | None = None


class Finder:
    def __init__(self, reader: Reader, models: Models) -> None:
        self._reader, self._models = reader, models
        self.places = Places(reader, models)

    def find(self, intent: Intent, references: list[Reference], footage: Footage) -> Found:
        if intent.place and footage.spans:
            footage = footage.limited_to(parts_in(self._place(intent.place) or "", footage, self.places))
            if not footage.spans:
                caveat = f'None of that footage looks like the place "{intent.place}". Ask without it.'
                return Found(Outcome("unsure"), intent.kind, caveat=caveat)
        if not footage.spans:
            return Found(Outcome("not_seen"), intent.kind)
        thing = intent.thing
        taught = read_photos(self._reader, key_of("thing", thing.phrase)) if thing and not references else []
        if intent.kind != "object" and not taught and not (thing and thing.phrase in self._models.things):
            found = self._find_event(intent, footage)
            if found.outcome.status == "seen" or not thing:
                return found
        self._models.preload(text=thing is not None and not taught)
        if references or not thing:
            return self._find_pictured(references, thing, intent.which, footage)
        footage = self._unstruck(footage, key := key_of("thing", thing.phrase))
        if taught:
            target = PhotoTarget(taught, self._models)
            return Found(find_thing(footage, target, intent.which, self._models), key=key, taught=True)
        return Found(self._find_named(thing, intent.which, footage), key=key)

    def _find_event(self, intent: Intent, footage: Footage) -> Found:
        footage = self._unstruck(footage, key := key_of("thing", intent.words))
        place, caveat = self._place(intent.words), None
        if not intent.words and intent.which != "all":
            finds = _end_of(footage, intent.which)
        elif intent.kind == "scene" and (place or not intent.words):
            finds = [
                Find(stay.span, stay.last_clear_s, max(stay.confidence, SEEN), place=stay.place)
                for stay in reversed(stays(footage, self.places))
                if place in (None, stay.place)
                and not footage.is_struck(stay.span.recording.id, stay.last_clear_s)
            ]
        else:
            search = find_activity if intent.kind == "activity" else find_scene
            finds, caveat = search(intent.words, footage, self._models), JUDGED_BY_LOOKS
        if caveat and not finds:
            caveat = "A brief or subtle activity can be missed."
        return Found(chosen(finds, intent.which), intent.kind, key, caveat=caveat)

    def _find_pictured(
        self, references: list[Reference], thing: Thing | None, which: Which, footage: Footage
    ) -> Found:
        boxed = subjects_of(references, thing, self._models)
        subjects = tuple(saved_subjects(references, boxed, self._reader.folder))
        key = key_of("photo", *(pictures.crop(pixels, box).tobytes() for pixels, box in boxed))
        outcome = find_thing(
            self._unstruck(footage, key), PhotoTarget(boxed, self._models), which, self._models
        )
        return Found(outcome, key=key, subjects=subjects)

    def _find_named(self, thing: Thing, which: Which, footage: Footage) -> Outcome:
        """A detector that knows the name decides for the footage that it has seen. Words search the rest."""
        detected, detectors = find_detected(thing, footage)
        words = WordsTarget(thing, self._models)
        if not any(find.confidence >= SEEN for find in detected):
            outcome = find_thing(footage, words, which, self._models)
            return outcome if outcome.status == "seen" or not detected else chosen(detected, which)
        unseen = [
            Span(span.recording, max(span.first_s, until_s + 1e-3), span.last_s)
            for span in footage.spans
            for until_s in [
                max((at_s for name, at_s in span.recording.passes_s if name in detectors), default=-1)
            ]
        ]
        if (rest := footage.limited_to(unseen)).spans:
            others = find_thing(rest, words, which, self._models)
            detected = sorted(detected + others.finds, key=lambda find: -find.time)
        outcome = chosen(detected, which)
        later = footage.during(Stretch(first=outcome.finds[0].time + SIGHTING_GAP_S))
        if which == "last" and not outcome.later_guess and later.spans:  # a detector has its blind spots too
            again = find_thing(later, words, which, self._models)
            return replace(outcome, later_guess=again.finds[0] if again.status == "seen" else None)
        return outcome

    def _place(self, name: str) -> str | None:
        return name if name in self.places.names else place_names().get(name)

    def _unstruck(self, footage: Footage, key: str) -> Footage:
        struck = []
        for each in read_rejections(self._reader, key):
            if span := footage.span_of.get(each.recording_id):
                rejected = self._object_at(span.recording, each.offset_s, each.box) if each.box else None
                margin_s = SIGHTING_GAP_S if each.box and not span.recording.parts else 0.0
                struck.append(
                    Struck(Span(span.recording, each.start_s - margin_s, each.end_s + margin_s), rejected)
                )
        return footage.without(struck)

    def _object_at(self, recording: Recording, offset_s: float, box: Box) -> Objects | None:
        frame = self._reader.in_frame(recording, offset_s)
        if frame is None or not len(frame[1]):
            return None
        views, objects = frame
        overlap = pictures.overlaps(np.array([box], np.float32), views.boxes_xyxy)[0]
        return objects[[overlap.argmax()]]


def subjects_of(references: list[Reference], thing: Thing | None, models: Models) -> list[tuple[Pixels, Box]]:
    words = WordsTarget(thing, models) if thing else None
    return [(each.pixels, each.box or find_subject(each.pixels, models, words)) for each in references]


def saved_subjects(
    references: list[Reference], boxed: list[tuple[Pixels, Box]], folder: Folder
) -> list[Subject]:
    return [
        Subject(each.path, box, save_answer_picture(folder, "photo", pictures.with_box(pixels, box)))
        for each, (pixels, box) in zip(references, boxed, strict=True)
    ]


def _end_of(footage: Footage, which: Which) -> list[Find]:
    """The frame that the footage ends with, or begins with."""
    spans = sorted(
        footage.spans,
        key=lambda span: span.recording.time_at(span.first_s if which == "first" else span.last_s),
    )
    for span in spans if which == "first" else reversed(spans):
        offsets_s = [moment.offset_s for moment in footage.reader.moments(span)]
        for offset_s in offsets_s if which == "first" else reversed(offsets_s):
            if footage.has(span.recording, offset_s):
                return [Find(Span(span.recording, offset_s, offset_s), offset_s, 1.0)]
    return []
