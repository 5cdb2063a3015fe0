"""An error is known by its number, in whatever language its text is."""

import errno
import sys

import pytest

from egomem import StoreError
from egomem.store import answer_files
from egomem.system.access import is_disk_full, refusal
from tests.footage import write_video
from tests.serving import command

IN_USE = "Der Prozess kann nicht auf die Datei zugreifen, da sie von einem anderen Prozess verwendet wird."
FULL = "Es steht nicht genug Speicherplatz auf dem Datenträger zur Verfügung."


def from_windows(code, text):
    error = OSError(errno.EINVAL, text)
    error.winerror = code
    return error


@pytest.mark.parametrize(
    ("platform", "error", "cause"),
    [
        ("win32", from_windows(32, IN_USE), "another program"),
        ("win32", from_windows(112, FULL), "disk is full"),
        (
            "win32",
            ValueError(f"LanceError(IO): {IN_USE} (os error 32), C:/lance/src/io.rs"),
            "another program",
        ),
        (
            "win32",
            OSError(f'IO error: Os {{ code: 112, kind: StorageFull, message: "{FULL}" }}'),
            "disk is full",
        ),
        (
            "linux",
            OSError("Auf dem Gerät ist kein Speicherplatz mehr verfügbar (os error 28)"),
            "disk is full",
        ),
        ("linux", OSError(errno.EROFS, "Das Dateisystem ist nur lesbar"), "read-only"),
    ],
)
def test_the_cause_is_named(monkeypatch, platform, error, cause):
    monkeypatch.setattr(sys, "platform", platform)
    assert cause in refusal(error) and is_disk_full(error) == (cause == "disk is full")


def test_words_in_a_files_name_are_no_cause():
    assert refusal(ValueError("/films/No space left/frames.lance is corrupt")) is None


@pytest.mark.parametrize("number", [errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_share_without_locks_is_not_called_damaged(memory, monkeypatch, number):
    def refuse(*_):
        raise OSError(number, "Keine Sperren verfügbar")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    with pytest.raises(StoreError, match="cannot lock files") as raised:
        memory.note("anything")
    assert "repair" not in str(raised.value)


def test_a_full_disk_costs_only_the_picture(memory, tmp_path, monkeypatch):
    def no_room(*_):
        raise OSError(errno.ENOSPC, FULL)

    memory.ingest(write_video(tmp_path / "a.mp4", 8, [("red", 1, 6)]))
    monkeypatch.setattr(answer_files, "move_over", no_room)
    asked, listed = command("ask", "red square"), command("things")
    assert asked.exit_code == listed.exit_code == 0 and "red" in listed.stdout
    for said in asked.stdout, listed.stdout:
        assert "The disk is full, so there is no picture." in said and ".jpg" not in said
