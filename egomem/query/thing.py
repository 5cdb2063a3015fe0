"""A thing, as its name describes it.

>>> thing_named("my Car Keys").phrase
'car key'
"""

import re
import unicodedata
from dataclasses import dataclass

from egomem.query.english import DETERMINER, LOCATING, any_of, is_plural, singular

_PADDING = (
    r"hey|hi(?! vi[sz])|hello|ok|okay|oh|so|um|sorry|excuse me|please|pls|egomem|"
    r"quick(?:ly)?|help(?: me)?|kindly|"
    r"(?:can|could|would|will) you|do you(?: happen to)? (?:know|remember|recall)|any idea|i wonder|"
    r"i'?d like to know|i (?:want|need) to know|i (?:forgot|forget)|i (?:can'?t|cannot|don'?t) remember|"
    r"(?:tell|remind) me|let me know"
)
_GREETING = re.compile(rf"^(?:{_PADDING})(?: |$)")
_THANKS = re.compile(r" (?:please|pls|thanks|thank you|for me|again)$")
_ARTICLE = re.compile(rf"^(?:{DETERMINER})(?: |$)")
_QUALIFIER = re.compile(
    rf" (?=(?:with|without|of|for|to|that|which|labell?ed|marked|saying|{any_of(LOCATING)}) )"
)
_WHERE = re.compile(rf" {any_of(LOCATING)} .*")
_OWNER = re.compile(r"\b(?:his|her|their)\b")
_LINKING = re.compile(rf"{DETERMINER}|with|of|for|from|to|and|that|which|is|are|has|have")
_BY_THE_USER = re.compile(r"\b(?:i|we|arrived|came)\b")
_MARKING = re.compile(r"(?:with|that|which|labell?ed|marked|saying) ")
_NO_THING = {"", "it", "them", "one", "thing", "i", "me", "something", "anything"}


@dataclass(frozen=True)
class Thing:
    """In "big jars with a lid", `head` is jar and `rest` with a lid."""

    words: str  # as the user wrote them
    modifiers: str
    head: str  # in the singular, so that "mug" and "mugs" are one question
    rest: str
    owner: str = ""  # his, her or their, where it is not the user's own
    detail: str = ""  # all else that the question says of it, such as "that says cables"
    negated: str = ""  # what it is not, such as "red" or "with a lid"

    @property
    def name(self) -> str:
        """What it is taught as."""
        return f"{self.owner} {self.words}".strip()

    @property
    def alone(self) -> str:
        """Without what it lies on or in."""
        return _WHERE.sub("", self.words)

    @property
    def phrase(self) -> str:
        return self.with_head(self.head)

    @property
    def qualifiers(self) -> str:
        """Those that may tell it from a taught thing of the same name. What the user did with it does not."""
        detail = "" if _BY_THE_USER.search(self.detail) else self.detail
        return f"{detail} not {self.negated}".strip() if self.negated else detail

    @property
    def is_marked_out(self) -> bool:
        """By something that can be seen on it, as in "with a cat on it" and "that says cables"."""
        return bool(_MARKING.match(self.rest) or (self.detail and not _BY_THE_USER.search(self.detail)))

    @property
    def is_plural(self) -> bool:
        nouns = _QUALIFIER.split(self.words, maxsplit=1)[0].split()
        return "and" in nouns or is_plural(nouns[-1])

    def with_head(self, head: str) -> str:
        return " ".join(part for part in (self.modifiers, head, self.rest) if part)

    def described(self, head: str) -> str:
        """As the models are to read it."""
        return f"{self.with_head(head)} {self.detail}".strip()

    def as_it_is_not(self, head: str) -> str:
        follows = self.negated.partition(" ")[0] in {*LOCATING, "with", "that"}
        return f"{head} {self.negated}" if follows else f"{self.negated} {head}"


def thing_named(name: str) -> Thing | None:
    """From a name alone, such as "my keys"."""
    text = plain(name)
    words = _strip(_ARTICLE, text)
    if words in _NO_THING:
        return None
    noun_phrase, *rest = _QUALIFIER.split(words, maxsplit=1)
    modifiers, _, head = noun_phrase.rpartition(" ")
    owner = _OWNER.search(text.removesuffix(words))
    return Thing(words, modifiers, singular(head), "".join(rest), owner[0] if owner else "")


def as_written(name: str) -> str:
    """What it is taught as, with the user's capitals: "My OK cup" gives "OK cup"."""
    named = thing_named(name)
    if named is None:
        return name
    words = _words(name)[-len(named.words.split()) :]
    return " ".join([named.owner, *words]).strip()


def telling_words(text: str) -> set[str]:
    """Those that set one thing apart from another of its kind: of "for the car", only "car"."""
    return {singular(word) for word in text.split() if not _LINKING.fullmatch(word)}


def unpadded(text: str) -> str:
    return _strip(_THANKS, _strip(_GREETING, text))


def plain(text: str) -> str:
    """Lower-case words, with only the punctuation that is part of a word, a time or a date."""
    return " ".join(_words(text)).lower()


def _words(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    text = re.sub(r"(?i)\b([ap])\.m\b", r"\1m", text)
    return re.findall(r"[^\W_]+(?:(?:['-]|(?<=\d)[:./](?=\d))[^\W_]+)*", text)


def _strip(pattern: re.Pattern[str], text: str) -> str:
    while text and (found := pattern.search(text)):
        text = text[: found.start()] + text[found.end() :]
    return text
