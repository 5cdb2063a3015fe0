"""What a question asks, by the words that it opens with.

>>> opening_of("what tool did i pick up")
Opening(asks='what', rest='did i pick up', kind='tool')
"""

import re
from dataclasses import dataclass

from egomem.query.clause import noun_phrase
from egomem.query.english import BE, HELPERS, SUBJECTS, any_of
from egomem.records import Asks

_BE, _HELPER, _SUBJECT = any_of(BE), any_of(HELPERS), any_of(SUBJECTS)
_WHAT = rf"(?:what|which)(?:'?s| {_BE})?(?: the)?"
_PLACE = r"(?:(?:last|first|exact|final|previous|initial) )?(?:location|place|room|area|position|spot)s?"
_AT = r"(?:in|inside|into|on|onto|at|under|from|near|behind|where)"
_COLOUR = r"colou?rs?"

# The first that matches counts: what it asks, and the kind of question if it cannot be answered.
_OPENINGS: list[tuple[str, Asks, str | None]] = [
    (r"(?:(?:to|with|from|for) )?(?:who|whom|whose)(?:'?s)?|(?:what|which) (?:person|people)", "who", None),
    (rf"how many|{_WHAT} (?:total )?(?:number|count) of|(?:number of|count(?= the ))", "count", None),
    (rf"how much|{_WHAT} (?:amount|quantity) of", "count", "how many"),
    (rf"(?:in |of )?(?:{_WHAT}|the)(?: (?:kind|type) of)? {_COLOUR}(?: of)?|{_COLOUR} of", "colour", None),
    (r"(?:when|(?:at )?what time|(?:on )?(?:what|which) day)(?:'?d|'?s)?", "when", None),
    (rf"(?:{_BE} )?(?:the )?(?:last|first) time(?: that)?", "when", None),
    (r"(?:for )?how long", "when", "how long"),
    (rf"(?:{_AT} )?(?:where|wheres|whereabouts)(?:'s|'re|'d)?(?: else| exactly| on earth)?", "where", None),
    (rf"(?:{_AT} )?{_WHAT} {_PLACE}(?: of| where| that)?|(?:the )?{_PLACE} of", "where", None),
    (
        r"(?:the )?last (?:seen|sighting of)|what (?:happened to|(?:did|have) i (?:do|done) with)",
        "where",
        None,
    ),
    (r"(?:i'?m |i am )?(?:look|search)(?:ing)? for|find(?: me)?|locate|show(?: me)?", "where", None),
    (r"(?:lost|seen)(?= (?:my|our|the) )", "where", None),
    (r"why|how come", "what", "why"),
    (rf"how(?: \w+(?= {_BE} ))?", "what", "how"),
]
_WHICH_ONE = re.compile(rf"(?:(?P<before>{_AT}|with|to) )?(?:what|which)(?P<be>'?s)?(?: |$)")
_SORT = re.compile(r"(?:kinds?|types?|sorts?) of ")
_YES_OR_NO = re.compile(rf"(?:if|whether) |{_HELPER} {_SUBJECT} |(?:{_BE}|did|does|has|have) ")


@dataclass(frozen=True)
class Opening:
    asks: Asks | None  # None for a bare name, or a statement
    rest: str
    kind: str = ""  # the noun after "what" or "which"
    cannot_answer: str | None = None


def opening_of(text: str) -> Opening:
    for pattern, asks, cannot_answer in _OPENINGS:
        if found := re.match(rf"(?:{pattern})(?: |$)", text):
            rest = text[found.end() :]
            if asks == "when" and (inner := opening_of(rest)).asks == "when":  # "when was the last time"
                return inner
            return Opening(asks, rest, cannot_answer=cannot_answer)
    if found := _WHICH_ONE.match(text):
        return _which_one(found["before"], ("is " if found["be"] else "") + text[found.end() :])
    if found := _YES_OR_NO.match(text):
        return Opening("state", re.sub("^(?:if|whether) ", "", text))
    return Opening(None, text)


def _which_one(preposition: str | None, text: str) -> Opening:
    """ "On which shelf did I put the jar" asks where, and so does "which shelf did I put the jar on"."""
    text = _SORT.sub("", text, count=1) if _SORT.match(text) else text
    has_kind = text.partition(" ")[0] not in {*HELPERS, *BE, *SUBJECTS, "else"}
    kind, rest = noun_phrase(text) if has_kind else ("", text.removeprefix("else "))
    coloured = re.fullmatch(rf"{_BE} (.+?)(?:'s)? {_COLOUR}", rest) or re.fullmatch(rf"(.+) {_COLOUR}", kind)
    if coloured:
        return Opening("colour", f"{coloured[1]} {rest if kind else ''}".strip())
    stranded = re.search(rf" (?:the|my|our) .+ {_AT}$", rest)
    if kind and (stranded or re.fullmatch(_AT, preposition or "")):
        return Opening("where", rest)
    return Opening("what", f"{rest} {preposition or ''}".strip(), kind)
