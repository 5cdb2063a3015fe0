"""Answers as the terminal and an assistant get them."""

import asyncio
import base64
import io
import re
import sys
from dataclasses import replace
from datetime import timedelta

import pytest
from mcp import Client
from PIL import Image

from egomem import Answer, Memory
from egomem.cli.answer import show_answer
from egomem.mcp import make_server
from egomem.records import Coverage, Note, Understood
from tests.footage import START
from tests.sightings import pictured

WHEN = r"on \w+ \d+ \w+ 2024 at \d\d:\d\d"


@pytest.fixture
def seen(tmp_path):
    """The red keys, with green and blue candidates."""
    Image.new("RGB", (1400, 600)).save(sheet := tmp_path / "sheet.jpg")
    return Answer(
        "seen",
        (pictured(tmp_path, "red", 6, place="hallway", confidence=0.93, ending="resting"),),
        Coverage(START + timedelta(minutes=1)),
        understood=Understood(subject="keys", determiner="my"),
        candidates=(
            pictured(tmp_path, "green", 14, place="kitchen", confidence=0.4),
            pictured(tmp_path, "blue", 38, place="bedroom", confidence=0.1),
        ),
        sheet=sheet,
    )


@pytest.fixture
def shown(capsys, monkeypatch):
    """What an answer prints: into a pipe, or into a terminal with these variables."""

    def shown(answer, verbose=False, **terminal):
        for name in "TMUX", "TERM", "TERM_PROGRAM", "KONSOLE_VERSION":
            monkeypatch.delenv(name, raising=False)
        for name, value in terminal.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(sys.stdout, "isatty", lambda: bool(terminal))
        show_answer(answer, verbose=verbose)
        return capsys.readouterr().out

    return shown


def pictures_in(output):
    iterm = re.findall(r"\x1b]1337;[^:]*:([^\a]*)\a", output)
    kitty = ["".join(re.findall(r";([^\x1b]*)", line)) for line in output.split("\n") if "\x1b_G" in line]
    return [Image.open(io.BytesIO(base64.b64decode(each))) for each in iterm + kitty]


def test_json_has_the_candidates_and_their_closeups(seen):
    assert [(each["object_id"], each["closeup"]) for each in seen.to_dict()["candidates"]] == [
        ("00000014ffffffff", str(seen.candidates[0].closeup)),
        ("00000038ffffffff", str(seen.candidates[1].closeup)),
    ]
    assert replace(seen.sightings[0], closeup=None).to_dict()["closeup"] is None


@pytest.mark.parametrize("terminal", [{}, {"TERM": "xterm-256color"}])
def test_a_usual_answer_is_a_sentence_the_path_of_its_sheet_and_a_way_out(seen, shown, terminal):
    sentence, path, hint = shown(seen, **terminal).splitlines()
    assert hint == "Wrong? egomem pick NUMBER, or egomem pick none"
    assert re.fullmatch(rf"Your keys are in the hallway\. Last seen {WHEN}, .* ago\.", sentence)
    assert path == f"  {seen.sheet}"


@pytest.mark.parametrize("terminal", [{"TERM_PROGRAM": "iTerm.app"}, {"TERM": "xterm-kitty"}])
def test_a_terminal_that_shows_pictures_gets_the_sheet_and_no_path(seen, shown, terminal):
    output = shown(seen, **terminal)
    assert [each.size for each in pictures_in(output)] == [(1400, 600)]
    assert ".jpg" not in output


def test_verbose_lists_every_sighting_and_guess_with_its_files_and_id(seen, shown):
    (red,), (green, blue) = seen.sightings, seen.candidates
    earlier, hopeless = replace(green, place="garage"), replace(blue, closeup=None, confidence=0.02)
    output = shown(replace(seen, sightings=(red, earlier), candidates=(green, hopeless)), verbose=True)
    assert re.sub(WHEN, "then", output).splitlines()[1:] == [
        f"  {seen.sheet}",
        "1. Seen in the hallway, then",
        "  walk.mp4 at 0:06 · confidence 93% · id 00000006",
        f"  {red.image}",
        f"  {red.closeup} (close-up)",
        "2. Earlier in the garage, then",
        "  walk.mp4 at 0:14 · confidence 40% · id 00000014",
        f"  {green.image}",
        f"  {green.closeup} (close-up)",
        "3. Perhaps in the kitchen, then",
        "  walk.mp4 at 0:14 · confidence 40% · id 00000014",
        f"  {green.image}",
        f"  {green.closeup} (close-up)",
        "4. Perhaps in the bedroom, then",
        "  walk.mp4 at 0:38 · confidence 2% · id 00000038",
        f"  {blue.image}",
        "Yours? egomem confirm ID --as NAME. Not yours? egomem reject ID",
        "The memory ends then.",
        "Wrong? egomem pick NUMBER, or egomem pick none",
    ]
    assert output.count(" ago") == 1


