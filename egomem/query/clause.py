"""Take a clause apart by its small words, which hurried typing leaves in order though not all in place.

>>> Clause.of("did i last put down the bowl that i washed")
Clause(helper='did', has_doer=True, verb='put', rest='down the bowl', relative='i washed')
>>> noun_phrase("the blue bowl on the shelf")
('the blue bowl', 'on the shelf')
"""

from dataclasses import dataclass

from egomem.query.english import (
    ADVERBS,
    BE,
    DETERMINERS,
    HELPERS,
    JOINING,
    LOCATING,
    MOVING,
    PARTICLES,
    POSTURES,
    PUTTING,
    SEEING,
    SUBJECTS,
    TAKING,
    is_past_form,
)

_RELATIVE = {"that", "which", "who", "where", *SUBJECTS}
_ENDING = {*BE, *HELPERS, *ADVERBS, *_RELATIVE, "not", "there"} - {"can"}
_PRONOUNS = {"it", "them", "me", "us", "him"}
_SMALL = {*_ENDING, *LOCATING, *JOINING, *PARTICLES, *DETERMINERS, *_PRONOUNS}


@dataclass(frozen=True)
class Clause:
    helper: str = ""  # such as did or was
    has_doer: bool = False
    verb: str = ""
    rest: str = ""  # all that follows the verb, or else the helper
    relative: str = ""  # what is said of the thing, from which it is told by a pronoun or "that"

    @staticmethod
    def of(text: str) -> "Clause":
        words = _without(ADVERBS, text.split(), unless_named=True)
        helper = words.pop(0) if _begins_with_helper(words) else ""
        words = _without({*ADVERBS, "there"}, words, unless_named=True)
        has_doer, verb = bool(words) and words[0] in SUBJECTS, ""
        if has_doer:
            verb, words = _verb_after_pronoun(words[1:])
        elif helper in HELPERS and words:
            has_doer, verb, words = _verb_after_helper(words)
        at = _relative_at(words)
        return Clause(helper, has_doer, verb, " ".join(words[:at]), " ".join(words[at:]))

    @property
    def particle(self) -> str:
        """The "up" of "pick up the cup" and of "pick the cup up"."""
        first = self.rest.partition(" ")[0]
        if self.verb and (first in PARTICLES - LOCATING or first == "of"):
            return first
        takes_one = self.verb in ("turn", "turned", "switch", "switched", "plug", "plugged")
        return first if takes_one and first in PARTICLES else ""

    @property
    def parts(self) -> tuple[str, list[tuple[str, str]]]:
        """The noun phrase that the verb is about, and each preposition after it with its own."""
        rest = self.rest.removeprefix(self.particle).strip()
        is_for_a_place = self.verb in MOVING | TAKING  # "move the key to the shed", not "keys to the shed"
        noun, rest = ("", rest) if _is_preposition(rest) else noun_phrase(rest, ends_at_to=is_for_a_place)
        phrases, words = [], rest.split()
        while words:
            word = words.pop(0)
            if word in LOCATING | JOINING and not _is_preposition(" ".join(words)):
                inner, rest = noun_phrase(" ".join(words))
                phrases.append((word, inner))
                words = rest.split()
        return noun, phrases


def noun_phrase(text: str, *, ends_at_to: bool = False) -> tuple[str, str]:
    """The one that the text begins with, and what follows it."""
    words = text.split()
    end = next((at for at in range(1, len(words)) if _ends_before(words, at, ends_at_to)), len(words))
    return " ".join(words[:end]), " ".join(words[end:])


def _ends_before(words: list[str], at: int, ends_at_to: bool) -> bool:
    word, previous = words[at], words[at - 1]
    following = words[at + 1] if at + 1 < len(words) else None
    if previous in _PRONOUNS:
        return True
    if previous in DETERMINERS | JOINING:  # "my after shave", "the first aid kit", "the saw"
        return word in SUBJECTS | BE
    is_last = following is None or following in _SMALL
    if word in JOINING:
        return following is None or following in _ENDING or (word == "to" and ends_at_to)
    if word in PARTICLES - LOCATING or word in POSTURES:
        return is_last
    if word in _ENDING | LOCATING | DETERMINERS | _PRONOUNS:
        return True
    return is_last and is_past_form(word)


def _is_preposition(text: str) -> bool:
    return text.partition(" ")[0] in LOCATING | JOINING


def _begins_with_helper(words: list[str]) -> bool:
    """A can opener begins with none."""
    return bool(words) and words[0] in BE | HELPERS and (words[0] != "can" or bool(SUBJECTS & {*words[1:2]}))


def _verb_after_pronoun(words: list[str]) -> tuple[str, list[str]]:
    words = _without({*ADVERBS, *BE, "did", "do", "can", "could", "can't", "cannot"}, words)
    after = _without({*ADVERBS, "been"}, words[1:])
    if words[:1] in (["have"], ["had"], ["has"]) and after and after[0] not in DETERMINERS | _PRONOUNS:
        is_perfect = is_past_form(after[0]) or after[0] in PUTTING | SEEING | TAKING or "been" in words
        words = after if is_perfect else words
    if words[1:2] == ["to"] and words[0] in ("remember", "forget", "get", "manage"):
        words = words[2:]
    if not words or words[0] in LOCATING:
        return "", words
    return words[0], _without(ADVERBS, words[1:], unless_named=True)


def _verb_after_helper(words: list[str]) -> tuple[bool, str, list[str]]:
    """In "did put the tape" nobody is named, in "did my wife put it" someone is, and keys just go."""
    is_verb = words[0] in PUTTING | SEEING | TAKING or bool({*words[1:2]} & (_SMALL - JOINING))
    if words[0] not in DETERMINERS and (is_verb or len(words) == 1):
        return True, words[0], words[1:]
    end = len(noun_phrase(" ".join(words))[0].split())
    after = _without({*ADVERBS, "been"}, words[end:])
    if after and after[0] not in _SMALL:  # the phrase ended at a past form, or at an adverb
        verb, after = after[0], after[1:]
    elif end > 1 + (words[0] in DETERMINERS):
        verb, end = words[end - 1], end - 1
    else:
        return False, "", words
    if {*_without(PARTICLES - LOCATING, after)[:1]} & (DETERMINERS | _PRONOUNS):
        return True, verb, after
    return False, "", words[:end]


def _relative_at(words: list[str]) -> int:
    for at in range(1, len(words)):
        is_object = words[at] in ("that", "you", "someone", "anyone") and words[at - 1] in LOCATING | JOINING
        if words[at] in _RELATIVE and not is_object:
            return at
    return len(words)


def _without(skipped: set[str], words: list[str], *, unless_named: bool = False) -> list[str]:
    """Less those at its beginning. With `unless_named`, "first aid kit" stays whole."""
    while words and words[0] in skipped:
        begins_name = words[0] != "there" and words[1:] and words[1] not in _SMALL
        if unless_named and begins_name and words[0] in ("first", "last"):
            break
        words = words[1:]
    return list(words)
