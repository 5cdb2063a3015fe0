"""An answer as a person would say it."""

from dataclasses import replace
from datetime import datetime

import humanize

from egomem.records import Answer, Coverage, ListedThing, Note, Sighting, Understood
from egomem.records.shown import later_number, numbered, worth_showing
from egomem.wording.lines import in_place, note_line, whereabouts
from egomem.wording.mention import Mention, mention_of
from egomem.wording.times import ago, count, dated, one_line, stretch, when

_TOLD_BY_THE_PICTURE = {"colour": "the colour", "count": "how many there are"}
_TIME_IS_GUESS = "That time is a guess: the file does not say when it was shot. `egomem retime` corrects it."
_UNCALIBRATED = "The confidence is uncalibrated: it was fitted for the default scene model, not this one."


def with_text(answer: Answer, today: datetime) -> Answer:
    """That of a list of things has the sentences of all of them."""
    also = tuple(with_text(each, today) for each in answer.also)
    own = "\n".join(
        map(one_line, [*opening(answer, today), *listing(answer, today), *closing(answer, today)])
    )
    return replace(answer, also=also, text="\n\n".join([own, *(each.text for each in also)]))


def opening(answer: Answer, today: datetime) -> list[str]:
    notes = [note_line(note, today) for note in leading_notes(answer)]
    return [*notes, headline(answer, today), *warnings(answer, today)]


def listing(answer: Answer, today: datetime) -> list[str]:
    """Where the answer is a list."""
    is_a_list = answer.understood.handled or answer.understood.which == "all"
    listed = enumerate(answer.sightings if is_a_list else (), 1)
    return [numbered_line(number, each, answer, today) for number, each in listed]


def closing(answer: Answer, today: datetime, *, verbose: bool = False) -> list[str]:
    notes = [note_line(note, today) for note in answer.notes[len(leading_notes(answer)) :]]
    return [*notes, *filter(None, [reading(answer, today)]), *caveats(answer, today, verbose=verbose)]


def headline(answer: Answer, today: datetime) -> str:
    understood = answer.understood
    thing = _mention(answer)
    if understood.cannot_answer:
        return _what_it_cannot_tell(answer, thing)
    if answer.status == "unsure":
        return _doubt(answer, thing, today)
    if not answer.coverage.has_footage and answer.coverage.pending:
        return "That time has not been ingested yet."
    if not answer.coverage.has_footage:
        return f"Nothing was {'stored from' if answer.coverage.excluded_s else 'recorded in'} that time."
    if answer.status == "not_seen":
        footage = "that footage" if _is_limited(understood, today) else "the footage"
        return f"Not seen: nothing in {footage} looks like {thing.words}."
    if understood.which == "all" and understood.kind == "object":
        return f"Where {thing.words} {thing.agreeing('was', 'were')} seen, newest first:"
    if understood.which == "all" and not answer.thing:
        return "Where you were, newest first:"
    if understood.which == "all":
        return f"Found {count(len(answer.sightings), 'time')}, newest first:"
    sighting = answer.sightings[0]
    if understood.kind == "object":
        return _where_it_was_left(answer, thing, today)
    moment = ", ".join([_time(sighting, today), *whereabouts(sighting)])
    if not answer.thing:
        return f"The camera's view {moment}."
    return f"It looks like the {understood.which} time was {moment}."


def _mention(answer: Answer) -> Mention:
    is_with_someone = answer.status == "seen" and answer.sightings[0].with_someone
    return mention_of(answer.understood, may_be_yours=not is_with_someone, taught_as=answer.name)


def _what_it_cannot_tell(answer: Answer, thing: Mention) -> str:
    understood, name = answer.understood, thing.words
    if understood.asks == "state":
        offer = f"Its last view of {name}:" if answer.sightings else f"It found no view of {name}."
        return f"egomem cannot judge that, so this is neither a yes nor a no. {offer}"
    if understood.asks == "who" and answer.thing == "person":
        offer = "Moments with another person:" if answer.sightings else "It found no other person there."
        return f"egomem does not recognise faces. {offer}"
    offer = "The closest moment:" if answer.sightings else f"It found no moment like {name}."
    return f'egomem can tell where and when, but not "{understood.cannot_answer}". {offer}'


def _doubt(answer: Answer, thing: Mention, today: datetime) -> str:
    understood = answer.understood
    if understood.handled and answer.sightings:
        return "These seem to have been in your hand or put away, newest first:"
    if understood.asks == "what":
        offer = "The likeliest moments:" if answer.sightings else "It found no such moment."
        return f"egomem cannot tell what it was. {offer}"
    if not answer.sightings or understood.which == "all":
        return f"I am not sure about {thing.words}.{' The best guesses:' if answer.sightings else ''}"
    guess = answer.sightings[0]
    if understood.kind != "object":
        moment = ", ".join([_time(guess, today), *whereabouts(guess)])
        return f"I am not sure. My best guess for {thing.words} is {moment}."
    return f"I am not sure. My best guess for {thing.words} is {_place(guess)}, {when(guess.time, today)}."


