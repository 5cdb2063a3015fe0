"""Times, lengths and answers as a person would say them."""

from dataclasses import replace
from datetime import datetime

import humanize

from egomem.clock import local_zone
from egomem.query.mention import Mention, mention_of
from egomem.records import Answer, Correction, Coverage, Digest, Note, Sighting, Understood
from egomem.records.shown import later_number, numbered, worth_showing

_PLACES_ONE_IS_ON = ("stairway", "balcony", "street", "bus or train")
_TIME_IS_GUESS = "That time is a guess: the file does not say when it was shot. `egomem retime` corrects it."
_UNCALIBRATED = "The confidence is uncalibrated: it was fitted for the default scene model, not this one."


def when(time: datetime, now: datetime) -> str:
    """ "today at 18:34", in this computer's zone."""
    time = time.astimezone(now.tzinfo)
    days_ago = (now.date() - time.date()).days
    if days_ago in (0, 1):
        day = ("today", "yesterday")[days_ago]
    else:
        day = f"on {time:%a} {time.day} {time:%b}" + ("" if time.year == now.year else f" {time.year}")
    return f"{day} at {time:%H:%M}"


def dated(time: datetime, now: datetime) -> str:
    """As `when`, but "Mon 1 Jul" without its "on", to follow another preposition or stand alone."""
    return when(time, now).removeprefix("on ")


def ago(time: datetime, now: datetime) -> str:
    seconds = now.timestamp() - time.timestamp()
    if seconds < -60:
        return "which is in the future: check the camera's clock"
    return "just now" if seconds < 60 else f"{humanize.naturaldelta(seconds)} ago"


def now() -> datetime:
    return datetime.now(local_zone())


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def readable(name: object) -> str:
    """File names may hold bytes that are not text."""
    return str(name).encode(errors="surrogateescape").decode(errors="replace")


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
        places = count(len(answer.sightings), "place")
        return f"{thing.opening} {thing.agreeing('was', 'were')} seen in {places}, newest first:"
    if understood.which == "all":
        return f"Found {count(len(answer.sightings), 'time')}, newest first:"
    sighting = answer.sightings[0]
    if answer.reply:
        return f"{_reply(answer, thing)} Seen {_place(sighting)}, {_time(sighting, today)}."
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
    doubt = {"what": "what it was", "colour": f"of the colour of {thing.words}"}.get(understood.asks)
    if doubt or understood.kind != "object" or not answer.sightings:
        offer = " The best guesses:" if answer.sightings else ""
        return f"I am not sure {doubt or f'about {thing.words}'}.{offer}"
    if len(worth_showing(answer)) > 1:
        return f"I am not sure. {thing.opening} may be one of these:"
    guess = answer.sightings[0]
    return f"I am not sure. {thing.opening} may have been {_place(guess)}, {when(guess.time, today)}:"


def _reply(answer: Answer, thing: Mention) -> str:
    if answer.understood.asks == "colour":
        return f"{thing.opening} {thing.agreeing('looks', 'look')} {answer.reply}."
    lead = "In one view" if answer.understood.asks == "count" else "It looks like"
    return f"{lead}: {answer.reply}."


def _where_it_was_left(answer: Answer, thing: Mention, today: datetime) -> str:
    understood, sighting = answer.understood, answer.sightings[0]
    place, time, was = _place(sighting), _time(sighting, today), thing.agreeing("was", "were")
    if understood.relation and "it" in understood.relation.split():
        side = understood.relation.split()[0].capitalize()
        return f"{side} that, {thing.words} {was} {place}, {time}."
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


def whereabouts(sighting: Sighting) -> list[str]:
    """As in "on the table in the hallway", "next to the lamp"."""
    in_place = "on" if sighting.place in _PLACES_ONE_IS_ON else "in"
    landmarks = ("in", sighting.inside), ("on", sighting.on), (in_place, sighting.place)
    where = " ".join(f"{word} {_with_article(name)}" for word, name in landmarks if name)
    next_to = sighting.next_to and f"next to the {sighting.next_to}"
    return list(filter(None, [where, next_to, "in a hand" if sighting.in_hand else None]))


def _with_article(name: str) -> str:
    """ "Anna's room" and "her study" take none."""
    first = name.partition(" ")[0]
    return (
        name
        if (first.endswith("'s") and first[0].isupper()) or first in ("his", "her", "their")
        else f"the {name}"
    )


def stretch(first: datetime, last: datetime, today: datetime) -> str:
    first, last = first.astimezone(today.tzinfo), last.astimezone(today.tzinfo)
    if first.date() != last.date():
        return f"{when(first, today)} to {dated(last, today)}"
    return f"{when(first, today)}:{first:%S}" + (f" to {last:%H:%M:%S}" if first != last else "")


def reading(answer: Answer, today: datetime) -> str | None:
    """How the question was understood, unless it plainly asked for a thing."""
    understood = answer.understood
    if understood.translation:
        return f'Understood as: "{understood.translation}".'
    plainly = Understood(subject=understood.subject, asks=understood.asks, determiner=understood.determiner)
    if replace(understood, near=None, usually=False) == plainly:  # a caveat tells of `near`
        return None
    if understood.subject:
        kind = "thing" if understood.kind == "object" else understood.kind
        subject = f'the {"taught thing" if understood.taught else kind} "{understood.subject}"'
    else:
        subject = "something handled" if understood.asks == "what" else "the photo"
        subject = subject if understood.kind == "object" else "the camera's view"
    which = "every time" if understood.which == "all" else f"{understood.which} time"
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
    elif sighting.in_hand and answer.understood.which != "first" and answer.reply is None:
        lines.append(f"{it} probably went somewhere else after that.")
        if answer.usual and whereabouts(answer.usual):
            lines[-1] += f" {it} {thing.agreeing('is', 'are')} usually {_place(answer.usual)}."
    if number := later_number(answer):
        later = _place_and_time(numbered(answer)[number], today)
        pointer = f": see number {number}" if numbers else ""
        lines.append(f"{it} may have been seen again {later}{pointer}.")
    return lines


def caveats(answer: Answer, today: datetime, *, verbose: bool = False) -> list[str]:
    coverage, lines = answer.coverage, list(answer.caveats)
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


def note_line(note: Note, today: datetime) -> str:
    return f'{"Heard" if note.recording_id else "Noted"} {when(note.time, today)}: "{note.text}"'


def digest_lines(digest: Digest, today: datetime) -> list[str]:
    def at(time: datetime) -> str:
        return f"{time.astimezone(today.tzinfo):%H:%M}"

    places = [f"{name} ({humanize.naturaldelta(seconds)})" for name, seconds in digest.places.items()]
    activities = dict.fromkeys(f"{each.name} ({at(each.start)})" for each in digest.activities)
    lines = [f"Places: {', '.join(places)}."] if places else []
    for thing in digest.things:
        lines.append(
            ", ".join([f"Handled: {thing.name}, last seen at {at(thing.time)}", *whereabouts(thing)]) + "."
        )
    return [*lines, f"It looks like: {', '.join(activities)}."] if activities else lines


def correction_line(correction: Correction) -> str:
    asked = f'"{correction.words}"' if correction.words else "a question"
    return {
        "name": f"Named a thing {asked}",
        "place": f"Named a place {asked}",
        "pick": f"Picked a picture for {asked}",
        "not_it": f'Said "not it" for {asked}',
        "not_mine": 'Said "not mine"',
    }[correction.kind]
