"""Stand-ins for the two picture models, which know nothing but colours.

`python -m tests.standin ARGUMENTS` is the egomem program with these models.
"""

import os
import re
import signal
import time
import zlib

import cv2
import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.models.regions.model import RegionModel
from egomem.models.runtime import unit
from egomem.models.vocabulary import word_list
from egomem.records import NOTE_DIMS, REGION_DIMS, Regions
from egomem.workspace import Workspace

COLOURS = {"red": (220, 30, 30), "green": (30, 200, 30), "blue": (30, 30, 220), "yellow": (230, 220, 30)}
GREY = (128, 128, 128)
SCENE_DIMS = 768  # as the real scene model has, so that these can open a released memory
WORDS = [*COLOURS, "wall", "hand", "face", "person"]
THINGS = [*WORDS, *word_list("surfaces"), *word_list("containers")]
ALSO_MEANS = {}  # for a colour, another of the words
PALETTE = np.array([*COLOURS.values(), GREY], np.float32)
TO_DISTANCES = np.column_stack([-2 * PALETTE, (PALETTE**2).sum(axis=1)])


def colour_indices(picture):
    """Of the nearest colours. Most of the tests' time would go here, were the distances written out."""
    less_own_square = cv2.transform(picture.astype(np.float32), TO_DISTANCES)
    return cv2.reduceArgMin(less_own_square.reshape(-1, len(PALETTE)), 1).reshape(picture.shape[:2])


def text_vector(text, dims):
    vector = np.zeros(dims, np.float32)
    known = [index for index, word in enumerate(WORDS) if word in text.split()]
    vector[known[0] if known else len(WORDS) + zlib.crc32(text.encode()) % (dims - len(WORDS) - 1)] = 1
    return vector


class Scene:
    logit_scale = 20.0
    pools = True

    def embed_pictures(self, frames):
        counts = [
            np.bincount(colour_indices(each[::2, ::2]).ravel(), minlength=SCENE_DIMS) for each in frames
        ]
        return unit(np.sqrt(np.stack(counts)))

    def embed_tiles(self, tiles, boxes_xyxy):
        wholes = zip(tiles, self.embed_pictures(tiles), boxes_xyxy, strict=True)
        return [(whole, self._pooled(tile, boxes)) for tile, whole, boxes in wholes]

    def _pooled(self, tile, boxes):
        crops = [pictures.crop(tile, pictures.as_box(box)) for box in boxes]
        return self.embed_pictures(crops) if crops else np.empty((0, SCENE_DIMS), np.float32)

    def embed_texts(self, texts):
        return np.stack([text_vector(text, SCENE_DIMS) for text in texts])


class Detector:
    calls = 0
    scores, directions = staticmethod(RegionModel.scores), staticmethod(RegionModel.directions)

    def embed_texts(self, texts):
        vectors = np.stack([text_vector(text, REGION_DIMS) for text in texts])
        vectors[:, -1] = 1
        return vectors

    def detect(self, frames, tokens):
        return [self._regions(picture) for picture in frames]

    def _regions(self, picture):
        Detector.calls += 1
        time.sleep(float(os.environ.get("STANDIN_DELAY_S", 0)))
        indices = colour_indices(cv2.resize(picture, (160, 90), interpolation=cv2.INTER_NEAREST))
        found = [(len(COLOURS), (0, 0, 160, 90))]
        for index in np.flatnonzero(np.bincount(indices.ravel())[: len(COLOURS)]):
            _, _, blobs, _ = cv2.connectedComponentsWithStats((indices == index).astype(np.uint8))
            found += [(index, (x, y, x + w, y + h)) for x, y, w, h, area in blobs[1:] if area >= 9]
        vectors = np.zeros((len(found), REGION_DIMS), np.float32)
        vectors[np.arange(len(found)), [index for index, _ in found]] = 14
        for colour, word in ALSO_MEANS.items():
            vectors[:, WORDS.index(word)] = vectors[:, WORDS.index(colour)]
        vectors[:, -1] = -14
        return Regions(
            np.array([box for _, box in found], np.float32) / np.float32([160, 90, 160, 90]), vectors
        )


class StandInModels(Models):
    calibrated = True
    device = "cpu"
    scene_background = box_background = np.zeros(SCENE_DIMS, np.float32)

    def __init__(self, names):
        self.names = names
        self.scene = Scene()
        self.regions = Detector()
        self.things = THINGS
        self.things_for_regions = self.regions.embed_texts(THINGS)
        self.fixed_scene_texts = self.scene.embed_texts

    @property
    def holding_direction(self):
        """A thing looks held with some of a hand's colour around it."""
        direction = np.full(SCENE_DIMS, -0.5, np.float32)
        direction[[WORDS.index(colour) for colour, word in ALSO_MEANS.items() if word == "hand"]] = 4
        return direction

    @property
    def side_by_side(self):
        return self

    def preload(self, text):
        pass


def sentence_vector(workspace, text):
    """A bag of words."""
    vector = np.zeros(NOTE_DIMS, np.float32)
    for word in re.findall(r"\w+", text.lower()):
        vector[zlib.crc32(word.encode()) % NOTE_DIMS] += 1
    return unit(vector)


def standin_models(workspace, device="cpu"):
    return StandInModels(workspace.store.models)


if __name__ == "__main__":
    from egomem.cli.app import main

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs inherit ignoring it
    Workspace.models = standin_models
    Workspace.embed_sentence = sentence_vector
    main()
