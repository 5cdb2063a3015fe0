"""A server that watches folders, with cards that come and go, bad files and a full disk."""

import errno
import threading
from contextlib import contextmanager

import pytest
from PIL import Image

from egomem import InputError, Memory, Progress
from egomem.ingest import watch
from egomem.store import Store
from egomem.web import activity
from egomem.web.server import Site
from tests.footage import scene, write_video
from tests.serving import PATIENCE_S, browser_at, eventually, serving
from tests.standin import Detector


class Log(Progress):
    def __init__(self):
        self.lines = []

    def message(self, text):
        self.lines.append(text)

    def about(self, words):
        return [line for line in self.lines if words in line]


@pytest.fixture
def log(memory):
    memory._work.progress = Log()
    return memory._work.progress


@contextmanager
def watching(memory, *folders):
    with serving(memory, watch=folders, settle_s=0.2) as site:
        yield browser_at(site.url)


def status(client):
    return client.get("/api/status").json()


def stored(memory):
    return sorted((each.source.name, each.frames) for each in memory.recordings() if each.complete)


def arrive(folder, name, seconds=4, colour="red"):
    """Whole at once, however slow the machine."""
    write_video(folder / f".{name}", seconds, [(colour, 1, 2)]).rename(folder / name)


def test_a_server_that_watches_nothing_has_nothing_to_report(client):
    assert status(client) == {"read_only": False, "watching": [], "ingesting": None, "problems": []}


def test_a_card_that_comes_and_goes_gives_each_file_once(memory, log, tmp_path):
    card, pocket, synced = tmp_path / "card", tmp_path / "pocket", tmp_path / "Fotos ü"
    arrive(pocket, "a.mp4")
    arrive(synced, "b.mp4", colour="blue")
    with watching(memory, card, synced, card) as client:
        eventually(lambda: log.about("b.mp4"))
        assert status(client)["watching"] == ["card", "Fotos ü"]
        assert status(client)["problems"] == [
            f"{card}: it is not there yet. Plug its drive in, or check the name."
        ]
        pocket.rename(card)
        eventually(lambda: log.about("a.mp4"))
        card.rename(pocket)
        arrive(pocket, "c.mp4", colour="green")
        arrive(synced, "d.mp4", colour="yellow")
        eventually(lambda: log.about("d.mp4"))
        assert status(client)["problems"] == []
        pocket.rename(card)
        eventually(lambda: log.about("c.mp4"))
        assert client.post("/api/ask", data={"q": "green square"}).json()["status"] == "seen"
    assert stored(memory) == [(f"{each}.mp4", 4) for each in "abcd"]
    assert len(log.about("Added")) == 4


@pytest.mark.parametrize("back_before_the_next_poll", [False, True])
def test_a_card_pulled_mid_ingest_is_finished_later(
    memory, log, tmp_path, monkeypatch, back_before_the_next_poll
):
    card, pocket, pulls = tmp_path / "card", tmp_path / "pocket", [True]
    detect, ingest = Detector.detect, Memory.ingest

    def pull_once(*arguments):
        if pulls and pulls.pop():
            card.rename(pocket)
        return detect(*arguments)

    def ingest_then_plug_in(*arguments, **options):
        try:
            return ingest(*arguments, **options)
        finally:
            if back_before_the_next_poll and pocket.exists():
                pocket.rename(card)

    monkeypatch.setattr(Detector, "detect", pull_once)
    monkeypatch.setattr(Memory, "ingest", ingest_then_plug_in)
    arrive(card, "a.mp4", 40)
    with watching(memory, card) as client:
        eventually(lambda: log.about("vanished"))
        if not back_before_the_next_poll:
            assert "a.mp4" in status(client)["problems"][0] and stored(memory) == []
            pocket.rename(card)
        eventually(lambda: log.about("Added") and not status(client)["problems"])
    assert stored(memory) == [("a.mp4", 40)]


