"""Questions for a thing in Italian, Spanish, French and German, as English ones, by a glossary.

>>> translated("Dove ho lasciato la tazza rossa?").english
'where is the red mug'
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import groupby

from egomem.query.english import FUNCTION_WORDS
from egomem.query.languages import LANGUAGES, OPENINGS, Language
from egomem.query.thing import plain
from egomem.system.lazy import lazy_import

snowballstemmer = lazy_import("snowballstemmer")

MAX_ENTRY_WORDS = 4
MIN_COMPOUND_PART = 4  # letters
_JOINTS = "with", "in", "not in"
_DESCRIBES, _UNKNOWN = "+", "?"  # marks before an English word, and before a word that has none


@dataclass(frozen=True)
class Translation:
    english: str
    left_out: list[str]
    is_named: bool  # false where the thing's own name is not in the glossary, and stands as it was typed

    @property
    def is_whole(self) -> bool:
        return self.is_named and not self.left_out


def is_framed_abroad(question: str) -> bool:
    """Whether it opens as a question in one of the languages does. That needs no list of word counts."""
    words = _words(question)
    return any(_framing_words(words, each) >= 2 and _opens(words, each) for each in LANGUAGES)


def translated(question: str) -> Translation | None:
    """None if it is in none of the languages."""
    words = _words(question)
    language = max(LANGUAGES, key=lambda each: (_framing_words(words, each), _known_words(words, each)))
    if not (_opens(words, language) or _known_words(words, language)):
        return None
    english = _glossed(words, language)
    opening = next((each for each in english if each in OPENINGS), "where is")
    times = [each for each in english if each in language.phrases.values() and each not in OPENINGS]
    rest = [each for each in english if each not in language.phrases.values()]
    groups = [list(group) for _, group in groupby(rest, lambda word: word in _JOINTS)]
    if not groups or groups[0][0] in _JOINTS:
        return None
    name, left_out = _noun_phrase(groups[0])
    is_named = bool(name)
    if not is_named:
        name, left_out = " ".join(word.lstrip(_DESCRIBES + _UNKNOWN) for word in groups[0]), []
    for joint, group in zip(groups[1::2], groups[2::2], strict=False):
        more, unknown = _noun_phrase(group)
        name, left_out = f"{name} {joint[-1]} the {more}" if more else name, left_out + unknown
    article = [] if opening == "how many" else ["the"]
    return Translation(" ".join([opening, *article, name, *times]), left_out, is_named)


def _noun_phrase(words: list[str]) -> tuple[str, list[str]]:
    """In these languages the first noun is the thing. Returns no name if that one is unknown."""
    describing = [word[1:] for word in words if word.startswith(_DESCRIBES)]
    nouns = [word for word in words if not word.startswith(_DESCRIBES)]
    unknown = [word[1:] for word in nouns if word.startswith(_UNKNOWN)]
    if not nouns or nouns[0].startswith(_UNKNOWN):
        return "", unknown
    head, *others = dict.fromkeys(word for word in nouns if not word.startswith(_UNKNOWN))
    others = [each for each in others if each not in head.split()]
    is_holder = head in ("bag", "bottle", "bowl", "box", "jar", "packet", "plate", "roll", "carton")
    parts = [*describing, head, "of", *others] if is_holder and others else [*describing, *others, head]
    return " ".join(parts), unknown


def _glossed(words: list[str], language: Language) -> list[str]:
    """Word for word, by the longest entries, and without the words that only frame or link."""
    joints = dict.fromkeys(language.with_.split(), "with") | dict.fromkeys(language.in_.split(), "in")
    joints |= {f"{no} {word}": "not in" for no in language.not_.split() for word in language.in_.split()}
    small, english = {*language.framing.split(), *language.linking.split()}, []
    while words:
        for count in range(min(MAX_ENTRY_WORDS, len(words)), 0, -1):
            entry = " ".join(words[:count])
            is_small = all(word in small or word in joints for word in words[:count])
            found = language.phrases.get(entry) or (None if is_small else _looked_up(entry, language))
            if found or entry in joints or count == 1:
                break
        if found or entry in joints:
            english.append(found or joints[entry])
        elif not is_small:
            english += _compound(entry, language) or [_UNKNOWN + entry]
        words = words[count:]
    return english


def _compound(word: str, language: Language) -> list[str]:
    """A German "Holzlöffel" is its last part, described by its first."""
    for at in range(2, len(word) - MIN_COMPOUND_PART + 2) if language.name == "german" else ():
        if last := _looked_up(word[at:], language):
            first = _looked_up(word[:at], language) or _UNKNOWN + word[:at]
            return [last, "+glass" if first == "drinking glass" else first]
    return []


def _looked_up(entry: str, language: Language) -> str | None:
    exact, by_stem = _glossary(language.name)
    return exact.get(entry) or by_stem.get(_stem(entry, language.name))


@cache
def _glossary(name: str) -> tuple[dict[str, str], dict[str, str]]:
    column = 1 + [each.name for each in LANGUAGES].index(name)
    lines = (files("egomem.query") / "glossary.txt").read_text(encoding="utf-8").splitlines()
    rows = [line.split("|") for line in reversed(lines) if line and not line.startswith("#")]
    exact = {" ".join(_words(each)): row[0].strip() for row in rows for each in row[column].split(",")}
    return exact, {_stem(entry, name): english for entry, english in exact.items()}


def _stem(entry: str, name: str) -> str:
    return " ".join(snowballstemmer.stemmer(name).stemWords(entry.split()))


def _framing_words(words: list[str], language: Language) -> int:
    small = {*language.framing.split(), *language.linking.split(), *" ".join(language.phrases).split()}
    return sum(word in small and word not in FUNCTION_WORDS for word in words)


def _opens(words: list[str], language: Language) -> bool:
    first = next((word for word in words[:2] if word not in FUNCTION_WORDS), "")
    return first in {*language.framing.split(), *(phrase.split()[0] for phrase in language.phrases)}


def _known_words(words: list[str], language: Language) -> int:
    return sum(word in _glossary(language.name)[0] for word in words)


def _words(text: str) -> list[str]:
    letters = unicodedata.normalize("NFD", plain(text).casefold())
    return re.findall(r"[^\s'-]+", "".join(each for each in letters if not unicodedata.combining(each)))
