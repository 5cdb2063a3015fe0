"""Questions beyond "where is it now", on a walk that shows red three times, and a green room once."""

import json
from datetime import date, timedelta

import pytest
from PIL import Image

from egomem import InputError
from tests.footage import START, scene, write_video

SQUARES = [("red", 2, 8), ("red", 40, 46), ("red", 130, 136), ("green", 30, 60, (0.5, 0, 1, 1))]


@pytest.fixture
def walked(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "walk.mp4", 140, SQUARES, fps=1, gop=1))
    return memory


def photo(tmp_path, *squares):
    Image.fromarray(scene(0, squares, moving=False)).save(path := tmp_path / "photo.png")
    return path


def offsets(answer):
    assert answer.status == "seen"
    return [each.offset_s for each in answer.sightings]


def test_first_and_last(walked):
    assert offsets(walked.ask("when did I first see the red square")) == [2]
    assert offsets(walked.ask("when did I last see the red square"))[0] == 136


def test_a_time_in_the_question_limits_the_search_and_is_printed(walked, egomem):
    printed = egomem("ask", "where was the red square before 12:01 on 1 July 2024", "--verbose").stdout
    lines = printed.splitlines()
    assert lines[0].startswith("The red square was ") and "last seen" not in lines[0]
    assert "at 0:46" in lines[3]
    assert 'Understood as: the thing "red square", last time, until Mon 1 Jul 2024 at 12:01.' in lines
    assert not walked.ask("red square in the last hour").coverage.has_footage


def test_history_merges_sightings_in_one_place(walked):
    answer = walked.ask("red square", all=True)
    assert [(each.start_s, each.end_s) for each in answer.sightings] == [(130, 136), (2, 46)]
    assert answer.to_dict()["count"] == 2


def test_every_occurrence_of_an_activity_has_a_start_and_an_end(walked):
    answer = walked.ask("how many times did I paint something red")
    assert [each.box for each in answer.sightings] == [None] * 3 and answer.status == "unsure"
    ends = [end for each in answer.sightings for end in (each.start_s, each.end_s)]
    assert ends == pytest.approx([130, 136, 40, 46, 2, 8], abs=3)
    assert walked.ask("when did I paint something blue").status == "not_seen"


@pytest.mark.parametrize(("side", "offset_s"), [("before", 8), ("while", 46), ("after", 136)])
def test_relations(walked, side, offset_s):
    answer = walked.ask(f"where was the red square {side} I painted something green")
    assert (answer.status, answer.sightings[0].offset_s) == ("unsure", offset_s)


def test_a_relation_to_something_never_seen_is_not_ignored(walked):
    answer = walked.ask("where was the red square before I painted something blue")
    assert answer.status == "unsure" and "painting something blue" in answer.caveats[0]


def test_what_cannot_be_answered_offers_the_closest_moment(walked, egomem):
    result = egomem("ask", "who took my red square", "--verbose")
    assert result.returncode == 1 and 'but not "who"' in result.stdout and "at 2:16" in result.stdout


def test_a_taught_place_names_sightings_limits_questions_and_cuts_the_timeline(walked, tmp_path):
    walked.teach("the shed", photo(tmp_path, ("green", 0, 0, (0.2, 0, 1, 1))), place=True)
    answer = walked.ask("red square in the shed")
    assert (offsets(answer), answer.sightings[0].place) == ([46], "shed")
    episodes = walked.timeline().episodes
    assert [each.place for each in episodes] == [None, "shed", None]
    assert (episodes[1].start_s, episodes[1].end_s) == pytest.approx((30, 60), abs=2)
    assert walked.ask("when was I last in the shed").sightings[0].end_s == episodes[1].end_s
    assert walked.ask("red square in the garage").status == "unsure"


def test_a_taught_name_can_be_asked_for_listed_and_forgotten(walked, egomem, tmp_path):
    assert (
        egomem("teach", "my Würfel", photo(tmp_path, ("red", 0, 0)), "--box", "0.25,0.25,0.5,0.75").returncode
        == 0
    )
    answer = walked.ask("where is my würfel?")
    assert offsets(answer)[0] == 136 and answer.understood.taught
    assert json.loads(egomem("teach", "--json").stdout) == [{"name": "Würfel", "kind": "thing", "photos": 1}]
    assert egomem("forget", "--name", "Würfel", "--yes").returncode == 0 and not walked.names()
    assert not any("ürfel".encode() in path.read_bytes() for path in walked.path.rglob("*") if path.is_file())
    with pytest.raises(InputError, match="nothing has been taught"):
        walked.forget(name="würfel")


def test_a_rejected_thing_is_passed_over_for_that_question_only(walked):
    answer = walked.ask("red square")
    walked.pick(answer, None)
    assert walked.ask("where are my red squares").status == "not_seen"
    assert offsets(walked.ask("red box"))[0] == 136
    walked.forget(name="red square")
    assert offsets(walked.ask("red square"))[0] == 136


def test_a_day_ends_at_midnight(memory, egomem, tmp_path):
    memory.ingest(write_video(tmp_path / "late.mp4", 20), start="2024-07-01T23:59:50+02:00")
    memory.note("lights off", at=START + timedelta(hours=13))
    second = json.loads(egomem("timeline", "--json").stdout)
    assert (second["day"], second["days"]) == ("2024-07-02", ["2024-07-01", "2024-07-02"])
    assert [each["start_s"] for each in second["episodes"]] == [10]
    assert '01:00:00              note: "lights off"' in egomem("timeline", "2", "July", "2024").stdout
    assert memory.timeline(date(2020, 1, 1)).episodes == ()


def test_forgotten_footage_is_a_gap(walked):
    first, last = START + timedelta(seconds=70), START + timedelta(seconds=100)
    walked.forget(after=first, before=last)
    assert not walked.ask("where was I", after=first, before=last).coverage.has_footage
    assert all(each.end_s < 70 or each.start_s > 100 for each in walked.timeline().episodes)
