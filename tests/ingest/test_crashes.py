"""Real processes, killed, starved of disk and run side by side."""

import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import lance
import pyarrow as pa
import pytest

from egomem import Memory
from egomem.ingest import pipeline
from egomem.store.damage.scanning import attempt
from egomem.store.folder import LANCE_OPTIONS
from egomem.workspace import Workspace
from tests.conftest import ROOT
from tests.footage import write_video
from tests.standin import standin_models

pytest.importorskip("resource", reason="these tests use POSIX signals and limits")

# Commits and tidying come far more often than they really do, so that kills land inside them.
PROGRAM = """
import runpy
from egomem.ingest import pipeline
from egomem.store import tidying
pipeline.BATCH_FRAMES, pipeline.MAX_COMMIT_FRAMES, tidying.MAX_SMALL_FILES = 3, 6, 8
runpy.run_module("tests.standin", run_name="__main__")
"""
SMALL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (22_000, 22_000))"


def start(card, preamble=""):
    command = [sys.executable, "-c", preamble + PROGRAM, "ingest", card]
    environment = os.environ | {"STANDIN_DELAY_S": "0.01"}
    return subprocess.Popen(command, cwd=ROOT, env=environment, stderr=subprocess.PIPE, text=True)


def stored(memory):
    return sum(recording.frames for recording in memory.recordings())


def wait_for_progress(memory, process):
    before = stored(memory)
    while stored(memory) == before and process.poll() is None:
        time.sleep(0.03)


def rows(memory):
    tables = (
        lance.dataset(memory.path / f"tables/{name}.lance")
        for name in ("frames", "objects", "views", "recordings")
    )
    timeless = (
        table.to_table([name for name in table.schema.names if name not in ("ingested", "checksum")])
        for table in tables
    )
    return [sorted(map(repr, table.to_pylist())) for table in timeless]


@pytest.fixture(scope="module")
def card(tmp_path_factory):
    folder = tmp_path_factory.mktemp("card")
    write_video(folder / "a.mp4", 100, [("red", 20, 80)], size=(160, 90))
    write_video(folder / "b.mkv", 50, [("red", 0, 9), ("blue", 40, 42)], gop=37, size=(160, 90))
    write_video(folder / "still.mp4", 100, [("green", 30, 70)], moving=False, size=(160, 90))
    return folder


@pytest.fixture(scope="module")
def unbroken(card, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Workspace, "models", standin_models)
        patch.setattr(pipeline, "BATCH_FRAMES", 3)
        memory = Memory(tmp_path_factory.mktemp("unbroken"))
        memory.ingest(card)
    return rows(memory)


def test_kills_lose_and_duplicate_nothing(memory, card, unbroken):
    moments, so_far = random.Random(0), 0
    for _ in range(8):
        process = start(card)
        wait_for_progress(memory, process)
        time.sleep(moments.uniform(0, 0.12))
        process.kill()
        assert process.wait() == -signal.SIGKILL
        assert stored(memory) > so_far and memory.health().problems == ()
        so_far = stored(memory)
    assert start(card).wait() == 0
    assert rows(memory) == unbroken


def test_ctrl_c_stops_cleanly_and_ask_works_during_an_ingest(memory, card, unbroken):
    process = start(card)
    wait_for_progress(memory, process)
    process.send_signal(signal.SIGINT)
    message = process.communicate()[1]
    assert "Stopped" in message and "Traceback" not in message
    process, answers = start(card), []
    while process.poll() is None:
        answers.append(memory.ask("red square"))
        time.sleep(0.5)
    assert not answers[0].coverage.complete and memory.ask("red square").sightings[0].offset_s == 80
    assert rows(memory) == unbroken


def test_a_ctrl_c_that_lance_catches_is_not_taken_for_damage(memory, card, monkeypatch, tmp_path):
    def interrupt(version):
        raise KeyboardInterrupt

    def interrupted_rows():
        yield pa.record_batch({"number": [1]})
        raise KeyboardInterrupt

    memory.ingest(card / "b.mkv")
    monkeypatch.setitem(LANCE_OPTIONS, "commit_lock", interrupt)
    with pytest.raises(KeyboardInterrupt):
        memory.ingest(card / "a.mp4")
    with pytest.raises(KeyboardInterrupt), attempt():
        lance.write_dataset(interrupted_rows(), tmp_path / "table", pa.schema({"number": pa.int64()}))


def test_a_full_disk_is_explained_and_the_ingest_resumes(memory, card, unbroken):
    process = start(card, SMALL_DISK)
    message = process.communicate()[1]
    assert (process.returncode, message.count("\n")) == (2, 1) and "the disk is full" in message
    assert stored(memory) and start(card).wait() == 0
    assert rows(memory) == unbroken


def test_two_ingests_at_once(memory, card, unbroken):
    processes = [start(card), start(card)]
    assert [process.wait() for process in processes] == [0, 0]
    assert rows(memory) == unbroken


def test_what_is_forgotten_during_an_ingest_stays_forgotten(memory, card):
    process = start(Path(card, "a.mp4"))
    wait_for_progress(memory, process)
    (recording,) = memory.recordings()
    memory.forget(after=recording.time_at(10), before=recording.time_at(90))
    assert process.wait() == 0
    assert stored(memory) == 19 and memory.health().problems == ()
