"""From what each frame says of its place to where the camera was: a column for each frame, or `NOWHERE`.

A wrong room sends the user the wrong way, so a stretch whose frames do not say enough has none.
"""

import numpy as np

from egomem.records import Floats, Rows, runs_of
from egomem.search.scenes.places import Chances

NOWHERE = -1
FLOOR = 0.03  # the least that a frame can speak for a place
# Of all that a stay's frames say of any kind of room, this share must be for its own. The prior counts as
# more frames that speak against it.
KIND_SHARE, PRIOR_FRAMES = 0.25, 1.5
SHOWS_KIND = 0.25  # the chance from which a frame can begin or end a stay
# No photo shows all of a room. A frame that resembles none still fits a taught room, this much as well as it
# fits that room's kind. So a stay keeps the taught name while the camera looks elsewhere in the room.
UNTAUGHT_VIEW = 0.8
TAUGHT_SHARE = 0.5  # of a stay's frames must be recognised as its taught room
SURELY_TAUGHT = 0.995  # or else only such frames have the name, as the very moment that was taught does


def path_of_kinds(chances: Chances, move_cost: float) -> Rows:
    """A frame that could be anywhere fits every kind."""
    telling = chances.kinds.sum(axis=1)
    path = _likeliest_path(chances.kinds + (1 - telling)[:, None], move_cost)
    for rows in _runs(path):
        own = chances.kinds[rows, path[rows[0]]]
        showing = rows[own >= SHOWS_KIND]
        if len(showing) and own.sum() >= KIND_SHARE * (telling[rows].sum() + PRIOR_FRAMES):
            path[rows[(rows < showing[0]) | (rows > showing[-1])]] = NOWHERE
        else:
            path[rows] = NOWHERE
    return path


def path_of_taught(chances: Chances, kinds_of_taught: Floats, move_cost: float) -> Rows:
    unrecognised = 1 - chances.taught.sum(axis=1, keepdims=True)
    suits = chances.kinds @ kinds_of_taught.T + 1 - chances.kinds.sum(axis=1, keepdims=True)
    fits = np.hstack([chances.taught + UNTAUGHT_VIEW * unrecognised * suits, unrecognised])
    path = _likeliest_path(fits, move_cost)
    path[path == len(kinds_of_taught)] = NOWHERE
    for rows in _runs(path):
        if path[rows[0]] != NOWHERE and chances.taught[rows, path[rows[0]]].mean() < TAUGHT_SHARE:
            path[rows[chances.taught[rows, path[rows[0]]] < SURELY_TAUGHT]] = NOWHERE
    return path


def _runs(path: Rows) -> list[Rows]:
    return runs_of(np.arange(len(path)), np.diff(path))


def _likeliest_path(fits: Floats, move_cost: float) -> Rows:
    """Viterbi's algorithm, where every move costs the same."""
    totals = np.log(fits.clip(FLOOR), dtype=np.float64)
    for step in range(1, len(totals)):
        totals[step] += np.maximum(totals[step - 1], totals[step - 1].max() - move_cost)
    path = totals.argmax(axis=1)
    for step in range(len(totals) - 2, -1, -1):
        if totals[step, path[step + 1]] >= totals[step, path[step]] - move_cost:
            path[step] = path[step + 1]
    return np.asarray(path)
