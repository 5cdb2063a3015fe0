"""Tell a list of things from one thing with "and" in its name.

>>> things_in("keys and my wallet", known=["keys", "wallet"])
['keys', 'my wallet']
"""

from collections.abc import Collection

from egomem.query.english import DETERMINERS, FUNCTION_WORDS, singular
from egomem.query.thing import plain, thing_named, unpadded

MAX_LISTED = 6
_NO_NAME = FUNCTION_WORDS | {"not", "but", "where", "which", "when", "what", "except", "other"}


def with_and_for_commas(question: str, known: Collection[str]) -> str:
    """In "keys, wallet and phone". Other commas mean nothing to the parser."""
    if "," not in question:
        return question
    nouns, (first, *parts) = _nouns(known), question.split(",")
    joined = [first]
    for number, part in enumerate(parts):
        before, words = plain(joined[-1]).split(), plain(part).removeprefix("and ").split()
        follows_a_name = bool(before) and (
            singular(before[-1]) in nouns or bool(DETERMINERS & {*before[-3:]})
        )
        is_listed = " and " in " ".join(parts[number:]) or (bool(words) and singular(words[-1]) in nouns)
        name = [each for each in words[:2] if each not in DETERMINERS][:1]
        is_a_name = bool(name) and name[0] not in _NO_NAME and bool(unpadded(" ".join(words)))
        article = "" if words[:1] and words[0] in DETERMINERS else "the "
        joined.append(
            f"and {article}{' '.join(words)}" if follows_a_name and is_listed and is_a_name else part
        )
    return " ".join(joined)


def _nouns(known: Collection[str]) -> set[str]:
    return {singular(name.rpartition(" ")[2]) for name in known}


def things_in(words: str, known: Collection[str]) -> list[str]:
    """An "and" parts two things if "my" or "the" follows it, or if it follows the name of a known thing."""
    if words in known:
        return [words]
    nouns = _nouns(known)
    parts: list[str] = []
    for part in words.split(" and "):
        before = thing_named(parts[-1]) if parts else None
        is_mine = part.startswith(("my ", "our "))
        is_whole = (
            before and not before.rest and (before.head in nouns or part.partition(" ")[0] in DETERMINERS)
        )
        if not parts or is_mine or is_whole:
            parts.append(part)
        else:
            parts[-1] += f" and {part}"
    return parts
