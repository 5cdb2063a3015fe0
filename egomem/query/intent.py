"""What a question asks for: a thing, an activity or a place; which occurrence; and within what limits.

>>> understand("where was the knife before I opened the fridge", now, places=["kitchen"])
Intent(kind='object', thing=<knife>, relation=('before', <opening the fridge>))
"""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import datetime

from egomem.errors import InputError
from egomem.query.english import DETERMINER, HANDLING, HELPER, WHO, check_english, gerund, is_gerund
from egomem.query.rewording import REWORDINGS, rewritten, without_asides, without_own_clause
from egomem.query.thing import Thing, find_thing, is_framed, plain, thing_named, unpadded
from egomem.query.times import AROUND, Period, refuse_unread_time, take_period
from egomem.records import Kind, Which

MAX_QUESTION_CHARS = 500

_WHEN = r"when|(?:at )?what time|(?:on )?(?:what|which) day"
_ADVERBS = r"(?:(?:last|first|just|ever|already|most recently|remember to) )*"
_CLAUSE = re.compile(
    rf"(?:(?P<wh>{_WHEN}|where)(?:'?d|'?s| was| is)? )?"
    r"(?:(?:the )?(?:last|first) time (?:that )?|if |whether )?"
    rf"(?P<helper>(?:{HELPER}|was|were|am) )?(?:{WHO})(?: have(?= (?:{HANDLING}) ))?"
    rf"(?(helper)|(?:'?ve| have| had(?= \w+ed ))?) {_ADVERBS}"
    rf"(?P<be>(?:was|were|been) {_ADVERBS})?(?P<verb>[a-z]+)(?: (?P<rest>.+))?"
)
_WHERE_WAS_I = re.compile(r"where (?:was i|were we|i was|have i been|did i go)(?: last| first)?")
_SEEING = re.compile(
    r"see[n]?|saw|spot(?:ted)?|notice[d]?|lose|lost|misplace[d]?|find|found|can't|cannot|need"
)
_MOVING = re.compile(
    r"moved?|thr[oe]wn?|toss(?:ed)?|chuck(?:ed)?|t(?:ake|ook|aken)|carr(?:y|ied)|bring|brought|stick|stuck"
)
_PARTICLES = r"on|off|in|out|up|down|away|back"
_GOING = re.compile(
    r"(?:go|went|gone|walk(?:ed)?|been) (?:in)?to |(?:enter|visit)(?:ed)? |(?:in|at|on|inside) "
)
_RELATION = re.compile(
    rf" (?:right |just )?(?P<side>before|after|when|while|since) (?P<clause>(?:{WHO}) .+|[a-z]+ing\b.*)$"
)
_LEADING_RELATION = re.compile(r"((?:before|after|while) .+?) ((?:where|when|what|did)\b.+)")
_SIDES = {"when": "while", "since": "after"}
_FIRST = re.compile(
    r"(?:for )?(?:the )?(?:very )?first time$|(?:first|earliest) (?:sighting|appearance) of |(?<= )first$|"
    rf"(?:(?<=\bi )|(?<=\bwe ))first |(?<= )first (?=seen$)|(?:when was )?(?:the )?first time (?={WHO} )"
)
_ALL = re.compile(
    r"how (?:many times|often) |(?:(?:show|list|find)(?: me)? )?(?:(?:all|every|each) (?:the )?"
    r"(?:times?|places?|sightings? of)|(?:the )?history of) (?:that )?"
)
# What pictures and vectors cannot tell, and the words that lead up to the part that they can.
_BEYOND = {
    "who": r"(?:who|whose|whom)(?:'s)?(?: (?:is|was|are|were|has|did i \w+|\w+(?= (?:my|the|our) )))?",
    "why": r"why(?: (?:is|was|are|were))?|how come",
    "how many": r"how (?:many|much)",
    "how long": r"(?:for )?how long",
    "how": r"how(?! long)(?: \w+(?= (?:is|was|are|were) ))?(?: (?:is|was|are|were))?",
    "what": (
        r"(?:what|which)(?! time| room| day| happened| did i do with| have i done with)(?:'s)?"
        r"(?: (?!did )\w+(?= (?:is|was|are|were|did) ))?(?: (?:is|was|are|were)(?! i ))?"
        r"(?: (?:in|on)(?= the ))?"
    ),
    "whether": r"(?:is|are|was|were)(?= (?:my|the|our) .+ (?:on|empty|full|clean|dirty)$)",
}


