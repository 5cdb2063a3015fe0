import json
import shutil
import stat
import struct
from datetime import UTC, datetime, timedelta

import lance
import numpy as np
import pytest

from egomem import InputError, Memory, StoreError
from egomem.ingest import grouping
from egomem.store import erasing, upkeep
from tests.footage import START, write_video

SECRET_BOX = (0.61, 0.13, 0.93, 0.47)


def all_bytes(memory):
    return b"".join(
        path.read_bytes() + path.name.encode() for path in memory.path.rglob("*") if path.is_file()
    )


def column(memory, table, name, where):
    return (
        lance.dataset(memory.path / f"tables/{table}.lance").to_table([name], filter=where)[name].to_pylist()
    )


@pytest.fixture
def card(memory, tmp_path):
    tags = {"creation_time": START.isoformat(), "location": "+48.1234+011.5678/"}
    write_video(
        tmp_path / "card/private-visit.mp4", 20, [("red", 2, 4), ("blue", 10, 14, SECRET_BOX)], tags=tags
    )
    write_video(
        tmp_path / "card/other.mp4", 8, [("green", 1, 2)], tags={"creation_time": "2024-07-02T10:00:00Z"}
    )
    memory.ingest(tmp_path / "card")
    return tmp_path / "card"


@pytest.mark.parametrize("whole", [True, False])
def test_forgotten_bytes_are_gone_from_the_folder(memory, card, whole):
    where = f"recording_id = '{memory.recordings()[0].id}' AND offset_s = 12"
    sighting = memory.ask("blue square").sightings[0]
    secrets = [column(memory, "frames", "webp", where)[0][20:-4], sighting.image.read_bytes()]
    secrets += [np.float32(sighting.box).tobytes()]
    secrets += [b"private-visit", struct.pack("<d", 48.1234)] if whole else []
    assert all(secret in all_bytes(memory) for secret in secrets)
    if whole:
        memory.forget(card / "private-visit.mp4")
    else:
        memory.forget(after=START + timedelta(seconds=8), before=START + timedelta(seconds=16))
    assert not any(secret in all_bytes(memory) for secret in secrets)
    assert memory.ask("blue square").status == "not_seen"
    assert memory.ask("red square").status == ("not_seen" if whole else "seen")
    assert memory.ask("green square").status == "seen" and memory.health().problems == ()

    assert memory.ingest(card).left_out == whole
    assert memory.ask("blue square").status == "not_seen"
    memory.ingest(card, again=True)
    assert memory.ask("blue square").status == "seen"
    assert [each.frames for each in memory.recordings()] == [20, 8]


@pytest.mark.parametrize("interrupted", [False, True])
def test_an_object_that_crosses_a_forgotten_range_keeps_nothing_from_it(
    memory, tmp_path, monkeypatch, interrupted
):
    memory.ingest(
        write_video(
            tmp_path / "a.mp4", 12, [("blue", 2, 3.5, SECRET_BOX), ("blue", 4, 9, (0.2, 0.3, 0.4, 0.6))]
        )
    )
    before = memory.ask("blue square").sightings[0]
    where = f"id = {int(before.object_id, 16)}"
    assert column(memory, "objects", "offset_s", where) == [2]
    secrets = [np.float32(column(memory, "objects", "box", where)).tobytes(), before.closeup.read_bytes()]
    secrets += [np.float16(column(memory, "objects", "scene", where)).tobytes()]
    assert all(secret in all_bytes(memory) for secret in secrets)

    with monkeypatch.context() as patch:
        if interrupted:
            patch.setattr(Memory, "_backfill", lambda memory: None)
        memory.forget(after=START + timedelta(seconds=1), before=START + timedelta(seconds=3.5))
    assert not any(secret in all_bytes(memory) for secret in secrets)
    (after,) = memory.ask("blue square").sightings
    assert (after.object_id, after.start_s, after.offset_s) == (before.object_id, 4, 9)
    assert column(memory, "objects", "offset_s", where) == [4] and memory.health().problems == ()


def test_forgetting_replaces_the_indexes(memory, tmp_path, monkeypatch):
    monkeypatch.setattr(grouping, "LIFESPAN_S", 0.5)  # so that every view is an object
    monkeypatch.setattr(upkeep, "MIN_INDEXED_OBJECTS", 300)
    monkeypatch.setattr(upkeep, "MAX_SMALL_FILES", 0)
    memory.ingest(write_video(tmp_path / "a.mp4", 200, [("red", 0, 180), ("blue", 190, 195)], size=(160, 90)))
    before = set(memory.path.glob("tables/*/_indices/*/*"))
    memory.forget(after=START + timedelta(seconds=185))
    after = set(memory.path.glob("tables/*/_indices/*/*"))
    assert before and after and not before & after
    assert memory.ask("red square").sightings[0].offset_s == 180


