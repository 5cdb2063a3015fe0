"""What the manual shows, so that a program that follows it keeps working.

What is taken out of these tables needs its upgrade step in CHANGELOG.md. The tests go through `egomem` and
its program, as a user's code does. Where one has to import an internal module, it says why.
"""

import runpy
import sys
from types import SimpleNamespace

import pytest
from PIL import Image

from tests.footage import START, scene, write_video


@pytest.fixture
def files(tmp_path, monkeypatch):
    """walk.mp4, its poses.csv and red.png, in the working folder."""
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "walk.mp4", 8, [("red", 2, 6)])
    (tmp_path / "poses.csv").write_text("time,x,y\n" + "".join(f"{at},{at},0\n" for at in range(9)))
    Image.fromarray(scene(0, [("red", 0, 0)], moving=False)).save(tmp_path / "red.png")


@pytest.fixture
def filled(memory, files):
    memory.ingest("walk.mp4", poses="poses.csv")
    memory.note("the red square is on the shelf", at=START)
    return memory


@pytest.fixture
def eventful(filled, tmp_path):
    """`filled`, with a taught thing and a taught place, and on the next day a gap that was kept out."""
    settings = tmp_path / "config/settings.toml"
    settings.parent.mkdir()
    settings.write_text('zone = "UTC"\nexclude.times = ["12:00-13:00"]')
    filled.ingest(write_video(tmp_path / "noon.mp4", 6, [("red", 0, 2)]), start="2024-07-02T11:59:56Z")
    filled.teach("lunch", "red.png")
    filled.teach("den", place=True, at="2024-07-02T11:59:57Z")
    return filled


@pytest.fixture
def run(memory, monkeypatch, capsys):
    """Runs `python -m egomem` in this process, which is quicker, with the stand-in models."""

    def run(line):
        monkeypatch.setattr(sys, "argv", ["egomem", *line.split()])
        with pytest.raises(SystemExit) as ended:
            runpy.run_module("egomem", run_name="__main__")
        stdout, stderr = capsys.readouterr()
        return SimpleNamespace(status=ended.value.code or 0, stdout=stdout, stderr=stderr)

    return run
