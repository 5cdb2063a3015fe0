"""Whether another person wears or holds a thing. The wearer's own face is never in the picture."""

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.models.regions import thresholds
from egomem.records import Box, Floats, FrameViews, Objects

WITHIN = 0.6  # of the smaller box inside the larger
MAX_SHARE_OF_PERSON = 0.25  # a larger thing is one that they sit on or stand behind


def is_with_someone(box: Box, views: FrameViews, objects: Objects, models: Models) -> bool:
    """On a face, or within the outline of a person who has one: the wearer's arm counts as a person too."""
    thing = np.array(box, np.float32)
    people = _boxes_of("person", thresholds.PERSON, views, objects, models)
    people = people[MAX_SHARE_OF_PERSON * pictures.areas(people) >= pictures.areas(thing)]
    for face in _boxes_of("face", thresholds.FACE, views, objects, models):
        owners = np.vstack([face, people[pictures.containment(people, face) >= WITHIN]])
        owners = owners[pictures.areas(owners) > pictures.areas(thing)]
        if (pictures.containment(owners, thing) >= WITHIN).any():
            return True
    return False


def _boxes_of(name: str, min_logit: float, views: FrameViews, objects: Objects, models: Models) -> Floats:
    logits = models.listed_by_regions(objects.regions)[:, models.things.index(name)]
    return np.asarray(views.boxes_xyxy[logits >= min_logit])
