"""Tell a list of things from one thing with "and" in its name.

>>> things_in("keys and my wallet", known=["keys", "wallet"])
['keys', 'my wallet']
"""

import re
from collections.abc import Collection

from egomem.query.english import DETERMINERS, singular
from egomem.query.thing import thing_named

MAX_LISTED = 6


def with_and_for_commas(question: str) -> str:
    """In "my keys, wallet and phone". Other commas mean nothing to the parser."""
    listed = re.compile(r"(?i)\b((?:my|our|the) (?:[\w'-]+ ){0,2}[\w'-]+), (?!and )(?=[\w', -]+ and )")
    while (changed := listed.sub(r"\1 and ", question, count=1)) != question:
        question = re.sub(r"(?i) and (?!my |our |the )(?=[\w' -]+, )", " and the ", changed, count=1)
    return question


def things_in(words: str, known: Collection[str]) -> list[str]:
    """An "and" parts two things if "my" or "the" follows it, or if it follows the name of a known thing."""
    if words in known:
        return [words]
    nouns = {singular(name.rpartition(" ")[2]) for name in known}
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
