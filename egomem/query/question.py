"""Read a question: take its limits out one by one, and then find what the rest is about.

>>> understand("where was the knife before I opened the fridge", now, places=["kitchen"])
Intent(kind='object', thing=<knife>, relation=('before', <opening the fridge>))
"""

import re
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime

from egomem.errors import InputError
from egomem.query.clause import Clause
from egomem.query.english import (
    DETERMINERS,
    FUNCTION_WORDS,
    SUBJECTS,
    any_of,
    is_english,
    is_gerund,
    is_latin,
)
from egomem.query.foreign import is_framed_abroad, translated
from egomem.query.intent import Intent
from egomem.query.leftovers import left_out, with_leftovers
from egomem.query.lists import MAX_LISTED, things_in, with_and_for_commas
from egomem.query.opening import Opening, opening_of
from egomem.query.rewording import REWORDINGS, rewritten, take_aside, take_negation
from egomem.query.spelling import mended
from egomem.query.stated_kind import as_kind, as_label
from egomem.query.subject import Subjects
from egomem.query.thing import plain, thing_named, unpadded
from egomem.query.times import AROUND, take_period, unread_time, without_times
from egomem.records import Kind, Period

MAX_QUESTION_CHARS = 500
MAX_BARE_WORDS = 2  # so few are taken for a name, such as a brand's, whatever language they seem to be in

_UNNAMED = re.compile(r"\b(?:the|that) (?:thing|object|item)s? (?:that )?i ")
_WHO = any_of(SUBJECTS)
_RELATION = re.compile(
    r"(?<!\bmy)(?<!\bthe)(?<! time) (?:right |just )?"
    r"(?P<side>before|after|when|while|whilst|since|until|prior to|as(?= i )) (?P<event>.+)"
)
_LEADING_RELATION = re.compile(rf"((?:before|after|while|when(?= {_WHO} )) .+?) ((?:wh\w+|how|did)\b.+)")
_SIDES = {"when": "while", "whilst": "while", "as": "while", "since": "after"}
_SIDES |= {"until": "before", "prior to": "before"}
_FIRST = re.compile(
    r"(?:for )?(?:the )?(?:very )?first time$|(?:first|earliest) (?:sighting|appearance) of |(?<= )first$|"
    rf"(?:(?<=\bi )|(?<=\bwe ))first |(?<= )first (?=seen$)|(?:the )?first time (?={_WHO} )"
)
_ALL = re.compile(
    r"(?P<count>how (?:many times|often)) |(?:(?:show|list|find)(?: me)? )?(?:(?:all|every|each) (?:the )?"
    r"(?:times?|places?|sightings? of)|(?:the )?history of) (?:that )?"
)
_USUALLY = re.compile(
    r" (?:usually|normally|typically|generally|ordinarily|mostly|most often|always|tend to)(?= |$)|"
    r"(?<=^where )(?:do|does) (?=.+ (?:belong|live)$)| (?:belong|live)$|"
    r"^(?:(?:what|where)(?:'s| is) )?(?:the )?(?:usual|normal) (?:place|spot) (?:of|for)(?= )"
)
_EXCLUDED = re.compile(
    r" (?:(?:but|if|and|(?:that|which) (?:is|are)) )?"
    r"(?:not|other than|except|apart from|besides|outside(?: of)?)"
    r"(?: the one)? (?:(?:in|at|on) (?:the |my |our )?|the |my |our )(.+)"
)


