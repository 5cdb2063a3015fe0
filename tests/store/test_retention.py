from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

import lance
import pytest

from egomem import Memory
from egomem.upkeep import thinning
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


@pytest.fixture
def old_walk(memory, tmp_path):
    video = write_video(tmp_path / "old.mp4", 130, [("red", 5, 20), ("blue", 40, 90)])
    memory.ingest(video, start=NOW - timedelta(days=40))
    memory.note("the tickets are in the red folder", at=NOW - timedelta(days=40))
    memory.retain(thin_after=30)
    return video


def last_seen(memory):
    return [round(memory.ask(f"{colour} square").sightings[0].offset_s / 10) for colour in ("red", "blue")]


def test_thinning_keeps_last_sightings_episodes_and_notes(memory, old_walk, tmp_path):
    (episode,) = memory.timeline(digest=False).episodes
    assert memory.ingest(write_video(tmp_path / "new.mp4", 9), start=NOW).thinned == 1
    old, new = memory.recordings()
    assert old.frames < 10 and new.frames == 9 and last_seen(memory) == [2, 9] and len(memory.notes()) == 1
    assert memory.timeline(episode.start.astimezone().date(), digest=False).episodes == (episode,)
    assert memory.ask("red square").sightings[0].closeup.exists() and memory.health().problems == ()
    assert memory.ask("green square").coverage.thinned == 1 and memory.ingest(old_walk).thinned == 0

    memory.forget(after=old.time_at(30), before=old.time_at(100))
    assert memory.ask("blue square").status == "not_seen" and memory.health().problems == ()
    memory.retain()
    memory.ingest(old_walk, again=True)
    assert memory.recordings()[0].frames == 130 and memory.ask("green square").coverage.complete


def test_thinning_that_is_cut_short_is_finished(memory, old_walk, monkeypatch):
    def die(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(lance.LanceDataset, "insert", die)
        memory.ingest(old_walk)
    assert (
        last_seen(memory) == [2, 9] and memory.recordings()[0].is_thinned and memory.health().problems == ()
    )


def test_thinning_keeps_the_guesses_for_a_taught_thing(memory, tmp_path, monkeypatch):
    def unsure(*arguments):
        found = find(*arguments)
        return replace(found, status="unsure", finds=[], candidates=found.finds)

    squares = [("red", 5, 9, (0.1, 0.1, 0.3, 0.4)), ("red", 100, 104, (0.1, 0.1, 0.3, 0.4))]
    memory.ingest(write_video(tmp_path / "old.mp4", 130, squares, fps=1), start=NOW - timedelta(days=40))
    memory.teach("my box", scene(0, [("red", 0, 1)]))
    kept, find = [], thinning.strategy.find
    monkeypatch.setattr(thinning.strategy, "find", unsure)
    monkeypatch.setattr(thinning, "_taught_ids", partial(_noted, thinning._taught_ids, kept))
    memory.retain(thin_after=30)
    memory.ingest(write_video(tmp_path / "new.mp4", 3), start=NOW)
    monkeypatch.setattr(thinning.strategy, "find", find)
    assert int(memory.ask("my box").sightings[0].object_id, 16) in kept


def _noted(function, results, *arguments):
    results += function(*arguments)
    return results