def test_without_an_object_there_is_no_id_and_no_hint(seen, shown):
    sightings = (replace(seen.sightings[0], object_id=None),)
    output = shown(replace(seen, sightings=sightings, candidates=()), verbose=True)
    assert "· id" not in output
    assert "egomem confirm" not in output


def test_a_warning_follows_the_sentence(seen, shown):
    in_hand = replace(seen.sightings[0], in_hand=True, ending="in_hand")
    assert shown(replace(seen, sightings=(in_hand,))).splitlines()[1:-1] == [
        "They probably went somewhere else after that.",
        f"  {seen.sheet}",
    ]


def test_the_cameras_position_is_part_of_the_answer(seen, shown):
    outdoors = replace(seen.sightings[0], gps=(48.1, 11.5))
    assert "The camera was at 48.10000, 11.50000." in shown(replace(seen, sightings=(outdoors,)))


@pytest.mark.parametrize("change", [{"offset_s": 20}, {"object_id": None}], ids=["same id", "same view"])
def test_the_later_guess_is_shown_once_under_its_number(seen, shown, change):
    answer = replace(seen, later_guess=replace(seen.candidates[1], **change))
    sentence, warning, _, _ = shown(answer).splitlines()
    assert sentence.startswith("Your keys were last seen in the hallway")
    assert re.fullmatch(rf"They may have been seen again in the bedroom, {WHEN}: see number 3\.", warning)
    assert shown(answer, verbose=True).count("Perhaps in the bedroom") == 1


def test_a_later_guess_that_is_no_candidate_gets_the_next_number(seen, shown):
    green, blue = seen.candidates
    assert "see number 3." in shown(replace(seen, candidates=(green,), later_guess=blue))


@pytest.mark.parametrize(
    ("after_s", "place", "confidence", "is_told"),
    [
        (1, "hallway", 0.4, False),
        (1, None, 0.4, False),
        (1, "kitchen", 0.4, True),
        (60, "hallway", 0.4, True),
        (60, "kitchen", 0.02, False),
    ],
)
def test_a_later_guess_is_told_only_if_it_is_news(seen, shown, after_s, place, confidence, is_told):
    time = seen.sightings[0].until + timedelta(seconds=after_s)
    later = replace(seen.candidates[0], time=time, place=place, confidence=confidence)
    assert ("seen again" in shown(replace(seen, candidates=(later,), later_guess=later))) == is_told


def test_an_unsure_answer_names_no_place_as_certain(seen, shown):
    unsure = replace(seen, status="unsure")
    sentence, *rest = shown(unsure).splitlines()
    assert sentence.startswith("I am not sure. My best guess for your keys is in the hallway, ")
    assert rest == [f"  {seen.sheet}", "Which? egomem pick NUMBER, or egomem pick none"]
    placed = [line for line in shown(unsure, verbose=True).splitlines()[1:] if " in the " in line]
    assert len(placed) == 3 and all("Perhaps" in line for line in placed)


def test_not_seen_is_two_lines(seen, shown):
    unseen = replace(seen, status="not_seen", sightings=())
    sentence = "Not seen: nothing in the footage looks like your keys."
    assert shown(unseen).splitlines() == [sentence, f"Probably something else: {seen.sheet}"]
    hopeless = replace(seen.candidates[0], confidence=0.02)
    first, second = shown(replace(unseen, candidates=(hopeless,), sheet=None)).splitlines()
    assert first == sentence and re.fullmatch(rf"The memory ends {WHEN}, .* ago\.", second)


def test_a_newer_note_leads_and_the_sighting_is_past(seen, shown):
    note = Note("0", "keys in the top drawer", START + timedelta(hours=1), "observation", 5)
    first, second, _, _ = shown(replace(seen, notes=(note,))).splitlines()
    assert first.endswith('"keys in the top drawer"')
    assert second.startswith("Your keys were last seen in the hallway")


@pytest.mark.parametrize("status", ["seen", "not_seen"])
def test_an_assistant_gets_the_closeup_and_candidates_as_guesses(memory, seen, monkeypatch, status):
    answer = seen if status == "seen" else replace(seen, status=status, sightings=())
    monkeypatch.setattr(Memory, "ask", lambda *arguments, **options: answer)

    async def ask():
        async with Client(make_server(memory)) as client:
            return await client.call_tool("last_seen", {"question": "keys"})

    result = asyncio.run(ask())
    words, _, *pictures = result.content
    assert re.search(
        r"\n\d\. Perhaps in the kitchen, .* 40%\n\d\. Perhaps in the bedroom, .* 10%", words.text
    )
    assert len(result.structured_content["candidates"]) == 2
    assert [base64.b64decode(each.data) for each in pictures] == [
        path.read_bytes() for each in answer.sightings for path in (each.image, each.closeup)
    ]
