"""From RGB pixels and text to vectors that can be compared.

A box's vector is pooled from the patches of its tile, as in TextRegion (Xiao et al., 2025). Each patch has
attended to the whole tile, so a smudge by the tap is known for a sponge, which a crop of it would not show.
"""

import math

import numpy as np

from egomem.models.runtime import Exported, OnnxTower, Tower, unit
from egomem.records import Floats, Pixels


class SceneModel(Exported):
    """An OpenCLIP model as a `Describer`."""

    def __init__(self, name: str, image_tower: Tower | None = None) -> None:
        super().__init__(name, image_tower)
        self._head = OnnxTower(name, "head.onnx", threads=1)

    @property
    def logit_scale(self) -> float:
        return float(self._settings["logit_scale"])

    @property
    def pools(self) -> bool:
        return bool(self._settings["pools"])

    def embed_pictures(self, pictures: list[Pixels]) -> Floats:
        return unit(self._run_squashed(pictures)[0])

    def embed_tiles(self, tiles: list[Pixels], boxes_xyxy: list[Floats]) -> list[tuple[Floats, Floats]]:
        if not self.pools:
            wholes = zip(self.embed_pictures(tiles), boxes_xyxy, strict=True)
            return [(whole, np.tile(whole, (len(boxes), 1))) for whole, boxes in wholes]
        outputs = zip(*self._run_squashed(tiles), boxes_xyxy, strict=True)
        return [(unit(whole), self._pooled(tokens, boxes)) for whole, tokens, boxes in outputs]

    def embed_texts(self, texts: list[str]) -> Floats:
        return unit(super().embed_texts(texts))

    def _pooled(self, tokens: Floats, boxes_xyxy: Floats) -> Floats:
        if not len(boxes_xyxy):
            return tokens[:0]
        means = patch_weights(boxes_xyxy, math.isqrt(len(tokens))) @ tokens
        return unit(self._head(means)[0])


def patch_weights(boxes_xyxy: Floats, patches_across: int) -> Floats:
    """A row for each box, which sums to 1. A patch counts by the square of the share that the box covers."""
    firsts = np.arange(patches_across)
    corners = boxes_xyxy[..., None] * patches_across
    covered = (np.minimum(corners[:, 2:], firsts + 1) - np.maximum(corners[:, :2], firsts)).clip(0)
    across, down = covered[:, 0], covered[:, 1]
    weights = (down[:, :, None] * across[:, None, :]).reshape(len(boxes_xyxy), -1) ** 2 + 1e-12
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)
