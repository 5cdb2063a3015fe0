"""A user's own Ultralytics model."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image

from egomem.errors import ModelError, first_line
from egomem.models.cache import cache_folder
from egomem.models.gpus import running_on
from egomem.pictures import as_box
from egomem.records import Box, Pixels
from egomem.system.extras import require
from egomem.system.lazy import lazy_import

ultralytics = lazy_import("ultralytics")

MIN_CONFIDENCE = 0.25
_THREAD_VARIABLES = "OMP_NUM_THREADS", "NUMEXPR_MAX_THREADS"


class Detector:
    def __init__(self, weights: Path, device: str) -> None:
        require("yolo", "--detector")
        # Left alone it would fetch fonts and weights, install packages, and report its use.
        # Some of its versions understand no other yes than "true".
        os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", YOLO_VERBOSE="false")
        cache_folder().mkdir(parents=True, exist_ok=True)
        os.environ.setdefault("YOLO_CONFIG_DIR", str(cache_folder()))
        self._device = device
        with _other_libraries_kept():
            self._load(weights)

    def _load(self, weights: Path) -> None:
        load_model = ultralytics.YOLO  # imported here, now that the variables are set
        try:
            self._model = load_model(weights.absolute())
            has_boxes = self._model.task in ("detect", "segment", "pose", "obb")
            if has_boxes:  # a trial, so that a file that loads but does not run fails here
                list(self.detect(np.zeros((64, 64, 3), np.uint8)))
        except Exception as error:  # torch's, pickle's and its own
            raise ModelError(
                f"{weights}: Ultralytics cannot run this file ({first_line(error)}). "
                "Give the .pt file that training wrote, such as best.pt."
            ) from error
        if not has_boxes:
            raise ModelError(
                f"{weights}: this is a {self._model.task} model, which draws no boxes. Give a detector."
            )

    def detect(self, picture: Pixels) -> Iterator[tuple[str, float, Box]]:
        bgr = np.ascontiguousarray(picture[..., ::-1])
        with running_on(self._device):
            (result,) = self._model.predict(
                bgr, conf=MIN_CONFIDENCE, device=self._device, verbose=False, save=False
            )
            result = result.cpu().numpy()
        found = result.obb if result.boxes is None else result.boxes
        boxes = (found.xyxy / np.tile(picture.shape[1::-1], 2)).clip(0, 1)
        for label, confidence, box in zip(found.cls, found.conf, boxes, strict=True):
            yield str(result.names[int(label)]), float(confidence), as_box(box)


@contextmanager
def _other_libraries_kept() -> Iterator[None]:
    """Undo what Ultralytics' import and first run do to the calling program."""
    open_image = Image.open  # which it replaces with one that installs a package when a photo is damaged
    opencv_threads, torch_threads = cv2.getNumThreads(), torch.get_num_threads()
    variables = {name: os.environ[name] for name in _THREAD_VARIABLES if name in os.environ}
    # It would set 1, which each BLAS that is loaded meanwhile would keep for good.
    os.environ.setdefault("OMP_NUM_THREADS", str(os.cpu_count() or 1))
    try:
        yield
    finally:
        Image.open = open_image
        cv2.setNumThreads(opencv_threads)
        torch.set_num_threads(torch_threads)
        for name in _THREAD_VARIABLES:
            os.environ.pop(name, None)
        os.environ.update(variables)
