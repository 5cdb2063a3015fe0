"""All that the rest of egomem knows of its two picture models. A better one is a change in its own folder.

Each folder also has a `thresholds` module, with the numbers that depend on the scale of its model's outputs.
"""

from typing import Protocol

from egomem.records import Floats, Pixels, Regions


class Proposer(Protocol):
    """Finds the boxes that may be things, whatever will be asked. See regions/."""

    def detect(self, pictures: list[Pixels], tokens: int) -> list[Regions]:
        """More tokens find smaller things, and take longer."""

    def embed_texts(self, texts: list[str]) -> Floats:
        """Only `scores` can use these on regions."""

    def scores(self, regions: Floats, texts: Floats) -> Floats:
        """Logits, with a row for each region's vector and a column for each text's."""

    def directions(self, vectors: Floats) -> Floats:
        """Unit vectors, by which regions are compared with regions, and texts with texts."""

    def preload(self, *, text: bool = False, image: bool = False) -> None:
        """Start loading what will be needed."""


class Describer(Protocol):
    """Makes unit vectors of pictures, boxes and texts, which can all be compared. See scene/."""

    @property
    def logit_scale(self) -> float:
        """What turns a cosine between a picture and a text into a logit."""

    @property
    def pools(self) -> bool:
        """Whether it tells the boxes of a tile apart. If not, each box needs a tile that is cut to it."""

    def embed_pictures(self, pictures: list[Pixels]) -> Floats:
        """One vector for each."""

    def embed_tiles(self, tiles: list[Pixels], boxes_xyxy: list[Floats]) -> list[tuple[Floats, Floats]]:
        """For each tile its own vector, and those of its boxes, which are in fractions of the tile."""

    def embed_texts(self, texts: list[str]) -> Floats:
        """One vector for each."""

    def preload(self, *, text: bool = False, image: bool = False) -> None:
        """Start loading what will be needed."""
