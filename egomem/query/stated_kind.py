"""Read words whose kind the caller has stated, such as the label "stir / mix food while cooking"."""

from dataclasses import replace
from typing import cast, get_args

import simplemma

from egomem.errors import InputError
from egomem.query.english import gerund
from egomem.query.intent import Intent
from egomem.query.thing import plain, thing_named
from egomem.records import Kind


def checked_kind(kind: str) -> Kind:
    if kind not in get_args(Kind):
        raise InputError(f"There is no kind {kind!r}. Use one of: {', '.join(get_args(Kind))}.")
    return cast(Kind, kind)


def as_label(words: str, kind: Kind) -> Intent:
    """All of the words count, and none is taken for a time, a place or another event."""
    text = plain(words.replace("/", " or "))
    if not text or (kind == "object" and not thing_named(text)):
        raise InputError(f"The words name no {kind}. Give some, such as: keys, washing up, a garden.")
    if kind == "object":
        return Intent(thing=thing_named(text))
    return Intent(kind, words=_from_its_verbs(text) if kind == "activity" else text, asks="when")


def as_kind(intent: Intent, kind: Kind) -> Intent:
    """A whole question keeps its limits."""
    if intent.kind == kind:
        return intent if kind == "object" else replace(intent, thing=None)
    label = as_label(intent.action or intent.subject or "", kind)
    return replace(intent, kind=kind, thing=label.thing, words=label.words, action="", also=())


def _from_its_verbs(text: str) -> str:
    """ "stir or mix food" becomes "stirring or mixing food", as the rival activities are worded."""
    words = text.split()
    for at in range(0, len(words), 2):
        verb, *rest = words[at].split("-")
        if simplemma.is_known(doing := gerund(verb), "en"):  # "laundry" is no verb
            words[at] = "-".join([doing, *rest])
        if words[at + 1 : at + 2] != ["or"]:
            break
    return " ".join(words)
