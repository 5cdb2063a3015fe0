"""The three tasks on the sample walk, with annotations that are made from its truth."""

import json
import shutil
from itertools import groupby

import pytest

from egomem import Progress, ego4d
from tests.conftest import ROOT
from tests.ego4d.formats import check_submission, frame_box, moment, query_set, question, write

TRUTH = json.loads((ROOT / "sample_data/truth.json").read_text())


def runs(is_in):
    return [list(frames) for inside, frames in groupby(TRUTH["frames"], is_in) if inside]


def appearances(name):
    return runs(lambda frame: name in frame["objects"])


def window(frames):
    return frames[0]["offset_s"], frames[-1]["offset_s"]


@pytest.fixture
def metrics(walked, tmp_path):
    def run(task, annotation):
        path = write(tmp_path / "a.json", {"walk": annotation}, fps=TRUTH["fps"])
        shutil.copy(ROOT / "sample_data/walk.mp4", tmp_path)
        report = ego4d.run(task, path, tmp_path, tmp_path / "out.json", None, walked, Progress())
        check_submission(task, path, tmp_path / "out.json")
        return report.metrics

    return run


def test_language_queries(metrics):
    queries = [
        question(f"Where is the {name}?", *window(appearances(name)[-1])) for name in ("keys", "red mug")
    ]
    assert metrics("nlq", {"language_queries": queries})["R@5 IoU=0.3"] == 100


def test_visual_queries(metrics):
    """The crop is from the hallway, and the answer before it from the kitchen."""

    def boxes(frames):
        return [
            frame_box(round(each["offset_s"] * TRUTH["fps"]), each["objects"]["keys"]["box"])
            for each in frames
        ]

    first, *_, last = map(boxes, appearances("keys"))
    sets = {"1": query_set(first[-1]["frame_number"] + 20, last[len(last) // 2], first)}
    assert metrics("vq2d", {"query_sets": sets})["success"] == 100


def test_moment_queries(metrics):
    rooms = {"stand_at_a_kitchen_counter": "kitchen", "walk_through_a_living_room": "living room"}
    labels = [
        moment(label, *window(frames))
        for label, room in rooms.items()
        for frames in runs(lambda frame, room=room: frame["room"] == room)
    ]
    assert metrics("mq", {"labels": labels})["mAP@0.1"] > 0
