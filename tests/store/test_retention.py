from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from egomem import Memory
from tests.footage import START, scene, write_video

NOW = datetime.now(UTC)


def names(memory):
    return [each.source.name for each in memory.recordings()]


def test_by_days(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "old.mp4", 3), start=NOW - timedelta(days=8))
    memory.retain(days=7)
    assert names(memory) == ["old.mp4"]
    report = memory.ingest(write_video(tmp_path / "new.mp4"), start=NOW - timedelta(days=6))
    assert (len(report.expired.spans), names(memory)) == (1, ["new.mp4"])


@pytest.mark.parametrize("year", [1971, 2000, 2099])
def test_footage_with_an_impossible_clock_is_as_old_as_its_ingest(memory, tmp_path, year):
    memory.retain(days=7)
    (odd,) = memory.ingest(write_video(tmp_path / "odd.mp4", 3), start=datetime(year, 1, 2, tzinfo=UTC)).added
    assert names(memory) == ["odd.mp4"]
    memory._store.update([odd.id], lambda each: replace(each, ingested=NOW - timedelta(days=8)))
    (span,) = memory.ingest(write_video(tmp_path / "new.mp4"), start=NOW).expired.spans
    assert (span.recording.start.year, names(memory)) == (year, ["new.mp4"])


def test_by_size_the_oldest_goes(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "old.mp4", 150, [("red", 0, 150)]))
    limit = memory.health().memory_bytes
    memory.retain(gigabytes=limit / 1e9)
    memory.ingest(write_video(tmp_path / "new.mp4", 60, [("blue", 0, 60)]), start=START + timedelta(days=1))
    old, new = memory.recordings()
    assert memory.health().memory_bytes <= limit
    assert new.frames == 60 and 0 < old.frames < 150 and old.erased_s[0][0] == 0


def test_the_pictures_of_answers_go_before_any_footage(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "old.mp4", 6, [("red", 0, 5)]))
    image = memory.ask("red square").sightings[0].image
    memory.retain(gigabytes=2 * memory.health().memory_bytes / 1e9)
    image.write_bytes(bytes(2 * memory.health().memory_bytes))
    assert not memory.ingest(write_video(tmp_path / "new.mp4")).expired and not image.exists()


def test_a_second_limit_keeps_the_first(memory, egomem):
    egomem("retention", "--days", "30")
    assert "the last 30 days and at most 20 GB" in egomem("retention", "--gigabytes", "20").stdout
    assert "everything" in egomem("retention", "--off").stdout


def test_a_short_run_of_a_camera_applies_the_rule(memory):
    memory.observe(scene(0), time=NOW - timedelta(days=9), camera="old")
    memory.retain(days=7)
    Memory().observe(scene(1), camera="new")
    assert names(memory) == ["live:new"]
