"""Give new objects their vectors. This is most of what an object costs, and no question repeats it."""

from collections.abc import Mapping, Sequence

import numpy as np

from egomem import pictures
from egomem.ingest.detection import Detected
from egomem.ingest.grouping import Grouper
from egomem.models.bundle import Models
from egomem.models.crops import describe
from egomem.records import Batch, Exemplars, Objects, Pixels
from egomem.system.threads import map_ahead

FRAMES_AT_ONCE = 2  # a crop is too small for one run of a model to keep two cores busy


def objects_in(frames: Sequence[Detected], grouper: Grouper, recording_id: str, models: Models) -> Batch:
    """The views in these frames, and the objects that they bring."""
    views, new = grouper.group(frames)
    pixels = {frame.offset_s: frame.pixels for frame in frames}
    return Batch(views=views, objects=described(new, pixels, recording_id, models))


def described(
    exemplars: Exemplars, pixels: Mapping[float, Pixels], recording_id: str, models: Models
) -> list[Objects]:
    """`pixels` has the frame at each exemplar's offset."""

    def of_frame(offset_s: float) -> Objects:
        shown = exemplars[exemplars.offsets_s == offset_s]
        boxes = [pictures.as_box(box) for box in shown.boxes_xyxy]
        scenes, identities = describe(pixels[offset_s], boxes, models)
        recording_ids = np.full(len(shown), recording_id)
        return Objects(**vars(shown), recording_ids=recording_ids, scenes=scenes, identities=identities)

    offsets_s = np.unique(exemplars.offsets_s).tolist()
    if len(offsets_s) == 1:  # as for a camera's last frames, at a program's exit, when no thread can start
        return [of_frame(offsets_s[0])]
    return list(map_ahead(of_frame, offsets_s, FRAMES_AT_ONCE, FRAMES_AT_ONCE + 1))
