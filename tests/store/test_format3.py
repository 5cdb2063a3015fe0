"""The memory that release 0.3.0 wrote still means what it did. See tests/fixtures/format3/README.md.

A later format may make its vectors anew, so nothing here depends on them, on the tables or on a confidence.
"""

import math
from dataclasses import astuple

import numpy as np
import pytest

from egomem import Memory
from tests.conftest import ROOT
from tests.footage import SQUARE, scene

FILES = ROOT / "tests/fixtures/format3"
THINNED, UNFINISHED, NIGHT = "fb1bc985a58b", "275029109f05", "96433e5b9611"
ROBOT, ROVER, ARM = "5cc85a8bbd03", "ac06fdfbcf9a", "2ff9449ae27f"
PHOTO, STUDY, GARAGE, WALK = "3fc7bf91a39b", "0a2407d104e7", "2b3838f8a9bd", "f66e2f2333cf"
NOTE, SPEECH = "e69513e8", "aa1567cc"
RENAMED_ROOM, REPLACED, RENAMED = "71ee73e8", "deb36535", "c44cbddd"
PICK, PICK_NONE, NOT_MINE, NOT_THAT_SCENE = "19e11560", "d2033744", "23ff2bb8", "9b2a4ad9"
LEFT, RIGHT = (0.05, 0.3, 0.3, 0.7), (0.6, 0.3, 0.9, 0.7)
STATE_DIMS = 768


@pytest.fixture
def third(memory, format3):
    """The third release's memory. `memory` puts the stand-in models in place."""
    return Memory(format3)


def recording_of(memory, recording_id):
    return next(each for each in memory.recordings() if each.id == recording_id)


def sighting_of(answer):
    assert answer.status == "seen"
    return answer.sightings[0]


def last_seen(answer):
    sighting = sighting_of(answer)
    return sighting.recording_id, sighting.offset_s


def offered(answer):
    return [*answer.sightings, *answer.candidates]


def about(box):
    return pytest.approx(box, abs=0.03)


def names(memory):
    return {each.name: each.kind for each in memory.names()}


def given_state(place):
    return np.pad([place, 7.0], (0, STATE_DIMS - 2))


# Footage


def test_the_recordings_keep_their_ids_sources_and_clocks(third):
    assert [
        (each.id, each.source.as_posix(), each.start.isoformat(), each.duration_s, each.frames)
        for each in third.recordings()
    ] == [
        (THINNED, "/media/camera/old.mp4", "2025-05-01T09:00:00+02:00", 30, 3),
        (UNFINISHED, "/media/camera/unfinished.mp4", "2025-06-12T09:00:00+02:00", 320, 8),
        (ROBOT, "steps:robot", "2025-06-13T11:00:00+02:00", 2, 0),
        (ROVER, "live:rover", "2025-06-13T12:00:00+02:00", 1, 2),
        (ARM, "live:arm", "2025-06-13T13:00:00+02:00", 0, 1),
        (PHOTO, "/media/camera/desk.png", "2025-06-13T15:00:00+02:00", 0, 1),
        (STUDY, "/media/camera/study.mp4", "2025-06-14T10:00:00+02:00", 10, 10),
        (GARAGE, "/media/camera/garage.mp4", "2025-06-14T12:00:00+02:00", 10, 10),
        (WALK, "/media/camera/walk.mp4", "2025-06-14T18:30:00+02:00", 40, 37),
        (NIGHT, "/media/camera/night.mp4", "2025-06-14T21:59:56+02:00", 10, 4),
    ]


def test_there_is_no_damage_before_a_question_or_after_it(third):
    assert third.health().problems == ()
    third.ask("green square")
    health = third.health()
    assert (health.problems, health.recordings, health.pending) == ((), 10, 1)


