"""Exclusions. The stand-in models take a frame with much green in it for the taught place "study"."""

from datetime import UTC, datetime, time, timedelta
from pathlib import Path

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from egomem import InputError, pictures, wording
from egomem.ingest.privacy import Gate, Privacy
from egomem.records import Frame, RecordingRow
from egomem.system.settings import Exclusions, change_settings, load_settings
from tests.footage import START, scene, write_video

ROOM = 0, 0, 1, 1


def offsets(memory):
    return [frame.offset_s for each in memory.recordings() for frame in memory._store.frames(each.stored)]


@pytest.fixture
def study(memory, tmp_path):
    Image.fromarray(scene(0, [("green", 0, 1, ROOM)])).save(tmp_path / "study.png")
    memory.teach("study", tmp_path / "study.png", place=True)
    change_settings("exclude", places=["my study"], margin_s=3)
    return memory


def test_a_place_and_its_margin_are_never_written(study, tmp_path, monkeypatch):
    append, written = type(study._store).append, []

    def spying(store, recording, batch, *change):
        written.extend(frame.offset_s for frame in batch.keyframes)
        return append(store, recording, batch, *change)

    monkeypatch.setattr(type(study._store), "append", spying)
    video = write_video(tmp_path / "a.mp4", 30, [("red", 1, 4), ("green", 10, 15, ROOM), ("blue", 16, 17)])
    study.ingest(video)
    assert written == offsets(study) == [*range(7), *range(19, 30)]
    (gap,) = study.timeline().gaps
    assert [round((each - START).total_seconds()) for each in (gap.start, gap.end)] == [6, 19]
    unseen, seen = study.ask("blue square"), study.ask("red square")
    assert (unseen.status, unseen.coverage.complete, round(seen.coverage.excluded_s)) == (
        "not_seen",
        False,
        13,
    )
    assert "exclusions kept out 12 seconds" in " ".join(wording.caveats(seen, START))
    assert study.ask("red square", before=START + timedelta(seconds=5)).coverage.complete
    assert (
        study.health().problems == ()
        and study.player(gap.recording_id).recording.kept_around(4, 0, 29).last_s < 7
    )

    change_settings("exclude", places=[])
    study.ingest(video, again=True)
    assert {7, 10, 15, 18} < set(offsets(study)) and study.timeline().gaps == ()


def test_a_live_camera_holds_frames_back_for_the_margin(study):
    for second in range(20):
        study.observe(scene(second, [("green", 8, 9, ROOM)]), time=START + timedelta(seconds=second))
    assert offsets(study) == [0, 1, 2, 3, 4, 13, 14, 15] and len(study.timeline().gaps) == 1


def test_a_time_of_day_is_in_the_settings_zone(memory, tmp_path):
    change_settings(zone="Europe/Berlin")
    change_settings("exclude", times=["12:00-07:00"])
    memory.ingest(write_video(tmp_path / "a.mp4", 10), start=START - timedelta(seconds=4))
    assert offsets(memory) == [0, 1, 2, 3]


def test_a_pause_holds_for_what_was_recorded_then(memory, tmp_path):
    began = datetime.now(UTC)
    memory.pause("1h")
    (recording,) = memory.ingest(
        write_video(tmp_path / "a.mp4", 4), start=began + timedelta(minutes=30)
    ).added
    assert (recording.frames, recording.complete, recording.gps) == (0, True, None)
    memory.resume()
    assert memory.observe(scene(0)).frames == 1
    assert memory.forget("a.mp4") and len(memory.recordings()) == 1


def test_an_unknown_place_stops_the_ingest(memory, tmp_path, egomem):
    assert egomem("exclude", "--place", "bathrom").returncode == 2
    assert "bathroom, with 10 s" in egomem("exclude", "--place", "toilet room", "--time", "22-7").stdout
    assert load_settings().exclude.times == ((time(22), time(7)),)
    change_settings("exclude", places=["attic"])
    with pytest.raises(InputError, match="no such place"):
        memory.ingest(write_video(tmp_path / "a.mp4"))


def test_faces_are_blurred_in_stored_pictures_and_in_clips(memory, tmp_path, colour_means):
    def has_sharp_edge(pixels):
        return np.abs(np.diff(pixels[90, :, 1].astype(int))).max() > 60

    colour_means("red", "face")
    memory.ingest(write_video(tmp_path / "before.mp4", 3, [("red", 0, 3)], moving=False))
    sighting = memory.ask("red square").sightings[0]
    change_settings("exclude", faces=True)
    with av.open(str(memory.clip(sighting, tmp_path / "clip.mp4"))) as clip:
        assert not any(has_sharp_edge(frame.to_ndarray(format="rgb24")) for frame in clip.decode(video=0))
    memory.ingest(write_video(tmp_path / "after.mp4", 4, [("red", 0, 4)], moving=False))
    sharp = {
        each.source.name: has_sharp_edge(pictures.decode(memory._store.frames(each.stored, "webp")[0].webp))
        for each in memory.recordings()
    }
    assert sharp == {"before.mp4": True, "after.mp4": False}


@given(st.lists(st.sampled_from("...pt"), max_size=40), st.integers(0, 5))
def test_the_gate_passes_exactly_what_is_clear_of_every_rule(kinds, margin_s):
    recording = RecordingRow("0a", Path(), START, "user", float(len(kinds)), (8, 8))
    frames = [
        Frame(float(at), np.full((8, 8, 3), 200 * (kind == "p"), np.uint8)) for at, kind in enumerate(kinds)
    ]
    privacy = Privacy(
        Exclusions(("study",), margin_s),
        UTC,
        [
            (START.timestamp() + at, START.timestamp() + at + 1)
            for at, kind in enumerate(kinds)
            if kind == "t"
        ],
        lambda pixels: bool(pixels.any()),
    )
    gate = Gate(recording)
    passed = [frame.offset_s for frame in gate.passing(frames, privacy)]
    clear = [
        at
        for at, kind in enumerate(kinds)
        if kind == "." and "p" not in kinds[max(0, at - margin_s) : at + margin_s + 1]
    ]
    assert passed == clear
    assert [at for at in range(len(kinds)) if not recording.with_private(gate.gaps_s).is_erased(at)] == clear
