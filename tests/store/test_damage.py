"""One file of a memory is lost, or the memory cannot be written."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from egomem import Memory, StoreError
from egomem.ingest import grouping
from egomem.search import answer
from egomem.store import tidying
from tests.conftest import ROOT
from tests.footage import START, scene, write_video


@pytest.fixture
def card(memory, tmp_path):
    """Each recording and each note has files of its own."""
    memory.ingest(write_video(tmp_path / "card/early.mp4", 6, [("red", 1, 4)]))
    memory.ingest(write_video(tmp_path / "card/late.mp4", 9, [("blue", 2, 7)]), start="2024-07-02T10:00Z")
    memory.retime("late.mp4", shift="1h")
    memory.note("the passport is in the safe", at=START)
    memory.note("the charger is in the car", at=START)
    return tmp_path / "card"


def newest(memory, pattern):
    return max(memory.path.glob(pattern), key=lambda path: path.stat().st_mtime_ns)


def truncate(path):
    os.truncate(path, path.stat().st_size // 2)


def seen(memory):
    answers = {colour: memory.ask(f"{colour} square") for colour in ("red", "blue")}
    return {colour: each.sightings[0].time for colour, each in answers.items() if each.status == "seen"}


@pytest.mark.parametrize("harm", [os.unlink, truncate])
@pytest.mark.parametrize(
    "pattern",
    [
        *(
            f"tables/{name}.lance/_versions/*.manifest"
            for name in ("recordings", "frames", "objects", "notes")
        ),
        *(f"tables/{name}.lance/data/*" for name in ("recordings", "objects", "views")),
    ],
)
def test_damage_stops_a_question_and_a_repair_needs_no_video(memory, card, pattern, harm):
    before, recordings = seen(memory), memory.recordings()
    shutil.rmtree(card)
    harm(newest(memory, pattern))
    with pytest.raises(StoreError, match="doctor --repair"):
        memory.ask("blue square")
    assert memory.health().problems
    health = memory.health(repair=True)
    assert health.problems == () and health.repairs and "Lost" not in " ".join(health.repairs)
    assert (seen(memory), memory.recordings(), len(memory.notes())) == (before, recordings, 2)


def test_lost_frames_are_named_and_come_back_with_their_file(memory, card, egomem):
    before = seen(memory)
    assert egomem("doctor").returncode == 0
    truncate(newest(memory, "tables/frames.lance/data/*"))
    asked, checked = egomem("ask", "blue square"), egomem("doctor")
    assert asked.returncode == 2 and "doctor --repair" in asked.stderr and "Traceback" not in asked.stderr
    assert checked.returncode == 2 and "late.mp4" in checked.stdout and "early.mp4" not in checked.stdout
    repaired = egomem("doctor", "--repair", "--json")
    assert repaired.returncode == 0
    assert (
        f"Lost: 9 of 9 frames of {card}/late.mp4. Ingest that file again."
        in json.loads(repaired.stdout)["repairs"]
    )
    assert list(seen(memory)) == ["red"] and not memory.ask("blue square").coverage.complete
    assert memory.ask("blue square", before="2024-07-02").coverage.complete
    memory.ingest(card)
    assert seen(memory) == before and memory.ask("blue square").coverage.complete


def test_a_file_with_a_hole_costs_only_the_frames_in_it(memory, tmp_path):
    memory.ingest(video := write_video(tmp_path / "a.mp4", 30, [("red", 0, 29)]))
    path = newest(memory, "tables/frames.lance/data/*")
    data = path.read_bytes()
    middle = data.index(b"RIFF", data.index(b"RIFF") + 5000)
    path.write_bytes(data[:middle] + bytes(20) + data[middle + 20 :])
    assert "1 of its 30 frames" in memory.health().problems[0]
    assert memory.health(repair=True).problems == () and memory.recordings()[0].frames == 29
    memory.ingest(video)
    assert memory.recordings()[0].frames == 30 and memory.health().problems == ()


def test_a_lost_note_is_counted(memory, card):
    newest(memory, "tables/notes.lance/data/*").unlink()
    assert "Lost: 1 of 2 notes" in memory.health(repair=True).repairs[0]
    assert [each.text for each in memory.notes()] == ["the passport is in the safe"]


def test_a_damaged_index_is_made_again(memory, tmp_path, monkeypatch):
    monkeypatch.setattr(grouping, "LIFESPAN_S", 0.5)  # so that every view is an object
    monkeypatch.setattr(tidying, "MIN_INDEXED_OBJECTS", 300)
    monkeypatch.setattr(tidying, "MAX_SMALL_FILES", 0)
    memory.ingest(write_video(tmp_path / "a.mp4", 170, [("red", 0, 160)], size=(160, 90)))
    for number in range(len(list(memory.path.glob("tables/*/_indices/*/*")))):
        truncate(sorted(memory.path.glob("tables/*/_indices/*/*"))[number])
        assert memory.health().problems and memory.health(repair=True).problems == ()
    assert memory.ask("red square").sightings[0].offset_s == 160


@pytest.mark.parametrize("copies", [1, 2])
def test_a_lost_stamp_is_restored(memory, card, copies):
    memory.retain(days=9000)
    for path in memory._store.stamp_copies[:copies]:
        path.unlink()
    assert "memory.json" in Memory().health().problems[0]
    health = Memory().health(repair=True)
    assert (health.problems, health.retention.days) == ((), 9000 if copies == 1 else None)
    assert len(seen(memory)) == 2


def test_a_sound_memory_has_no_damage_and_a_repair_loses_nothing(memory, card):
    memory.observe(scene(0, [("green", 0, 1)]))
    memory.forget(after="2024-07-01T10:00:02Z", before="2024-07-01T10:00:03Z")
    before, recordings = seen(memory), memory.recordings()
    health = memory.health(repair=True)
    assert (health.problems, health.repairs, seen(memory), memory.recordings()) == (
        (),
        (),
        before,
        recordings,
    )


def test_a_fault_of_ours_is_not_blamed_on_the_memory(memory, card, monkeypatch):
    monkeypatch.setattr(answer, "_searched", lambda *_: int("x"))
    with pytest.raises(ValueError, match="invalid literal"):
        memory.ask("red square")


@pytest.mark.skipif(sys.platform != "linux", reason="this uses Linux's permissions")
def test_a_read_only_memory_can_be_asked(memory, card, tmp_path):
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []

    def run(*arguments):
        command = [*as_user, sys.executable, "-m", "tests.standin", *arguments]
        environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
        return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)

    subprocess.run(["chmod", "-R", "a-w", memory.path], check=True)
    before = {path: path.stat().st_ctime_ns for path in memory.path.rglob("*")}
    asked = json.loads(run("ask", "red square", "--json").stdout)
    shown = [Path(asked["sightings"][0]["image"]), Path(asked["sheet"])]
    assert all(each.is_relative_to(tmp_path / "cache") and each.exists() for each in shown)
    assert [run(*each).returncode for each in (["recall", "passport"], ["doctor"], ["timeline"])] == [0, 0, 0]
    assert "read-only" in run("note", "milk").stderr
    assert before == {path: path.stat().st_ctime_ns for path in memory.path.rglob("*")}
    subprocess.run(["chmod", "-R", "u+w", memory.path], check=True)
    assert run("forget", "early.mp4", "--yes").returncode == 0 and not any(each.exists() for each in shown)