def understand(
    question: str,
    now: datetime,
    places: Collection[str],
    taught: Collection[str] = (),
    things: Collection[str] = (),
    *,
    with_photo: bool = False,
    kind: Kind | None = None,
) -> Intent:
    """`taught` names count as English, and a typo is mended to `things`. A photo needs no name beside it."""
    if len(question) > MAX_QUESTION_CHARS:
        raise InputError(
            f"The question has {len(question)} characters, over the limit of {MAX_QUESTION_CHARS}. "
            "Name just the thing."
        )
    if kind and not _opens_as_a_question(unpadded(plain(question))):
        return as_label(question, kind)
    if kind:
        return as_kind(understand(question, now, places, taught, things), kind)
    typed = plain(with_and_for_commas(question, [*things, *taught]))
    typed = (
        typed
        if typed.startswith(tuple(f"{name} " for name in taught)) or typed in taught
        else unpadded(typed)
    )
    untaught, is_framed = _names_replaced(typed, taught, ""), _is_framed(typed)
    seems_english = is_english(untaught, framed=is_framed) and (is_framed or not is_framed_abroad(untaught))
    translation = (
        None if seems_english or typed in things else translated(question)
    )  # alone, "jug" is foreign
    is_a_name = is_latin(typed) and len(typed.split()) <= MAX_BARE_WORDS and not is_framed_abroad(untaught)
    if seems_english or typed in things or (is_a_name and not (translation and translation.is_whole)):

        def read(text: str) -> Intent:
            intent = _read(text, now, places, taught, with_photo)
            return intent if with_photo else _as_list(intent, [*things, *taught])

        meant, as_typed = (
            mended(typed, [*things, *places], taught),
            mended(typed, [], taught, only_the_frame=True),
        )
        intent = read(meant)
        unmended = read(as_typed).thing if meant != as_typed and intent.kind == "object" else None
        return intent if unmended == intent.thing else replace(intent, as_typed=unmended)
    if translation is None:
        raise InputError(
            "The question does not seem to be in English, Italian, Spanish, French or German. "
            "Ask in one of those, check the spelling, or give a photo of the thing."
        )
    intent = _read(translation.english, now, places, taught, with_photo)
    caveats = [left_out(" ".join(translation.left_out))] if translation.left_out else []
    if not translation.is_named:
        caveats.append(f'egomem has no English name for "{intent.subject}". Try it in English, or by photo.')
    caveats += intent.caveats
    return replace(
        intent, translation=translation.english, caveats=tuple(caveats), is_named=translation.is_named
    )


def _read(
    text: str, now: datetime, places: Collection[str], taught: Collection[str], with_photo: bool
) -> Intent:
    text, aside = take_aside(rewritten(text, REWORDINGS) if _UNNAMED.search(text) else text)
    caveats = []
    try:
        text, period, is_instant = take_period(text, now)
    except InputError as error:
        text, period, is_instant = without_times(text), Period(), False
        caveats.append(f"The time was left out. {error}")
    text, usually = _take_usually(text if text in taught else unpadded(text), taught)
    text, side, event = _take_relation(rewritten(text, REWORDINGS), taught)
    if unread := unread_time(_names_replaced(text, taught, "thing")):
        text, caveats = text.removesuffix(unread).strip(), [*caveats, left_out(unread)]
    excluded, negated = None, ""
    if (found := _EXCLUDED.search(text)) and found[1] in places:
        text, excluded = text[: found.start()], found[1]
    elif opening_of(text).asks != "state" and not any(
        name in text and take_negation(f" {name}")[1] for name in taught
    ):
        text, negated = take_negation(text)

    subjects = Subjects([place for place in places if not _ends_a_name(place, text, taught, places)])
    intent = _checked(_about_taught(text, subjects, set(taught) - set(places)), with_photo)
    if intent.thing and intent.kind == "object" and intent.thing.name in taught:
        intent = replace(intent, words=intent.thing.words)
    if negated and intent.thing and intent.kind == "object":
        intent = replace(intent, thing=replace(intent.thing, negated=negated))
    elif negated:
        caveats.append(left_out(f"not {negated}"))
    if is_instant and intent.kind != "object":  # things stay put, and people do not
        period &= Period(first=period.last - AROUND.total_seconds())
    intent = replace(intent, determiner=_determiner(intent.subject, text))
    intent = replace(intent, period=period, excluded_place=excluded, caveats=tuple(caveats))
    intent = replace(intent, usually=usually and intent.kind == "object" and intent.asks == "where")
    intent = _related(intent, side, event, subjects) if event else intent
    if intent.cannot_answer:  # its answer says that the question as a whole cannot be answered
        return intent
    opening = _opening(text)
    said = (
        without_times(f"{opening.kind} {opening.rest}"),
        event if intent.relation else "",
        without_times(aside),
    )
    return with_leftovers(intent, said)


def _about_taught(text: str, subjects: Subjects, taught: Collection[str]) -> Intent:
    """A taught name may hold any words, so it is not taken apart."""
    names = (
        name for name in taught if f" {text}".endswith(f" {name}") and FUNCTION_WORDS & set(name.split())
    )
    if name := max(names, key=len, default=""):
        intent = _about(text.removesuffix(name) + "name", subjects)
        if intent.kind == "object" and intent.thing and intent.thing.words == "name":
            return replace(intent, thing=thing_named(name))
    return _about(text, subjects)


def _take_usually(text: str, taught: Collection[str]) -> tuple[str, bool]:
    if not _USUALLY.search(_names_replaced(text, taught, "thing")):
        return text, False
    return _USUALLY.sub("", text).strip(), True


