"""From RGB pixels and text to vectors that can be compared.

A box's vector is pooled from the patches of its tile, as in TextRegion (Xiao et al., 2025). Each patch has
attended to the whole tile, so a smudge by the tap is known for a sponge, which a crop of it would not show.
"""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from egomem.models.cache import model_folder
from egomem.models.catalog import GRAPHS
from egomem.models.runtime import (
    ImageTower,
    OnnxTower,
    PictureModel,
    TextTower,
    Tower,
    Towers,
    normalised,
    padded,
    resized,
    unit,
)
from egomem.records import Floats, Pixels
from egomem.system.lazy import lazy_import

tokenizers = lazy_import("tokenizers")

SIGLIP_TEXT_TOKENS = 64


@dataclass(frozen=True)
class Settings:
    size_px: int
    mean: list[float]
    std: list[float]
    logit_scale: float


class SceneModel(PictureModel):
    """An OpenCLIP model as a `Describer`. Its `head` turns a mean of a tile's tokens into a vector."""

    def __init__(self, towers: Towers, head: Tower | None, settings: Settings) -> None:
        super().__init__(towers)
        self._head, self._settings = head, settings
        self.logit_scale, self.pools = settings.logit_scale, head is not None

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

    def _run_squashed(self, pictures: list[Pixels]) -> list[Floats]:
        """The image tower's outputs for pictures that are each resized to its square."""
        side, mean, std = self._settings.size_px, self._settings.mean, self._settings.std
        batch = np.stack([normalised(resized(each, side, side), mean, std) for each in pictures])
        return self.towers.image(np.ascontiguousarray(batch.transpose(0, 3, 1, 2)))

    def _pooled(self, tokens: Floats, boxes_xyxy: Floats) -> Floats:
        if not len(boxes_xyxy) or self._head is None:
            return tokens[:0]
        means = patch_weights(boxes_xyxy, math.isqrt(len(tokens))) @ tokens
        return unit(self._head(means)[0])


def scene_model(name: str) -> SceneModel:
    """One whose graphs ship with egomem."""
    graphs, folder = GRAPHS[name], model_folder(name)
    towers = Towers(ImageTower(name), TextTower(graphs / "text.onnx", folder, siglip_tokenizer_in))
    settings = Settings(**json.loads((graphs / "settings.json").read_bytes()))
    return SceneModel(towers, OnnxTower(graphs / "head.onnx", folder, threads=1), settings)


def siglip_tokenizer_in(folder: Path) -> Any:
    """The first SigLIP pads with its token for a text's end, and the second with 0."""
    tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    return padded(tokenizer, SIGLIP_TEXT_TOKENS, 1 if tokenizer.token_to_id("</s>") == 1 else 0)


def patch_weights(boxes_xyxy: Floats, patches_across: int) -> Floats:
    """A row for each box, which sums to 1. A patch counts by the square of the share that the box covers."""
    firsts = np.arange(patches_across)
    corners = boxes_xyxy[..., None] * patches_across
    covered = (np.minimum(corners[:, 2:], firsts + 1) - np.maximum(corners[:, :2], firsts)).clip(0)
    across, down = covered[:, 0], covered[:, 1]
    weights = (down[:, :, None] * across[:, None, :]).reshape(len(boxes_xyxy), -1) ** 2 + 1e-12
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)
