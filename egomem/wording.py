"""Times, lengths and answers as a person would say them."""

from dataclasses import replace
from datetime import datetime

import humanize

from egomem.clock import local_zone
from egomem.query.thing import thing_named
from egomem.records import Answer, Digest, Note, Sighting, Understood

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
    subject = f'"{answer.thing}"' if answer.thing else "that"
    if understood.asks == "state" and understood.cannot_answer:
        offer = f"Its last view of {subject}:" if answer.sightings else f"It found no view of {subject}."
        return f"egomem cannot judge that, so this is neither a yes nor a no. {offer}"
    if understood.asks == "who" and answer.thing == "person":
        offer = "Moments with another person:" if answer.sightings else "It found no other person there."
        return f"egomem does not recognise faces. {offer}"
    if understood.cannot_answer:
        offer = " The closest moment:" if answer.sightings else f" It found no moment like {subject}."
        return f'egomem can tell where and when, but not "{understood.cannot_answer}".{offer}'
    if answer.status == "unsure":
        doubt = {"what": "what it was", "colour": f"of the colour of {subject}"}.get(understood.asks)
        return f"Not sure {doubt or f'about {subject}'}." + (" The best guesses:" if answer.sightings else "")
    if not answer.coverage.has_footage:
        return f"Nothing was {'stored from' if answer.coverage.excluded_s else 'recorded in'} that time."
    if answer.status == "not_seen":
        return f"Not seen: nothing like {subject} is in the footage that was searched."
    if understood.which == "all":
        if understood.kind == "object":
            return f"Seen in {count(len(answer.sightings), 'place')}, newest first:"
        return f"Found {count(len(answer.sightings), 'time')}, newest first:"
    sighting = answer.sightings[0]
    if answer.reply:
        lead = {"what": "It looks like: {}.", "colour": "It looks {}.", "count": "In one view: {}."}
        return f"{lead[understood.asks].format(answer.reply)} Seen {moment(sighting, today)}."
    if understood.kind == "object" and "it" in (understood.relation or "").split():
        side = str(understood.relation).split()[0].capitalize()
        return f"{side} that it was seen {moment(sighting, today)}."
    if understood.kind == "object" and understood.which == "first":
        return f"First seen {moment(sighting, today)}."
    if understood.kind == "object":
        return _where_it_was_left(sighting, _is_plural(answer), today)
    if not answer.thing:
        return f"The camera's view {moment(sighting, today)}."
    return f"It looks like the {understood.which} time was {moment(sighting, today)}."


def _where_it_was_left(sighting: Sighting, plural: bool, today: datetime) -> str:
    it, it_was = ("them", "they were") if plural else ("it", "it was")
    if sighting.gone_by:
        gone = f"{it_was} gone from there by {dated(sighting.gone_by, today)}"
        return f"Last seen {moment(sighting, today)}, but {gone}."
    if sighting.in_hand:
        return f"Last seen in a hand {moment(replace(sighting, in_hand=False), today)}."
    if sighting.inside and sighting.handled:
        return f"You put {it} in the {sighting.inside} {moment(replace(sighting, inside=None), today)}."
    if sighting.ending == "resting" and sighting.handled:
        return f"You put {it} down {moment(sighting, today)}."
    return f"Last seen {moment(sighting, today)}."


def _is_plural(answer: Answer) -> bool:
    thing = thing_named(answer.thing or "")
    return thing is not None and thing.is_plural


def moment(sighting: Sighting, today: datetime) -> str:
    return ", ".join([when(sighting.time, today), ago(sighting.time, today), *whereabouts(sighting)])


def whereabouts(sighting: Sighting) -> list[str]:
    """As in "on the table in the hallway", "next to the lamp"."""
    in_place = "on" if sighting.place in _PLACES_ONE_IS_ON else "in"
    landmarks = ("in", sighting.inside), ("on", sighting.on), (in_place, sighting.place)
    where = " ".join(f"{word} the {name}" for word, name in landmarks if name)
    next_to = sighting.next_to and f"next to the {sighting.next_to}"
    return list(filter(None, [where, next_to, "in a hand" if sighting.in_hand else None]))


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
    if understood == Understood(subject=understood.subject, asks=understood.asks):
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


def caveats(answer: Answer, today: datetime) -> list[str]:
    coverage, lines = answer.coverage, list(answer.caveats)
    if answer.status == "seen" and answer.sightings[0].with_someone:
        lines.insert(0, "Another person seems to be wearing or holding it, so it may not be yours.")
    elif answer.status == "seen" and answer.sightings[0].in_hand and _is_for_the_last_place(answer):
        lines.insert(0, "It was in a hand, so it probably went somewhere else after this.")
    if answer.explanation:
        lines.insert(0, f"Your own model's guess, which egomem has not checked: {answer.explanation}")
    if any(each.time_is_guess for each in answer.sightings[:1]):
        lines.append(_TIME_IS_GUESS)
    if answer.rejected:
        lines.append(f"It passed over {count(answer.rejected, 'sighting')} that you had rejected.")
    if not coverage.searched_all:
        lines.append("There was too much like it to check everything. Narrow the search with a time.")
    if coverage.pending:
        pending = count(coverage.pending, "recording")
        lines.append(f"Not fully ingested yet: {pending}. A later sighting may be there.")
    if coverage.excluded_s:
        length = humanize.naturaldelta(coverage.excluded_s)
        lines.append(f"Your exclusions kept out {length} of footage. A later sighting may have been there.")
    if coverage.thinned:
        lines.append(
            f"Thinned with age: {count(coverage.thinned, 'recording')}. Some things are no longer in it."
        )
    if not answer.calibrated and answer.understood.kind == "object" and answer.understood.asks != "what":
        lines.append(_UNCALIBRATED)
    if coverage.until:
        lines.append(f"The memory ends {when(coverage.until, today)}, {ago(coverage.until, today)}.")
    return lines


def _is_for_the_last_place(answer: Answer) -> bool:
    return answer.understood.which != "first" and answer.reply is None


def occurrence(sighting: Sighting, today: datetime) -> str:
    return ", ".join([stretch(sighting.since, sighting.until, today), *whereabouts(sighting)])


def confidence(sighting: Sighting) -> str:
    return f"confidence {min(sighting.confidence, 0.99):.0%}"


def later_guess_line(guess: Sighting, today: datetime) -> str:
    return f"It may have been seen again {moment(guess, today)}."


def shown_candidates(answer: Answer) -> list[Sighting]:
    """All but the one that is shown as the later guess."""
    later = answer.later_guess
    return [each for each in answer.candidates if later is None or not _same_object(each, later)]


def _same_object(one: Sighting, other: Sighting) -> bool:
    if one.object_id and other.object_id:
        return one.object_id == other.object_id
    return (one.recording_id, one.offset_s, one.box) == (other.recording_id, other.offset_s, other.box)


def candidates_heading(answer: Answer) -> str:
    if answer.status == "seen":
        return "Not what you meant? Other guesses:"
    if answer.status == "not_seen":
        return "The closest guesses, which are probably something else:"
    return "Other guesses:" if answer.sightings else "The best guesses:"


def candidate_line(candidate: Sighting, today: datetime) -> str:
    time_and_place = ", ".join([when(candidate.time, today), *whereabouts(candidate)])
    return f"Perhaps {time_and_place} · {confidence(candidate)}"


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
        gone = ["gone from there since"] if thing.gone_by else []
        lines.append(
            ", ".join([f"Handled: {thing.name}, last seen at {at(thing.time)}", *whereabouts(thing), *gone])
            + "."
        )
    return [*lines, f"It looks like: {', '.join(activities)}."] if activities else lines
