import stat
import zipfile

import pytest

from egomem import InputError, Memory
from tests.footage import write_video
from tests.ingest.test_crashes import start, wait_for_progress


@pytest.fixture
def backup(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 6, [("red", 1, 4)]))
    memory.note("the passport is in the safe")
    memory.backup(tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def test_a_restored_memory_answers_as_the_first(memory, backup, tmp_path, egomem):
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert "Restored 1 recording" in egomem("restore", backup, "--memory", tmp_path / "new/memory").stdout
    restored = Memory(tmp_path / "new/memory")
    assert (restored.recordings(), restored.notes()) == (memory.recordings(), memory.notes())
    assert restored.ask("red square").sightings[0].offset_s == 4 and restored.health().problems == ()


def test_nothing_is_overwritten(memory, backup):
    before = backup.read_bytes()
    for refused in (
        lambda: memory.restore(backup),
        lambda: memory.backup(backup),
        lambda: memory.backup(memory.path / "x"),
    ):
        with pytest.raises(InputError):
            refused()
    assert backup.read_bytes() == before and len(memory.recordings()) == 1


@pytest.mark.parametrize("harm", ["cut", "flip", "empty", "other", "missing"])
def test_a_damaged_backup_leaves_nothing(backup, tmp_path, harm):
    data = backup.read_bytes()
    at = data.index(b"RIFF")
    backup.write_bytes({"cut": data[:-40], "flip": data[:at] + b"X" + data[at + 1 :]}.get(harm, b""))
    if harm == "other":
        with zipfile.ZipFile(backup, "w") as archive:
            archive.writestr("holiday.txt", "sun")
    elif harm == "missing":
        backup.unlink()
    (tmp_path / "new").mkdir()
    with pytest.raises(InputError, match=r"backup\.zip"):
        Memory(tmp_path / "new/memory").restore(backup)
    assert list((tmp_path / "new").iterdir()) == []


def test_a_backup_during_an_ingest_is_sound_and_can_be_finished(memory, tmp_path):
    video = write_video(tmp_path / "long.mp4", 150, [("red", 20, 140)], size=(160, 90))
    process = start(video)
    wait_for_progress(memory, process)
    memory.backup(tmp_path / "backup.zip")
    assert process.wait() == 0
    restored = Memory(tmp_path / "restored")
    restored.restore(tmp_path / "backup.zip")
    assert restored.health().problems == () and restored.recordings()[0].frames > 0
    restored.ingest(video)
    assert restored.recordings() == memory.recordings()


def test_a_released_format_comes_back_too(format1, memory, tmp_path):
    Memory(format1).backup(tmp_path / "old.zip")
    memory.restore(tmp_path / "old.zip")
    assert memory.recordings() == Memory(format1).recordings() != []
