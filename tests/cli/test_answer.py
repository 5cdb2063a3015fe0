"""Answers as the terminal and an assistant get them."""

import asyncio
import base64
import io
import re
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from mcp import Client
from PIL import Image

from egomem import Answer, Memory, Sighting
from egomem.cli.answer import show_answer
from egomem.mcp import make_server
from egomem.records import Coverage, Understood
from tests.footage import START
from tests.standin import COLOURS, GREY


@pytest.fixture
def seen(tmp_path):
    """The red keys, with green and blue candidates. Each close-up is all of its colour."""

    def sighting(colour, offset_s, place, confidence):
        image, closeup = tmp_path / f"{colour}.jpg", tmp_path / f"{colour}-closeup.jpg"
        Image.new("RGB", (320, 180), GREY).save(image)
        Image.new("RGB", (60, 40), COLOURS[colour]).save(closeup)
        return Sighting(
            recording_id="0123456789ab",
            source=Path("walk.mp4"),
            offset_s=offset_s,
            time=START,
            start_s=offset_s,
            end_s=offset_s,
            confidence=confidence,
            box=(0.2, 0.2, 0.4, 0.4),
            image=image,
            place=place,
            gps=None,
            pose=None,
            time_is_guess=False,
            since=START,
            until=START,
            object_id=f"{offset_s:08}ffffffff",
            closeup=closeup,
        )

    return Answer(
        "seen",
        (sighting("red", 6, "hallway", 0.93),),
        Coverage(START),
        understood=Understood(subject="keys"),
        candidates=(sighting("green", 14, "kitchen", 0.4), sighting("blue", 38, "bedroom", 0.1)),
    )


@pytest.fixture
def shown(capsys, monkeypatch):
    """What an answer prints: into a pipe, or into a terminal with these variables."""

    def shown(answer, **terminal):
        for name in "TMUX", "TERM", "TERM_PROGRAM", "KONSOLE_VERSION":
            monkeypatch.delenv(name, raising=False)
        for name, value in terminal.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(sys.stdout, "isatty", lambda: bool(terminal))
        show_answer(answer)
        return capsys.readouterr().out

    return shown


def pictures_in(output):
    iterm = re.findall(r"\x1b]1337;[^:]*:([^\a]*)\a", output)
    kitty = ["".join(re.findall(r";([^\x1b]*)", line)) for line in output.split("\n") if "\x1b_G" in line]
    return [Image.open(io.BytesIO(base64.b64decode(each))) for each in iterm + kitty]


def colour_at(picture, fraction_across):
    return pytest.approx(picture.getpixel((int(fraction_across * picture.width), picture.height // 2)), abs=8)


def test_json_has_the_candidates_and_their_closeups(seen):
    assert [(each["object_id"], each["closeup"]) for each in seen.to_dict()["candidates"]] == [
        ("00000014ffffffff", str(seen.candidates[0].closeup)),
        ("00000038ffffffff", str(seen.candidates[1].closeup)),
    ]
    assert replace(seen.sightings[0], closeup=None).to_dict()["closeup"] is None


@pytest.mark.parametrize("terminal", [{}, {"TERM": "xterm-256color"}])
def test_without_pictures_the_closeups_are_paths(seen, shown, terminal):
    green, blue = seen.candidates
    lines = shown(replace(seen, candidates=(green, replace(blue, closeup=None))), **terminal).splitlines()
    assert lines[1:5] == [
        f"  {seen.sightings[0].image}",
        f"  {seen.sightings[0].closeup} (close-up)",
        "  walk.mp4 at 0:06 · confidence 93% · id 00000006",
        "Not what you meant? Other guesses:",
    ]
    assert re.fullmatch(
        r"  1\. Perhaps on .* 2024 at \d\d:\d\d, in the kitchen · confidence 40% · id 00000014", lines[5]
    )
    assert lines[6].strip() == str(green.closeup)
    assert lines[7].endswith("in the bedroom · confidence 10% · id 00000038")
    assert lines[8].strip() == str(blue.image)
    assert re.search("egomem confirm ID.*egomem reject ID", lines[9])
    assert lines[10].startswith("The memory ends")


def test_without_an_object_there_is_no_id_and_no_hint(seen, shown):
    output = shown(replace(seen, sightings=(replace(seen.sightings[0], object_id=None),), candidates=()))
    assert "· id" not in output
    assert "egomem confirm" not in output


@pytest.mark.parametrize("terminal", [{"TERM_PROGRAM": "iTerm.app"}, {"TERM": "xterm-kitty"}])
def test_the_closeup_is_beside_its_frame_and_the_candidates_are_a_row(seen, shown, terminal):
    output = shown(seen, **terminal)
    answer, candidates = pictures_in(output)
    assert [colour_at(answer, 0.3), colour_at(answer, 0.8)] == [GREY, COLOURS["red"]]
    assert [colour_at(candidates, 0.25), colour_at(candidates, 0.75)] == [COLOURS["green"], COLOURS["blue"]]
    assert "-closeup.jpg" not in output


def test_every_guess_of_an_unsure_answer_has_its_picture(seen, shown):
    green, blue = seen.candidates
    unsure = replace(seen, status="unsure", sightings=(*seen.sightings, green), candidates=(blue,))
    pictures = pictures_in(shown(unsure, TERM_PROGRAM="iTerm.app"))
    assert [colour_at(each, 0.8) for each in pictures] == [COLOURS[each] for each in ("red", "green", "blue")]


def test_with_no_candidates_nothing_is_offered(seen, shown):
    assert "guess" not in shown(replace(seen, candidates=()))


@pytest.mark.parametrize("status", ["seen", "unsure"])
@pytest.mark.parametrize("change", [{"offset_s": 20}, {"object_id": None}], ids=["same id", "same view"])
def test_the_later_guess_is_shown_once(seen, shown, status, change):
    output = shown(replace(seen, status=status, later_guess=replace(seen.candidates[0], **change)))
    assert "It may have been seen again" in output
    assert (output.count("in the kitchen"), output.count("in the bedroom")) == (1, 1)


@pytest.mark.parametrize(
    ("status", "sightings", "heading"),
    [
        ("unsure", 1, "Other guesses:"),
        ("unsure", 0, "The best guesses:"),
        ("not_seen", 0, "The closest guesses, which are probably something else:"),
    ],
)
def test_without_an_answer_nothing_reads_like_one(seen, shown, status, sightings, heading):
    lines = shown(replace(seen, status=status, sightings=seen.sightings[:sightings])).splitlines()
    assert lines[0].startswith(("Not sure", "Not seen"))
    assert heading in lines
    placed = [line for line in lines if re.search("in the (hallway|kitchen|bedroom)", line)]
    assert len(placed) == sightings + 2
    assert all("Perhaps" in line for line in placed)


@pytest.mark.parametrize("status", ["seen", "not_seen"])
def test_an_assistant_gets_the_closeup_and_candidates_as_guesses(memory, seen, monkeypatch, status):
    answer = seen if status == "seen" else replace(seen, status=status, sightings=())
    monkeypatch.setattr(Memory, "ask", lambda *arguments, **options: answer)

    async def ask():
        async with Client(make_server(memory)) as client:
            return await client.call_tool("last_seen", {"question": "keys"})

    result = asyncio.run(ask())
    words, _, *pictures = result.content
    assert re.search(r"guesses.*:\nPerhaps .* kitchen .*\nPerhaps .* bedroom ", words.text)
    assert len(result.structured_content["candidates"]) == 2
    assert [base64.b64decode(each.data) for each in pictures] == [
        path.read_bytes() for each in answer.sightings for path in (each.image, each.closeup)
    ]
