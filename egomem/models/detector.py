"""A user's own Ultralytics model."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from egomem.errors import ModelError
from egomem.extras import require
from egomem.lazy import lazy_import
from egomem.models.cache import cache_folder
from egomem.pictures import as_box
from egomem.records import Box, Pixels

ultralytics = lazy_import("ultralytics")

MIN_CONFIDENCE = 0.25


class Detector:
    def __init__(self, weights: Path, device: str) -> None:
        require("yolo", "--detector")
        # Left alone it would fetch fonts and weights, install packages, and report its use.
        os.environ.update(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="false", YOLO_VERBOSE="false")
        cache_folder().mkdir(parents=True, exist_ok=True)
        os.environ.setdefault("YOLO_CONFIG_DIR", str(cache_folder()))
        open_image = Image.open
        load_model = ultralytics.YOLO  # imported here, now that the variables are set
        Image.open = open_image  # which it replaces with one that installs a package when a photo is damaged
        self._device = device
        try:
            self._model = load_model(weights.absolute())
            has_boxes = self._model.task in ("detect", "segment", "pose", "obb")
            if has_boxes:  # a trial, so that a file that loads but does not run fails here
                list(self.detect(np.zeros((64, 64, 3), np.uint8)))
        except Exception as error:  # torch's, pickle's and its own
            cause = str(error).strip().partition("\n")[0][:200]
            raise ModelError(
                f"{weights}: Ultralytics cannot run this file ({cause}). "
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
