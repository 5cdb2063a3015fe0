"""Score the stored objects against a question, and keep the best few."""

from functools import cached_property
from typing import Protocol

import numpy as np

from egomem.models.bundle import Models
from egomem.models.calibration import Evidence, Way, fits
from egomem.records import Floats, Objects, Period
from egomem.search.footage import Footage
from egomem.things.kinds import size_evidence
from egomem.things.likeness import Likeness, likeness_in
from egomem.things.told import RuledOut

# The newest footage matters most, so every object of this many frames is scored. The index finds the others.
EXACT_FRAMES = 1500
FROM_INDEX = 400
# Each hour searched brings more look-alikes. An object pays for the frames that are newer than it, and for
# this many in any case. So old hours add few false claims, and take nothing from a recent sighting.
ALWAYS_SEARCHED = 300


class Target(Protocol):
    """Something to look for."""

    way: Way

    def query(self, around: Objects) -> Floats:
        """For the index: an object's scene vector is near this one if it may be the thing."""

    def evidence(self, objects: Objects, likeness: Likeness) -> Evidence:
        """From the objects' stored vectors, by the names that the fitted weights have."""

    def against(self, objects: Objects) -> Floats:
        """What to take off their log-odds, for what the question rules out."""


class Scorer:
    """With `earliest` the footage is searched from its beginning, and otherwise from its end."""

    def __init__(self, footage: Footage, target: Target, models: Models, *, earliest: bool = False) -> None:
        self.footage, self.target, self.models, self.earliest = footage, target, models, earliest
        self._near_period, self._far = footage.split(EXACT_FRAMES, earliest=earliest)
        self.is_partial = bool(footage.within(self._far))  # so that another stretch may bring other objects
        frames = sum(span.frames for span in footage.within(self._near_period))
        self._objects_per_frame = max(len(self._near), 1) / max(frames, 1)
        self.likeness = likeness_in(footage.reader, models)
        self.ruled_out = RuledOut(footage.told, footage.reader, self.likeness)
        self._near_log_odds = self.log_odds(self._near)

    @cached_property
    def _near(self) -> Objects:
        return self.footage.reader.objects(self.footage.within(self._near_period))

    def scored(self, period: Period) -> tuple[Objects, Floats]:
        """The objects that may have a view in that part of the footage, best first, and their log-odds."""
        objects, log_odds = self._near, self._near_log_odds
        if spans := self.footage.within(self._far & period):
            far = self.footage.reader.nearest_objects(spans, self.target.query(self._near), FROM_INDEX)
            far = far[~np.isin(far.ids, objects.ids)]
            objects, log_odds = Objects.joined([objects, far]), np.r_[log_odds, self.log_odds(far)]
        alive = np.flatnonzero(self.footage.may_show(objects, period))
        newness = objects.since_s[alive] * (-1 if self.earliest else 1)
        best_first = alive[np.lexsort((-newness, -log_odds[alive]))]
        return objects[best_first], log_odds[best_first]

    def searched(self, objects: Objects) -> Floats:
        """The logarithm of about how many other objects each one pays for."""
        total = sum(span.frames for span in self.footage.spans)
        later = self.footage.frames_after(self.footage.times(objects.recording_ids, objects.offsets_s))
        frames = np.maximum(total - later if self.earliest else later, np.clip(total, 1, ALWAYS_SEARCHED))
        return np.asarray(np.log(frames * self._objects_per_frame), np.float32)

    def evidence(self, objects: Objects) -> Evidence:
        return {
            **self.target.evidence(objects, self.likeness),
            **size_evidence(objects),
            "searched": self.searched(objects),
        }

    def log_odds(self, objects: Objects) -> Floats:
        if not len(objects):
            return np.empty(0, np.float32)
        return fits()[self.target.way].log_odds(self.evidence(objects)) - self.target.against(objects)
