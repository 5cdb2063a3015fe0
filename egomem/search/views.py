"""A region that has been looked at, and what a search needs to know about the thing it looks for."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.models.runtime import unit
from egomem.records import Box, Floats, Pixels, Recording
from egomem.search.calibration import probability
from egomem.store.reader import RegionRows

TIGHT_ZOOM = 1.1
ENOUGH_DETAIL_PX = 100
COLOUR_WEIGHT = 1.0  # of two regions' colour overlap, beside the cosine of their vectors


@dataclass(eq=False)
class View:
    recording: Recording
    offset_s: float
    time: float  # seconds since 1970
    box: Box
    vector: Floats
    colour: Floats
    evidence: dict[str, float] = field(default_factory=dict)
    log_odds: float = 0.0  # that it shows the thing
    # Of its tight crop, kept once they are computed.
    scene: Floats | None = None
    identity: Floats | None = None

    @cached_property
    def direction(self) -> Floats:
        return directions(self.vector)

    def resembles(self, other: "View", min_likeness: float) -> bool:
        both = self.direction @ other.direction + COLOUR_WEIGHT * self.colour @ other.colour
        return other is self or bool(both >= min_likeness)

    @property
    def confidence(self) -> float:
        return probability(self.log_odds)


class Target(Protocol):
    """Something to look for."""

    kind: str  # names its fitted numbers
    queries: Floats  # stored regions with a high dot product to one of these are considered

    def screen(self, regions: RegionRows) -> Floats:
        """A score from stored vectors alone, cheap enough for thousands of regions."""

    def look(self, view: View, picture: Pixels) -> dict[str, float]:
        """Evidence from the region's pixels, by the names that its fitted weights have."""


class Asked(Target, Protocol):
    """What the user asked for."""

    def suits(self, scene: Floats) -> float:
        """The part of the log-odds that a crop's vector from `scenes` decides."""

    def if_moved(self) -> Target | None:
        """What else to look for after the last sighting, if the thing would screen differently elsewhere."""


def scene_of(view: View, picture: Pixels, models: Models) -> Floats:
    if view.scene is None:
        view.scene = scenes([pictures.crop(picture, view.box, TIGHT_ZOOM)], models)[0]
    return view.scene


def identity_of(view: View, picture: Pixels, models: Models) -> Floats:
    if view.identity is None:
        view.identity = identities([pictures.crop(picture, view.box, TIGHT_ZOOM)], models)[0]
    return view.identity


def scenes(crops: list[Pixels], models: Models) -> Floats:
    """The scene model's vectors, less what any blurred crop has."""
    return models.scene.embed_pictures(crops) - models.scene_background


def identities(crops: list[Pixels], models: Models) -> Floats:
    return unit(models.identity.embed_pictures(crops) - models.identity_background)


def detail_of(area_px: Floats) -> Floats:
    """The logarithm of a region's side in pixels. A smudge can look like anything."""
    return np.asarray(np.log(np.sqrt(area_px).clip(1, ENOUGH_DETAIL_PX)), np.float32)


def directions(vectors: Floats) -> Floats:
    """Region vectors without their shift and scale, for comparing one region with another."""
    return unit(vectors[..., :-1])


def as_queries(unit_directions: Floats) -> Floats:
    return np.pad(unit_directions, ((0, 0), (0, 1)))


def likeness(regions: RegionRows, unit_directions: Floats, colours: Floats) -> Floats:
    """How much each region resembles the nearest of some others, from 0 to 2."""
    each = directions(regions.vectors) @ unit_directions.T + COLOUR_WEIGHT * regions.colours @ colours.T
    return np.asarray(each.max(axis=1), np.float32)
