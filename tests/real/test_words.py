import shutil
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from egomem import Memory
from egomem.workspace import Workspace
from tests.docs import run_examples
from tests.footage import START, write_video
from tests.standin import standin_models

NOTES = [
    ("Left the blue umbrella by the office door", 40, 4),
    ("Took the bins out", 1, 2),
    ("Moved the blue umbrella to the car boot", 6, 4),
    ("The boiler code is on the fridge", 70, 9),
    ("Fed the cat", 12, 3),
]


def test_recall_ranks_as_the_memory_stream_does():
    memory = Memory()
    for text, hours, importance in NOTES:
        memory.note(text, at=datetime.now(UTC) - timedelta(hours=hours), importance=importance)
    boot, door, *_ = memory.recall("Where is my umbrella?")
    assert (boot.note.text, door.note.text) == (NOTES[2][0], NOTES[0][0])
    assert (boot.score, door.score) == pytest.approx((2.15, 1.68), abs=0.03)
    assert door.relevance > boot.relevance
    assert [note.text for note in memory.ask("where are my umbrellas").notes] == [NOTES[2][0], NOTES[0][0]]
    assert not memory.ask("where are my keys").notes


@pytest.fixture
def hearing(monkeypatch):
    """Real ears, and stand-in eyes."""
    monkeypatch.setattr(Workspace, "models", standin_models)
    return Memory()


def test_speech_becomes_timed_notes_that_follow_their_recording(hearing, ffmpeg, tmp_path):
    if not shutil.which("espeak-ng"):
        pytest.skip("espeak-ng speaks the test's sentence")
    said = "I am putting my passport in the kitchen drawer."
    subprocess.run(["espeak-ng", "-v", "en-us", "-s", "140", "-w", tmp_path / "said.wav", said], check=True)
    silent = write_video(tmp_path / "silent.mp4", 135, fps=1)
    video = ffmpeg("talk.mp4", silent, f"-i {tmp_path / 'said.wav'} -c:v copy -af adelay=118000,apad -t 135")
    hearing.ingest(video, start=START)
    assert hearing.notes() == []
    assert (hearing.ingest(video, speech=True).notes, hearing.ingest(video, speech=True).notes) == (1, 0)
    (note,) = hearing.ask("where is my passport").notes
    assert "passport" in note.text.lower() and (note.time - START).total_seconds() == pytest.approx(
        118, abs=1
    )
    hearing.retime(video, shift="1h")
    assert hearing.notes()[0].time == note.time + timedelta(hours=1)
    hearing.forget(video, after=START + timedelta(hours=1, seconds=120))  # in the middle of the sentence
    assert not any(b"assport" in path.read_bytes() for path in hearing.path.rglob("*") if path.is_file())


@pytest.mark.parametrize("sound", ["anullsrc", "anoisesrc=c=pink:a=0.3:seed=1", "sine=f=220:b=3"])
def test_nothing_is_invented_where_nobody_speaks(hearing, ffmpeg, tmp_path, sound):
    video = ffmpeg(
        "quiet.mp4", write_video(tmp_path / "a.mp4", 20, fps=1), f"-f lavfi -i {sound} -c:v copy -t 20"
    )
    assert hearing.ingest(video, speech=True).notes == 0 and hearing.recordings()[0].passes_s


def test_the_example_for_agents(tmp_path):
    assert run_examples("agents.md", "python", tmp_path) == "The pantry door opens by pulling\n" * 2
