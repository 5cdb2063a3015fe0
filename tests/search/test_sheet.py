"""The one picture of an answer."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw

from egomem import Answer
from egomem.pictures import ANSWER_COLOUR, GUESS_COLOUR
from egomem.records import Coverage, Understood
from egomem.search.sheet import sheet_of
from tests.footage import START, scene, write_video
from tests.sightings import pictured
from tests.standin import COLOURS, GREY


@pytest.fixture
def seen(tmp_path):
    """Red and earlier yellow, with green and blue candidates."""
    return Answer(
        "seen",
        (pictured(tmp_path, "red", 90, place="hallway"), pictured(tmp_path, "yellow", 6)),
        Coverage(START),
        candidates=(
            pictured(tmp_path, "green", 14, place="kitchen", confidence=0.4),
            pictured(tmp_path, "blue", 38, place="bedroom", confidence=0.2),
        ),
    )


@pytest.fixture
def written(monkeypatch):
    """The texts that are drawn."""
    texts, text = [], ImageDraw.ImageDraw.text

    def noting(pen, corner, words, *arguments, **options):
        texts.append(words)
        text(pen, corner, words, *arguments, **options)

    monkeypatch.setattr(ImageDraw.ImageDraw, "text", noting)
    return texts


def where(picture, colour):
    """The rows and columns of the pixels that have about that colour."""
    return np.argwhere((np.abs(np.asarray(picture, int) - colour) < 12).all(axis=-1))


def test_closeups_follow_the_frame_in_the_order_of_sightings_and_then_candidates(seen, written):
    sheet = sheet_of(seen)
    corners = {name: tuple(np.median(where(sheet, colour), axis=0)) for name, colour in COLOURS.items()}
    in_reading_order = sorted(corners, key=lambda name: (round(corners[name][0] / 100), corners[name][1]))
    assert in_reading_order == ["red", "yellow", "green", "blue"]
    assert np.median(where(sheet, GREY)[:, 1]) < corners["red"][1]
    assert written[0:12:3] == ["1", "2: earlier", "3: guess", "4: guess"]
    assert written[1:12:3] == ["hallway", "room unknown", "kitchen", "bedroom"]
    assert written[2] == f"1 Jul 2024, {seen.sightings[0].time.astimezone():%H:%M}"


@pytest.mark.parametrize(("status", "sightings"), [("unsure", 2), ("not_seen", 0)])
def test_only_an_answer_has_green(seen, written, status, sightings):
    sheet = sheet_of(replace(seen, status=status, sightings=seen.sightings[:sightings]))
    assert len(where(sheet, GUESS_COLOUR)) and not len(where(sheet, ANSWER_COLOUR))
    assert written[0] == "1: guess" and "guesses" in written[-1]
    assert len(where(sheet_of(seen), ANSWER_COLOUR))


def test_a_hopeless_guess_is_left_out_and_the_others_keep_their_numbers(seen, written):
    green, blue = seen.candidates
    hopeless = replace(green, confidence=0.02)
    assert not len(where(sheet_of(replace(seen, candidates=(hopeless, blue))), COLOURS["green"]))
    assert written[6:8] == ["4: guess", "bedroom"]
    assert sheet_of(replace(seen, status="not_seen", sightings=(), candidates=(hopeless,))) is None


def test_a_long_history_is_cut_and_says_so(seen, written):
    history = replace(seen, sightings=seen.sightings * 100, candidates=(), understood=Understood(which="all"))
    assert max(sheet_of(history).shape) < 2000
    assert written[-1] == "The newest 12 of 200"


@pytest.mark.parametrize("name", ["Küche", "<b>书房\n{0}", "w" * 100])
def test_a_rooms_name_stays_on_its_line(seen, written, name):
    sheet = sheet_of(replace(seen, sightings=(replace(seen.sightings[0], place=name), seen.sightings[1])))
    assert name.replace("\n", " ").startswith(written[1].removesuffix("...")) and 4 < len(written[1]) < 30
    assert sheet.shape == sheet_of(seen).shape


def test_an_answer_has_a_sheet_until_something_is_forgotten(memory, tmp_path):
    memory.ingest(video := write_video(tmp_path / "a.mp4", 4, [("red", 1, 2)]))
    answer = memory.ask("red square")
    assert answer.to_dict()["sheet"] == str(answer.sheet)
    assert len(where(Image.open(answer.sheet), COLOURS["red"]))
    assert memory.ask("blue square").to_dict()["sheet"] is None
    memory.forget(video)
    assert not answer.sheet.exists()


def test_the_part_of_a_photo_that_was_looked_for_is_on_the_sheet(memory, tmp_path, written):
    memory.ingest(write_video(tmp_path / "a.mp4", 4, [("red", 1, 2)]))
    Image.fromarray(scene(0, [("red", 0, 0)], moving=False)).save(tmp_path / "red.png")
    assert memory.ask(image=tmp_path / "red.png").status == "seen"
    assert "your photo" in written


def test_a_closeup_is_of_its_own_sighting(memory, tmp_path):
    """Only at the last sighting does a blue square touch the red one."""
    squares = [("red", 1, 4), ("red", 30, 33), ("blue", 30, 33, (0.51, 0.25, 0.6, 0.75))]
    memory.ingest(write_video(tmp_path / "a.mp4", 35, squares, fps=1, gop=1))
    closeups = [Image.open(each.closeup) for each in memory.ask("red square").sightings]
    assert [len(where(each, COLOURS["blue"])) > 0 for each in closeups] == [True, False]
