import json
from datetime import UTC, datetime, timedelta

import pytest

from egomem import InputError
from tests.footage import START, write_video


def hours_ago(hours):
    return datetime.now(UTC) - timedelta(hours=hours)


def in_folder(memory, text):
    return any(text.encode() in path.read_bytes() for path in memory.path.rglob("*") if path.is_file())


def test_one_note_and_equal_values_divide_nothing_by_zero(memory):
    assert memory.recall("cat") == []
    for _ in range(2):
        memory.note("fed the cat", at=START)
        assert {each.score for each in memory.recall("cat", kind="observation")[:1]} <= {1.5, 2.0}
    assert [each.score for each in memory.recall("cat")] == [1.5, 1.5]


def test_recency_counts_from_the_last_recall(memory):
    for text, hours in ("cat", 300), ("dog", 100), ("fish", 10):
        memory.note(text, at=hours_ago(hours), importance=9 if text == "cat" else 1)
    (first,) = memory.recall("cat", limit=1)
    assert (first.note.text, first.recency) == ("cat", 0)
    recency = {each.note.text: each.recency for each in memory.recall("bird")}
    assert recency == pytest.approx(
        {"cat": 1, "dog": 0, "fish": (0.995**10 - 0.995**100) / (1 - 0.995**100)}, abs=1e-3
    )


def test_an_agent_gets_its_latest_reflections_back(egomem):
    for text, kind in (
        ("door is heavy", "reflection"),
        ("pushed it", "action"),
        ("pull, don't push", "reflection"),
    ):
        assert egomem("note", text, "--kind", kind).returncode == 0
    listed = json.loads(egomem("notes", "--kind", "reflection", "--json").stdout)
    assert [each["text"] for each in listed] == ["pull, don't push", "door is heavy"]
    (recalled,) = json.loads(egomem("recall", "door", "--kind", "action", "--json").stdout)
    assert recalled.keys() >= {"text", "time", "score", "relevance", "recency", "importance"}


@pytest.mark.parametrize(("hours", "first_word"), [(1, "Noted"), (-1, "The red square")])
def test_a_note_comes_first_when_it_is_newer_than_the_sighting(memory, egomem, tmp_path, hours, first_word):
    memory.ingest(write_video(tmp_path / "a.mp4", 4, [("red", 0, 4)]))
    memory.note("put the red square in the drawer", at=START + timedelta(hours=hours))
    memory.note("fed the cat", at=START)
    printed = egomem("ask", "red square").stdout
    assert printed.startswith(first_word) and "in the drawer" in printed and "cat" not in printed


def test_a_memory_of_notes_alone_can_be_asked(memory):
    memory.note("my passports are in the top drawer, passport photos too")
    answer = memory.ask("where is my passport").to_dict()
    assert (answer["status"], len(answer["notes"])) == ("not_seen", 1)


def test_forgetting_erases_notes(memory):
    memory.note("old'; DROP secret", at=hours_ago(100))
    single, kept = memory.note("single secret"), memory.note("kept words")
    memory.recall("secret")
    assert len(memory.forget(older_than="2d").notes) == len(memory.forget(note=single.id).notes) == 1
    assert [each.id for each in memory.notes()] == [kept.id]
    assert in_folder(memory, "kept words") and not in_folder(memory, "secret")


@pytest.mark.parametrize(
    "options",
    [{"text": " "}, {"text": "x" * 10_001}, {"importance": 11}, {"kind": "dream"}, {"at": "soonish"}],
)
def test_a_bad_note_is_refused(memory, options):
    with pytest.raises(InputError):
        memory.note(**{"text": "words"} | options)
    assert not memory.path.exists()
