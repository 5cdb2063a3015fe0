"""What "the same object" means.

Ingest leaves one thing as several objects: one for each side that it shows, each five minutes and each
recording. This is the one place that decides which of them belong together.
"""

import numpy as np
from numpy.typing import NDArray

from egomem.models.encoders import directions
from egomem.records import Floats, Objects
from egomem.search.calibration import Evidence, fits
from egomem.search.likeness import Likeness, to_nearest

CLOSE_RESEMBLANCE = 0.95  # a view as close as this to its exemplar is as good as the exemplar


def same_evidence(
    known: Objects,
    objects: Objects,
    rows: NDArray[np.int64],
    resemblances: Floats,
    likeness: Likeness,
    shortfalls: Floats | None = None,
) -> Evidence:
    """For some views, that each shows the known object. `rows` says which of `objects` each is a view of.

    An object's shortfall is how much worse it suits the question than the known one does, in log-odds. A
    look-alike differs most in just what was asked for, such as a pattern or a colour.
    """
    of_objects = {
        "scene": to_nearest(likeness.scenes(objects.scenes), likeness.scenes(known.scenes)),
        "region": to_nearest(directions(objects.regions), directions(known.regions)),
        "colour": to_nearest(objects.colours, known.colours),
        "shortfall": np.zeros(len(objects), np.float32) if shortfalls is None else shortfalls,
    }
    of_views = {name: values[rows] for name, values in of_objects.items()}
    return of_views | {"resemblance": resemblances.clip(max=CLOSE_RESEMBLANCE)}


def same_log_odds(
    known: Objects,
    objects: Objects,
    rows: NDArray[np.int64],
    resemblances: Floats,
    likeness: Likeness,
    shortfalls: Floats | None = None,
) -> Floats:
    """Above 0, a view shows the same thing as the known object."""
    return fits()["same"].log_odds(same_evidence(known, objects, rows, resemblances, likeness, shortfalls))
