import subprocess
import sys
from datetime import timedelta

import numpy as np
import pytest
import yaml

from egomem import InputError
from egomem.search import footage
from tests.footage import SQUARE, START, write_video

ASIDE = 0.6, 0.2, 0.8, 0.6


@pytest.fixture
def taught(memory, tmp_path):
    for day, seconds in enumerate([14, 12, 5]):
        video = write_video(tmp_path / f"{day}.mp4", seconds, [("red", 1, 11), ("blue", 3, 9, ASIDE)])
        memory.ingest(video, start=START + timedelta(days=day))
    for colour, name in ("red", "no"), ("blue", "../Anna's Schlüssel: 2"):
        memory.confirm(memory.ask(f"{colour} square").sightings[0].object_id, name)
    return memory


def labels(folder, part):
    return {path.stem: np.loadtxt(path, ndmin=2) for path in (folder / "labels" / part).iterdir()}


def test_an_export_is_split_by_recording_and_names_stay_text(taught, tmp_path, egomem):
    assert "2 things, in 22 pictures to train on and 4" in egomem("export", tmp_path / "set").stdout
    names = yaml.safe_load((tmp_path / "set/data.yaml").read_text("utf-8"))["names"]
    assert names == {0: "Anna's Schlüssel 2", 1: "no"}
    train, val = labels(tmp_path / "set", "train"), labels(tmp_path / "set", "val")
    assert not {stem[:12] for stem in train} & {stem[:12] for stem in val}
    assert {path.stem for path in (tmp_path / "set/images/train").iterdir()} == train.keys()
    left, top, right, bottom = SQUARE
    red = [1, (left + right) / 2, (top + bottom) / 2, right - left, bottom - top]
    assert all(rows[-1] == pytest.approx(red, abs=0.02) for rows in train.values())
    with pytest.raises(InputError, match="overwrites nothing"):
        taught.export(tmp_path / "set")


def test_a_few_of_each(taught, tmp_path):
    done = taught.export(tmp_path / "few", per_class=3)
    assert 2 <= done.train <= 4 and 1 <= done.val <= 2


def test_nothing_taught_is_explained(memory, tmp_path):
    with pytest.raises(InputError, match="egomem teach"):
        memory.export(tmp_path / "set")


def test_ultralytics_trains_on_an_export_as_it_is(taught, tmp_path, monkeypatch):
    taught.export(tmp_path / "set")
    monkeypatch.setenv("YOLO_OFFLINE", "true")
    monkeypatch.setenv("YOLO_CONFIG_DIR", str(tmp_path))
    program = (
        "import ultralytics.data.utils\n"
        "ultralytics.data.utils.check_font = lambda *_: None\n"  # which downloads one
        "model = ultralytics.YOLO('yolo11n.yaml')\n"
        "model.train(data='set/data.yaml', epochs=1, imgsz=64, workers=0, "
        "plots=False, amp=False, project='runs')\n"
        "print('trained for', model.names[1], len(model.trainer.train_loader.dataset))"
    )
    result = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert "trained for no 22" in result.stdout, result.stderr[-2000:]


def test_each_recording_is_looked_at_a_fixed_number_of_times(memory, tmp_path, monkeypatch):
    """Each search used to go through all of them."""
    for number in range(12):
        memory.ingest(
            write_video(tmp_path / f"{number}.mp4", 2, [("red", 0, 2)], tags={"title": str(number)})
        )
    memory.confirm(memory.ask("red square").sightings[0].object_id, "my lunch")
    stored_part, looks = footage._stored_part, []
    monkeypatch.setattr(footage, "_stored_part", lambda *given: looks.append(1) or stored_part(*given))
    memory.export(tmp_path / "set")
    assert len(looks) < 12 * 12
