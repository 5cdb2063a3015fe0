import json
import os
import shutil
import stat
import struct
from datetime import UTC, datetime, timedelta

import lance
import numpy as np
import pytest
from PIL import Image

from egomem import InputError, Memory, StoreError, pictures
from egomem.ingest import grouping
from egomem.records import NOTE_DIMS, Batch, Note
from egomem.search import answer
from egomem.store import erasing, tidying
from egomem.workspace import Workspace
from tests.footage import START, scene, write_video
from tests.standin import COLOURS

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
            patch.setattr(Workspace, "catch_up", lambda workspace: None)
        memory.forget(after=START + timedelta(seconds=1), before=START + timedelta(seconds=3.5))
    assert not any(secret in all_bytes(memory) for secret in secrets)
    (after,) = memory.ask("blue square").sightings
    assert (after.object_id, after.start_s, after.offset_s) == (before.object_id, 4, 9)
    assert column(memory, "objects", "offset_s", where) == [4] and memory.health().problems == ()


def test_forgetting_takes_the_rows_out_of_the_indexes_and_trains_nothing(memory, tmp_path, monkeypatch):
    monkeypatch.setattr(grouping, "LIFESPAN_S", 0.5)  # so that every view is an object
    monkeypatch.setattr(tidying, "MIN_INDEXED_OBJECTS", 300)
    monkeypatch.setattr(tidying, "MAX_SMALL_FILES", 0)
    memory.ingest(write_video(tmp_path / "a.mp4", 200, [("red", 0, 180), ("blue", 190, 195)], size=(160, 90)))
    before = set(memory.path.glob("tables/*/_indices/*/*"))
    monkeypatch.setattr(lance.LanceDataset, "create_index", None)
    memory.forget(after=START + timedelta(seconds=185))
    after = set(memory.path.glob("tables/*/_indices/*/*"))
    assert before and after and not before & after
    objects = lance.dataset(memory.path / "tables/objects.lance")
    (index,) = objects.stats.index_stats("scene_idx")["indices"]
    assert sum(each["size"] for each in index["partitions"]) == objects.count_rows()
    assert memory.ask("red square").sightings[0].offset_s == 180


def cut_short(memory, monkeypatch, step, *arguments, **options):
    def die(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(erasing, step, die)
        memory.forget(*arguments, **options)


@pytest.mark.parametrize("step", ["_hide", "emptied", "remove_deleted_rows"])
def test_an_interrupted_erasure_shows_nothing_and_is_finished(memory, card, monkeypatch, step):
    memory.note("the spare key is under the mat", at=START)
    cut_short(memory, monkeypatch, step, before=START + timedelta(hours=1))
    assert b"private-visit" in all_bytes(memory) and "erasure" in memory.health().problems[0]
    assert [each.source.name for each in Memory().recordings()] == ["other.mp4"] and memory.notes() == []
    memory.ingest(card)
    assert b"private-visit" not in all_bytes(memory) and b"under the mat" not in all_bytes(memory)
    assert memory.health().problems == ()


def test_a_question_that_an_erasure_overtakes_shows_nothing_of_it(memory, card, monkeypatch):
    described, shown = answer._described, []

    def overtaken(*arguments):
        sightings = described(*arguments)
        if not shown:
            shown.extend(each.image.read_bytes() for each in sightings.values())
            Memory().forget("private-visit.mp4")
            memory._store.answers.save_picture("late", pictures.decode(shown[0]))
        return sightings

    monkeypatch.setattr(answer, "_described", overtaken)
    assert memory.ask("blue square").status == "not_seen"
    assert shown and not list(memory.path.glob("answers/late*"))


def test_old_versions_go_though_the_clock_went_back(memory, card):
    (memory.path / "tables/frames.lance/data/.tmp1234").write_bytes(b"private-visit")
    next_year = datetime.now(UTC).timestamp() + 365 * 86400
    for path in memory.path.rglob("*"):
        os.utime(path, (next_year, next_year))
    memory.forget("private-visit.mp4")
    assert b"private-visit" not in all_bytes(memory)
    assert len(list(memory.path.glob("tables/frames.lance/_versions/*.manifest"))) == 1


def test_again_keeps_the_clock_and_the_notes_of_a_partly_forgotten_recording(memory, card):
    (recording,) = memory.retime("private-visit.mp4", shift="-2h")
    spoken = Note("0a", "mind the step", recording.start, recording_id=recording.id, offset_s=3.0, end_s=4.0)
    memory._store.append(recording, Batch(speech=[(spoken, np.ones(NOTE_DIMS, np.float32))]))
    for _ in range(2):
        memory.forget(after=recording.time_at(8), before=recording.time_at(12))
        memory.forget(before=recording.time_at(1))
        memory.ingest(card, again=True)
        again = memory.recordings()[0]
        assert (again.start, again.frames, again.complete, again.gps) == (
            recording.start,
            20,
            True,
            recording.gps,
        )
        assert [each.text for each in memory.notes()] == ["mind the step"]
        assert [(each.start_s, each.end_s) for each in memory.ask("blue square").sightings] == [(10, 14)]
        ids = column(memory, "objects", "id", None)
        assert len(ids) == len(set(ids)) and memory.health().problems == ()


def test_one_photo_of_a_folder_can_be_forgotten(memory, tmp_path):
    (tmp_path / "album").mkdir()
    for number, colour in enumerate(COLOURS):
        Image.fromarray(scene(0, [(colour, 0, 1)])).save(tmp_path / f"album/{number}.png")
    memory.ingest(tmp_path / "album")
    for number, left in (1, ["red", "blue", "yellow"]), (2, ["red", "yellow"]):
        assert len(memory.forget(tmp_path / f"album/{number}.png").spans) == 1
        assert not memory.forget(tmp_path / f"album/{number}.png")
        memory.ingest(tmp_path / "album")
        assert [colour for colour in COLOURS if memory.ask(f"{colour} square").status == "seen"] == left


def test_the_confirmation_spells_out_the_age(card, egomem):
    assert "older than 6 minutes" in egomem("forget", "--older-than", "6m", input="n\n").stdout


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


def test_a_memory_is_private_and_can_be_moved(memory, card, tmp_path):
    assert stat.S_IMODE(memory.path.stat().st_mode) == 0o700
    moved = Memory(shutil.move(memory.path, tmp_path / "else where #1 100%"))
    assert moved.ask("red square").sightings[0].image.is_relative_to(moved.path)
    assert moved.forget("other.mp4") and moved.health().problems == ()


def test_a_newer_format_is_refused(memory, card):
    (memory.path / "memory.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(StoreError, match="Upgrade egomem"):
        Memory()


def test_a_question_finishes_an_interrupted_erasure_and_shows_nothing_of_it(memory, card, monkeypatch):
    cut_short(
        memory, monkeypatch, "_hide", after=START + timedelta(seconds=9), before=START + timedelta(seconds=12)
    )
    (sighting,) = memory.ask("blue square").sightings
    assert (sighting.start_s, sighting.end_s, memory.health().problems) == (13, 14, ())


def test_a_sighting_does_not_reach_across_a_forgotten_range(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 40, [("red", 2, 36)], fps=1, gop=1))
    memory.forget(after=START + timedelta(seconds=10), before=START + timedelta(seconds=30))
    assert [(each.start_s, each.end_s) for each in memory.ask("red square").sightings] == [(31, 36), (2, 9)]
