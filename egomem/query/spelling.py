"""Mend a slip of one key, in the words that shape a question or in the name of a listed thing."""

from collections.abc import Collection

from rapidfuzz import process
from rapidfuzz.distance import OSA

from egomem.query.english import DETERMINERS, FUNCTION_WORDS, PUTTING, SEEING, TAKING, is_word

_ASKING = "where", "what", "which", "when", "who", "how", "why"
_SHAPING = (
    *_ASKING,
    *("many", "much", "did", "does", "is", "was", "were", "are", "have", "the", "my", "before", "after"),
    *("last", "location", "place", "room", "colour", "color", "time", "from", "with", "talk"),
)
_MENDED_TO = [*_SHAPING, *sorted(PUTTING | SEEING | TAKING)]  # of equally near words, the first is taken
_AFTER_ASKING = {"did", "is", "was", "are", "colour", "color"}
MIN_NAME_CHARS = 5  # a shorter word is one key away from too many others, unless two letters are swapped
OPENING_WORDS = 3


def mended(
    text: str, names: Collection[str], taught: Collection[str], *, only_the_frame: bool = False
) -> str:
    """The dictionary is slow to load, so it is asked only about a word that is near a known one."""
    name_words = {word for name in names for word in name.split()}
    known = {*FUNCTION_WORDS, *_MENDED_TO, *name_words, *(word for name in taught for word in name.split())}
    names = sorted(known - {*FUNCTION_WORDS, *_MENDED_TO})
    words = text.split()
    for at, word in enumerate(words):
        if word in known or word.removesuffix("s") in known or not word.isalpha():
            continue
        is_in_name = at > 0 and words[at - 1] in DETERMINERS
        near_names = [each for each in names if len(each) >= MIN_NAME_CHARS or sorted(each) == sorted(word)]
        choices = [*(["colour"] if is_in_name else _MENDED_TO), *([] if only_the_frame else near_names)]
        meant = _nearest(word, choices)
        if meant and len(word) > 1 and word.isascii():
            is_swap = 0 < at < OPENING_WORDS and not is_in_name and meant in _SHAPING
            if (is_swap and sorted(word) == sorted(meant)) or not is_word(word):
                words[at] = meant
    # No question begins with "were is" or "wat colour", though those are words.
    if words[1:] and words[1] in _AFTER_ASKING and words[0] not in {*_ASKING, *name_words}:
        words[0] = _nearest(words[0], _ASKING) or words[0]
    return " ".join(words)


def _nearest(word: str, choices: Collection[str]) -> str | None:
    near = [each for each, _, _ in process.extract(word, choices, scorer=OSA.distance, score_cutoff=1)]
    # Swapped letters are the commonest slip, and then a dropped one.
    return min(near, key=lambda each: (sorted(each) != sorted(word), len(each) <= len(word)), default=None)
