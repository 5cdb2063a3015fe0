"""A memory that a release wrote still opens, with all that it held. See the READMEs in tests/fixtures/."""

import json
import os
from datetime import UTC, datetime

import pytest

from egomem import Memory, StoreError
from tests.conftest import ROOT
from tests.footage import scene

# Format 1

WALK = "d37ae0a22256"


@pytest.fixture
def released(memory, format1):
    """`memory` puts the stand-in models in place."""
    return Memory(format1)


def test_the_recordings_keep_their_ids_sources_and_clocks(released):
    assert [
        (each.id, each.source.as_posix(), each.start.isoformat(), each.start_from)
        for each in released.recordings()
    ] == [
        ("f3f0d975e8f2", "/media/camera/retimed.mp4", "2025-06-13T08:00:00+02:00", "user"),
        ("4098c0cf80d9", "/media/camera/desk.jpg", "2025-06-13T10:00:00+02:00", "user"),
        ("98d5443a3c8c", "live:robot", "2025-06-13T11:00:00+02:00", "live"),
        ("fa6bd2023f6c", "/media/camera/unfinished.mp4", "2025-06-13T12:00:00+02:00", "user"),
        (WALK, "/media/camera/walk.mp4", "2025-06-14T18:30:00+02:00", "header"),
    ]


def test_the_recordings_keep_their_footage(released):
    assert [
        (each.duration_s, each.size, each.frames, each.complete, each.live, each.gps)
        for each in released.recordings()
    ] == [
        (1, (960, 540), 1, True, False, None),
        (0, (960, 540), 1, True, False, None),
        (0, (960, 540), 1, True, True, (52.52, 13.405)),
        (5, (960, 540), 2, False, False, None),
        (42, (960, 540), 39, True, False, None),
    ]


def test_finished_passes_stay_finished(released):
    passes_s = dict(released.recordings()[-1].passes_s)
    assert passes_s["speech"] == passes_s["0123456789ab"] == float("inf")


def test_the_notes_are_kept(released):
    notes = released.notes()
    assert [(each.id, each.text) for each in notes] == [
        ("b37aaba1", "the balcony door sticks when it rains"),
        ("d176b3c2", "put the passport in the top drawer"),
        ("5b0ce001", "I am leaving the parcel by the front door."),
    ]
    assert [(each.time.isoformat(), each.kind, each.importance) for each in notes] == [
        ("2025-06-14T20:00:00+02:00", "reflection", 5),
        ("2025-06-14T19:00:00+02:00", "action", 8),
        ("2025-06-14T18:30:25+02:00", "observation", 3),
    ]
    assert [(each.recalled, each.recording_id, each.offset_s, each.end_s) for each in notes] == [
        (datetime(2026, 12, 26, 9, 39, 15, 457908, UTC), None, None, None),
        (None, None, None, None),
        (None, WALK, 25, 27.5),
    ]


def test_the_taught_names_are_kept(released):
    assert [(each.name, each.kind, each.photos) for each in released.names()] == [
        ("den", "place", 1),
        ("lucky mug", "thing", 1),
    ]


def test_a_forgotten_range_stays_forgotten(released):
    assert {each.id: each.erased_s for each in released.recordings() if each.erased_s} == {WALK: ((38, 40),)}


def test_a_forgotten_recording_stays_out(released):
    report = released.ingest(ROOT / "tests/fixtures/format1/forgotten.mp4")
    assert (report.left_out, report.added) == (1, ())


def test_the_retention_rule_is_kept(released):
    assert (released.retention.days, released.retention.gigabytes) == (10_000, 500)


def test_the_doctor_finds_no_damage(released):
    health = released.health()
    assert (health.problems, health.recordings, health.pending) == ((), 5, 1)


# Format 2

FORMAT2_FILES = ROOT / "tests/fixtures/format2"
THINNED = "69be4e6697d4"
STEPS = "9c0324b48f21"
SQUARES = "da749c0390ba"
STUDY = "f39e51625afb"
NIGHT = "443a17595ebc"
CONFIRMED_OBJECT, REJECTED_OBJECT = "265c7ddbb0db8aed", "39a36d2c9347234e"


@pytest.fixture
def second(memory, format2):
    """The second release's memory. `memory` puts the stand-in models in place."""
    return Memory(format2)


def recording_of(memory, recording_id):
    return next(each for each in memory.recordings() if each.id == recording_id)


def last_seen(answer):
    assert answer.status == "seen"
    return answer.sightings[0].recording_id, answer.sightings[0].offset_s


def is_stored(memory, time):
    """Whether a frame from that time gets in."""
    return memory.observe(scene(0), time=time, camera=time).frames == 1


def test_format_2_keeps_its_recordings(second):
    assert [
        (each.id, each.source.as_posix(), each.start.isoformat(), each.duration_s, each.frames)
        for each in second.recordings()
    ] == [
        (THINNED, "/media/camera/old.mp4", "2025-05-01T09:00:00+02:00", 30, 3),
        (STEPS, "steps:robot", "2025-06-13T11:00:00+02:00", 2, 0),
        (SQUARES, "/media/camera/walk.mp4", "2025-06-14T18:30:00+02:00", 40, 37),
        (STUDY, "/media/camera/study.mp4", "2025-06-14T20:00:00+02:00", 10, 10),
        (NIGHT, "/media/camera/night.mp4", "2025-06-14T21:59:56+02:00", 10, 4),
    ]


def test_format_2_has_no_damage(second):
    health = second.health()
    assert (health.problems, health.recordings, health.pending) == ((), 5, 0)


