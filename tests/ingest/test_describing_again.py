"""A memory gets new vectors when a model changes, and when a frame that they were made from is forgotten."""

from contextlib import nullcontext
from datetime import timedelta

import lance
import numpy as np
import pytest

from egomem import InputError, Memory, Progress, workspace
from egomem.ingest import describing_again
from egomem.models import catalog
from egomem.store import thinned
from egomem.system.settings import change_settings
from tests import standin
from tests.footage import SQUARE, START, scene, write_video

WALLS = 0, 0, 1, 0.9
RIGHT = 0.6, 0.3, 0.9, 0.7


@pytest.fixture
def new_model(monkeypatch):
    """Calling it puts in a scene model whose vectors have nothing in common with the last one's."""

    def put_in():
        monkeypatch.setattr(catalog, "RECIPE", "a later one")
        for name in "embed_pictures", "embed_texts":
            old = getattr(standin.Scene, name)
            monkeypatch.setattr(
                standin.Scene, name, lambda *given, old=old: np.roll(old(*given), 100, axis=1)
            )
        return Memory()

    return put_in


@pytest.fixture
def three_days(memory, tmp_path):
    for day, colour in enumerate(["red", "green", "blue"]):
        video = write_video(tmp_path / f"{colour}.mp4", 10, [(colour, 2, 6)], fps=1)
        memory.ingest(video, start=START + timedelta(days=day))
    return memory


def last_seen(answer):
    assert answer.status == "seen"
    return answer.sightings[0].source.name, answer.sightings[0].offset_s


def objects_of(memory):
    return lance.dataset(memory.path / "tables/objects.lance").to_table().to_pylist()


def test_objects_keep_their_ids_and_their_things(three_days, new_model):
    before = three_days.ask("red square").sightings[0]
    after = new_model().ask("red square").sightings[0]
    assert (after.object_id, after.thing_id, after.offset_s) == (before.object_id, before.thing_id, 6)


def test_a_question_waits_for_the_newest_footage_alone_and_says_so(three_days, new_model, monkeypatch):
    monkeypatch.setattr(workspace, "UPGRADED_FRAMES", 10)
    memory = new_model()
    blue, red = memory.ask("blue square"), memory.ask("red square")
    assert last_seen(blue) == ("blue.mp4", 6) and not blue.coverage.unread_matters
    assert (red.status, red.coverage.pending, red.coverage.complete) == ("unsure", 2, False)
    assert "egomem upgrade" in red.caveats[-1]
    assert last_seen(memory.ask("red square", before=START + timedelta(hours=1))) == ("red.mp4", 6)
    assert [each.is_upgrading for each in memory.recordings()] == [False, True, False]
    assert memory.health().problems == ()
    memory.upgrade()
    green = memory.ask("green square")
    assert last_seen(green) == ("green.mp4", 6) and green.coverage.complete and not green.caveats


def test_an_upgrade_that_was_stopped_goes_on_newest_first(three_days, new_model, monkeypatch):
    class Stopping(Progress):
        def task(self, label, total, unit):
            def report(done):
                if done > 14:
                    raise KeyboardInterrupt

            return nullcontext(report)

    monkeypatch.setattr(describing_again, "PIECE_FRAMES", 4)
    ids = sorted(each["id"] for each in objects_of(three_days))
    memory = new_model()
    with pytest.raises(KeyboardInterrupt):
        Memory(progress=Stopping()).upgrade()
    oldest, middle, newest = (each.undescribed_s for each in memory.recordings())
    assert (oldest, newest) == (((0, 9),), ()) and 0 < middle[0][1] < 9
    memory.upgrade()
    assert sorted(each["id"] for each in objects_of(memory)) == ids


def test_the_command_upgrades_all(format3, egomem):
    done = egomem("upgrade", "--memory", format3)
    assert (done.returncode, done.stdout) == (0, "The memory is up to date.\n")
    assert not any(each.is_upgrading for each in Memory(format3).recordings())


