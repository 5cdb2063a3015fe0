"""Frames that are handed over without waiting."""

import threading
from datetime import timedelta

import numpy as np
import pytest

from egomem import InputError, StoreError
from tests import standin
from tests.footage import START, scene
from tests.ingest.test_privacy import offsets


def put(feed, seconds, **look):
    for at_s in seconds:
        feed.put(scene(at_s, [("red", 0, 99)], **look), time=START + timedelta(seconds=at_s))


@pytest.fixture
def slow(monkeypatch):
    """The models stand still from the first event until the second is set."""
    began, may_go_on, detect = threading.Event(), threading.Event(), standin.Detector.detect

    def held(*arguments):
        began.set()
        assert may_go_on.wait(60)
        return detect(*arguments)

    monkeypatch.setattr(standin.Detector, "detect", held)
    return began, may_go_on


def test_it_stores_one_frame_a_second_and_can_be_asked(memory):
    with memory.feed() as feed:
        put(feed, np.arange(0, 5, 0.1))
    assert offsets(memory) == [0, 1, 2, 3, 4]
    assert (feed.report.stored, feed.report.dropped, feed.report.last_dropped) == (5, 0, None)
    assert memory.ask("red square").sightings[0].offset_s == 4


def test_a_slow_computer_drops_frames_evenly_keeps_the_newest_and_says_so(memory, slow):
    began, may_go_on = slow
    with memory.feed(queue=4) as feed:
        put(feed, [0])
        assert began.wait(60)
        put(feed, range(1, 41))
        assert (feed.report.stored, feed.report.waiting, feed.report.dropped) == (0, 4, 36)
        may_go_on.set()
    assert (feed.report.stored, feed.report.waiting) == (5, 0) and feed.report.last_dropped > START
    assert offsets(memory)[-1] == 40 and max(np.diff(offsets(memory))) <= 20


def test_a_still_view_is_stored_at_its_beginning_and_its_end(memory):
    with memory.feed(queue=20) as feed:
        put(feed, range(10), moving=False)
    assert offsets(memory) == [0, 9] and not feed.report.dropped


def test_the_caller_may_reuse_its_buffer(memory, slow):
    with memory.feed() as feed:
        feed.put(frame := scene(0, [("red", 0, 1)]), time=START)
        frame[:] = 0
        slow[1].set()
    assert memory.ask("red square").status == "seen"


def test_mistakes_are_raised_in_the_callers_thread(memory, monkeypatch):
    with pytest.raises(InputError, match="queue"):
        memory.feed(queue=0)
    with memory.feed() as feed, pytest.raises(InputError, match="uint8"):
        feed.put(np.zeros((4, 4), float))
    with pytest.raises(InputError, match="closed"):
        put(feed, [0])

    def full(*_):
        raise StoreError("the disk is full")

    monkeypatch.setattr(type(memory._store), "append", full)
    with pytest.raises(StoreError, match="full"), memory.feed() as feed:
        put(feed, [0])