@dataclass(frozen=True)
class Intent:
    """A `scene` with no words asks where the camera was. An `activity` that has a `thing` may be either."""

    kind: Kind = "object"
    thing: Thing | None = None
    words: str = ""  # of an activity, from its verb in -ing on, or of a scene
    which: Which = "last"
    period: Period = field(default_factory=Period)
    place: str | None = None
    relation: "tuple[str, Intent] | None" = None  # before, after or while
    beyond: str | None = None  # the kind of question, where it is one that cannot be answered

    @property
    def subject(self) -> str | None:
        return self.words or (self.thing.words if self.thing else None)


def understand(
    question: str,
    now: datetime,
    places: Collection[str],
    taught: Collection[str] = (),
    *,
    with_photo: bool = False,
) -> Intent:
    """`places` count as a place, and `taught` names as English. Beside a photo, nothing need be named."""
    if len(question) > MAX_QUESTION_CHARS:
        raise InputError(
            f"The question has {len(question)} characters, over the limit of {MAX_QUESTION_CHARS}. "
            "Name just the thing."
        )
    text, period = take_period(without_asides(unpadded(plain(question))), now)
    text = rewritten(unpadded(text), REWORDINGS)
    check_english(_names_replaced(text, taught, ""), framed=is_framed(text) or bool(_CLAUSE.fullmatch(text)))
    if leading := _LEADING_RELATION.fullmatch(text):
        text = f"{leading[2]} {leading[1]}"
    text, relation = _take_relation(text, places)
    which: Which = "last"
    if every := _ALL.match(text):
        text, which = text[every.end() :], "all"
    elif _FIRST.search(text):
        text, which = _FIRST.sub("", text).strip(), "first"
    text, beyond = _take_beyond(text)
    refuse_unread_time(_names_replaced(text, taught, "thing"))
    places = [place for place in places if not _ends_a_name(place, text, taught, places)]
    intent = _subject(without_own_clause(text), places, asks_when=which == "all" or beyond is not None)
    if with_photo:
        intent = Intent(thing=intent.thing, place=intent.place)
    elif beyond and not intent.subject:
        intent = Intent("scene")
    elif intent.kind == "object" and not intent.thing:
        raise InputError(
            'The question does not name a thing. Ask like this: "where are my keys", or give a photo of it.'
        )
    if period.is_instant and intent.kind != "object" and period.before:  # things stay put, and people do not
        period &= Period(after=period.before - AROUND)
    return replace(intent, which=which, period=period, relation=relation, beyond=beyond)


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


def _take_relation(text: str, places: Collection[str]) -> tuple[str, tuple[str, Intent] | None]:
    found = _RELATION.search(text)
    if not found or _FIRST.fullmatch(text[: found.start()]) or text[: found.start()].endswith(" time"):
        return text, None
    clause, first = _FIRST.subn("", re.sub(r"\bleft$", "left the house", found["clause"]))
    event = _subject(clause if _CLAUSE.fullmatch(clause) else f"i was {clause}", places, asks_when=True)
    if not event.subject:
        raise InputError(
            f'"{found[0].strip()}" does not say what happened. Name an activity, a place or a time.'
        )
    side = _SIDES.get(found["side"], found["side"])
    return text[: found.start()], (side, replace(event, which="first" if first else "last"))


