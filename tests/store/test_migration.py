"""Format 1 to format 2, interrupted in every way. tests/real/test_migrated.py asks the result questions."""

import json
import random
import shutil
import subprocess
import sys
import time
from datetime import datetime

import lance
import pytest

from egomem import Memory, Progress
from egomem.ingest import missing_objects
from tests.conftest import ROOT
from tests.footage import write_video

pytest.importorskip("resource", reason="these tests use POSIX signals and limits")

WALK = "d37ae0a22256"
PROGRAM = """
import runpy, lancedb
from egomem.ingest import missing_objects
missing_objects.BATCH_FRAMES = 3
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
    *("private_s", "unread_s", "unheard_s", "ungrouped_from_s", "written_bytes", "written_id"),
    *("has_holes", "is_thinned", "has_orphans", "is_replaced"),
)


def everything(folder):
    """Without the columns that later formats add, one of which holds the time of the migration."""
    tables = {path.name: rows(folder, path.stem) for path in folder.glob("tables/*")}
    for row in tables["recordings.lance"]:
        for column in "ingested", "checksum":
            row.pop(column, None)
        for column in EMPTY_AFTER_MIGRATION:
            assert not row.pop(column, None)
    for row in tables["names.lance"]:
        for column in row.keys() - {"key", "name", "kind", "webp", "box", "scene"}:
            del row[column]
    for row in tables["rejections.lance"]:
        for column in row.keys() & {"id", "time", "words", "object_id", "is_not_mine"}:
            del row[column]
    return {name: sorted(map(repr, table)) for name, table in tables.items()}


def stamp(folder):
    return json.loads((folder / "memory.json").read_text())


@pytest.fixture
def unbroken(memory, format1, tmp_path, monkeypatch):
    monkeypatch.setattr(missing_objects, "BATCH_FRAMES", 3)
    folder = shutil.copytree(format1, tmp_path / "unbroken")
    Memory(folder).ask("red square")
    return everything(folder)


def test_a_question_migrates_with_progress_and_keeps_every_other_row(memory, format1):
    before, old_stamp, progress = everything(format1), stamp(format1), Watching()
    Memory(format1, progress=progress).ask("red square")
    after = everything(format1)
    assert stamp(format1) == old_stamp | {"format": 3}
    assert progress.tasks == [("Upgrading", 48)] and "once" in progress.messages[0]
    del before["regions.lance"]
    assert after.pop("objects.lance") and len(after.pop("views.lance")) == 44
    assert after.pop("members.lance")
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


def test_a_full_disk_is_explained_and_the_migration_resumes(format1, unbroken):
    process = start(format1, SMALL_DISK)
    message = process.communicate()[1]
    assert process.returncode == 2 and "the disk is full" in message and "Traceback" not in message
    Memory(format1).ask("red square")
    assert everything(format1) == unbroken


def test_what_is_forgotten_before_the_upgrade_takes_its_old_regions_with_it(memory, format1):
    released = Memory(format1)
    released.forget(
        after="2025-06-14T18:30:00+02:00", before=datetime.fromisoformat("2025-06-14T18:30:10+02:00")
    )
    assert min(row["offset_s"] for row in rows(format1, "regions") if row["recording_id"] == WALK) == 11
    released.ask("red square")
    assert min(row["offset_s"] for row in rows(format1, "objects") if row["recording_id"] == WALK) == 11
    assert released.health().problems == ()


def test_the_size_rule_erases_nothing_for_the_room_that_an_upgrade_takes(memory, format1, tmp_path):
    released = Memory(format1)
    released.retain(gigabytes=released.health().memory_bytes / 1e9)
    assert not released.ingest(write_video(tmp_path / "new.mp4")).expired
