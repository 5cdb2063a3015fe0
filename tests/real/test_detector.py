"""With a tiny Ultralytics model that is trained here, on the sample's ground truth."""

import json
import os
import subprocess
import sys

import av
import numpy as np
import pytest

from egomem import Memory, ModelError
from egomem.workspace import Workspace
from tests.real.test_sample import SAMPLE, TRUTH, assert_no_network, overlap
from tests.standin import standin_models

CLASSES = {"red mug": "part_a7", "blue mug": "Striped-Beakers"}
ARCHITECTURE = {
    "nc": len(CLASSES),
    "backbone": [
        [-1, 1, "Conv", [channels, 3, stride]] for channels, stride in ((16, 2), (16, 2), (32, 2), (32, 1))
    ],
    "head": [[[3], 1, "Detect", ["nc"]]],
}


def train(folder):
    import torch
    from ultralytics import YOLO
    from ultralytics.cfg import get_cfg

    with av.open(str(SAMPLE / "walk.mp4")) as container:
        frames = [
            each.to_ndarray(width=384, height=216, format="rgb24") for each in container.decode(video=0)
        ]
    images = torch.from_numpy(np.stack(frames)).permute(0, 3, 1, 2) / 255
    torch.manual_seed(0)
    torch.set_num_threads(1)
    (folder / "tiny.yaml").write_text(json.dumps(ARCHITECTURE))
    yolo = YOLO(folder / "tiny.yaml", task="detect")
    model = yolo.model.train()
    model.args, model.names = get_cfg(), dict(enumerate(CLASSES.values()))
    optimiser = torch.optim.Adam(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, total_steps=250)
    for _ in range(schedule.total_steps):
        chosen = torch.randint(len(images), (6,))
        rows = [
            (number, label, *objects[name]["box"])
            for number, objects in enumerate(TRUTH["frames"][each]["objects"] for each in chosen)
            for label, name in enumerate(CLASSES)
            if name in objects
        ]
        rows = torch.tensor(rows).reshape(-1, 6)
        boxes = torch.cat([(rows[:, 2:4] + rows[:, 4:]) / 2, rows[:, 4:] - rows[:, 2:4]], 1)
        optimiser.zero_grad()
        model.loss({"img": images[chosen], "batch_idx": rows[:, 0], "cls": rows[:, 1:2], "bboxes": boxes})[
            0
        ].sum().backward()
        optimiser.step()
        schedule.step()
    torch.save({"model": model.eval(), "train_args": {"imgsz": 384}}, folder / "best.pt")


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    """In another process, since importing Ultralytics changes other libraries."""
    folder = tmp_path_factory.mktemp("detector")
    script = f"import pathlib, tests.real.test_detector as it; it.train(pathlib.Path({str(folder)!r}))"
    quiet = {"YOLO_OFFLINE": "true", "YOLO_AUTOINSTALL": "false", "YOLO_CONFIG_DIR": str(folder)}
    subprocess.run([sys.executable, "-c", script], cwd=SAMPLE.parent, env=os.environ | quiet, check=True)
    return folder / "best.pt"


@pytest.fixture
def memory(monkeypatch):
    monkeypatch.setattr(Workspace, "models", standin_models)
    return Memory(device="cpu")


def test_a_question_that_names_a_class_uses_its_detections(memory, weights, tmp_path):
    memory.ingest(SAMPLE / "walk.mp4")
    assert memory.ask("where is the striped beaker").status == "not_seen"
    script = "from egomem import Memory; from tests.standin import *; Workspace.models = standin_models\n"
    script += (
        f"print(Memory().ingest({str(SAMPLE / 'walk.mp4')!r}, detector={str(weights)!r}).detections > 0)"
    )
    assert assert_no_network(script, tmp_path) == "True\n"
    assert memory.ingest(SAMPLE / "walk.mp4", detector=weights).detections == 0
    for words, name in ("where is part A7", "red mug"), ("where is the striped beaker", "blue mug"):
        sighting = memory.ask(words).sightings[0]
        truth = next(each["objects"] for each in TRUTH["frames"] if each["offset_s"] == sighting.offset_s)
        assert sighting.label == CLASSES[name] and overlap(sighting.box, truth[name]["box"]) > 0.4
    memory.forget(SAMPLE / "walk.mp4")
    assert not any(b"part_a7" in path.read_bytes() for path in memory.path.rglob("*") if path.is_file())


def test_a_file_that_is_no_model_is_refused_before_the_ingest(memory, tmp_path):
    (tmp_path / "best.pt").write_text("not weights")
    with pytest.raises(ModelError, match=r"best\.pt: Ultralytics cannot run"):
        memory.ingest(SAMPLE / "walk.mp4", detector=tmp_path / "best.pt")
    assert not memory.path.exists()
