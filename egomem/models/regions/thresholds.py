"""The numbers that depend on the scale of the region model's outputs."""

# How many patches it sees of a video's frame, at each quality, and of a user's photo
FAST_TOKENS, BALANCED_TOKENS, THOROUGH_TOKENS, PHOTO_TOKENS = 150, 256, 576, 200
CAREFUL_TOKENS = 432  # for a still, which is the only view of its things, and where faces are to be blurred

# Logits from which a region counts as something
FOUNDS_OBJECT = -3.5  # a fainter one can only be a view of a known object
WORTH_DESCRIBING = -3.25
HAND = -4.0
FACE, PERSON = -1.5, -3.5
BLURRED_FACE = -3.5  # far below a sure face, since a miss is worse than a blurred plate
NEIGHBOUR = -2.5  # a thing that another is said to be next to

# Differences between logits
SURROUNDINGS_HANDICAP = 1.5  # walls and furniture would crowd out what people look for
HEAD_HANDICAP = 1.5  # for matching only the bare noun of a longer name
DOUBT = 1.0  # for each sign that a region is no thing of its own
OTHER_HAND_SLACK = 0.7
OWN_KIND_SLACK = 1.0
BLURRED_FACE_SLACK = 1.5  # by which a region may suit some other thing better
NAMED_BY_REGIONS = -4.0  # the log-odds that a name needs against all other listed things

# Resemblances between two regions, from 0 to 1
SAME_OBJECT = 0.85
SAME_OBJECT_IN_PHOTOS = 0.925  # a photo has little to do with the one before
GOOD_VIEW = 0.875  # ingest is generous with views, and the poorest are often wrong

# Cosines between text vectors. See models/synonyms.py.
TEXT_COSINES = {"related": 0.6, "other_name": 0.85, "same": 0.8, "compound": 0.8}
TEXT_SPREAD = 4.0  # how many times as far they spread as the scene model's do
