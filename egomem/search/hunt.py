"""Decide which shortlisted region to look at next.

A second look costs a model run, so each one should also tell about regions that resemble it. The shortlist is
modelled as a Gaussian process: when a decoy fails, its hundred copies sink with it, and when a view passes,
weaker views of the same object rise.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from egomem import pictures
from egomem.search.calibration import SEEN, fitted, log_odds_of
from egomem.search.footage import Footage, Stretch, Times
from egomem.search.shortlist import shortlist
from egomem.search.views import Target, View, detail_of, directions

# Measured on real footage: how the correlation of two looks falls with the distance between their regions,
# and the part of a look that is chance (blur, framing) even between near copies.
CORRELATION_LENGTH = 0.35
COLOUR_DISTANCE_WEIGHT = 0.5
CHANCE_SHARE = 0.15

# Each hour searched brings more look-alikes. Evidence is discounted by the logarithm of the footage that
# follows it, so that adding old hours adds few false claims and takes nothing from a recent sighting.
FREE_FRAMES = 300
AGE_DISCOUNT = 0.4

TYPICAL_SIDE_PX = 1280  # of a stored picture, to guess a region's detail before decoding it
PASS = log_odds_of(SEEN)

Discount = Callable[[Times], NDArray[np.float64]]  # log-odds to take off a view at each time


def crowd_discount(frames: NDArray[np.float64]) -> NDArray[np.float64]:
    """For a view that had this many frames as its competitors."""
    return np.asarray(AGE_DISCOUNT * np.log(np.maximum(1, frames / FREE_FRAMES)))


class Hunt:
    def __init__(self, footage: Footage, target: Target, stretch: Stretch, discount: Discount) -> None:
        self._footage, self._target, self._fit = footage, target, fitted(target.kind)
        self._list = shortlist(footage, target, stretch)
        self._directions = directions(self._list.regions.vectors)
        self._discounts = discount(self._list.times)
        self._searched = math.log(min(max(1.0, sum(span.frames for span in footage.spans)), FREE_FRAMES))
        sizes = np.array([span.recording.size for span in self._list.spans], np.float32)
        frame_px = (sizes * np.minimum(1, TYPICAL_SIDE_PX / sizes.max(axis=1, keepdims=True))).prod(axis=1)
        regions = self._list.regions
        details = detail_of(pictures.areas(regions.boxes_xyxy) * frame_px[regions.spans])
        self._expected = self._fit.expected(self._list.screens, details, self._searched) - self._discounts
        self._looked: list[int] = []
        self._correlations = np.empty((len(self._expected), 0))
        self.views: list[View] = []

    def confirmed(self) -> list[View]:
        return [view for view in self.views if view.confidence >= SEEN]

    def best_chance(self, stretch: Stretch) -> float:
        """Of any region in the stretch passing, that has not been looked at."""
        return float(self._chances(stretch).max(initial=0))

    def look(
        self, stretch: Stretch, min_chance: float, lateness: float = 0.0, to_beat: float = PASS
    ) -> View | None:
        """Look at the region that is likeliest to beat some log-odds, if any is likely enough.

        `lateness`, up to 1, is how much more a later region is worth. Below 0, an earlier one is.
        """
        chances = self._chances(stretch, to_beat)
        worthwhile = np.flatnonzero(chances >= min_chance)
        if not len(worthwhile):
            return None
        times = self._list.times[worthwhile]
        moments, rank = np.unique(times, return_inverse=True)
        standing = (rank + 1 if lateness >= 0 else len(moments) - rank) / len(moments)
        gains = chances[worthwhile] * (1 - abs(lateness) + abs(lateness) * standing)
        return self._look_at(int(worthwhile[gains.argmax()]))

    def _chances(self, stretch: Stretch, to_beat: float = PASS) -> NDArray[np.float64]:
        mean, variance = self._expected.astype(np.float64), np.ones(len(self._expected))
        if self._looked:
            among = self._correlations[self._looked] + CHANCE_SHARE * np.eye(len(self._looked))
            influence = self._correlations @ np.linalg.inv(among)
            surprises = np.array([view.log_odds for view in self.views]) - self._expected[self._looked]
            mean = mean + influence @ surprises
            variance = variance - (influence * self._correlations).sum(axis=1)
        deviations = (mean - to_beat) / (self._fit.spread * np.sqrt(variance.clip(CHANCE_SHARE)))
        chances = (1 + np.tanh(0.85 * deviations)) / 2  # close to the normal distribution function
        chances[self._looked] = 0
        return np.where((self._list.times >= stretch.first) & (self._list.times <= stretch.last), chances, 0)

    def _look_at(self, row: int) -> View:
        regions = self._list.regions
        view = View(
            self._list.spans[regions.spans[row]].recording,
            float(regions.offsets_s[row]),
            float(self._list.times[row]),
            pictures.as_box(regions.boxes_xyxy[row]),
            regions.vectors[row],
            regions.colours[row],
        )
        picture = self._footage.picture(view.recording, view.offset_s)
        view.evidence = self._target.look(view, picture)
        area_px = pictures.areas(regions.boxes_xyxy[row]) * picture.shape[0] * picture.shape[1]
        view.evidence["detail"] = float(detail_of(area_px))
        view.evidence["screen"] = float(self._list.screens[row])
        view.evidence["searched"] = self._searched
        view.log_odds = self._fit.log_odds(view.evidence) - float(self._discounts[row])
        distance = (
            1
            - self._directions @ view.direction
            + COLOUR_DISTANCE_WEIGHT * (1 - regions.colours @ view.colour)
        )
        correlation = (1 - CHANCE_SHARE) * np.exp(-distance.clip(0) / CORRELATION_LENGTH)
        self._correlations = np.column_stack([self._correlations, correlation])
        self._looked.append(row)
        self.views.append(view)
        return view
