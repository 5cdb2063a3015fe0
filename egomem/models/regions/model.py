"""From RGB pixels to regions, and from text to vectors that score them."""

import math
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from egomem.models.cache import model_folder
from egomem.models.catalog import GRAPHS
from egomem.models.runtime import (
    ImageTower,
    PictureModel,
    TextTower,
    Towers,
    normalised,
    padded,
    resized,
    unit,
)
from egomem.records import Floats, Pixels, Regions
from egomem.system.lazy import lazy_import

tokenizers = lazy_import("tokenizers")

PATCH_PX = 32
GRID = 24
TEXT_TOKENS = 16
_CLIP_WORDS = r"'s|'t|'re|'ve|'m|'ll|'d|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+"
OWL_MEAN = [0.48145466, 0.4578275, 0.40821073]
OWL_STD = [0.26862954, 0.26130258, 0.27577711]


class RegionModel(PictureModel):
    """OWL-ViT as a `Proposer`: a box and a vector for each patch."""

    def detect(self, pictures: list[Pixels], tokens: int) -> list[Regions]:
        """Look at each picture through about `tokens` patches, at its own aspect ratio."""
        found = []
        for (rows, columns), alike in groupby(pictures, lambda picture: _grid(picture, tokens)):
            patches = np.stack([_patches(picture, rows, columns) for picture in alike])
            cells = (np.arange(rows)[:, None] * GRID + np.arange(columns)).ravel().astype(np.int64)
            for vectors, boxes in zip(*self.towers.image(patches, cells), strict=True):
                centres, sizes = np.split(boxes * np.tile([GRID / columns, GRID / rows], 2), 2, axis=1)
                corners = np.hstack([centres - sizes / 2, centres + sizes / 2]).clip(0, 1)
                found.append(Regions(corners.astype(np.float32), vectors))
        return found

    @staticmethod
    def scores(regions: Floats, texts: Floats) -> Floats:
        return np.asarray(regions @ texts.T, np.float32)

    @staticmethod
    def directions(vectors: Floats) -> Floats:
        """Without their shift and scale."""
        return unit(vectors[..., :-1])


def region_model(name: str) -> RegionModel:
    return RegionModel(
        Towers(ImageTower(name), TextTower(GRAPHS[name] / "text.onnx", model_folder(name), tokenizer_in))
    )


def tokenizer_in(folder: Path) -> Any:
    """CLIP's. The checkpoint has only its vocabulary, and transformers would take seconds to import."""
    files = str(folder / "vocab.json"), str(folder / "merges.txt")
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE.from_file(*files, end_of_word_suffix="</w>"))
    tokenizer.normalizer = tokenizers.normalizers.NFC()
    split = tokenizers.pre_tokenizers
    words = split.Split(tokenizers.Regex(_CLIP_WORDS), "removed", invert=True)
    tokenizer.pre_tokenizer = split.Sequence([words, split.ByteLevel(add_prefix_space=False)])
    end, start = ((name, tokenizer.token_to_id(name)) for name in ("<|endoftext|>", "<|startoftext|>"))
    tokenizer.post_processor = tokenizers.processors.RobertaProcessing(end, start)
    return padded(tokenizer, TEXT_TOKENS, 0)


def _grid(picture: Pixels, tokens: int) -> tuple[int, int]:
    height, width = picture.shape[:2]
    patch_px = max(math.sqrt(width * height / tokens), max(width, height) / GRID)
    return max(1, round(height / patch_px)), max(1, round(width / patch_px))


def _patches(picture: Pixels, rows: int, columns: int) -> Floats:
    pixels = normalised(resized(picture, columns * PATCH_PX, rows * PATCH_PX), OWL_MEAN, OWL_STD)
    return pixels.reshape(rows, PATCH_PX, columns, PATCH_PX, 3).swapaxes(1, 2).reshape(rows * columns, -1)