def test_a_thing_rejected_in_old_footage_stays_rejected_meanwhile(memory, tmp_path, new_model, monkeypatch):
    for day in range(2):
        video = write_video(tmp_path / f"{day}.mp4", 10 + day, [("red", 2, 6)], fps=1)
        memory.ingest(video, start=START + timedelta(days=day))
    memory.reject(memory.ask("red square", before=START + timedelta(hours=1)).sightings[0].object_id)
    monkeypatch.setattr(workspace, "UPGRADED_FRAMES", 11)
    answer = new_model().ask("red square")
    assert answer.coverage.pending == 1 and not answer.sightings


def test_a_room_from_a_photo_is_known_again_though_no_frame_shows_it(three_days, tmp_path, new_model):
    three_days.teach("study", [scene(0, [("yellow", 0, 0, WALLS)])], place=True)
    memory = new_model()
    change_settings("exclude", places=["study"], margin_s=0)
    (added,) = memory.ingest(write_video(tmp_path / "study.mp4", 4, [("yellow", 0, 9, WALLS)])).recordings
    assert added.frames == 0


def test_an_excluded_room_that_cannot_be_known_again_stops_the_ingest(three_days, tmp_path, new_model):
    study = write_video(tmp_path / "study.mp4", 4, [("yellow", 0, 9, WALLS)])
    three_days.ingest(study, start=START - timedelta(days=1))
    three_days.teach("study", place=True, at=2, recording=study)
    three_days.forget(study)
    change_settings("exclude", places=["study"])
    again = write_video(tmp_path / "again.mp4", 5, [("yellow", 0, 9, WALLS)])
    with pytest.raises(InputError, match=r"cannot recognise that place. Teach it again"):
        new_model().ingest(again)
    assert sum(each.frames for each in Memory().recordings()) == 30


def test_forgetting_a_frame_takes_every_vector_that_was_pooled_from_it(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 12, [("red", 0, 11, (0.4, 0.4, 0.5, 0.6))], fps=1))
    before = memory.ask("red square").sightings[0]
    (red,) = (each for each in objects_of(memory) if f"{each['id']:016x}" == before.object_id)
    other_s = next(each for each in red["pooled_s"] if each != red["offset_s"])
    memory.forget(
        after=START + timedelta(seconds=other_s - 0.1), before=START + timedelta(seconds=other_s + 0.1)
    )
    assert not [each for each in objects_of(memory) if other_s in each["pooled_s"]]
    assert memory.ask("red square").sightings[0].object_id == before.object_id


def test_a_name_from_the_footage_keeps_no_vector_of_its_surroundings(memory, tmp_path):
    video = write_video(tmp_path / "a.mp4", 8, [("red", 2, 6, SQUARE), ("blue", 0, 8, RIGHT)], fps=1)
    memory.ingest(video)
    answer = memory.ask("red square")
    memory.pick(answer, 1)
    memory.confirm(answer.sightings[0].object_id, "lunch")
    assert last_seen(memory.ask("where is my lunch")) == ("a.mp4", 6)
    assert lance.dataset(memory.path / "tables/names.lance").to_table()["looks"].to_pylist() == [None, None]


def test_an_id_in_footage_that_waits_for_its_upgrade_is_not_called_forgotten(
    three_days, new_model, monkeypatch
):
    object_id = three_days.ask("red square").sightings[0].object_id
    monkeypatch.setattr(workspace, "UPGRADED_FRAMES", 10)
    with pytest.raises(InputError, match="egomem upgrade"):
        new_model().confirm(object_id, "lunch")


def test_a_room_can_be_taught_before_anything_else(three_days, tmp_path, new_model):
    memory = new_model()
    memory.teach("study", place=True, at=4, recording=tmp_path / "red.mp4")
    assert [each.is_upgrading for each in memory.recordings()] == [False, True, True]
    taught = lance.dataset(memory.path / "tables/names.lance").to_table()["scene"].to_pylist()
    assert taught and not np.array(taught)[:, :100].any()


def test_thinning_that_was_cut_short_is_finished_after_a_change_of_model(three_days, new_model, monkeypatch):
    def killed(store, recording_id):
        raise KeyboardInterrupt

    three_days.retain(thin_after=1)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(thinned, "put_in", killed)
        three_days._work.apply_retention()
    memory = new_model()
    assert last_seen(memory.ask("red square")) == ("red.mp4", 6)
    assert any(each.is_thinned for each in memory.recordings()) and memory.health().problems == ()
