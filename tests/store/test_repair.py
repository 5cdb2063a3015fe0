"""A repair destroys nothing, brings nothing back, and reports truly."""

import errno
import shutil
import struct
import sys
import zipfile
from pathlib import Path

import lance
import pyarrow as pa
import pytest
from PIL import Image

from egomem import InputError, Memory, StoreError
from egomem.store import Folder, erasing
from egomem.system import files
from tests.footage import START, scene, write_video
from tests.store.test_damage import card, newest, seen, truncate  # noqa: F401


def change_id(memory, table, character):
    """Of the later recording, once, in the newest file of a table."""
    path, old = newest(memory, f"tables/{table}.lance/data/*"), memory.recordings()[-1].id
    new = old[:4] + (character if old[4] != character else "1") + old[5:]
    data = path.read_bytes()
    assert old.encode() in data
    path.write_bytes(data.replace(old.encode(), new.encode(), 1))


def repaired(memory):
    health = memory.health(repair=True)
    assert health.problems == ()
    return " ".join(health.repairs)


def teach(memory, name, colour="green", **options):
    Image.fromarray(scene(0, [(colour, 0, 1)])).save(photo := memory.path.parent / f"{colour}.png")
    memory.teach(name, photo, **options)


@pytest.mark.parametrize("character", "0z'")
@pytest.mark.parametrize("table", ["recordings", "frames", "views", "objects"])
def test_a_changed_id_costs_nothing(memory, card, table, character):  # noqa: F811
    before, recordings = seen(memory), memory.recordings()
    shutil.rmtree(card)
    change_id(memory, table, character)
    assert memory.health().problems
    assert "Lost" not in repaired(memory)
    assert (seen(memory), memory.recordings(), len(memory.notes())) == (before, recordings, 2)


def test_a_changed_id_is_no_reason_to_say_not_seen(memory, card):  # noqa: F811
    change_id(memory, "recordings", "0")
    with pytest.raises(StoreError, match="doctor --repair"):
        memory.ask("blue square")


@pytest.mark.parametrize("then", ["discard", "forget"])
def test_what_cannot_be_used_is_set_aside_until_the_user_says(memory, card, egomem, then):  # noqa: F811
    frames = lance.dataset(memory.path / "tables/frames.lance")
    frames.update({"recording_id": "'nobody'"}, f"recording_id = '{memory.recordings()[-1].id}'")
    truncate(damaged := newest(memory, "tables/notes.lance/data/*"))
    remains = damaged.read_bytes()
    assert "doctor --discard" in repaired(memory)
    (rows,), (file,) = (list(memory.path.glob(f"set-aside/{name}-*")) for name in ("frames", "notes"))
    assert len(pa.ipc.open_file(rows).read_all()) == 9 and file.read_bytes() == remains
    assert repaired(memory) == "" and rows.exists()
    arguments = ["doctor", "--discard"] if then == "discard" else ["forget", "late.mp4", "--yes"]
    assert egomem(*arguments).returncode == 0 and not rows.parent.exists()


def test_a_table_that_is_gone_is_reported_as_lost(memory, card):  # noqa: F811
    shutil.rmtree(memory.path / "tables/notes.lance")
    assert "Lost: all notes" in repaired(memory)


def test_a_damaged_taught_photo_is_found_and_named(memory, card):  # noqa: F811
    teach(memory, "my lunch", "yellow")
    teach(memory, "my cap")
    path = newest(memory, "tables/names.lance/data/*")
    path.write_bytes(path.read_bytes().replace(b"WEBPVP8", b"WEBX???"))
    assert "photo of a taught" in memory.health().problems[0]
    assert 'Lost: a photo of "cap"' in repaired(memory)
    assert [each.name for each in memory.names()] == ["lunch"] and memory.things()


def test_a_pause_that_was_lost_is_named(memory, card):  # noqa: F811
    memory.pause()
    memory._store.stamp_copies[0].unlink()
    assert "pause" not in repaired(Memory()) and memory._store.pauses()
    for path in memory._store.stamp_copies:
        path.unlink()
    assert "Any pause has ended" in repaired(Memory())


@pytest.mark.parametrize("pattern", ["data/*", "_versions/*.manifest", "_deletions/*"])
def test_a_forgotten_note_does_not_return_with_an_older_file(memory, card, monkeypatch, pattern):  # noqa: F811
    memory.note("the spare key is under the mat", at=START)
    erasing.remove_deleted_rows(memory._store)
    lance.dataset(memory.path / "tables/notes.lance").optimize.compact_files()
    memory.note("the wine is in the cellar", at=START)
    secret = next(each for each in memory.notes() if "mat" in each.text)
    with monkeypatch.context() as patch:
        patch.setattr(erasing, "purge", lambda store: None)
        memory.forget(note=secret.id)
    truncate(newest(memory, f"tables/notes.lance/{pattern}"))
    said, left = repaired(memory), [each.text for each in memory.notes()]
    assert secret.text not in left and len(left) == (2 if pattern == "data/*" else 3)
    assert ("Lost: 1 of 3 notes" in said) == (pattern == "data/*")
    assert not any(b"under the mat" in each.read_bytes() for each in memory.path.rglob("*") if each.is_file())


@pytest.mark.parametrize("table", ["names", "rejections"])
def test_what_was_undone_stays_undone(memory, card, table):  # noqa: F811
    teach(memory, "my lunch")
    memory.reject(memory.ask("red square").sightings[0].object_id)
    memory.undo(), memory.undo()
    truncate(newest(memory, f"tables/{table}.lance/_versions/*.manifest"))
    assert repaired(memory) and memory.corrections() == []


