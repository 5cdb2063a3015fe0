"""A user's own Ultralytics model."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from egomem.errors import ModelError
from egomem.extras import require
from egomem.models.cache import cache_folder
from egomem.pictures import as_box
from egomem.records import Box, Pixels

MIN_CONFIDENCE = 0.25


class Detector:
    def __init__(self, weights: Path, device: str) -> None:
        require("yolo", "--detector")
        # Left alone it would fetch fonts and weights, install packages, and report its use.
        os.environ.update(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="false", YOLO_VERBOSE="false")
        cache_folder().mkdir(parents=True, exist_ok=True)
        os.environ.setdefault("YOLO_CONFIG_DIR", str(cache_folder()))
        open_image = Image.open
        from ultralytics import YOLO  # type: ignore[attr-defined]

        Image.open = open_image  # which it replaces with one that installs a package when a photo is damaged
        self._device = device
        try:
            self._model: Any = YOLO(weights.absolute())
            has_boxes = self._model.task in ("detect", "segment", "pose", "obb")
            list(self.detect(np.zeros((64, 64, 3), np.uint8)) if has_boxes else ())
        except Exception as error:  # torch's, pickle's and its own
            raise ModelError(
                f"{weights}: Ultralytics cannot run this file "
                f"({str(error).strip().partition(chr(10))[0][:200]}). "
                "Give the .pt file that training wrote, such as best.pt."
            ) from error
        if not has_boxes:
            raise ModelError(
                f"{weights}: this is a {self._model.task} model, which draws no boxes. Give a detector."
            )

    def detect(self, picture: Pixels) -> Iterator[tuple[str, float, Box]]:
        bgr = np.ascontiguousarray(picture[..., ::-1])
        (result,) = self._model.predict(
            bgr, conf=MIN_CONFIDENCE, device=self._device, verbose=False, save=False
        )
        found = (result.obb if result.boxes is None else result.boxes).cpu().numpy()
        boxes = (found.xyxy / np.tile(picture.shape[1::-1], 2)).clip(0, 1)
        for label, confidence, box in zip(found.cls, found.conf, boxes, strict=True):
            yield str(result.names[int(label)]), float(confidence), as_box(box)
