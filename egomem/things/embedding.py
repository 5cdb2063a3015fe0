"""Describe a photo of a thing by the same four vectors as an object."""

import numpy as np

from egomem import pictures
from egomem.models.bundle import Models
from egomem.models.colour import colour_signatures
from egomem.models.crops import TIGHT_ZOOM, scene_crop
from egomem.models.regions import thresholds
from egomem.records import Box, Embedding, Objects, Pixels

# A sharp photo hardly resembles a smudge of the same thing, so it is also taken at a smudge's size.
SMUDGE_PX = 48
ON_THE_BOX = 0.7  # of the best overlap that any region has with the subject


def embedding_of(objects: Objects) -> Embedding:
    return objects.scenes, objects.identities, objects.regions, objects.colours


def embed_photo(photo: Pixels, box: Box, models: Models) -> Embedding:
    """Three rows: as ingest would crop it, without its surroundings, and that as a smudge."""
    tight = pictures.crop(photo, box, TIGHT_ZOOM)
    smudge = pictures.shrunk(tight, SMUDGE_PX)
    boxes = np.array([box], np.float32)
    (regions,) = models.regions.detect([photo], thresholds.PHOTO_TOKENS)
    overlaps = pictures.overlaps(regions.boxes_xyxy, boxes)[:, 0]
    closest_first = np.argsort(-overlaps)[: (overlaps >= ON_THE_BOX * overlaps.max()).sum()]
    on_the_box = regions.vectors[closest_first]
    region = on_the_box[[(on_the_box @ models.things_for_regions.T).max(axis=1).argmax()]]
    return (
        models.scene.embed_crops([scene_crop(photo, box), tight, smudge]),
        models.identity.embed_crops([tight, smudge])[[0, 0, 1]],
        region.repeat(3, axis=0),
        colour_signatures(photo, boxes).repeat(3, axis=0),
    )
