"""What is left of a question, without its frame, its time and its room, describes the thing."""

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
_LEADS_IN = FUNCTION_WORDS | word_set("which who where not")


def with_leftovers(intent: Intent, clauses: Iterable[str]) -> Intent:
    """Words with no other use go to the description: of each clause, from the first to the last."""
    used, parts = _words_of(intent), []
    for words in map(str.split, clauses):
        if unused := [at for at, word in enumerate(words) if not _is_accounted_for(word, used)]:
            first = unused[0]
            while first and words[first - 1] in _LEADS_IN:
                first -= 1
            parts.append(" ".join(words[first : unused[-1] + 1]))
    if not parts:
        return intent
    if intent.thing and intent.kind == "object" and not intent.action:
        return replace(
            intent, thing=replace(intent.thing, detail=" ".join(filter(None, [intent.thing.detail, *parts])))
        )
    return replace(intent, caveats=(*intent.caveats, *map(left_out, parts)))


def left_out(words: str) -> str:
    return f'"{words}" was not understood, and was left out.'


def _words_of(intent: Intent) -> set[str]:
    thing = intent.thing
    described = (thing.name, thing.detail, thing.negated) if thing else ()
    parts = intent.words, *described, intent.action, intent.place, intent.excluded_place
    words = set(" ".join(filter(None, parts)).split())
    return words | _words_of(intent.relation[1]) if intent.relation else words


def _is_accounted_for(word: str, used: set[str]) -> bool:
    """The dictionary is slow to load, so it is asked last."""
    return word in used or word in _FRAMING or gerund(word) in used or lemma(word) in _FRAMING