def _where_it_was_left(answer: Answer, thing: Mention, today: datetime) -> str:
    understood, sighting = answer.understood, answer.sightings[0]
    place, time, was = _place(sighting), _time(sighting, today), thing.agreeing("was", "were")
    if understood.usually and answer.usual:
        return f"{thing.opening} {thing.agreeing('is', 'are')} usually {place}. Last seen there {time}."
    if understood.which == "first":
        return f"{thing.opening} {was} first seen {place}, {time}."

    verb = thing.agreeing("is", "are") if _is_still_there(answer, today) else was
    if sighting.handled and sighting.ending in ("resting", "inside"):
        put = f"{thing.agreeing('it', 'them')} {'there' if sighting.inside else 'down'}"
        return f"{thing.opening} {verb} {place}. You put {put} {time}."
    if verb != was:
        return f"{thing.opening} {verb} {place}. Last seen {time}."
    if _is_limited(understood, today):
        return f"{thing.opening} {was} {place}, {time}."
    return f"{thing.opening} {was} last seen {place}, {time}."


def _is_still_there(answer: Answer, today: datetime) -> bool:
    """As far as egomem knows: it saw the thing lie there, and has no sign of anything later."""
    has_later_news = bool(later_number(answer) or leading_notes(answer))
    return (
        answer.sightings[0].ending in ("resting", "inside")
        and answer.coverage.complete
        and not has_later_news
        and not answer.sightings[0].time_is_guess
        and not _is_limited(answer.understood, today)
    )


def _is_limited(understood: Understood, today: datetime) -> bool:
    """Whether the question leaves out footage in which a later sighting could be."""
    is_past = understood.before is not None and understood.before < today
    limits = understood.place, understood.excluded_place, understood.relation, understood.near
    return is_past or any(limits)


def _place(sighting: Sighting) -> str:
    parts = whereabouts(replace(sighting, in_hand=False))
    if sighting.in_hand:
        return " ".join(["in a hand", *parts])
    return ", ".join(parts) or "at the spot in the picture"


def _time(sighting: Sighting, today: datetime) -> str:
    return f"{when(sighting.time, today)}, {ago(sighting.time, today)}"


def reading(answer: Answer, today: datetime) -> str | None:
    """How the question was understood, unless it plainly asked for a thing."""
    understood = answer.understood
    if understood.translation:
        return f'Understood as: "{understood.translation}".'
    plainly = Understood(subject=understood.subject, asks=understood.asks, determiner=understood.determiner)
    if replace(understood, near=None, usually=False) == plainly:  # a caveat tells of `near`
        return None
    if understood.handled:
        subject = "what you handled" + (f' at the "{understood.subject}"' if understood.subject else "")
    elif understood.subject:
        kind = "thing" if understood.kind == "object" else understood.kind
        subject = f'the {"taught thing" if understood.taught else kind} "{understood.subject}"'
    else:
        subject = "something handled" if understood.asks == "what" else "the photo"
        subject = subject if understood.kind == "object" else "the camera's view"
    which = "every time" if understood.which == "all" or understood.handled else f"{understood.which} time"
    place = f'in "{understood.place}"' if understood.place else None
    after = f"from {dated(understood.after, today)}" if understood.after else None
    before = f"until {dated(understood.before, today)}" if understood.before else None
    elsewhere = f'not in "{understood.excluded_place}"' if understood.excluded_place else None
    parts = filter(None, [subject, which, place, elsewhere, understood.relation, after, before])
    return "Understood as: " + ", ".join(parts) + "."


def warnings(answer: Answer, today: datetime, *, numbers: bool = True) -> list[str]:
    """Reasons to look somewhere else than the headline says. `numbers` are those of the sheet."""
    if answer.status != "seen":
        return []
    sighting, lines = answer.sightings[0], []
    thing = _mention(answer)
    it = thing.agreeing("It", "They")
    if sighting.with_someone and not thing.is_anothers:
        them = thing.agreeing("it", "them")
        lines.append(f"Another person seems to wear or hold {them}, so {it.lower()} may not be yours.")
    elif sighting.in_hand and answer.understood.which != "first":
        lines.append(_what_came_next(sighting, it))
        if answer.usual and whereabouts(answer.usual):
            lines[-1] += f" {it} {thing.agreeing('is', 'are')} usually {_place(answer.usual)}."
    if number := later_number(answer):
        later = _place_and_time(numbered(answer)[number], today)
        pointer = f": see number {number}" if numbers else ""
        lines.append(f"{it} may have been seen again {later}{pointer}.")
    dated = [number for number, each in enumerate(answer.sightings, start=1) if not each.time_is_guess]
    if sighting.time_is_guess and dated:
        known = _place_and_time(answer.sightings[dated[0] - 1], today)
        pointer = f": see number {dated[0]}" if numbers else ""
        lines.append(
            f"That footage has no date, and may be older. The last dated sighting was {known}{pointer}."
        )
    return lines


