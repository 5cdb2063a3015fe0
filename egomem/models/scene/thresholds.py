"""The numbers that depend on the scale of the scene model's outputs."""

# Cosines between text vectors. See models/synonyms.py.
TEXT_COSINES = {"related": 0.915, "other_name": 0.92, "same": 0.969, "compound": 0.98}
SAME_ACTIVITY = 0.895

# Cosines between frames, less what all frames share
TAUGHT_ROOM = 0.325  # to a room's nearest views, at which a frame is as likely to show it as not
PERHAPS_SAME_ROOM = 0.797  # half the pairs from one room are closer, and one in a hundred from two rooms
SAME_VIEW = 0.914  # from which a view adds nothing to another
SAME_MOMENT = 0.97

# Differences between logits
RARE_PLACE_HANDICAP = 2.0  # also for a view of no place
CONTRADICTED = -3.0  # of a description less its bare noun. A true one that does not show has about -1.
NOT_HOLDING = -4.0  # of words for holding less words for lying; a lower lead is not stored
NAMED_BY_SCENE = 0.0  # the log-odds that a name needs against all other listed things
