"""From format 1 to this one, interrupted in every way. tests/real/test_migrated.py asks the result."""

import json
import random
import shutil
import subprocess
import sys
import time
from dataclasses import asdict
from datetime import datetime

import lance
import pytest

from egomem import Memory, Progress
from egomem.ingest import describing_again
from egomem.models.catalog import default_names
from egomem.store.folder import Folder
from tests.conftest import ROOT
from tests.footage import write_video

pytest.importorskip("resource", reason="these tests use POSIX signals and limits")

WALK = "d37ae0a22256"
PROGRAM = """
import runpy, lancedb
from egomem.ingest import describing_again
describing_again.BATCH_FRAMES = 3
print(flush=True)
runpy.run_module("tests.standin", run_name="__main__")
"""
SMALL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9_000, 9_000))"


class Watching(Progress):
    def __init__(self):
        self.messages, self.tasks = [], []

    def message(self, text):
        self.messages.append(text)

    def task(self, label, total, unit):
        self.tasks.append((label, total))
        return super().task(label, total, unit)


def start(folder, preamble=""):
    command = [sys.executable, "-c", preamble + PROGRAM, "ask", "red square", "--memory", folder]
    process = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    process.stdout.readline()
    return process


def rows(folder, name):
    return lance.dataset(folder / f"tables/{name}.lance").to_table().to_pylist()


EMPTY_AFTER_MIGRATION = (
    *("private_s", "unread_s", "unheard_s", "undescribed_s", "written_bytes", "written_id"),
    *("has_holes", "is_thinned", "has_orphans", "is_replaced"),
)


def everything(folder):
    """Without the vectors, and the columns that later formats add. Objects get other ids each time."""
    tables = {path.name: rows(folder, path.stem) for path in folder.glob("tables/*")}
    for row in tables["recordings.lance"]:
        for column in "ingested", "checksum":
            row.pop(column, None)
        for column in EMPTY_AFTER_MIGRATION:
            assert not row.pop(column, None)
    kept = {
        "frames.lance": ("recording_id", "offset_s", "webp", "gps", "pose"),
        "views.lance": ("recording_id", "offset_s", "boxes"),
        "names.lance": ("key", "name", "kind", "webp", "box"),
        "rejections.lance": ("recording_id", "offset_s", "key", "start_s", "end_s", "box"),
    }
    for name in kept.keys() & tables.keys():
        tables[name] = [[row[column] for column in kept[name]] for row in tables[name]]
    for name in {"objects.lance", "members.lance"} & tables.keys():
        tables[name] = [bool(tables[name])]
    return {name: sorted(map(repr, table)) for name, table in tables.items()}


def stamp(folder):
    return json.loads((folder / "memory.json").read_text())


@pytest.fixture
def unbroken(memory, format1, tmp_path, monkeypatch):
    monkeypatch.setattr(describing_again, "BATCH_FRAMES", 3)
    folder = shutil.copytree(format1, tmp_path / "unbroken")
    Memory(folder).ask("red square")
    return everything(folder)


def test_a_question_migrates_with_progress_and_keeps_every_other_row(memory, format1):
    before, old_stamp, progress = everything(format1), stamp(format1), Watching()
    Memory(format1, progress=progress).ask("red square")
    after = everything(format1)
    assert stamp(format1) == old_stamp | {"format": 4, "models": asdict(default_names())}
    assert progress.tasks == [("Upgrading", 44)] and any("once" in each for each in progress.messages)
    del before["regions.lance"]
    assert after.pop("objects.lance") == after.pop("members.lance") == ["True"]
    assert len(after.pop("views.lance")) == 44
    assert after == before | {"steps.lance": []}
    assert Memory(format1).health().problems == ()


def test_a_question_about_one_time_upgrades_only_that(memory, format1):
    Memory(format1).ask("red square", after="2025-06-14T00:00+02:00")
    assert {row["recording_id"] for row in rows(format1, "views")} == {WALK}
    assert Memory(format1).health().problems == ()


def test_kills_lose_and_duplicate_nothing(format1, unbroken):
    moments = random.Random(0)
    for longest_s in 0.1, 0.2, 0.3, 0.5, 0.7, 1.0, 1.0, 1.5:
        with start(format1) as process:
            time.sleep(moments.uniform(longest_s / 2, longest_s))
            process.kill()
        assert Memory(format1).health().problems == ()
    Memory(format1).ask("red square")
    assert everything(format1) == unbroken


@pytest.mark.parametrize("reached", [2, 3, 4])
def test_a_kill_between_two_steps_is_no_damage(format1, unbroken, monkeypatch, reached):
    write_stamp = Folder.write_stamp

    def write_and_die(folder, new):
        write_stamp(folder, new)
        if new["format"] == reached:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Folder, "write_stamp", write_and_die)
        Memory(format1).ask("red square")
    assert Memory(format1).health().problems == ()
    Memory(format1).ask("red square")
    assert everything(format1) == unbroken


def test_a_full_disk_is_explained_and_the_migration_resumes(format1, unbroken):
    process = start(format1, SMALL_DISK)
    message = process.communicate()[1]
    assert process.returncode == 2 and "the disk is full" in message and "Traceback" not in message
    Memory(format1).ask("red square")
    assert everything(format1) == unbroken


def test_what_is_forgotten_before_the_upgrade_is_in_no_old_region_and_no_new_object(memory, format1):
    released = Memory(format1)
    released.forget(
        after="2025-06-14T18:30:00+02:00", before=datetime.fromisoformat("2025-06-14T18:30:10+02:00")
    )
    assert not (format1 / "tables/regions.lance").exists()
    released.ask("red square")
    assert min(min(row["pooled_s"]) for row in rows(format1, "objects") if row["recording_id"] == WALK) == 11
    assert released.health().problems == ()


def test_the_size_rule_erases_nothing_for_the_room_that_an_upgrade_takes(memory, format1, tmp_path):
    released = Memory(format1)
    released.retain(gigabytes=released.health().memory_bytes / 1e9)
    assert not released.ingest(write_video(tmp_path / "new.mp4")).expired
