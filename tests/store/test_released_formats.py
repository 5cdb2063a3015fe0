"""A memory that a release wrote still opens, with all that it held. See tests/fixtures/format1/README.md."""

from datetime import UTC, datetime

import pytest

from egomem import Memory
from tests.conftest import ROOT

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
