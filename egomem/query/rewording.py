"""Bring the many ways of asking down to the few that `intent` takes apart."""

import re

from egomem.query.english import HANDLING

_MY = r"(?:my|our|the|his|her|their)"
_IS = r"(?:is|are|was|were)"
_OPENS = rf"(?:where|when|what time|which room|what room|{_MY}|all the|every)\b"
_NOT_KNOWING = r"i (?:don't|dont|do not) know|i have no idea|i'm not sure"
_SOMEONE_ELSE = rf"(?!(?:i|we|you)\b)(?:{_MY} )?\w+"
_MOVING = rf"{HANDLING}|moved?|taken?"
_STATES = r"on|off|open|closed|shut|locked|unlocked|running|plugged in"

# In this order, each on the result of the last.
REWORDINGS = {
    # Lead-ins
    rf"^(?:{_NOT_KNOWING}|show me|find|list) (?={_OPENS})(?!the time)": "",
    r"^i (?:think|guess|believe|(?:must|might|may|seem to) have) (?:that )?(?:i(?:'ve| have)? )?": "i ",
    r"^i (?:can't|cant|cannot|couldn't) (?:seem to )?(?:find|locate|see) ": "where is ",
    rf"^({_MY} .+?) (?:{_IS}|ha(?:s|ve) gone|went) (?:missing|lost|gone)$": r"where is \1",
    r"^what(?:'s| is| was) the (last|first) place ": r"where ",
    r"^what(?:'s| is| was) (?=the (?:last|first) time )": "when was ",
    r"^how long (?:(?:has it been|is it) since|since|ago (?:was it that|did)) ": "when did ",
    # Where
    r"^(?:in )?(?:which|what) (?:room|place) (.+?)(?: in)?$": r"where \1",
    r"^where (?:else|exactly|on earth) ": "where ",
    rf"^where ((?:in|at) {_MY} .+?) ((?:{_IS}|did|have) .+)": r"where \2 \1",
    rf"^(where {_MY} .+) {_IS}$": r"\1",
    r"^where am i(?: now)?$": "where was i",
    r"^where did (i|we) park$": r"where did \1 park the car",
    r"^what (?:happened|did i see)$": "what did i do",
    rf"^(?:{_IS} ({_MY} .+?)(?: still)?|did (?:i|we) leave ({_MY} .+?)) ({_STATES})$": r"is \1\2 on",
    rf"^(?:is|are) ({_MY} .+?)(?: still)? ((?:in|inside|under|at) .+)": r"where is \1 \2",
    # Someone else did it, or nobody is named
    rf"^(where|when) (did|has|have) {_SOMEONE_ELSE} ((?:last )?(?:{_MOVING}) {_MY} .+)": r"\1 \2 i \3",
    rf"^when did ({_MY} .+?) (?:arrive|get here|turn up|show up|appear)$": r"when did i first see \1",
    rf"^when did ({_MY} .+?) (?:last )?(?:come|come by|visit|leave|go|disappear)$": r"when did i see \1",
    rf"^(?:when )?(?:has|have) ({_MY} .+?) been (?:last )?(\w+)(?: yet)?$": r"when did i \2 \1",
    rf"^when {_IS} ({_MY} .+?) (?:last )?(\w+ed)(?: last)?$": r"when did i \2 \1",
}
# What is said about a thing's past does not describe its looks, and a time in it is no limit.
_ASIDE = re.compile(
    r"^((?:where(?:'s|s| is| are)|find) .+?) (?:(?:that|which) (?:arrived|came|was|were)\b.*|"
    r"(?:that |which )?(?:i|we) .+|"
    r"from (?:yesterday|last|this|\w+day)\b.*)$"
)
# As in "where did I leave the keys that I use". Its time has been taken out, as that may be of the leaving.
_OWN_CLAUSE = re.compile(
    rf"^((?:(?:where|when) (?:did|have) (?:i|we) (?:last |first )?(?:{HANDLING}) )?{_MY} .+?) "
    r"(?:that |which )?(?:i|we) .+"
)
_LIMITING = re.compile(r" (?:before|after|when|while|since|did|do|have|where|is|are|my|our|the)$")


def without_asides(text: str) -> str:
    """ "where is the parcel that came yesterday" asks for the parcel, wherever it is today."""
    return _without_ending(_ASIDE, text)


def without_own_clause(text: str) -> str:
    """ "the keys that I use" are the keys."""
    return _without_ending(_OWN_CLAUSE, text)


def rewritten(text: str, rules: dict[str, str]) -> str:
    for pattern, replacement in rules.items():
        text = re.sub(pattern, replacement, text)
    return text


def _without_ending(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.fullmatch(text)
    return found[1] if found and not _LIMITING.search(found[1]) else text
