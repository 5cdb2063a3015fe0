"""The server has the judge look ahead while it has nothing else to do."""

from functools import partial

import pytest

from egomem import Progress
from egomem.system.threads import in_background
from egomem.web import idling
from egomem.web.activity import Activity
from tests import standin
from tests.serving import eventually, serving


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(idling, "QUIET_S", 0.02)


def test_a_listed_thing_then_needs_no_look(filled, monkeypatch):
    finished, judged_ahead = [], idling._judged_ahead
    monkeypatch.setattr(idling, "_judged_ahead", lambda *arguments: finished.append(judged_ahead(*arguments)))
    with serving(filled):
        assert eventually(lambda: finished)[0]
    monkeypatch.setattr(standin.Judge, "embed_crop", lambda *_: pytest.fail("it looked"))
    assert [filled.ask(name).status for name in ("red", "yellow")] == ["seen", "seen"]


def test_it_leaves_the_cores_to_an_ingest(filled):
    activity = Activity(Progress())
    with in_background(partial(idling.work_while_idle, filled, activity)), activity.doing("Reading"):
        filled.things()
        assert not list(filled.path.glob("answers/vectors/*"))