def test_an_interrupted_erasure_is_finished_by_the_next_writer(memory, card, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(erasing, "finish_erasing", lambda store: None)
        patch.setattr(Memory, "_backfill", lambda memory: None)
        memory.forget("private-visit.mp4")
    assert b"private-visit" in all_bytes(memory) and "erasure" in memory.health().problems[0]
    memory.ingest(card)
    assert b"private-visit" not in all_bytes(memory) and memory.health().problems == ()


def test_forget_says_what_will_go_and_asks_first(memory, card, egomem):
    for reply, status in ("n\n", 1), ("", 2):
        result = egomem("forget", "--older-than", "30d", input=reply)
        assert (result.returncode, len(memory.recordings())) == (status, 2)
        assert "private-visit.mp4: all 0:20" in result.stdout
    assert egomem("forget", "--before", "2024-07-02", input="y\n").returncode == 0
    assert [each.source.name for each in memory.recordings()] == ["other.mp4"]


@pytest.mark.parametrize("name", [None, "", "nothing.mp4", "x' OR '1'='1"])
def test_forget_erases_nothing_it_was_not_told_to(memory, card, name):
    with pytest.raises(InputError):
        memory.forget(name)
    assert len(memory.recordings()) == 2


def test_retention_by_days(memory, card, tmp_path):
    memory.retain(days=7)
    assert len(memory.recordings()) == 2
    report = memory.ingest(write_video(tmp_path / "new.mp4"), start=datetime.now(UTC) - timedelta(days=6))
    assert (len(report.expired.spans), [each.source.name for each in memory.recordings()]) == (2, ["new.mp4"])


def test_retention_by_size_erases_the_oldest(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "old.mp4", 150, [("red", 0, 150)]))
    limit = memory.health().memory_bytes
    memory.retain(gigabytes=limit / 1e9)
    memory.ingest(write_video(tmp_path / "new.mp4", 60, [("blue", 0, 60)]), start=START + timedelta(days=1))
    old, new = memory.recordings()
    assert memory.health().memory_bytes <= limit
    assert new.frames == 60 and 0 < old.frames < 150 and old.erased_s[0][0] == 0


def test_a_memory_is_private_and_can_be_moved(memory, card, tmp_path):
    assert stat.S_IMODE(memory.path.stat().st_mode) == 0o700
    moved = Memory(shutil.move(memory.path, tmp_path / "else where #1 100%"))
    assert moved.ask("red square").sightings[0].image.is_relative_to(moved.path)
    assert moved.forget("other.mp4") and moved.health().problems == ()


def test_a_newer_format_is_refused(memory, card):
    (memory.path / "memory.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(StoreError, match="Upgrade egomem"):
        Memory()


def test_doctor_reports_damage(memory, card, egomem):
    assert "Damage   none found" in egomem("doctor").stdout
    max(memory.path.glob("tables/frames.lance/data/*"), key=lambda path: path.stat().st_size).write_bytes(
        b"x"
    )
    result = egomem("doctor")
    assert result.returncode == 2 and "private-visit.mp4" in result.stdout
    asked = egomem("ask", "red square")
    assert asked.returncode == 2 and "egomem doctor" in asked.stderr and "Traceback" not in asked.stderr


def test_a_question_finishes_an_interrupted_erasure_and_shows_nothing_of_it(memory, card, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(erasing, "finish_erasing", lambda store: None)
        patch.setattr(Memory, "_backfill", lambda memory: None)
        memory.forget(after=START + timedelta(seconds=9), before=START + timedelta(seconds=12))
    (sighting,) = memory.ask("blue square").sightings
    assert (sighting.start_s, sighting.end_s, memory.health().problems) == (13, 14, ())


def test_a_sighting_does_not_reach_across_a_forgotten_range(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 40, [("red", 2, 36)], fps=1, gop=1))
    memory.forget(after=START + timedelta(seconds=10), before=START + timedelta(seconds=30))
    assert [(each.start_s, each.end_s) for each in memory.ask("red square").sightings] == [(31, 36), (2, 9)]
