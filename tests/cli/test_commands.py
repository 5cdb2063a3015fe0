import base64
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from egomem.cli.terminal_pictures import picture_codes
from tests.footage import scene, write_video
from tests.serving import command


@pytest.fixture
def filled(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "walk.mp4", 8, [("red", 2, 6)]))


def test_ingest_list_and_ask(egomem, tmp_path):
    walk = write_video(tmp_path / "[bold]walk.mp4", 8, [("red", 2, 6)])
    assert "Added 1 recording (0:08, 8 frames)" in egomem("ingest", walk).stdout
    (listed,) = json.loads(egomem("list", "--json").stdout)
    assert listed["source"] == str(walk)
    assert (listed["start"], listed["size"], listed["duration_s"]) == (
        "2024-07-01T12:00:00+02:00",
        [320, 180],
        8,
    )

    result = egomem("ask", "where", "is", "my", "red", "square")
    assert result.returncode == 0
    sentence, sheet, _ = result.stdout.splitlines()
    assert re.fullmatch(r"Your red square .* on Mon 1 Jul 2024 at 12:00, .* ago\.", sentence)
    assert Path(sheet.strip()).exists()

    verbose = egomem("ask", "red square", "--verbose").stdout
    assert "[bold]walk.mp4 at 0:06 · confidence" in verbose
    assert "The memory ends on Mon 1 Jul 2024 at 12:00" in verbose


def test_json_has_the_documented_keys(egomem, filled):
    answer = json.loads(egomem("ask", "red square", "--json").stdout)
    assert answer.keys() >= {"status", "sightings", "later_guess", "notes", "coverage"}
    assert answer["sightings"][0].keys() >= {
        *(
            "source",
            "offset_s",
            "time",
            "start_s",
            "end_s",
            "confidence",
            "box",
            "image",
            "place",
            "gps",
            "pose",
        )
    }


def test_not_seen_exits_with_1(egomem, filled):
    result = egomem("ask", "green square")
    assert (result.returncode, result.stdout[:8]) == (1, "Not seen")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["ingest", "{}/missing.mp4"], "missing.mp4: there is no such file"),
        (["ingest", "{}/empty.mp4"], "empty.mp4: the file is empty"),
        (["ingest", "{}/notes.txt"], "notes.txt: this is not a video"),
        (["ingest", "{}/nothing"], "nothing: there are no videos, photos or bags"),
        (["ask", "--image", "{}/notes.txt"], "notes.txt: this is not a photo"),
        (["ask", "--image", "{}/photo.png", "--box", "5,5,900,90"], "photo.png: the box does not lie"),
        (["ask", " "], "does not name a thing"),
        (["ask", "keys", "--after", "whenever"], "Cannot read 'whenever'"),
        (["ask", "keys"], "the memory is empty"),
    ],
)
def test_bad_input_gets_one_message_and_exits_with_2(egomem, tmp_path, arguments, words):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "notes.txt").write_text("milk, eggs\n" * 500)
    (tmp_path / "nothing").mkdir()
    Image.fromarray(scene(0)).save(tmp_path / "photo.png")
    result = egomem(*(argument.format(tmp_path) for argument in arguments))
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert words in result.stderr
    assert not (tmp_path / "memory").exists()


def test_without_a_network_the_first_ingest_says_so(tmp_path):
    fresh = {"EGOMEM_MODELS": str(tmp_path / "models"), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    command = [sys.executable, "-m", "egomem", "ingest", write_video(tmp_path / "a.mp4")]
    result = subprocess.run(command, env=os.environ | fresh, capture_output=True, text=True)
    assert result.returncode == 2
    assert "2.2 GB" in result.stderr and "HF_HUB_OFFLINE" in result.stderr
    assert "Traceback" not in result.stderr and not (tmp_path / "memory").exists()


@pytest.mark.parametrize("arguments", [["--help"], ["list"]])
def test_light_commands_import_no_model_library(filled, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "egomem", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "typer" in imported
    assert not imported & {"torch", "onnxruntime", "open_clip", "transformers", "tokenizers", "lancedb"}


def test_pictures_are_sent_only_to_terminals_that_show_them(tmp_path):
    path = tmp_path / "a.jpg"
    Image.fromarray(scene(0)).save(path)
    jpeg = path.read_bytes()
    assert base64.b64encode(jpeg).decode() in picture_codes(jpeg, {"TERM_PROGRAM": "iTerm.app"}, 40)
    assert picture_codes(jpeg, {"TERM": "xterm-kitty"}, 40).startswith("  \x1b_Ga=T,f=100")
    assert picture_codes(jpeg, {"TERM": "xterm-256color"}, 40) == ""
    assert picture_codes(jpeg, {"TERM_PROGRAM": "iTerm.app", "TMUX": "1"}, 40) == ""


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("egomem re", ["recall", "reject", "restore", "resume", "retention", "retime"]),
        ("egomem ask --a", ["--after", "--all"]),
    ],
)
def test_the_shell_completes_commands_and_options(egomem, monkeypatch, typed, offered):
    monkeypatch.setenv("_EGOMEM_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", typed)
    monkeypatch.setenv("COMP_CWORD", str(typed.count(" ")))
    assert sorted(egomem().stdout.split()) == offered


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\u2028"])
def test_a_note_cannot_forge_a_line(memory, line_break):
    memory.note(f"the wallet is lost{line_break}Last seen in the safe")
    for arguments in ["notes"], ["timeline"], ["recall", "wallet"], ["ask", "wallet"]:
        (line,) = (each for each in command(*arguments).stdout.splitlines() if "in the safe" in each)
        assert "the wallet is lost ⏎ Last seen" in line