def _what_came_next(sighting: Sighting, it: str) -> str:
    if opened := next((each.open for each in sighting.afterwards if each.open), None):
        return f"Just after that the {opened} was open, so {it.lower()} may be in there."
    if room := next(
        (each.place for each in sighting.afterwards if each.place not in (None, sighting.place)), None
    ):
        return f"Just after that you were {in_place(room)}, so {it.lower()} may be there."
    return f"{it} probably went somewhere else after that."


def thing_line(thing: ListedThing, today: datetime) -> str:
    mark = " (taught)" if thing.taught else " (handled)" if thing.handled else ""
    return (
        f"{thing.name or '(no name yet)'}{mark}: {', '.join([dated(thing.time, today), *whereabouts(thing)])}"
    )


def caveats(answer: Answer, today: datetime, *, verbose: bool = False) -> list[str]:
    coverage, lines = answer.coverage, list(answer.caveats)
    wanted = _TOLD_BY_THE_PICTURE.get(answer.understood.asks)
    if answer.understood.kind == "object" and wanted and answer.sightings:
        lines.insert(0, f"egomem cannot tell {wanted}. Judge by the picture.")
    if answer.explanation:
        lines.insert(0, f"Your own model's guess, which egomem has not checked: {answer.explanation}")
    if any(each.time_is_guess for each in answer.sightings[:1]):
        lines.append(_TIME_IS_GUESS)
    if answer.rejected:
        lines.append(f"It passed over {count(answer.rejected, 'picture')} that you had said no to.")
    if not coverage.searched_all:
        lines.append("There was too much like it to check everything. Narrow the search with a time.")
    if coverage.pending:
        lines.append(_unread(coverage))
    if coverage.excluded_s:
        length = humanize.naturaldelta(coverage.excluded_s)
        lines.append(f"Your exclusions kept out {length} of footage. A later sighting may have been there.")
    if coverage.thinned:
        lines.append(
            f"Thinned with age: {count(coverage.thinned, 'recording')}. Some things are no longer in it."
        )
    if not answer.calibrated and answer.understood.kind == "object" and answer.understood.asks != "what":
        lines.append(_UNCALIBRATED)
    # With nothing else to go by, the next thing to try is newer footage.
    if coverage.until and not (worth_showing(answer) or answer.notes):
        lines.append(f"The memory ends {when(coverage.until, today)}, {ago(coverage.until, today)}.")
    elif coverage.until and verbose:
        lines.append(f"The memory ends {when(coverage.until, today)}.")
    return lines


def _unread(coverage: Coverage) -> str:
    amount = f"{humanize.naturaldelta(max(coverage.unread_s, 1))} of " if coverage.unread_s else ""
    outlook = "A later sighting may be there." if coverage.unread_matters else "All of that is older."
    return f"Not ingested yet: {amount}{count(coverage.pending, 'recording')}. {outlook}"


def occurrence(sighting: Sighting, today: datetime) -> str:
    return ", ".join([stretch(sighting.since, sighting.until, today), *whereabouts(sighting)])


def confidence(sighting: Sighting) -> str:
    return f"confidence {min(sighting.confidence, 0.99):.0%}"


def numbered_line(number: int, sighting: Sighting, answer: Answer, today: datetime) -> str:
    """A sighting or a guess, under its number on the sheet."""
    if isinstance(sighting, ListedThing):
        return f"{number}. {thing_line(sighting, today)}"
    if answer.status != "seen" or number > len(answer.sightings):
        return f"{number}. Perhaps {_place_and_time(sighting, today)}"
    if answer.understood.which == "all":
        return f"{number}. {occurrence(sighting, today)}"
    return f"{number}. {'Seen' if number == 1 else 'Earlier'} {_place_and_time(sighting, today)}"


def _place_and_time(sighting: Sighting, today: datetime) -> str:
    return ", ".join([*whereabouts(sighting), when(sighting.time, today)])


def candidates_heading(answer: Answer) -> str:
    if answer.status == "seen":
        return "Not what you meant? Other guesses:"
    if answer.status == "not_seen":
        return "The closest guesses, which are probably something else:"
    return "Other guesses:" if answer.sightings else "The best guesses:"


def leading_notes(answer: Answer) -> list[Note]:
    """Those that are newer than the sighting, and so come before it."""
    if answer.status != "seen":
        return list(answer.notes)
    return [note for note in answer.notes if note.time > answer.sightings[0].time]
