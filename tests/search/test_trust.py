"""The search's logic, on footage where the truth is plain."""

from datetime import timedelta

import numpy as np
import pytest
from PIL import Image

from egomem.search import by_words, latest, shortlist
from egomem.search.hunt import FREE_FRAMES, crowd_discount
from egomem.store.reader import Matches
from tests.footage import START, scene, write_video

SMALL = (0.7, 0.6, 0.78, 0.74)


@pytest.fixture
def judged(monkeypatch):
    """Lets a test say what the second look finds at each offset, and lists the offsets looked at."""

    def set_up(words_at):
        looked = []

        def look(target, view, picture):
            looked.append(view.offset_s)
            return {"words": words_at(view), "margin": 0.0, "wrong_colour": 0.0}

        monkeypatch.setattr(by_words.WordsTarget, "look", look)
        return looked

    return set_up


def test_a_fair_view_today_beats_a_perfect_one_last_month(memory, tmp_path):
    old = write_video(tmp_path / "old.mp4", 60, [("red", 0, 60, (0.2, 0.1, 0.8, 0.9))])
    memory.ingest(old, start=START - timedelta(days=30))
    memory.ingest(write_video(tmp_path / "today.mp4", 10, [("red", 4, 5, SMALL)]))
    last, earlier = memory.ask("red square").sightings[:2]
    assert (last.source.name, last.offset_s, earlier.source.name) == ("today.mp4", 5, "old.mp4")


def test_a_hundred_decoys_do_not_hide_the_real_sighting(memory, tmp_path, judged, monkeypatch):
    memory.ingest(write_video(tmp_path / "a.mp4", 110, [("yellow", 3, 4), ("red", 10, 110)]))

    def screen(target, regions):  # every decoy looks better than the real thing, until the second look
        return np.select([regions.vectors[:, 0] > 1, regions.vectors[:, 3] > 1], [0.0, -2.0], -30.0)

    monkeypatch.setattr(by_words.WordsTarget, "screen", screen)
    looked = judged(lambda view: 10.0 if view.offset_s < 5 else -25.0)
    assert memory.ask("red square").sightings[0].offset_s == 4
    assert looked.index(3 if 3 in looked else 4) < 6


def test_a_doubtful_later_view_is_shown_beside_the_answer(memory, tmp_path, judged, monkeypatch):
    memory.ingest(write_video(tmp_path / "a.mp4", 30, [("red", 2, 4), ("red", 25, 25)]))
    monkeypatch.setattr(latest, "_follow", lambda *arguments: [])
    fit = by_words.fitted("text")
    rest = {"words": 0, "margin": 0, "wrong_colour": 0, "detail": np.log(85), "searched": np.log(30)}
    doubtful = (-0.3 - fit.log_odds(rest)) / fit.weights["words"]
    judged(lambda view: {2: 9.0, 3: 9.0, 4: 9.0, 25: doubtful}.get(view.offset_s, -25.0))
    answer = memory.ask("red square")
    assert (answer.status, answer.sightings[0].offset_s, answer.later_guess.offset_s) == ("seen", 4, 25)


def test_a_search_that_runs_out_of_looks_does_not_say_not_seen(memory, tmp_path, judged, monkeypatch):
    memory.ingest(write_video(tmp_path / "a.mp4", 10, [("red", 0, 10)]))
    monkeypatch.setattr(latest, "FIRST_LOOKS", 0)
    monkeypatch.setattr(latest, "MORE_LOOKS", 0)
    answer = memory.ask("red square")
    assert (answer.status, answer.coverage.complete) == ("unsure", False)


def test_several_photos_describe_one_thing(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 8, [("blue", 2, 5)]))
    for colour in "red", "blue":
        Image.fromarray(scene(0, [(colour, 0, 0)], moving=False)).save(tmp_path / f"{colour}.png")
    assert memory.ask(image=tmp_path / "red.png").status != "seen"
    answer = memory.ask(image=[tmp_path / "red.png", tmp_path / "blue.png"])
    assert (answer.sightings[0].offset_s, len(answer.subjects)) == (5, 2)


def test_evidence_is_discounted_only_by_the_footage_after_it():
    recent, edge, week = crowd_discount(np.array([0, FREE_FRAMES, 30 * 3600]))
    assert recent == edge == 0 and 2 < week < 3


def test_one_crowded_half_minute_cannot_fill_the_shortlist():
    dots = np.linspace(1, 0, 1010, dtype=np.float32)
    offsets_s = np.r_[np.linspace(0, 29, 1000), 100 + 60 * np.arange(10)]
    matches = Matches(np.arange(1010, dtype=np.uint64), np.zeros(1010, np.int64), offsets_s, dots)
    assert set(range(1000, 1010)) <= set(shortlist._spread_out(matches, 100).tolist())
