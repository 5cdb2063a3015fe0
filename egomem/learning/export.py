"""Taught and confirmed things as an Ultralytics data set: each stored frame that shows one, with its box."""

import json
import shutil
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from egomem import pictures
from egomem.errors import InputError
from egomem.models.bundle import Models
from egomem.records import Box, Exported
from egomem.search import every_view
from egomem.store import Reader, Store
from egomem.system.files import is_new_or_empty, staged
from egomem.system.progress import Progress

VALIDATION_SHARE = 0.2
GAP_S = 3.0  # between the two parts of a recording that has to give both
MAX_COMPARED = 200  # views of one thing, among which the varied ones are chosen
JPEG_QUALITY = 95


class _Frame(NamedTuple):
    recording_id: str
    offset_s: float


Views = dict[_Frame, Box]  # of one thing


def export_things(
    folder: Path, per_class: int | None, store: Store, models: Callable[[], Models], progress: Progress
) -> Exported:
    if per_class is not None and per_class < 1:
        raise InputError(f"--per-class {per_class} is out of range. Give 1 or more.")
    if not is_new_or_empty(folder):
        raise InputError(f"{folder}: an export overwrites nothing. Name a new or empty folder.")
    names = [each.name for each in store.names() if each.kind == "thing"]
    if not names:
        raise InputError("Nothing has been taught. Use egomem teach or egomem confirm first.")
    try:
        with staged(folder) as scratch:
            train, val = store.read(partial(_write, scratch, names, per_class, models(), progress))
    except OSError as error:
        raise InputError(
            f"{folder}: cannot write there ({error.strerror}). Name a folder with room."
        ) from error
    return Exported(folder, tuple(names), train, val)


def _write(
    folder: Path, names: list[str], per_class: int | None, models: Models, progress: Progress, reader: Reader
) -> tuple[int, int]:
    """Returns how many pictures are for training, and how many for validation."""
    things = [{_Frame(*key): box for key, box in every_view(name, reader, models).items()} for name in names]
    for name in (name for name, views in zip(names, things, strict=True) if not views):
        progress.message(f'"{name}" was never seen for sure, so it has no examples.')
    train, val = _split(things, progress)
    if per_class is not None:
        for_val = max(1, round(VALIDATION_SHARE * per_class))
        for_train = max(1, per_class - for_val)
        train = {each for views in things for each in _varied(views, train, for_train, reader, models)}
        val = {each for views in things for each in _varied(views, val, for_val, reader, models)}
    for kind in "images", "labels":  # a read is done again if an erasure overtakes it
        shutil.rmtree(folder / kind, ignore_errors=True)
    for part, frames in ("train", train), ("val", val):
        for kind in "images", "labels":
            (folder / kind / part).mkdir(parents=True)
        for frame in frames:
            stem = f"{frame.recording_id}-{round(frame.offset_s * 1000):09}"
            picture = reader.picture(reader.recording(frame.recording_id), frame.offset_s)
            jpeg = pictures.encode(picture, "JPEG", JPEG_QUALITY)
            (folder / "images" / part / f"{stem}.jpg").write_bytes(jpeg)
            lines = (_label(number, views[frame]) for number, views in enumerate(things) if frame in views)
            (folder / "labels" / part / f"{stem}.txt").write_text("".join(lines))
    # A JSON string is a YAML one, and never a number, a tag or a path.
    listed = [f"  {number}: {json.dumps(name, ensure_ascii=False)}\n" for number, name in enumerate(names)]
    description = "train: images/train\nval: images/val\nnames:\n" + "".join(listed)
    (folder / "data.yaml").write_text(description, encoding="utf-8")
    return len(train), len(val)


def _split(things: list[Views], progress: Progress) -> tuple[set[_Frame], set[_Frame]]:
    """The smallest recordings go to validation, as long as training keeps every thing."""
    frames = {frame for views in things for frame in views}
    by_recording: dict[str, set[_Frame]] = defaultdict(set)
    for frame in sorted(frames):
        by_recording[frame.recording_id].add(frame)
    val: set[_Frame] = set()
    for_training = [set(views) for views in things if views]
    for own in sorted(by_recording.values(), key=len):
        keeps_all = not any(left <= own for left in for_training)
        if keeps_all and (not val or len(val) + len(own) <= VALIDATION_SHARE * len(frames)):
            val |= own
            for left in for_training:
                left -= own
    if not val and len(by_recording) > 1:
        progress.message(
            "Some things are in one recording only, and so are missing from training or validation."
        )
        val = min(by_recording.values(), key=len)
    if val:
        return frames - val, val
    for views in filter(None, things):
        ordered = sorted(views)
        val |= set(ordered[-max(1, round(VALIDATION_SHARE * len(ordered))) :])
    train = {frame for frame in frames if all(abs(frame.offset_s - each.offset_s) > GAP_S for each in val)}
    if not train:
        raise InputError(
            "The taught things are in too few frames for a training set. Film them, in two recordings."
        )
    progress.message(
        "The things are in one recording only, so validation has later frames of it, and flatters."
    )
    return train, val


def _varied(views: Views, among: set[_Frame], count: int, reader: Reader, models: Models) -> list[_Frame]:
    """The most typical view, and then each time the one least like all that are chosen."""
    frames = sorted(views.keys() & among)
    if len(frames) <= count:
        return frames
    frames = frames[:: max(1, len(frames) // max(MAX_COMPARED, count))]
    crops = (
        pictures.crop(reader.picture(reader.recording(each.recording_id), each.offset_s), views[each])
        for each in frames
    )
    vectors = np.concatenate([models.scene.embed_pictures([crop]) for crop in crops])
    alike = vectors @ vectors.T
    chosen = [int(alike.sum(axis=1).argmax())]
    while len(chosen) < count:
        nearest = alike[chosen].max(axis=0)
        nearest[chosen] = np.inf
        chosen.append(int(nearest.argmin()))
    return [frames[row] for row in chosen]


def _label(number: int, box: Box) -> str:
    left, top, right, bottom = box
    middle_x, middle_y = (left + right) / 2, (top + bottom) / 2
    return f"{number} {middle_x:.6f} {middle_y:.6f} {right - left:.6f} {bottom - top:.6f}\n"