def test_a_square_is_found_in_words_and_by_photo_with_its_box_and_pose(third):
    photo = scene(0, [("green", 0, 0)], moving=False)
    for answer in third.ask("green square"), third.ask(image=photo, box=SQUARE):
        sighting = sighting_of(answer)
        assert (last_seen(answer), sighting.box) == ((WALK, 6), about(SQUARE))
        assert astuple(sighting.pose) == pytest.approx(("map", 6, 1, 0.5, 0.25))
        assert sighting.image.exists() and sighting.closeup.exists()


def test_a_photo_is_still_searched(third):
    answer = third.ask("green square", recording=PHOTO)
    assert (last_seen(answer), sighting_of(answer).box) == ((PHOTO, 0), about(RIGHT))


def test_a_live_camera_keeps_its_pose_and_position(third):
    sighting = sighting_of(third.ask("green square", recording=ROVER))
    assert astuple(sighting.pose) == pytest.approx(("odom", 2, 2, 0.5, 0.25))
    assert sighting.gps == pytest.approx((52.52, 13.405))


def test_one_thing_has_one_id_across_recordings_and_twins_have_two(third):
    in_walk, in_photo = (sighting_of(third.ask("green square", recording=each)) for each in (WALK, PHOTO))
    assert in_walk.thing_id == in_photo.thing_id is not None
    twins = {each.thing_id for each in offered(third.ask("red box", recording=WALK))}
    assert len(twins - {None, in_walk.thing_id}) == 2


def test_a_forgotten_range_stays_forgotten(third):
    third.ask("green square")
    walk = recording_of(third, WALK)
    assert (walk.erased_s, walk.private_s, walk.frames) == (((20, 22),), (), 37)


def test_a_forgotten_recording_stays_out(third):
    report = third.ingest(FILES / "forgotten.mp4")
    assert (report.left_out, report.added) == (1, ())


def test_an_excluded_range_is_still_told_of(third):
    night = recording_of(third, NIGHT)
    (gap,) = third.timeline(night.end.astimezone().date(), digest=False).gaps
    assert (gap.recording_id, gap.end) == (NIGHT, night.end)
    coverage = third.ask("green square").coverage
    assert (round(coverage.excluded_s), coverage.complete) == (7, False)


def test_a_thinned_recording_keeps_its_last_sighting_and_is_told_of(third):
    answer = third.ask("yellow square")
    assert last_seen(answer) == (THINNED, 20)
    assert answer.sightings[0].closeup.exists()
    assert answer.coverage.thinned == 1
    assert [each.id for each in third.recordings() if each.is_thinned] == [THINNED]


@pytest.mark.parametrize(
    ("file", "recording_id", "kept_frames", "all_frames"),
    [("night.mp4", NIGHT, 4, 10), ("old.mp4", THINNED, 3, 30)],
)
def test_excluded_and_thinned_frames_come_back_only_when_asked_for(
    third, file, recording_id, kept_frames, all_frames
):
    assert third.ingest(FILES / file).added == ()
    assert recording_of(third, recording_id).frames == kept_frames
    third.ingest(FILES / file, again=True)
    assert recording_of(third, recording_id).frames == all_frames


def test_an_unfinished_ingest_is_searched_and_goes_on(third):
    def offsets_s():
        return [each.offset_s for each in third.ask("red box", recording=UNFINISHED, all=True).sightings]

    coverage = third.ask("red box", recording=UNFINISHED).coverage
    assert (coverage.pending, round(coverage.unread_s), offsets_s()) == (1, 230, [304])
    third.ingest(FILES / "unfinished.mp4")
    assert recording_of(third, UNFINISHED).complete
    assert last_seen(third.ask("when did I first see the red box", recording=UNFINISHED)) == (UNFINISHED, 60)
    assert offsets_s()[0] == 304


def test_a_detection_still_answers_for_its_class(third):
    answer = third.ask("where is the clicker")
    sighting = sighting_of(answer)
    assert (last_seen(answer), sighting.label, sighting.box) == ((WALK, 16), "clicker", about(SQUARE))


def test_finished_passes_stay_finished(third):
    third.ask("green square")
    passes_s = dict(recording_of(third, WALK).passes_s)
    assert passes_s["speech"] == passes_s["f585fdca21a5"] == math.inf


