"""Own up to the words of a question that play no part in the search."""

from collections.abc import Iterable
from dataclasses import replace

from egomem.query.english import (
    FUNCTION_WORDS,
    POSTURES,
    PUTTING,
    SEEING,
    TAKING,
    USING,
    gerund,
    lemma,
    word_set,
)
from egomem.query.intent import Intent

# These say only that something is being looked for.
_FRAMING = {*FUNCTION_WORDS, *POSTURES, *SEEING, *PUTTING, *TAKING, *USING}
_FRAMING |= word_set(
    "it them me us him there else not which who where when what one thing item object stuff time times kind "
    "type sort went gone goes going doing done happen happened enter visit walk"
)


def with_leftovers(intent: Intent, clauses: Iterable[str]) -> Intent:
    """With a caveat for each clause that has such words. It quotes them from the first to the last."""
    used = _words_of(intent)
    caveats = []
    for words in map(str.split, clauses):
        unused = [at for at, word in enumerate(words) if not _is_accounted_for(word, used)]
        if unused:
            caveats.append(left_out(" ".join(words[unused[0] : unused[-1] + 1])))
    return replace(intent, caveats=(*intent.caveats, *caveats))


def left_out(words: str) -> str:
    return f'"{words}" was not understood, and was left out.'


def _words_of(intent: Intent) -> set[str]:
    name = intent.thing.name if intent.thing else ""
    parts = intent.words, name, intent.action, intent.place, intent.excluded_place
    words = set(" ".join(filter(None, parts)).split())
    return words | _words_of(intent.relation[1]) if intent.relation else words


def _is_accounted_for(word: str, used: set[str]) -> bool:
    """The dictionary is slow to load, so it is asked last."""
    return word in used or word in _FRAMING or gerund(word) in used or lemma(word) in _FRAMING
