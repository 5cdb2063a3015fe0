"""Gather labelled evidence: bags of views, each known to hold the thing or not to.

The footage's labels give times, not boxes, so a bag is all that was looked at in one stretch of time.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image

from benchmarks.labelled import SLACK_S, Case, Clips, Data, photo_number
from egomem import pictures
from egomem.language.thing import find_thing
from egomem.records import Span
from egomem.search.by_photo import PhotoTarget, find_subject
from egomem.search.by_words import WordsTarget
from egomem.search.follow import FollowTarget
from egomem.search.footage import Footage, Stretch, time_of
from egomem.search.hunt import Hunt
from egomem.search.views import Asked, Target, View

PHOTO_CLASSES = (
    *("cell phone", "remote", "cup", "bottle", "book", "laptop", "mouse", "keyboard", "backpack", "handbag"),
    *("toothbrush", "knife", "spoon", "clock", "teddy bear", "fork"),
)
PHOTOS_LOOKED_AT = 60  # per class; the rest keep the order of their screening scores
RIVAL_PHOTOS = 6  # per query on the particular objects, counting those of the same object
LOOKS = 10
SMALL = 0.01  # of a picture's area


@dataclass(frozen=True)
class Bag:
    data_set: str
    group: str  # bags of one group are left out of a fit together
    present: bool
    views: list[View]


def look_around(footage: Footage, target: Target, stretch: Stretch, looks: int = LOOKS) -> list[View]:
    hunt = Hunt(footage, target, stretch, np.zeros_like)
    for _ in range(looks):
        hunt.look(stretch, min_chance=1e-9)
    return hunt.views


def target_of(data: Data, clips: Clips, case: Case) -> Asked:
    if "reference" not in case:
        return WordsTarget(find_thing(case["question"]), data.models)
    photo = clips.reference(case)
    return PhotoTarget([(photo, find_subject(photo, data.models))], data.models)


def clip_bags(data: Data, name: str, *, by_photo: bool) -> Iterator[Bag]:
    clips = data.clips(name)
    for case in clips.cases:
        if ("reference" in case) == by_photo and not case.get("whole_memory"):
            footage = data.footage(clips.memory, clips.stretch(case))
            target = target_of(data, clips, case)
            for present, stretch in _labelled_stretches(clips, case):
                looks = 2 if name == "belongings" else LOOKS // 2 if present else LOOKS
                if views := look_around(footage, target, stretch, looks):
                    yield Bag(name, case["video"], present, views)


def follow_bags(data: Data) -> Iterator[Bag]:
    """Start from a view that is very likely right, and look at the end of its stay and after it."""
    clips = data.clips("footage")
    footage = data.footage(clips.memory)
    for case in clips.cases:
        if case["accept_s"] is None or case.get("whole_memory"):
            continue
        first_s, last_s = case["accept_s"]
        asked = target_of(data, clips, case)
        views = look_around(footage, asked, clips.stretch(case, first_s - SLACK_S, last_s + SLACK_S), 5)
        if "reference" in case:
            anchors = _labelled_view(footage, clips, case)
        else:
            likely = [view for view in views if view.confidence > 0.7]
            anchors = sorted(likely, key=lambda view: view.time)[:2]
        if anchors:
            target = FollowTarget(anchors, asked, footage, data.models)
            ending = clips.stretch(
                case, max(last_s - 5, first_s, anchors[-1].offset_s + 0.5), last_s + SLACK_S / 2
            )
            for present, stretch, looks in (
                (True, ending, 4),
                (False, clips.stretch(case, last_s + SLACK_S), 8),
            ):
                if views := look_around(footage, target, stretch, looks):
                    yield Bag("footage", case["video"], present, views)


def photo_rankings(data: Data) -> Iterator[tuple[str, list[int], dict[int, View]]]:
    """For each class: the photos by screening score, and a second look at the first of them."""
    footage = data.footage(data.album("photos", data.photos))
    regions = footage.reader.regions(footage.spans[0])
    for name in PHOTO_CLASSES:
        target = WordsTarget(find_thing(name), data.models)
        order = list(
            dict.fromkeys(regions.offsets_s[np.argsort(-target.screen(regions))].astype(int).tolist())
        )
        views = {each: _look_at_photo(footage, target, each) for each in order[:PHOTOS_LOOKED_AT]}
        yield name, order, views


def largest_shares(data: Data, name: str) -> np.ndarray:
    """For each photo, the share of it that the largest object of the class covers."""
    labels = json.loads((data.root / "photos/labels.json").read_text())
    shares = []
    for path in data.photos:
        boxes = np.array([each["box"] for each in labels[path.name] if each["name"] == name]).reshape(-1, 4)
        shares.append(pictures.areas(boxes).max(initial=0) / np.prod(Image.open(path).size))
    return np.array(shares)


def photo_bags(data: Data) -> Iterator[Bag]:
    for name, _, views in photo_rankings(data):
        shares = largest_shares(data, name)
        for number, view in views.items():
            yield Bag("photos", name, bool(shares[number]), [view])


def instance_views(data: Data, side_px: int = 640, step: int = 1) -> Iterator[tuple[int, dict[int, View]]]:
    """Ask with each photo, and look at the other photos that screen best."""
    footage = data.footage(data.album(f"instances-{side_px}", data.instances, side_px))
    regions = footage.reader.regions(footage.spans[0])
    for asked, path in list(enumerate(data.instances))[::step]:
        photo = np.asarray(Image.open(path).convert("RGB"))
        target = PhotoTarget([(photo, find_subject(photo, data.models))], data.models)
        order = dict.fromkeys(regions.offsets_s[np.argsort(-target.screen(regions))].astype(int).tolist())
        del order[asked]
        # The same few look-alikes serve many queries, so the nearest other objects are always included.
        others = [each for each in order if data.instances[each].parent != path.parent][:2]
        chosen = dict.fromkeys([*order][:RIVAL_PHOTOS] + others)
        yield asked, {each: _look_at_photo(footage, target, each) for each in chosen}


def instance_bags(data: Data) -> Iterator[Bag]:
    """Half of them at a size at which footage would show the objects."""
    for asked, views in [*instance_views(data, step=2), *instance_views(data, side_px=160, step=2)]:
        thing = data.instances[asked].parent
        for present in (True, False):
            bag = [
                view for number, view in views.items() if (data.instances[number].parent == thing) == present
            ]
            if bag:
                yield Bag("instances", thing.name, present, bag[-1:] if present else bag)


def _look_at_photo(album: Footage, target: Target, number: int) -> View:
    return look_around(Footage(album.reader, photo_number(number)), target, Stretch(), 1)[0]


def _labelled_stretches(clips: Clips, case: Case) -> list[tuple[bool, Stretch]]:
    if case["accept_s"] is None:
        return [(False, clips.stretch(case))]
    first_s, last_s = case["accept_s"]
    during = clips.stretch(case, first_s - SLACK_S, last_s + SLACK_S)
    return [(True, during), (False, clips.stretch(case, last_s + SLACK_S))]


def _labelled_view(footage: Footage, clips: Clips, case: Case) -> list[View]:
    recording, at_s = clips.recording(case), case["reference"]["at_s"]
    regions = footage.reader.regions(Span(recording, at_s - 0.5, at_s + 0.5))
    overlap = pictures.overlaps(np.array([case["reference"]["box"]], np.float32), regions.boxes_xyxy)[0]
    if overlap.max(initial=0) < 0.5:
        return []
    best = regions[overlap.argmax()]
    offset_s, box = float(best.offsets_s), pictures.as_box(best.boxes_xyxy)
    return [View(recording, offset_s, time_of(recording, offset_s), box, best.vectors, best.colours)]
