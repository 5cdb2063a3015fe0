"""What "the same thing" means, and what the user has said about things.

`likeness` compares objects, `identity` decides which are one thing, and `sorting` stores that.
`correcting` writes down what the user says, `examples` gives it vectors, and `told` applies it to a search.
"""

from egomem.things.correcting import confirm, corrections, disown, pick, picture_of, undo
from egomem.things.examples import describe_examples, places_lacking_views, places_without_views
from egomem.things.sorting import sort_into_things, sort_newest
