"""The vectors of what the user has taught: where they come from, and how they outlast a change of model.

An example from the footage goes by its object, for as long as that is there. So forgetting a frame leaves
nothing of it in a name but the close-up that the user chose, which then stands in for the object.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from egomem.models.bundle import Models
from egomem.models.runtime import unit
from egomem.records import Example, Floats, Looks, Pixels
from egomem.store import Reader, Store
from egomem.things.embedding import embed_photo

# A frame stands in for a view of a place from this cosine between their old vectors, less most of their mean.
SAME_PLACE, MEAN_SHARE = 0.6, 0.8


def looks_of(examples: Sequence[Example], reader: Reader, models: Models) -> list[Looks]:
    """One row for each example of a thing."""
    objects = reader.objects_with_ids([each.object_id for each in examples if each.object_id is not None])

    def looks(example: Example) -> Looks:
        if len(own := objects[objects.ids == example.object_id]):
            return own[:1].looks
        return example.looks or embed_photo(*reader.photo_of(example), models)

    return list(map(looks, examples))


def describe_examples(store: Store, load: Callable[[], Models]) -> None:
    """Store the vectors that examples lack. It has to come before the frames are described again."""
    while True:
        state = store.erasures(), store.latest_version("names")
        described = store.read(lambda reader: [*_things(reader, load), *_places(reader, load)])
        if not described:
            return
        with store.writing():
            if state == (store.erasures(), store.latest_version("names")):
                store.set_vectors(described)
                return


def places_without_views(reader: Reader) -> list[str]:
    return [own[-1].name for own in reader.examples.values() if all(each.is_stale for each in own)]


def places_lacking_views(reader: Reader) -> list[str]:
    """Those that have lost any view of what was last taught of them."""
    examples = reader.examples.values()
    return [own[-1].name for own in examples if any(each.is_stale and each.id == own[-1].id for each in own)]


def _things(reader: Reader, load: Callable[[], Models]) -> list[Example]:
    lacking = [each for each in reader.all_examples if each.kind == "thing" and each.looks is None]
    objects = reader.objects_with_ids([each.object_id for each in lacking if each.object_id is not None])
    alone = (each for each in lacking if each.object_id not in objects.ids)
    return [replace(each, looks=embed_photo(*reader.photo_of(each), load())) for each in alone]


def _places(reader: Reader, load: Callable[[], Models]) -> list[Example]:
    """From a view's own photo, or else from the stored frame that the old model found most like it."""
    stale = [each for each in reader.all_examples if each.is_stale]
    pictures = {each: reader.photo_of(each)[0] for each in stale if reader.has_photo(each)}
    pictures |= _frames_like([each for each in stale if each not in pictures], reader)
    return [
        replace(each, scene=load().scene.embed_pictures([picture])[0], is_stale=False)
        for each, picture in pictures.items()
    ]


def _frames_like(views: list[Example], reader: Reader) -> dict[Example, Pixels]:
    spans = [each.stored for each in reader.recordings if each.is_upgrading]
    if not views or not spans:
        return {}
    wanted = np.stack([each.scene for each in views if each.scene is not None])
    means: list[Floats] = []

    def note_mean(scenes: Floats) -> Floats:
        means.append(scenes.mean(axis=0))
        return scenes[:, :0]

    if not reader.scenes(spans, note_mean, outdated=True):
        return {}
    mean = MEAN_SHARE * np.mean(means, axis=0)
    found = reader.scenes(spans, lambda scenes: unit(scenes - mean) @ unit(wanted - mean).T, outdated=True)
    frames, cosines = {}, {}
    for column, view in enumerate(views):
        best = max(found, key=lambda scenes: scenes.values[:, column].max())
        row = best.values[:, column].argmax()
        if best.values[row, column] >= SAME_PLACE:
            frames[view], cosines[view] = (
                (best.span.recording, float(best.offsets_s[row])),
                best.values[row, column],
            )
    owners = {frames[view]: view for view in sorted(frames, key=cosines.__getitem__)}
    return {view: reader.picture(*frame) for view, frame in frames.items() if _may_share(view, owners[frame])}


def _may_share(view: Example, other: Example) -> bool:
    """Two names with one view count as a renaming, so a frame goes to two rooms only if that is one."""
    return view.key == other.key or bool(np.all(view.scene == other.scene))