def test_a_thing_and_a_place_of_one_name_are_forgotten_apart(memory):
    teach(memory, "my work")
    teach(memory, "work", "blue", place=True)
    with pytest.raises(InputError, match="--kind"):
        memory.forget(name="work")
    memory.forget(name="my work")
    assert [each.kind for each in memory.names()] == ["place"]
    teach(memory, "my work")
    memory.forget(name="work", kind="place")
    assert [each.kind for each in memory.names()] == ["thing"]


@pytest.mark.parametrize(
    ("platform", "error", "cause"),
    [
        ("darwin", OSError("LanceError(IO): Operation not permitted (os error 1)"), "Full Disk Access"),
        ("win32", PermissionError(13, "it is being used by another process"), "another program holds"),
        ("linux", OSError(errno.EMFILE, "Too many open files"), "open files"),
    ],
)
def test_a_refusal_by_the_system_is_no_damage(memory, card, monkeypatch, platform, error, cause):  # noqa: F811
    def refuse(*_):
        raise error

    monkeypatch.setattr(Folder, "open_table", refuse)
    monkeypatch.setattr("egomem.system.access.sys", type("sys", (), vars(sys) | {"platform": platform}))
    for job in memory.notes, memory.health, lambda: memory.health(repair=True):
        with pytest.raises(StoreError, match=cause) as raised:
            job()
        assert "--repair" not in str(raised.value)
    assert not memory._store.repairing.exists()


def test_windows_is_given_time_to_let_go_of_a_file(tmp_path, monkeypatch):
    replace, refusals = Path.replace, [PermissionError()] * 2

    def held_twice(path, target):
        if refusals:
            raise refusals.pop()
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", held_twice)
    monkeypatch.setattr(files, "sys", type("sys", (), {"platform": "win32"}))
    files.write_durably(tmp_path / "a", b"new")
    assert (tmp_path / "a").read_bytes() == b"new"


def test_a_backup_without_its_stamp_warns_and_can_be_restored(memory, card, tmp_path, egomem):  # noqa: F811
    (memory.path / "memory.json").unlink()
    assert "is damaged" in egomem("backup", tmp_path / "a.zip").stderr
    (restored := Memory(tmp_path / "new")).restore(tmp_path / "a.zip")
    assert restored.recordings() == memory.recordings() and restored.health().problems == ()


def test_a_damaged_memory_can_be_backed_up_with_a_warning(memory, card, tmp_path, egomem):  # noqa: F811
    assert egomem("backup", tmp_path / "sound.zip").stderr == ""
    truncate(newest(memory, "tables/frames.lance/data/*"))
    (memory.path / "repairing").write_text("{}")
    result = egomem("backup", tmp_path / "a.zip")
    assert result.returncode == 0 and "Keep your older backups" in result.stderr


def test_a_backup_leaves_nothing_hidden(memory, card, tmp_path, monkeypatch):  # noqa: F811
    write, meanwhile = zipfile.ZipFile.write, set()

    def watching(archive, *names):
        meanwhile.update(each.name for each in (tmp_path / "backups").iterdir())
        write(archive, *names)

    (tmp_path / "backups").mkdir()
    (tmp_path / "backups/a.zip.unfinished").write_text("left by a kill")
    monkeypatch.setattr(zipfile.ZipFile, "write", watching)
    memory.backup(tmp_path / "backups/a.zip")
    assert meanwhile == {"a.zip.unfinished"}
    assert [each.name for each in (tmp_path / "backups").iterdir()] == ["a.zip"]


def test_a_restore_keeps_its_folder_which_may_be_a_mount_point(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4"))
    memory.backup(tmp_path / "a.zip")
    (tmp_path / "drive/lost+found").mkdir(parents=True)
    inode = (tmp_path / "drive").stat().st_ino
    (restored := Memory(tmp_path / "drive")).restore(tmp_path / "a.zip")
    assert (tmp_path / "drive").stat().st_ino == inode and restored.health().problems == ()
    assert restored.recordings() == memory.recordings()


def test_a_frame_whose_id_is_damaged_is_forgotten_with_the_rest(memory, card):  # noqa: F811
    change_id(memory, "frames", "z")
    memory.forget("late.mp4")
    assert lance.dataset(memory.path / "tables/frames.lance").count_rows() == 6


def test_a_changed_bit_in_a_forgotten_range_costs_nothing(memory, card):  # noqa: F811
    memory.forget(after="2024-07-01T10:00:02Z", before="2024-07-01T10:00:03.25Z")
    recordings = memory.recordings()
    for path in memory.path.glob("tables/recordings.lance/data/*"):
        path.write_bytes(path.read_bytes().replace(struct.pack("<d", 3.25), struct.pack("<d", 3.25 * 2**16)))
    with pytest.raises(StoreError, match="doctor --repair"):
        memory.forget(after="2024-07-01T10:00:00Z", before="2024-07-01T10:00:00Z")
    assert "Lost" not in repaired(memory) and memory.recordings() == recordings


def test_a_file_of_the_system_among_the_spare_copies_is_no_damage(memory, card):  # noqa: F811
    (memory.path / f"spare/._{memory.recordings()[0].id}.arrow").write_bytes(bytes(4096))
    assert len(seen(memory)) == 2 and memory.health().problems == ()


def test_what_is_set_aside_costs_no_footage(memory, card):  # noqa: F811
    memory.retain(gigabytes=2 * files.size_of(memory.path) / 1e9)
    (memory.path / "set-aside").mkdir()
    (memory.path / "set-aside/frames-0.lance").write_bytes(bytes(10**7))
    assert not memory.ingest(card).expired
