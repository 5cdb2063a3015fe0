"""DINOv2 as a torch module."""

from pathlib import Path
from typing import Any

import transformers
from torch import Tensor, nn

from egomem.models.export.smoothing import drawn_pictures
from egomem.models.export.towers import Towers

DINO_PX = 112  # half of what it was trained on: a quarter of the time, and nearly as good on small crops


class _Dino(nn.Module):
    def __init__(self, dino: Any) -> None:
        super().__init__()
        self.dino = dino

    def forward(self, pixels: Tensor) -> Any:
        return self.dino(pixel_values=pixels).last_hidden_state[:, 0]


def towers_of(folder: Path) -> Towers:
    dino = transformers.Dinov2Model.from_pretrained(folder)
    settings = {"size": DINO_PX, "mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}
    return Towers(_Dino(dino).eval(), (drawn_pictures(DINO_PX, DINO_PX),), settings=settings)