def _take_beyond(text: str) -> tuple[str, str | None]:
    for kind, pattern in _BEYOND.items():
        if found := re.match(rf"(?:{pattern})(?: |$)", text):
            rest = text[found.end() :]
            if kind == "how many":
                rest = re.split(rf" (?:is|are|was|were|{HELPER})\b", rest)[0]
            elif kind == "whether":
                rest = rest.rpartition(" ")[0]
            return ("" if re.fullmatch(r"(?:did|was|were) (?:i|we) do(?:ing)?", rest) else rest), kind
    return text, None


def _subject(text: str, places: Collection[str], *, asks_when: bool) -> Intent:
    if _WHERE_WAS_I.fullmatch(text):
        return Intent("scene")
    if clause := _CLAUSE.fullmatch(text):
        if intent := _from_clause(clause, places, asks_when):
            return intent
    elif is_gerund(text.partition(" ")[0]) and not is_framed(text):
        verb, _, rest = text.partition(" ")
        activity = _activity(verb, rest, places)
        if not rest or re.match(rf"(?:{DETERMINER}|in|on|at|up|out|off) ", rest):
            return activity
        return replace(activity, thing=thing_named(activity.words))  # "chopping onions", or "rolling pin"
    return _object(text, places)


def _from_clause(clause: re.Match[str], places: Collection[str], asks_when: bool) -> Intent | None:
    """None where its verb only says that a thing is being looked for."""
    verb = clause["verb"]
    rest = re.sub(r"(?:^| )(?:(?:for )?(?:the )?last(?: time)?|yet)$", "", clause["rest"] or "")
    asks_where = clause["wh"] == "where"
    asks_when = asks_when or bool(clause["wh"] and not asks_where) or "time " in clause[0]
    if going := _GOING.match(f"{verb} {rest}"):
        scene = thing_named(f"{verb} {rest}"[going.end() :])
        if scene is None:
            return Intent("scene")
        return Intent("scene", words=scene.name if scene.name in places else scene.words)
    if verb in ("outside", "outdoors", "inside", "indoors", "upstairs", "downstairs"):
        return Intent("scene", words=verb)
    is_statement = not (clause["helper"] or clause["be"] or asks_when or asks_where)
    if _SEEING.fullmatch(verb) or is_statement:
        return None if is_framed(clause[0]) else _activity(verb, rest, places)
    if re.fullmatch(HANDLING, verb):
        # "when did I have my wallet" asks for a thing, and "when did I set the table" for a deed.
        name, _ = _take_place(rest, places)
        owned = re.fullmatch(rf"(?:my|our) (?:(?! (?:{_PARTICLES}|into|onto)\b).)+", name)
        has_it = verb in ("have", "had") and rest.startswith("the ")
        if not asks_when or has_it or (owned and not verb.startswith("use")):
            return None
    elif asks_where and (re.search(r"\b(?:my|our) ", rest) or (_MOVING.fullmatch(verb) and rest)):
        name = re.sub(
            rf"^(?:{_PARTICLES}) | (?:{_PARTICLES}|to)$", "", rest
        )  # "where did I plug in my phone"
        return _object(name, places)
    return _activity(verb, rest, places)


def _object(text: str, places: Collection[str]) -> Intent:
    name, place = _take_place(text, places)
    return Intent(thing=find_thing(name), place=place)


def _activity(verb: str, rest: str, places: Collection[str]) -> Intent:
    words, place = _take_place(f"{gerund(verb)} {rest}".strip(), places)
    return Intent("activity", words=words, place=place)


def _take_place(text: str, places: Collection[str]) -> tuple[str, str | None]:
    """The longest that the text ends in, since a place's own name may be "room in the attic"."""
    for found in re.finditer(r"(?:^| )(?:in|inside|at|on)(?: the| my| our)?(?= (.+))", text):
        if found[1] in places:
            return text[: found.start()], found[1]
    return text, None
