"""Bring some roundabout ways of asking down to the plain ones."""

import re

_MY = r"(?:my|our|the|his|her|their)"
_IS = r"(?:is|are|was|were)"
_COLOUR = r"(?:red|orange|yellow|green|blue|purple|pink|brown|black|white|gr[ae]y|silver|gold)"
_COLOURS = rf"(?:(?:light|dark|bright) )?{_COLOUR}(?: and {_COLOUR})?"
_OPENS = rf"(?:where|when|what|which|{_MY}|all the|every)\b"
_NOT_KNOWING = r"i (?:don't|dont|do not) know|i have no idea|i'm not sure"

# In this order, each on the result of the last.
REWORDINGS = {
    r"\b(i|we)'(?:ve|d)\b": r"\1 have",
    r"^(wh(?:ere|en|at))'?ve\b": r"\1 have",
    r"^(wh(?:ere|en|at)) r\b": r"\1 are",
    r"^((?:have|can|did|do) )u\b": r"\1you",
    r"^(where(?:'?s| is| are)|(?:where|when) (?:did|have) i \w+) (?:me|ma|mi)(?= \w)": r"\1 my",
    # "The mug that is blue" is the blue mug.
    rf"\b({_MY}) ([\w' -]+?) (?:that|which)(?:'s| {_IS}) ({_COLOURS})$": r"\1 \3 \2",
    r" (?:that|which) ha(?:s|ve) (?:got )?(?=an? |no |some )": " with ",
    r"\bmost recently\b": "last",
    r"\bb4\b": "before",
    r"\b(before|after|prior to) (?:me|my) (?=\w+ing )": r"\1 ",
    # Lead-ins
    rf"^(?:{_NOT_KNOWING}|show me|find|list) (?={_OPENS})(?!the time)": "",
    r"^i (?:think|guess|believe|(?:must|might|may|seem to) have) (?:that )?(?:i(?: have)? )?": "i ",
    r"^i (?:(?:can't|cant|cannot|couldn't) (?:seem to )?(?:find|locate|see)|need) ": "where is ",
    rf"^({_MY} .+?) (?:{_IS}|ha(?:s|ve) gone|went) (?:missing|lost|gone)$": r"where is \1",
    r"^what(?:'s| is| was) (?=the (?:last|first) time )": "when was ",
    r"^how long (?:(?:has it been|is it) since|since|ago (?:was it that|did)) ": "when did ",
    r"^(where|when|what|who) (?:was|is) it (?:that )?(?=i |we )": r"\1 ",
    # What was in the hand
    r"^(?:where(?:'s| is| are) )?(?:the|that) (?:thing|object|item)s? (?:that )?(?=i )": "what did ",
    r"^what (?:did i ha(?:ve|d)|was) (?:it )?in my (?:\w+ )?hands?\b": "what did i hold",
    r"^what did i was\b": "what was i",
    # Where
    r"^where the \w+(?= (?:is|are|did) (?:my|i) )": "where",
    rf"^where ((?:in|at) {_MY} .+?) ((?:{_IS}|did|have) .+)": r"where \2 \1",
    rf"^(?!wh)(.+) {_IS} where$": r"where is \1",
    r"^(?=from |.* from$)(?:from )?where did (i|we) (\w+) (.+?)(?: from)?$": r"where was \3 before \1 \2 it",
    r"^where did (i|we) park$": r"where did \1 park the car",
    # Nobody is named as doing it
    rf"^when did ({_MY} .+?) (?:arrive|get here|turn up|show up|appear)$": r"when did i first see \1",
    rf"^when (?:has|have) ({_MY} .+?) been (?:last )?(\w+)$": r"when did i \2 \1",
    rf"^when {_IS} ({_MY} .+?) (?:last )?(\w+ed)(?: last)?$": r"when did i \2 \1",
}
# A time in what is said about a thing's past is no limit.
_ASIDE = re.compile(
    r"^((?:where(?:'s|s| is| are)|find) .+?) (?:(?:that|which) (?:arrived|came|was|were)\b.*|"
    r"(?:that |which )?(?:i|we) .+|"
    r"from (?:yesterday|last|this|\w+day)\b.*)$"
)
_NEGATIONS = {
    r" (?:without|with no|(?:that|which) (?:doesn'?t|don'?t|does not|do not) have) (.+)": r"with \1",
    r" (?:(?:but|if|and|that|which)(?:'s)? )?"
    r"(?:(?:is|are|was|were)(?: not|n'?t)|not|other than|except|apart from|besides)"
    r"(?: the one)?(?: the| my| an?)? (.+?)(?: ones?)?$": r"\1",
    r" (?:non|not)[- ](\w+)(?= \w)": r"\1",
}
_LIMITING = re.compile(r" (?:before|after|when|while|since|did|do|have|where|is|are|my|our|the)\b")


def take_aside(text: str) -> tuple[str, str]:
    """ "where is the parcel that came yesterday" asks for the parcel, wherever it is today."""
    found = _ASIDE.fullmatch(text)
    if not found or _LIMITING.fullmatch(found[1][found[1].rfind(" ") :]):
        return text, ""
    return found[1], text.removeprefix(found[1])


def take_negation(text: str) -> tuple[str, str]:
    """The text without it, and what the thing is not: "not the red one" gives "red"."""
    for pattern, negated in _NEGATIONS.items():
        if found := re.search(pattern, text):
            return text[: found.start()] + text[found.end() :], found.expand(negated)
    return text, ""


def rewritten(text: str, rules: dict[str, str]) -> str:
    for pattern, replacement in rules.items():
        text = re.sub(pattern, replacement, text)
    return text