# Notes


def test_the_notes_are_kept(third):
    typed, spoken = third.notes()
    assert (typed.id, typed.text) == (NOTE, "put the passport in the top drawer")
    assert (typed.time.isoformat(), typed.kind) == ("2025-06-14T19:00:00+02:00", "action")
    assert typed.importance == 8 and typed.recalled
    assert (spoken.id, spoken.text) == (SPEECH, "I am leaving the parcel by the front door.")
    assert (spoken.recording_id, spoken.offset_s, spoken.end_s) == (WALK, 25, 27.5)


@pytest.mark.parametrize(("thing", "note_id"), [("passport", NOTE), ("parcel", SPEECH)])
def test_a_note_is_still_found_and_comes_with_an_answer(third, thing, note_id):
    assert [each.id for each in third.ask(f"where is my {thing}").notes] == [note_id]
    assert max(third.recall(thing), key=lambda each: each.relevance).note.id == note_id


# Names and corrections


def test_the_names_are_kept(third):
    assert names(third) == {
        "lunch": "thing",
        "red square": "thing",
        "ticket": "thing",
        "study": "place",
        "workshop": "place",
    }


def test_the_corrections_are_listed_and_can_be_undone(third):
    third.ask("green square")
    listed = third.corrections()
    assert [(each.id, each.kind, each.words) for each in listed] == [
        (NOT_THAT_SCENE, "not_it", "green"),
        (NOT_MINE, "not_mine", ""),
        (PICK_NONE, "not_it", "yellow box"),
        (PICK, "pick", "red square"),
        (RENAMED, "name", "lunch"),
        (REPLACED, "name", "snack"),
        ("27da7a88", "name", "snack"),
        ("d47a0cf2", "name", "ticket"),
        ("20013df1", "place", "workshop"),
        (RENAMED_ROOM, "place", "study"),
        ("b500a49d", "place", "den"),
    ]
    assert [third.undo() for _ in listed] == listed
    assert (third.names(), third.corrections()) == ([], [])


def test_a_thing_that_was_taught_from_a_photo_is_found_by_its_name(third):
    answer = third.ask("where is my ticket")
    assert last_seen(answer) == (THINNED, 20)
    assert answer.understood.taught


def test_a_confirmed_object_answers_to_its_new_name_and_not_to_its_old(third):
    answer = third.ask("where is my lunch")
    assert last_seen(answer) == (WALK, 6)
    assert answer.understood.taught
    assert not third.ask("where is my snack").understood.taught


def test_renaming_and_replacing_can_each_be_undone(third):
    assert last_seen(third.ask("where is my lunch")) == (WALK, 6)
    third.undo(RENAMED)
    assert "lunch" not in names(third)
    assert last_seen(third.ask("where is my snack")) == (WALK, 6)
    third.undo(REPLACED)
    assert last_seen(third.ask("where is my snack")) == (WALK, 34)


def test_named_things_are_listed_under_their_names(third):
    taught = {each.name: (each.recording_id, each.offset_s) for each in third.things() if each.taught}
    assert taught == {"lunch": (WALK, 6), "red square": (WALK, 34), "ticket": (THINNED, 20)}


def test_a_pick_is_the_answer_and_its_twin_is_not_offered(third):
    answer = third.ask("red square")
    assert (last_seen(answer), sighting_of(answer).box) == ((WALK, 34), about(LEFT))
    assert about(RIGHT) not in [each.box for each in offered(answer)]
    third.undo(PICK)
    assert about(RIGHT) in [each.box for each in offered(third.ask("red square"))]


def test_a_pick_is_forgotten_with_its_footage_and_a_confirmed_name_is_not(third):
    third.forget(WALK)
    assert "red square" not in names(third)
    assert third.ask("where is my lunch").status == "seen"


