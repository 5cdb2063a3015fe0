"""When the judge runs, and what is kept of its work."""

import pytest

from egomem import Memory, StoreError
from egomem.system.settings import change_settings
from tests import standin
from tests.footage import write_video


@pytest.fixture
def walked(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 30, [("red", 2, 4), ("blue", 20, 24)]))
    return memory


@pytest.fixture
def before_each_look(monkeypatch):
    """A list for the functions to call."""
    calls, embed_crop = [], standin.Judge.embed_crop

    def watched(judge, crop):
        for call in calls:
            call()
        return embed_crop(judge, crop)

    monkeypatch.setattr(standin.Judge, "embed_crop", watched)
    return calls


def vectors_of(memory):
    return list(memory.path.glob("answers/vectors/*"))


def test_a_view_is_judged_once_even_by_another_process(walked, before_each_look):
    first = walked.ask("red square")
    before_each_look.append(lambda: pytest.fail("it looked again"))
    assert vectors_of(walked) and Memory().ask("red square").sightings == first.sightings


@pytest.mark.parametrize("spoilt", [b"", b"\0" * 1536, b"\xff" * 7])
def test_a_spoilt_vector_is_made_again(walked, spoilt):
    first = walked.ask("red square")
    for file in vectors_of(walked):
        file.write_bytes(spoilt)
    assert walked.ask("red square").sightings == first.sightings


def test_forgetting_takes_the_judges_vectors(walked):
    walked.ask("red square")
    walked.forget("a.mp4")
    assert not vectors_of(walked)


def test_the_judge_can_be_turned_off(walked, before_each_look):
    change_settings(judge=False)
    before_each_look.append(lambda: pytest.fail("it looked"))
    assert walked.ask("red square").sightings[0].offset_s == 4


def test_what_the_judge_refuses_is_not_claimed(walked, monkeypatch):
    monkeypatch.setattr(standin.Judge, "embed_crop", lambda judge, crop: judge.embed_text("wall"))
    monkeypatch.setattr(standin.Judge, "logit_scale", 100.0)
    assert walked.ask("red square").status != "seen"


def test_the_judge_never_runs_under_the_write_lock(walked, before_each_look):
    locked = []

    def overtake_once():
        locked.append(walked._store.lock().is_locked)
        if len(locked) == 1:
            walked.forget(note=walked.note("a note").id)

    before_each_look.append(overtake_once)
    assert walked.ask("red square").status == "seen"
    assert len(locked) > 1 and not any(locked)


def test_a_question_gives_up_if_erasures_never_end(walked, before_each_look):
    before_each_look.append(lambda: walked._store.update_stamp(erasures=walked._store.erasures() + 1))
    with pytest.raises(StoreError, match="being forgotten"):
        walked.ask("red square")
