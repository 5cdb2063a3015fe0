"""Take the thing out of a question.

>>> parse_question("Hey, where did I leave my Car Keys??").thing
'car keys'
"""

import re
import unicodedata
from dataclasses import dataclass

from egomem.errors import InputError

MAX_QUESTION_CHARS = 500

_PADDING = (
    r"hey|hi|hello|ok|okay|oh|so|um|sorry|excuse me|please|pls|egomem|quick(?:ly)?|help(?: me)?|kindly|"
    r"(?:can|could|would|will) you|do you(?: happen to)? (?:know|remember|recall)|any idea|i wonder|"
    r"i'?d like to know|i (?:want|need) to know|i (?:forgot|forget)|i (?:can'?t|cannot|don'?t) remember|"
    r"(?:tell|remind) me|let me know"
)
_HANDLING = (
    r"leave|left|put(?: down| away)?|place[d]?|drop(?:ped)?|set(?: down)?|la(?:y|id)|hang|hung|keep|kept|"
    r"store[d]?|stash(?:ed)?|hid(?:e|den)?|park(?:ed)?|lose|lost|misplace[d]?|see[n]?|saw|spot(?:ted)?|"
    r"have|had|use[d]?|find|found|forget|forgot(?:ten)?|do(?:ne)? with"
)
_WHO = r"i|we|you|he|she|they|someone|somebody|anyone|anybody"
_HELPER = r"did|do|does|have|has|had|could|can|might|would"
_ASKING = (
    r"(?:where|when|what|what time|(?:in )?(?:which|what) room)(?: on earth| the \w+(?= (?:is|are|did)))?"
    r"(?:'?s|'?re|'?d|abouts)?(?: exactly| (?:is|are|was|were))?|"
    r"(?:the )?last (?:time|place|seen|sighting of|location of)|location of|"
    rf"(?:(?:{_HELPER}) )?(?:{_WHO})(?:'?ve| have)?(?: last| just| ever)? (?:{_HANDLING})|"
    rf"(?:{_HELPER}|is there|are there|is|are|was|were)(?= (?:my|our|the|an?|any|his|her|their) )|"
    r"(?:i'?m |i am )?(?:looking|searching|look|search) for|i (?:can'?t|cannot) find|i need|"
    r"find(?: me)?|locate|show(?: me)?|happened to|(?:lost|seen)(?= (?:my|our|the) )"
)
_DETERMINER = r"my|our|your|his|her|their|the|an?|any|some|this|that|these|those|(?:pair|set) of"
_TRAILING = (
    r"please|pls|thanks|thank you|for me|again|anywhere|around|(?:right )?now|(?:the )?last(?: time)?|"
    r"last seen|seen|most recently|recently|lately|is|are|was|were|went|go|gone|got to|get to|end(?:ed)? up|"
    r"at|down|located|(?:might|could|would) be|be|where"
)
_LEAD = re.compile(rf"(?:{_PADDING}|{_ASKING})(?: |$)")
_ARTICLE = re.compile(rf"(?:{_DETERMINER})(?: |$)")
_TAIL = re.compile(rf"(?:^| )(?:{_TRAILING})$")
_QUALIFIER = re.compile(r" (?=(?:with|without|of|in|on|for|from|that|which|under|near|next to|by) )")
_NO_THING = {"", "it", "them", "one", "thing", "i", "did", "did i"}

# Nouns whose singular is another thing, or no word at all.
_ALWAYS_PLURAL = re.compile(
    r"(?:glasses|spectacles|specs|shades|goggles|binoculars|scissors|shears|clippers|pliers|tongs|tweezers|"
    r"trousers|pants|jeans|shorts|tights|pyjamas|pajamas|clothes|headphones|earphones|scales|stairs|chips|fries)$"
)


@dataclass(frozen=True)
class Question:
    """What is asked for. In "big jars with a lid", `head` is jar and `rest` with a lid."""

    thing: str  # as the user wrote it
    modifiers: str
    head: str  # in the singular, so that "mug" and "mugs" are one question
    rest: str

    @property
    def phrase(self) -> str:
        return self.with_head(self.head)

    def with_head(self, head: str) -> str:
        return " ".join(part for part in (self.modifiers, head, self.rest) if part)


def parse_question(text: str) -> Question:
    question = find_thing(text)
    if question is None:
        raise InputError(
            'The question does not name a thing. Ask like this: "where are my keys", or give a photo of it.'
        )
    return question


def find_thing(text: str) -> Question | None:
    """None where the words name nothing, as in "where is this?"."""
    if len(text) > MAX_QUESTION_CHARS:
        raise InputError(
            f"The question has {len(text)} characters, over the limit of {MAX_QUESTION_CHARS}. "
            "Name just the thing."
        )
    thing = _strip(_TAIL, _strip(_ARTICLE, _strip(_LEAD, _plain(text))))
    if thing in _NO_THING:
        return None
    noun_phrase, *rest = _QUALIFIER.split(thing, maxsplit=1)
    modifiers, _, head = noun_phrase.rpartition(" ")
    return Question(thing, modifiers, singular(head), "".join(rest))


def singular(noun: str) -> str:
    # Only an ending in s is looked up: the dictionary would also turn "icing" into "ice".
    if not noun.endswith("s") or noun.endswith("'s") or _ALWAYS_PLURAL.search(noun):
        return noun
    import simplemma  # its dictionary takes a moment to load

    return str(simplemma.lemmatize(noun, "en")).lower()


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return " ".join(re.findall(r"[^\W_]+(?:['-][^\W_]+)*", text))


def _strip(pattern: re.Pattern[str], text: str) -> str:
    find = pattern.search if pattern is _TAIL else pattern.match
    while text and (found := find(text)):
        text = text[: found.start()] + text[found.end() :]
    return text
