"""From a question's opening and its clause to what it is about. There is a function for each kind."""

import re
from collections.abc import Collection
from dataclasses import replace

from egomem.query.clause import Clause, noun_phrase
from egomem.query.english import (
    BE,
    DETERMINERS,
    LOCATING,
    PARTICLES,
    PUTTING,
    SEEING,
    TAKING,
    USING,
    gerund,
    is_adjective,
    is_gerund,
    is_past_form,
)
from egomem.query.intent import Intent
from egomem.query.opening import Opening
from egomem.query.thing import thing_named

_GOING = re.compile(
    r"(?:go|went|gone|walk(?:ed)?|been) (?:in)?to |(?:enter|visit)(?:ed)? |(?:in|at|on|inside) "
)
_WHEREABOUTS = {"outside", "outdoors", "inside", "indoors", "upstairs", "downstairs"}
_ANY_KIND = {"item", "object", "thing", "stuff", "else"}
# Nothing that a picture's vectors can tell.
_ATTRIBUTES = {"brand", "make", "name", "word", "number", "price", "size", "shape", "text", "title", "model"}
_DOING = {"do", "doing", "done", "happen", "happened"}
_HANDLING = {
    *PUTTING,
    *TAKING,
    "hold",
    "held",
    "holding",
    "handle",
    "handled",
    "carrying",
    "touch",
    "touched",
}
_UNSEEN_DEEDS = {*_DOING, "say", "said", "write", "wrote", "see", "saw"}