def _as_list(intent: Intent, known: Collection[str]) -> Intent:
    """One question for each thing of "my keys and my wallet"."""
    if intent.kind != "object" or intent.asks not in ("where", "when") or not intent.thing:
        return intent
    parts = [(part, thing) for part in things_in(intent.thing.name, known) if (thing := thing_named(part))]
    if len(parts) > MAX_LISTED:
        raise InputError(f"The question names {len(parts)} things. Ask for up to {MAX_LISTED} at a time.")
    if len(parts) < 2:
        return intent
    first, *others = (
        replace(
            intent,
            thing=replace(thing, detail=intent.thing.detail),
            words="",
            determiner=_determiner(thing.alone, part) or intent.determiner,
        )
        for part, thing in parts
    )
    return replace(first, also=tuple(replace(each, caveats=()) for each in others))


def _determiner(name: str | None, text: str) -> str | None:
    if not name:
        return None
    found = re.search(rf"\b({any_of(DETERMINERS)}) (?:(?:pair|set) of )?{re.escape(name)}\b", text)
    return found[1] if found else None


def _is_framed(text: str) -> bool:
    """Whether it begins as an English question does."""
    return bool(re.match(rf"(?:my|our|the|{_WHO}) ", text)) or _opens_as_a_question(text)


def _opens_as_a_question(text: str) -> bool:
    opening = opening_of(text)
    return opening.asks not in (None, "state") or bool(opening.asks and Clause.of(opening.rest).has_doer)


def _about(text: str, subjects: Subjects) -> Intent:
    every = _ALL.match(text)
    intent = subjects.of(_opening(text), is_event=bool(every or re.match("(?:the )?first time ", text)))
    if every:
        return replace(intent, which="all", asks="count" if every["count"] else "when")
    return replace(intent, which="first") if _FIRST.search(text) else intent


def _opening(text: str) -> Opening:
    every = _ALL.match(text)
    return Opening(None, text[every.end() :]) if every else opening_of(_FIRST.sub("", text).strip())


def _checked(intent: Intent, with_photo: bool) -> Intent:
    if with_photo:
        return Intent(thing=intent.thing, place=intent.place, which=intent.which)
    if intent.kind != "object" or intent.subject or intent.action:
        return intent
    if intent.cannot_answer:
        return replace(intent, kind="scene")
    raise InputError(
        'The question does not name a thing. Ask like this: "where are my keys", or give a photo of it.'
    )


def _take_relation(text: str, taught: Collection[str]) -> tuple[str, str, str]:
    """The text without it, its side and its event."""
    if leading := _LEADING_RELATION.fullmatch(text):
        text = f"{leading[2]} {leading[1]}"
    found = _RELATION.search(text)
    if not found or any(name in text and found[0].strip() in name for name in taught):
        return text, "", ""
    if found["side"] == "when" and not opening_of(text[: found.start()]).rest:
        return text, "", ""
    return text[: found.start()], _SIDES.get(found["side"], found["side"]), found["event"]


def _related(intent: Intent, side: str, event: str, subjects: Subjects) -> Intent:
    words, first = _FIRST.subn("", event)
    words = re.sub(r"^(?:it|they) (?:was|were|got) (\w+)", r"i \1 it", words)
    if intent.thing:
        words = re.sub(r"\b(?:it|them)\b", f"the {intent.thing.alone}", words)
    words = re.sub(r"\b(?:start|started|begin|began|finish|finished) (?=\w+ing\b)", "", words)
    opener = words.partition(" ")[0]
    if is_gerund(opener):
        words = f"i was {words}"
    elif opener in DETERMINERS:  # "the man took it"
        words = f"did {words}"
    if Clause.of(words).has_doer and (happened := subjects.of(Opening(None, words), is_event=True)).subject:
        return replace(intent, relation=(side, replace(happened, which="first" if first else "last")))
    return replace(intent, caveats=(*intent.caveats, left_out(f"{side} {event}")))


def _names_replaced(text: str, names: Collection[str], by: str) -> str:
    """Only as whole words: "ring" is not part of "during"."""
    padded = f" {text} "
    for name in sorted(names, key=len, reverse=True):
        padded = padded.replace(f" {name} ", f" {by} ")
    return padded.strip()


def _ends_a_name(place: str, text: str, taught: Collection[str], places: Collection[str]) -> bool:
    """Whether the text ends in a taught thing such as "mug in the study", whose room is then no limit."""
    things = (name for name in taught if name not in places)
    return any(name.endswith(f" {place}") and f" {text}".endswith(f" {name}") for name in things)