def test_format_2_keeps_its_names(second):
    assert [(each.name, each.kind, each.photos) for each in second.names()] == [
        ("lunch", "thing", 1),
        ("study", "place", 1),
        ("ticket", "thing", 1),
    ]


def test_format_2_keeps_its_retention_rule(second):
    rule = second.retention
    assert (rule.days, rule.gigabytes, rule.thin_after_days) == (10_000, 500, 9000)


def test_format_2_keeps_its_forgotten_range(second):
    squares = recording_of(second, SQUARES)
    assert (squares.erased_s, squares.private_s) == (((20, 22),), ())


def test_a_confirmed_object_still_answers_to_its_name(second):
    answer = second.ask("where is my lunch")
    assert last_seen(answer) == (SQUARES, 34)
    assert answer.understood.taught
    assert answer.sightings[0].object_id == CONFIRMED_OBJECT


def test_a_rejected_object_is_not_offered_until_that_is_undone(second):
    answer = second.ask("blue square")
    assert answer.status == "not_seen"
    assert REJECTED_OBJECT not in [each.object_id for each in answer.sightings + answer.candidates]
    second.reject(REJECTED_OBJECT, undo=True)
    assert last_seen(second.ask("blue square")) == (SQUARES, 16)


def test_a_rejected_sighting_is_passed_over_until_that_is_undone(second):
    answer = second.ask("red square")
    assert (last_seen(answer), answer.rejected) == ((SQUARES, 6), 1)
    second.undo(next(each.id for each in second.corrections() if each.kind == "not_it"))
    assert last_seen(second.ask("red square")) == (SQUARES, 34)


def test_what_format_2_was_told_can_be_listed_and_undone(second):
    listed = second.corrections()
    assert sorted(each.kind for each in listed) == ["name", "name", "not_it", "not_mine", "place"]
    for each in listed:
        second.undo(each.id)
    assert (second.names(), second.corrections()) == ([], [])


def test_a_read_only_format_2_says_how_to_open_it(second, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    assert second.health().recordings == 5
    with pytest.raises(StoreError, match="Make it writable, or copy it"):
        second.ask("where is my lunch")
    assert json.loads((second.path / "memory.json").read_text())["format"] == 2


def test_a_taught_thing_is_still_found_by_its_name(second):
    answer = second.ask("where is my ticket")
    assert last_seen(answer) == (THINNED, 20)
    assert answer.understood.taught


def test_a_taught_place_still_names_its_room_and_no_other(second):
    assert second.ask("green square").sightings[0].place == "study"
    assert second.ask("red square").sightings[0].place is None
    recording_id, _ = last_seen(second.ask("when was I in the study"))
    assert recording_id == STUDY


def test_a_note_is_still_recalled_and_comes_with_an_answer(second):
    (note,) = second.notes()
    assert (note.id, note.text) == ("9787c2fe", "put the passport in the top drawer")
    assert (note.time.isoformat(), note.kind, note.importance) == ("2025-06-14T19:00:00+02:00", "action", 8)
    assert [each.id for each in second.ask("where is my passport").notes] == [note.id]
    assert [each.note.id for each in second.recall("passport")] == [note.id]


def test_steps_are_still_replayed_and_valued(second):
    transitions = zip(*(array.tolist() for array in second.replay(3, seed=0)), strict=True)
    assert sorted(transitions) == [
        ([0, 0], 0, 0, [1, 0], False),
        ([1, 0], 1, 0, [2, 0], False),
        ([2, 0], 2, 1, [2, 0], True),
    ]
    assert second.action_values(state=[0, 0]) == pytest.approx({0: 0.99**2, 1: 0.99, 2: 1})


def test_a_pause_still_keeps_out_what_was_recorded_during_it(second):
    assert is_stored(second, "2025-06-15T09:59+02:00")
    assert not is_stored(second, "2025-06-15T10:30+02:00")
    assert is_stored(second, "2025-06-15T11:01+02:00")


def test_a_pause_without_an_end_holds_until_it_is_resumed(second):
    assert second.observe(scene(0), camera="paused").frames == 0
    second.resume()
    assert second.observe(scene(0), camera="resumed").frames == 1


def test_an_excluded_range_is_still_told_of(second):
    night = recording_of(second, NIGHT)
    assert night.private_s == ((3.001, 10),)
    (gap,) = second.timeline(night.end.astimezone().date(), digest=False).gaps
    assert (gap.recording_id, gap.end) == (NIGHT, night.end)
    coverage = second.ask("where is my lunch").coverage
    assert (round(coverage.excluded_s), coverage.complete) == (7, False)


def test_a_thinned_recording_keeps_its_last_sighting_and_is_told_of(second):
    assert [each.id for each in second.recordings() if each.is_thinned] == [THINNED]
    answer = second.ask("yellow square")
    assert last_seen(answer) == (THINNED, 20)
    assert answer.sightings[0].closeup.exists()
    assert answer.coverage.thinned == 1


@pytest.mark.parametrize(
    ("file", "recording_id", "kept_frames", "all_frames"),
    [("night.mp4", NIGHT, 4, 10), ("old.mp4", THINNED, 3, 30)],
)
def test_excluded_and_thinned_frames_come_back_only_when_asked_for(
    second, file, recording_id, kept_frames, all_frames
):
    assert second.ingest(FORMAT2_FILES / file).added == ()
    assert recording_of(second, recording_id).frames == kept_frames
    second.ingest(FORMAT2_FILES / file, again=True)
    assert recording_of(second, recording_id).frames == all_frames
