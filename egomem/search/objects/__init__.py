"""Find a thing: score the stored objects, link those that are one thing, and decide whether it was seen."""