def test_bad_files_hold_up_no_other_and_are_logged_once(memory, log, tmp_path, monkeypatch):
    folder, ingest, tries = tmp_path / "synced", Memory.ingest, []

    def trip_over_one(memory, files, **options):
        tries.extend(each.name for each in files)
        if folder / "odd.mp4" in files:
            raise ZeroDivisionError("unforeseen")
        return ingest(memory, files, **options)

    monkeypatch.setattr(Memory, "ingest", trip_over_one)
    arrive(folder, "good.mp4")
    arrive(folder, "odd.mp4", colour="blue")
    (folder / "bad.mp4").write_text("not a video")
    with watching(memory, folder) as client:
        eventually(lambda: tries.count("bad.mp4") > 3)
        bad, odd = sorted(status(client)["problems"])
        assert "bad.mp4" in bad and "odd.mp4" in odd and "unforeseen" in odd
        assert (log.lines.count(bad), log.lines.count(odd), stored(memory)) == (1, 1, [("good.mp4", 4)])
        (folder / "odd.mp4").unlink()
        arrive(folder, "bad.mp4", colour="green")
        eventually(lambda: len(log.about("Added")) == 2 and not status(client)["problems"])
    assert stored(memory) == [("bad.mp4", 4), ("good.mp4", 4)]


def test_a_full_disk_is_reported_and_the_ingest_goes_on_once_there_is_room(memory, tmp_path, monkeypatch):
    def no_room(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    arrive(tmp_path / "card", "a.mp4")
    with monkeypatch.context() as full:
        full.setattr(Store, "_add_objects", no_room)
        full.setattr(Progress, "message", no_room)
        with watching(memory, tmp_path / "card") as client:
            (problem,) = eventually(lambda: status(client)["problems"])
            assert "the disk is full" in problem and stored(memory) == []
            full.undo()
            eventually(lambda: not status(client)["problems"])
    assert stored(memory) == [("a.mp4", 4)]


def test_an_ingest_shows_its_share_and_waits_for_a_question(memory, log, tmp_path, monkeypatch):
    detecting, asking, waiting, may_answer = (threading.Event() for _ in range(4))
    detect, ask, give_way, order = Detector.detect, Memory.ask, activity.Activity.give_way, []

    def detect_once_asked(*arguments):
        detecting.set()
        asking.wait(PATIENCE_S)
        return detect(*arguments)

    def ask_slowly(*arguments, **options):
        asking.set()
        may_answer.wait(PATIENCE_S)
        answer = ask(*arguments, **options)
        order.append(answer.status)
        return answer

    def noted_give_way(self):
        if not asking.is_set():
            return give_way(self)
        waiting.set()
        give_way(self)
        order.append("went on")

    memory.ingest(write_video(tmp_path / "earlier.mp4", 4, [("red", 1, 2)]))
    monkeypatch.setattr(activity, "MAX_WAIT_S", PATIENCE_S)
    monkeypatch.setattr(activity.Activity, "give_way", noted_give_way)
    monkeypatch.setattr(Detector, "detect", detect_once_asked)
    monkeypatch.setattr(Memory, "ask", ask_slowly)
    arrive(tmp_path / "card", "a.mp4", 40)
    with watching(memory, tmp_path / "card") as client:
        assert detecting.wait(PATIENCE_S)
        threading.Thread(target=client.post, args=["/api/ask"], kwargs={"data": {"q": "red square"}}).start()
        assert waiting.wait(PATIENCE_S)
        assert status(client)["ingesting"] == {"label": "Remembering", "share": 0}
        may_answer.set()
        eventually(lambda: log.about("Added") and status(client)["ingesting"] is None)
    assert order[:2] == ["seen", "went on"]


def test_the_wait_before_a_retry_doubles_up_to_a_limit(tmp_path, monkeypatch):
    (tmp_path / "bad.mp4").write_text("not a video")
    arrivals, tried_at = watch.Arrivals(tmp_path, 1, Progress()), []
    with monkeypatch.context() as patch:
        for now in range(100):
            patch.setattr(watch.time, "monotonic", lambda now=now: now)
            for path in arrivals.poll():
                tried_at.append(now)
                arrivals.retry(path)
    assert tried_at == [1, 3, 7, 15, 31, 61, 91]


def test_a_file_is_no_folder_to_watch(memory, tmp_path):
    with pytest.raises(InputError, match="this is a file"):
        Site(memory, port=0, watch=[write_video(tmp_path / "a.mp4")])


def test_the_photos_of_a_folder_are_one_recording_and_the_poll_stays_small(memory, tmp_path):
    (folder := tmp_path / "sync").mkdir()
    for number in range(12):
        Image.fromarray(scene(number)).save(folder / f"IMG_20240701_1000{number:02}.jpg")
    with serving(memory, watch=[folder], settle_s=0.2) as site:
        eventually(lambda: [each.frames for each in memory.recordings()] == [12])
        client = browser_at(site.url)
        before = len(client.get("/api/contents").content)
        memory.ingest([write_video(tmp_path / f"{seconds}.mp4", seconds) for seconds in (1, 2, 3)])
        assert len(client.get("/api/contents").content) <= before + 2