def test_pick_none_holds_for_its_question_alone_until_it_is_undone(third):
    answer = third.ask("yellow box")
    assert (answer.status, answer.rejected) == ("not_seen", 1)
    assert THINNED not in [each.recording_id for each in offered(answer)]
    assert last_seen(third.ask("yellow square")) == (THINNED, 20)
    third.undo(PICK_NONE)
    assert last_seen(third.ask("yellow box")) == (THINNED, 20)


def test_a_rejected_object_is_offered_for_no_question_until_that_is_undone(third):
    for question in "blue square", "blue box":
        answer = third.ask(question, recording=WALK)
        assert answer.status == "not_seen"
        assert not [each for each in offered(answer) if 12 <= each.offset_s <= 16]
    third.undo(NOT_MINE)
    assert last_seen(third.ask("blue square")) == (WALK, 16)


def test_a_rejected_scene_is_passed_over_until_that_is_undone(third):
    answer = third.ask("green", kind="scene", recording=STUDY)
    assert (answer.status, answer.rejected) == ("not_seen", 1)
    third.undo(NOT_THAT_SCENE)
    assert third.ask("green", kind="scene", recording=STUDY).sightings


@pytest.mark.parametrize(
    ("room", "recording_id"), [("study", STUDY), ("workshop", GARAGE)], ids=["from a moment", "from a photo"]
)
def test_a_taught_room_is_still_named(third, room, recording_id):
    assert sighting_of(third.ask(f"when was I in the {room}")).recording_id == recording_id
    day = recording_of(third, recording_id).start.astimezone().date()
    episodes = third.timeline(day, digest=False).episodes
    assert [each.place for each in episodes if each.recording_id == recording_id] == [room]


def test_no_other_room_gets_those_names(third):
    assert sighting_of(third.ask("red square")).place is None


def test_a_renamed_room_gets_its_old_name_back(third):
    assert sighting_of(third.ask("green square", recording=STUDY)).place == "study"
    third.undo(RENAMED_ROOM)
    assert sighting_of(third.ask("green square", recording=STUDY)).place == "den"


# Steps


def test_the_steps_are_replayed_and_given_states_stay_as_they_were(third):
    third.ask("green square")
    states, actions, rewards, next_states, dones = third.replay(6, seed=0)
    order = np.argsort(actions)
    assert actions[order].tolist() == [0, 1, 2, 3, 4, 5]
    assert rewards[order].tolist() == [0, 0, 1, 0, 2, 3]
    assert dones[order].tolist() == [False, False, True, False, True, True]
    assert np.array_equal(states[order[[0, 1, 2, 5]]], [given_state(place) for place in (0, 1, 2, 9)])
    assert np.array_equal(next_states[order[[0, 1, 3]]], states[order[[1, 2, 4]]])


def test_given_states_keep_their_values(third):
    assert third.action_values(state=given_state(0)) == pytest.approx(
        {0: 0.99**2, 1: 0.99, 2: 1, 3: 2 * 0.99, 4: 2, 5: 3}
    )


def test_a_state_from_a_picture_is_still_the_nearest_to_that_picture(third):
    """Action 3 was taken before a red square for a return of 1.98, and now before a green one for none."""
    third.resume()
    third.observe(scene(0, [("green", 0, 0)]), action=3, reward=0, done=True)
    for colour, value in ("red", 2 * 0.99), ("green", 0):
        assert third.action_values(scene(1, [(colour, 1, 1)]), k=1)[3] == pytest.approx(value)


# Rules


def test_the_retention_rule_is_kept(third):
    rule = third.retention
    assert (rule.days, rule.gigabytes, rule.thin_after_days) == (10_000, 500, 9000)


def test_a_pause_still_keeps_out_what_was_recorded_during_it(third):
    times = [f"2025-06-15T{clock}+02:00" for clock in ("09:59", "10:30", "11:01")]
    assert [third.observe(scene(0), time=each, camera=each).frames for each in times] == [1, 0, 1]


def test_a_pause_without_an_end_holds_until_it_is_resumed(third):
    assert third.observe(scene(0), camera="paused").frames == 0
    third.resume()
    assert third.observe(scene(0), camera="resumed").frames == 1
