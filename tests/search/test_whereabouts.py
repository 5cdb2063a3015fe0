"""The sentences of the four endings, and whose a thing is."""

from dataclasses import replace
from datetime import timedelta

import pytest

from egomem import wording
from egomem.search.objects.decision import ThingSearch
from egomem.search.whereabouts import people
from tests.footage import START, write_video
from tests.standin import WORDS

HEAD, ON_HEAD, ASIDE = (0.1, 0.1, 0.5, 0.9), (0.2, 0.3, 0.4, 0.5), (0.6, 0.5, 0.8, 0.7)
AT = "today at 10:00, 2 hours ago"


@pytest.mark.parametrize(
    ("subject", "changes", "sentence"),
    [
        ("keys", {"on": "table"}, f"Last seen {AT}, on the table in the hallway."),
        (
            "keys",
            {"ending": "resting", "handled": True, "on": "table", "next_to": "lamp"},
            f"You put them down {AT}, on the table in the hallway, next to the lamp.",
        ),
        ("bunch of keys", {"ending": "resting", "handled": True}, f"You put it down {AT}, in the hallway."),
        ("keys", {"handled": True}, f"Last seen {AT}, in the hallway."),
        ("mug", {"ending": "in_hand", "in_hand": True}, f"Last seen in a hand {AT}, in the hallway."),
        ("mug", {"ending": "inside", "inside": "drawer"}, f"Last seen {AT}, in the drawer in the hallway."),
        (
            "glasses",
            {"ending": "inside", "inside": "drawer", "handled": True},
            f"You put them in the drawer {AT}, in the hallway.",
        ),
        (
            "mug",
            {"ending": "gone", "handled": True, "gone_by": START + timedelta(minutes=30)},
            f"Last seen {AT}, in the hallway, but it was gone from there by today at 10:30.",
        ),
    ],
)
def test_each_ending_has_its_sentence(memory, tmp_path, subject, changes, sentence):
    memory.ingest(write_video(tmp_path / "a.mp4", 3, [("red", 0, 2)]))
    answer = memory.ask("red")
    sighting = replace(answer.sightings[0], place="hallway", **{"next_to": None} | changes)
    answer = replace(answer, sightings=(sighting,), understood=replace(answer.understood, subject=subject))
    assert wording.headline(answer, START + timedelta(hours=2, minutes=1)) == sentence


@pytest.fixture
def blue_faces(memory, monkeypatch):
    def faces(views, objects, models):
        return views.boxes_xyxy[objects.regions.argmax(axis=1) == WORDS.index("blue")]

    monkeypatch.setattr(people, "faces", faces)
    return memory


def test_a_thing_on_a_face_is_said_to_be_with_someone(blue_faces, tmp_path):
    blue_faces.ingest(write_video(tmp_path / "a.mp4", 4, [("blue", 0, 4, HEAD), ("red", 0, 4, ON_HEAD)]))
    answer = blue_faces.ask("red")
    assert (answer.sightings[0].with_someone, answer.sightings[0].ending) == (True, None)
    assert "may not be yours" in wording.caveats(answer, START)[0]


def test_a_thing_beside_a_face_is_not(blue_faces, tmp_path):
    blue_faces.ingest(write_video(tmp_path / "a.mp4", 4, [("blue", 0, 4, HEAD), ("red", 0, 4, ASIDE)]))
    assert not blue_faces.ask("red").sightings[0].with_someone


def test_mine_is_the_one_that_nobody_else_wears(blue_faces, tmp_path):
    squares = [("blue", 0, 9, HEAD), ("red", 0, 9, ON_HEAD), ("red", 0, 4, ASIDE)]
    blue_faces.ingest(write_video(tmp_path / "a.mp4", 10, squares))
    mine, hers = (blue_faces.ask(words).sightings[0] for words in ("my red", "her red"))
    assert (mine.offset_s, mine.with_someone) == (4, False)
    assert (hers.offset_s, hers.with_someone) == (9, True)


def test_of_two_that_lay_side_by_side_mine_is_the_one_that_i_handled(memory, tmp_path, monkeypatch):
    memory.ingest(write_video(tmp_path / "a.mp4", 10, [("red", 0, 9, ON_HEAD), ("red", 0, 4, ASIDE)]))
    assert memory.ask("my red").sightings[0].offset_s == 9
    monkeypatch.setattr(ThingSearch, "_was_handled", lambda search, track: len(track.views) < 7)
    assert memory.ask("my red").sightings[0].offset_s == 4
