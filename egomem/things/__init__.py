"""What "the same thing" means, and what the user has said about things.

`likeness` compares objects, `identity` decides which are one thing, and `sorting` stores that.
`correcting` writes down what the user says, and `told` applies it to a search.
"""

from egomem.things.correcting import confirm, corrections, disown, pick, picture_of, reject, take_back, undo
from egomem.things.sorting import keep_up, sort_into_things

__all__ = [
    "confirm",
    "corrections",
    "disown",
    "keep_up",
    "pick",
    "picture_of",
    "reject",
    "sort_into_things",
    "take_back",
    "undo",
]