class Subjects:
    """`places` are the names that limit a question to a room."""

    def __init__(self, places: Collection[str]) -> None:
        self._places = places

    def of(self, opening: Opening, *, is_event: bool = False) -> Intent:
        """With `is_event`, the words are known to ask when something happened."""
        if opening.cannot_answer and opening.asks != "count":
            return replace(
                self._moment(opening.rest), asks=opening.asks or "what", cannot_answer=opening.cannot_answer
            )
        if opening.asks == "when" or is_event:
            return replace(self._moment(opening.rest), asks="when")
        by_asks = {
            "where": self._where,
            "what": self._what,
            "colour": self._about_a_thing,
            "count": self._about_a_thing,
            "state": self._state,
            "who": self._who,
            None: self._statement,
        }
        return by_asks[opening.asks](opening)

    def _where(self, opening: Opening) -> Intent:
        clause = Clause.of(opening.rest)
        if scene := self._scene(clause):
            return scene
        is_mine = re.search(r"\b(?:my|our) ", clause.rest)
        if clause.verb and clause.verb not in SEEING | PUTTING | TAKING | USING and not is_mine:
            return self._activity(clause)
        return self._object(clause)

    def _moment(self, text: str) -> Intent:
        """ "When did I have my wallet" asks for a thing, and "when did I set the table" for an action."""
        clause = Clause.of(text)
        if scene := self._scene(clause):
            return scene
        noun, phrases = replace(clause, rest=self._without_place(clause.rest)[0]).parts
        is_just_mine = (
            noun.startswith(("my ", "our ")) and not phrases and clause.rest.split()[-1] not in PARTICLES
        )
        has_it = clause.verb in ("have", "had") and noun.startswith(("the ", "my ", "our "))
        if not clause.verb or clause.verb in SEEING or has_it or (clause.verb in PUTTING and is_just_mine):
            return self._object(clause)
        return self._activity(clause)

    def _statement(self, opening: Opening) -> Intent:
        """A bare name, "I lost my keys", or "washing up"."""
        clause = Clause.of(opening.rest)
        verb, _, rest = opening.rest.partition(" ")
        if clause.has_doer:
            is_search = clause.verb in SEEING | PUTTING | {"have", "had"}
            return self._object(clause) if is_search else replace(self._moment(opening.rest), asks="when")
        if not is_gerund(verb):
            return self._object(clause)
        activity = replace(self._activity(Clause(verb=verb, rest=rest)), asks="when")
        if not rest or rest.split()[0] in DETERMINERS | PARTICLES | LOCATING:
            return activity
        return replace(activity, thing=thing_named(activity.words))  # "chopping onions", or "rolling pin"

    def _state(self, opening: Opening) -> Intent:
        """The last view of the thing. Only where it was seen can be told."""
        clause = Clause.of(opening.rest)
        if scene := self._scene(clause):
            return replace(scene, asks="when")
        if clause.verb in SEEING:
            return self._object(clause)
        rest, place = self._without_place(clause.rest)
        noun, after = noun_phrase(rest)
        asks_if_there = opening.rest.split()[1:2] == ["there"]
        name, _, last_word = noun.rpartition(" ")
        ends_in_a_state = (
            not (after or place or asks_if_there) and thing_named(name) and is_adjective(last_word)
        )
        intent = self._object(replace(clause, rest=name) if ends_in_a_state else clause)  # "is the bin full"
        if not intent.thing and clause.verb:
            intent = self._activity(clause)
        is_about_a_room = place and not after and clause.verb in {"", *PUTTING}
        return replace(
            intent, asks="state", cannot_answer=None if is_about_a_room or asks_if_there else "whether"
        )

    def _who(self, opening: Opening) -> Intent:
        """Of "who took my keys", the keys are the best that can be shown."""
        _, _, after_verb = opening.rest.partition(" ")
        if after_verb.startswith(("my ", "our ")) and opening.rest.split()[0] not in BE:
            return replace(self._object(Clause.of(after_verb)), asks="who", cannot_answer="who")
        return Intent(
            words="person", place=self._without_place(opening.rest)[1], asks="who", cannot_answer="who"
        )

    def _about_a_thing(self, opening: Opening) -> Intent:
        """ "... was the towel that I folded", or "... mugs did I wash"."""
        clause = Clause.of(opening.rest)
        if not clause.helper and not clause.has_doer:
            noun, rest = noun_phrase(opening.rest)
            done = Clause.of(rest.removeprefix("that ").removeprefix("which "))
            where = done.rest if done.rest.partition(" ")[0] in LOCATING else ""
            clause = replace(done, rest=f"{noun} {where}".strip())
        else:
            done = Clause.of(clause.relative.removeprefix("that ").removeprefix("which "))
            done = clause if clause.verb else done
        intent = self._object(replace(clause, verb=""))
        # What one view shows says nothing of how many were washed.
        counts_actions = opening.asks == "count" and done.verb and done.verb not in SEEING
        cannot_answer = "how many" if counts_actions else opening.cannot_answer
        return replace(
            intent, asks=opening.asks or "what", cannot_answer=cannot_answer if intent.thing else "what"
        )

    def _what(self, opening: Opening) -> Intent:
        kind, clause = thing_named(opening.kind), Clause.of(opening.rest)
        if opening.kind == "happened":
            kind, clause = None, Clause(verb="happen", rest=opening.rest)
        elif opening.kind in ("went", "goes", "got"):
            kind, clause = None, Clause(verb="put", rest=opening.rest)
        if not kind and clause.helper in BE and clause.relative and clause.parts[0]:  # "the tool that I used"
            kind = thing_named(re.sub(r"\b(?:last|first) ", "", noun_phrase(clause.rest)[0]))
            clause = Clause.of(clause.relative.removeprefix("that ").removeprefix("which "))
            if kind and " of " in kind.words and kind.head in _ATTRIBUTES:
                return Intent(
                    thing=thing_named(kind.rest.removeprefix("of ")), asks="what", cannot_answer="what"
                )
        rest, place = self._without_place(clause.rest)
        is_for_its_contents = clause.verb in PUTTING or not clause.has_doer  # "what did I put in the car"
        if is_for_its_contents and not (rest or kind):
            rest, place = clause.rest, None
        noun, phrases = replace(clause, rest=rest).parts
        kind = None if kind and kind.head in _ANY_KIND else kind
        other = next((thing_named(each) for _, each in phrases if each), None)
        named = None if noun and is_past_form(noun) else thing_named(noun)
        is_any_deed = clause.verb in _DOING or (clause.has_doer and not clause.verb)  # "do" reads as a helper
        if is_any_deed and not (kind or other):
            return Intent("scene", which="all", asks="what", place=place)
        if clause.verb in _UNSEEN_DEEDS and not (kind or other):
            return Intent("scene", asks="what", cannot_answer="what", place=place)
        if (kind and kind.head in _ATTRIBUTES) or (named and not clause.verb):
            about = (
                thing_named(named.rest.removeprefix("of ")) if named and named.head in _ATTRIBUTES else named
            )
            return Intent(thing=about or other or kind, asks="what", cannot_answer="what", place=place)
        if not clause.verb or clause.verb in SEEING | _UNSEEN_DEEDS:  # "what is in the fridge"
            return Intent(thing=kind or other, asks="what", cannot_answer="what", place=place)
        unknown = f"a {kind.words}" if kind else "something"
        # It is the tool in "what did I cut the onion with", and else what the verb acts on.
        parts = (rest, unknown) if named else (unknown, rest)
        action = " ".join(filter(None, [gerund(clause.verb), *parts]))
        if clause.verb in USING and rest.startswith(("to ", "for ")):  # "to cut the bread"
            other = thing_named(Clause.of(f"i {rest.partition(' ')[2]}").parts[0])
        handled = not (kind or named) and clause.verb in _HANDLING
        return Intent(thing=kind or named or other, action=action, asks="what", place=place, handled=handled)

    def _scene(self, clause: Clause) -> Intent | None:
        """Where the wearer was."""
        words = f"{clause.verb} {clause.rest}".strip()
        if not clause.has_doer:
            return None
        if words in ("", "go", "been"):
            return Intent("scene")
        if words in _WHEREABOUTS:
            return Intent("scene", words=words)
        if not (going := _GOING.match(words)):
            return None
        scene = thing_named(re.sub(r" (?:for )?(?:the )?last(?: time)?$", "", words[going.end() :]))
        if scene is None:
            return Intent("scene")
        return Intent("scene", words=scene.name if scene.name in self._places else scene.words)

    def _object(self, clause: Clause) -> Intent:
        """What it lies on or in is kept to describe it."""
        rest, place = self._without_place(clause.rest)
        noun, phrases = replace(clause, rest=rest).parts
        if not noun and phrases:  # "plug in my phone", "look at the map"
            noun, phrases = phrases[0][1], phrases[1:]
        where = [f"{word} {each}" for word, each in phrases if each and word in LOCATING]
        thing = thing_named(noun)
        return Intent(thing=thing and thing_named(" ".join([noun, *where])), place=place)

    def _activity(self, clause: Clause) -> Intent:
        rest = re.sub(r"(?:^| )(?:(?:for )?(?:the )?last(?: time)?|yet|lastly)$", "", clause.rest)
        words, place = self._without_place(f"{gerund(clause.verb)} {rest}".strip())
        return Intent("activity", words=words, place=place)

    def _without_place(self, text: str) -> tuple[str, str | None]:
        """The longest that the text ends in, since a place's own name may be "room in the attic"."""
        for found in re.finditer(r"(?:^| )(?:in|inside|at|on)(?: the| my| our)?(?= (.+))", text):
            if (name := re.sub(r" (?:last|lastly|last time|again)$", "", found[1])) in self._places:
                return text[: found.start()], name
        return text, None
