"""What the released methods return."""

import json
from datetime import date, datetime
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import egomem
from egomem import Memory, Pose
from egomem.records import Activity  # internal, but the stand-in models see no activity
from tests.contract.keys import KEYS, missing_keys
from tests.footage import START, scene

# The properties of the exported classes, and all that can be read from the other results.
ATTRIBUTES = {
    "memory": "path retention",
    "answer": "thing text",
    "recording": "id source topic start end start_from start_is_guess duration_s size gps frames complete",
    "report": "added known failures recordings",
    "coverage": "until pending complete excluded_s thinned unread_s",
    "understood": (
        "kind subject which after before place relation taught cannot_answer asks excluded_place translation "
        "determiner near usually"
    ),
    "track_point": "offset_s box",
    "subject": "photo box image",
    "taught": "photo box image",
    "thing": "name taught",
    "timeline": "day episodes notes days gaps digest",
    "episode": "recording_id source start end start_s end_s place",
    "gap": "recording_id start end",
    "digest": "places things activities",
    "activity": "name start end",
    "recalled": "note score relevance recency importance cosine",
    "name": "name kind photos",
    "correction": "id kind words time",
    "exported": "folder names train val",
    "erasure": "spans notes names",
    "span": "recording first_s last_s",
    "retention": "days gigabytes thin_after_days",
    "health": (
        "path models device recordings pending sources_offline memory_bytes models_bytes free_bytes "
        "retention problems repairs"
    ),
}

TRANSITIONS = ["states", "actions", "rewards", "next_states", "dones"]

# These kinds of JSON object come from no result's own `to_dict`.
ONLY_IN_COMMANDS = {"coverage", "pose", "retention", "place", "device", "ego4d"}


def test_results_keep_their_types_attributes_and_keys(eventful):
    answer = eventful.ask("where is the red square", before="2024-07-02")
    timeline = eventful.timeline("2024-07-01")
    next_day = eventful.timeline("2024-07-02")
    results = {
        "memory": eventful,
        "answer": answer,
        "sighting": answer.sightings[0],
        "tracked": answer.sightings[0],
        "track_point": answer.sightings[0].track[0],
        "coverage": answer.coverage,
        "understood": answer.understood,
        "subject": eventful.ask(image="red.png").subjects[0],
        "timeline": timeline,
        "episode": timeline.episodes[0],
        "gap": next_day.gaps[0],
        "digest": next_day.digest,
        "activity": Activity("cooking", START, START),
        "thing": eventful.things()[0],
        "exported": eventful.export("set"),
        "recording": eventful.recordings()[0],
        "report": eventful.ingest("walk.mp4"),
        "note": eventful.notes()[0],
        "recalled": eventful.recall("shelf")[0],
        "taught": eventful.teach("lunch", "red.png")[0],
        "name": eventful.names()[0],
        "correction": eventful.corrections()[0],
        "retention": eventful.retention,
        "health": eventful.health(),
        "erasure": eventful.forget("walk.mp4"),
    }
    results["span"] = results["erasure"].spans[0]

    for kind, names in ATTRIBUTES.items():
        assert [name for name in names.split() if not hasattr(results[kind], name)] == [], kind
    for kind in KEYS.keys() - ONLY_IN_COMMANDS:
        assert not missing_keys(json.loads(json.dumps(results[kind].to_dict())), kind), kind
    sighting = results["sighting"]
    for value, expected in [
        (answer, egomem.Answer),
        (sighting, egomem.Sighting),
        (sighting.pose, Pose),
        (sighting.time, datetime),
        (sighting.source, Path),
        (sighting.image, Path),
        (sighting.object_id, str),
        (sighting.closeup, Path),
        (sighting.thing_id, str),
        (answer.sheet, Path),
        (timeline.day, date),
        (next_day.digest.places, dict),
        (results["thing"], egomem.Sighting),
        (results["exported"].folder, Path),
        (eventful.path, Path),
        (results["recording"], egomem.Recording),
        (results["report"], egomem.IngestReport),
        (results["recalled"].note, egomem.Note),
    ]:
        assert isinstance(value, expected)


def test_the_other_methods_return_what_they_did(filled, tmp_path):
    answer = filled.ask("red square")
    assert filled.clip(answer.sightings[0], tmp_path / "clip.mp4") == tmp_path / "clip.mp4"
    assert isinstance(filled.retime("walk.mp4", shift="1h")[0], egomem.Recording)
    assert isinstance(filled.observe(scene(0)), egomem.Recording)
    assert isinstance(filled.note("the drawer sticks"), egomem.Note)
    assert not filled.forget("walk.mp4", confirm=lambda erasure: False)


def test_a_question_is_understood_without_a_search(filled):
    assert filled.understand("where is the red square") == filled.ask("where is the red square").understood


def test_an_object_is_rejected_and_confirmed_by_its_id(filled):
    object_id = filled.ask("red square").sightings[0].object_id
    filled.reject(object_id)
    assert filled.ask("red square").status != "seen"
    filled.reject(object_id, undo=True)
    assert filled.ask("red square").status == "seen"
    assert [filled.confirm(object_id, "lunch")] == filled.names()


def test_a_pick_gives_the_new_answer_and_is_listed_and_undone(filled):
    assert filled.pick(filled.ask("red square"), 1).status == "seen"
    assert filled.pick(filled.ask("red box"), None).status != "seen"
    listed = filled.corrections()
    assert [each.kind for each in listed] == ["not_it", "pick"]
    assert [filled.undo(listed[1].id), filled.undo()] == listed[::-1]


def test_each_further_thing_of_a_question_has_an_answer(filled):
    (further,) = filled.ask("my red square and my blue square").also
    assert isinstance(further, egomem.Answer)


def test_a_photo_may_be_pixels(filled):
    with Image.open("red.png") as photo:
        for pixels in photo, np.asarray(photo):
            answer = filled.ask(image=pixels, recording=filled.recordings()[0])
            assert (answer.status, answer.subjects[0].photo) == ("seen", None)
            assert len(filled.teach("lunch", pixels)) == 1


@pytest.mark.parametrize("kind", ["object", "activity", "scene"])
def test_a_question_may_state_its_kind(filled, kind):
    assert filled.ask("red square", kind=kind).understood.kind == kind


def test_a_feed_takes_frames_and_reports_on_them(memory):
    with memory.feed(camera="front", queue=8) as feed:
        feed.put(scene(0), time=START, pose=Pose("map", 1.0, 2.0, 0.5, 0.0), gps=(52.52, 13.405))
    assert (feed.report.stored, feed.report.dropped) == (1, 0)
    memory.feed().close()


def test_steps_give_transitions_values_and_novelty(memory):
    memory.observe(None, state=[0.0], action=1, reward=0.0)
    recording = memory.observe(None, state=[1.0], action=1, reward=1.0, done=True)
    assert isinstance(recording, egomem.Recording)
    assert memory.action_values(state=[0.0]) == {1: pytest.approx(0.99)}
    assert isinstance(memory.novelty(state=[0.0]), float)

    transitions = memory.replay(2, seed=0)
    for name, array in zip(TRANSITIONS, transitions, strict=True):
        assert isinstance(array, np.ndarray)
        assert getattr(transitions, name) is array


def test_a_backup_is_restored(filled):
    filled.backup("backup.zip")
    restored = Memory("restored")
    restored.restore("backup.zip")
    assert restored.recordings() == filled.recordings()
