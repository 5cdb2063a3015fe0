"""What egomem needs to know of English: kinds and forms of words, and whether a text is in it at all."""

import re
import unicodedata
from collections.abc import Collection

from egomem.system.lazy import lazy_import

simplemma = lazy_import("simplemma")
wordfreq = lazy_import("wordfreq")


def word_set(text: str) -> set[str]:
    return set(text.split())


SUBJECTS = word_set("i we you he she they someone somebody anyone anybody")
BE = word_set("is are was were am be been")
HELPERS = word_set("did do does have has had could can might would should")
DETERMINERS = word_set("my our your his her their the a an any some this that these those")
ADVERBS = word_set(
    "last lastly first just ever already recently lately again now earlier previously initially originally "
    "finally exactly actually currently usually normally still yet anywhere before"
)
LOCATING = word_set(
    "in inside into on onto at from under underneath beneath below above over behind beside near next by "
    "around between through against outside along across"
)
JOINING = word_set("of with without for to and")  # which can stand inside a thing's name
PARTICLES = word_set("up down away back out off on in over aside around open shut")
POSTURES = word_set("lying laying sitting standing hanging resting leaning sleeping charging running go")
# Verbs after which a question is for the thing, and not for the action.
SEEING = word_set(
    "see saw seen spot spotted notice noticed find found lose lost misplace misplaced forget forgot"
)
MOVING = word_set("move moved return returned carry carried bring brought give gave add added transfer")
PUTTING = MOVING | word_set(
    "put leave left place placed drop dropped set lay laid hang hung hanged keep kept store stored stash "
    "stashed hide hid hidden park parked throw threw thrown toss tossed chuck dump dumped discard dispose "
    "stick stuck pack packed rest stack stacked position insert inserted"
)
TAKING = word_set("take took taken pick picked grab grabbed get got fetch fetched lift lifted remove removed")
USING = word_set("use used have had hold held")
FUNCTION_WORDS = SUBJECTS | BE | HELPERS | DETERMINERS | ADVERBS | LOCATING | JOINING | PARTICLES
DETERMINER = rf"{'|'.join(sorted(DETERMINERS))}|(?:pair|set) of"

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
_ODD_PLURALS = word_set("mice dice teeth feet children people men women geese")
_SINGULAR_IN_S = re.compile(r"(?:ss|'s|\b(?:lens|thermos|gps|gas|canvas|atlas|asparagus|hummus|couscous))$")
_PARTICIPLES = word_set(
    "put left kept seen laid hung hidden gone went thrown taken took found held used written fed"
)
# Past forms that are words in their own right, which the dictionary therefore leaves as they are.
_PAST = {"left": "leave", "ground": "grind", "wound": "wind", "bit": "bite", "lit": "light", "fell": "fall"}


def any_of(words: Collection[str]) -> str:
    """As a pattern."""
    return f"(?:{'|'.join(sorted(words))})"


def is_word(word: str) -> bool:
    return bool(wordfreq.zipf_frequency(word, "en") >= COMMON_ZIPF or simplemma.is_known(word, "en"))


def is_past_form(word: str) -> bool:
    """Of those that are no noun: a saw, a set and a shed are things."""
    if word in _PARTICIPLES:
        return True
    return word.endswith("ed") and not word.endswith("eed") and len(word) > 4 and lemma(word) != word


def is_adjective(word: str) -> bool:
    """Such as "empty" and "locked". English makes a noun in -ness of nearly every one."""
    return is_past_form(word) or bool(simplemma.is_known(re.sub("y$", "i", word) + "ness", "en"))


def singular(noun: str) -> str:
    # Only an ending in s is looked up: the dictionary would also turn "icing" into "ice".
    if not noun.endswith("s") or noun.endswith("'s") or is_always_plural(noun):
        return noun
    return lemma(noun)


def is_plural(noun: str) -> bool:
    if noun in _ODD_PLURALS or is_always_plural(noun):
        return True
    if not noun.endswith("s") or _SINGULAR_IN_S.search(noun):
        return False
    is_new_word = not simplemma.is_known(noun, "en") and not noun.endswith(("us", "is"))  # "airpods"
    return is_new_word or singular(noun) != noun


def is_always_plural(noun: str) -> bool:
    return bool(_ALWAYS_PLURAL.search(noun))


def gerund(verb: str) -> str:
    """From any form: "wiped" and "wipe" give "wiping"."""
    if is_gerund(verb):
        return verb
    base = _PAST.get(verb) or lemma(verb)
    if base.endswith("e") and base != "be":
        return re.sub("(?<![eoy])e$", "", re.sub("ie$", "y", base)) + "ing"
    doubled = base + base[-1] + "ing"
    doubles = simplemma.is_known(doubled, "en") and lemma(doubled) in (base, doubled)
    return doubled if doubles else base + "ing"


def is_gerund(word: str) -> bool:
    return bool(re.search(r"[aeiouy].*ing$", word)) and lemma(word) != word


def is_latin(text: str) -> bool:
    return all("LATIN" in unicodedata.name(letter, "") for letter in text if letter.isalpha())


def is_english(text: str, *, framed: bool) -> bool:
    """A `framed` text has the shape of an English question, so only its accented words are in doubt."""
    words = re.findall(r"[^\W\d_]+", text)
    if not is_latin(text):
        return False
    return not words or (framed and text.isascii()) or not _is_foreign(words, framed)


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


def lemma(word: str) -> str:
    return str(simplemma.lemmatize(word, "en")).lower()
