"""What egomem needs to know of English: kinds and forms of words, and whether a text is in it at all."""

import re
import unicodedata

from egomem.errors import InputError
from egomem.lazy import lazy_import

simplemma = lazy_import("simplemma")
wordfreq = lazy_import("wordfreq")

HANDLING = (
    r"leave|left|put(?: down| away)?|place[d]?|drop(?:ped)?|set(?: down)?|la(?:y|id)|hang|hung|keep|kept|"
    r"store[d]?|stash(?:ed)?|hid(?:e|den)?|park(?:ed)?|lose|lost|misplace[d]?|see[n]?|saw|spot(?:ted)?|"
    r"have|had|use[d]?|find|found|forget|forgot(?:ten)?|do(?:ne)? with"
)
WHO = r"i|we|you|he|she|they|someone|somebody|anyone|anybody"
HELPER = r"did|do|does|have|has|had|could|can|might|would"
DETERMINER = r"my|our|your|his|her|their|the|an?|any|some|this|that|these|those|(?:pair|set) of"

# Those written in Latin letters; any other script gives itself away.
_OTHER_LANGUAGES = "de fr es it pt nl sv da nb fi pl cs sk sl sh ro hu tr id fil vi lt lv is ca"
# How much commoner the words must be in another language, in powers of ten a word. Brands and loan words such
# as "Lego" and "tortilla" differ by less.
FOREIGN_ZIPF = 1.0
COMMON_ZIPF, BORROWED_ZIPF = 3.5, 1.5

# Nouns whose singular is another thing, or no word at all.
_ALWAYS_PLURAL = re.compile(
    r"(?:glasses|spectacles|specs|shades|goggles|binoculars|scissors|shears|clippers|pliers|tongs|tweezers|"
    r"trousers|pants|jeans|shorts|tights|pyjamas|pajamas|clothes|headphones|earphones|scales|stairs|chips|fries)$"
)
# Past forms that are words in their own right, which the dictionary therefore leaves as they are.
_PAST = {"left": "leave", "ground": "grind", "wound": "wind", "bit": "bite", "lit": "light", "fell": "fall"}


def singular(noun: str) -> str:
    # Only an ending in s is looked up: the dictionary would also turn "icing" into "ice".
    if not noun.endswith("s") or noun.endswith("'s") or is_always_plural(noun):
        return noun
    return _lemma(noun)


def is_always_plural(noun: str) -> bool:
    return bool(_ALWAYS_PLURAL.search(noun))


def gerund(verb: str) -> str:
    """From any form: "wiped" and "wipe" give "wiping"."""
    if is_gerund(verb):
        return verb
    base = _PAST.get(verb) or _lemma(verb)
    if base.endswith("e") and base != "be":
        return re.sub("(?<![eoy])e$", "", re.sub("ie$", "y", base)) + "ing"
    doubled = base + base[-1] + "ing"
    doubles = simplemma.is_known(doubled, "en") and _lemma(doubled) in (base, doubled)
    return doubled if doubles else base + "ing"


def is_gerund(word: str) -> bool:
    return bool(re.search(r"[aeiouy].*ing$", word)) and _lemma(word) != word


def check_english(text: str, *, framed: bool) -> None:
    """A `framed` text has the shape of an English question, so only its accented words are in doubt."""
    words = re.findall(r"[^\W\d_]+", text)
    other_script = any("LATIN" not in unicodedata.name(letter, "") for word in words for letter in word)
    if other_script or (words and not (framed and text.isascii()) and _is_foreign(words, framed)):
        raise InputError(
            "The question does not seem to be in English, the only language that egomem's models know. "
            "Ask in English, check the spelling, or give a photo of the thing."
        )


def _is_foreign(words: list[str], framed: bool) -> bool:
    words = [word for word in words if not (framed and word.isascii())]
    english = [wordfreq.zipf_frequency(word, "en") for word in words]
    if min(english, default=COMMON_ZIPF) >= (BORROWED_ZIPF if framed else COMMON_ZIPF):
        return False
    bar = sum(english) + FOREIGN_ZIPF * len(words)
    languages = _OTHER_LANGUAGES.split()
    return any(
        sum(wordfreq.zipf_frequency(word, each, "small") for word in words) > bar for each in languages
    )


def _lemma(word: str) -> str:
    return str(simplemma.lemmatize(word, "en")).lower()
