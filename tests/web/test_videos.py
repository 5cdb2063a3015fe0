"""Uploading a video."""

import os
import shutil
import threading
import time

import pytest
from playwright.sync_api import expect

from egomem import EgomemError, Memory
from egomem.system.settings import change_settings
from tests.footage import START, write_video
from tests.serving import browser_at, serving
from tests.web.using import fits_the_width, hand_over, on_both_screens, on_the_phone, poll, press

PATIENCE_S = 120


@pytest.fixture
def leftovers(memory):
    return lambda: list(memory.path.glob("uploads/*"))


def choose(page, path):
    with page.expect_file_chooser() as chooser:
        press(page, "Add a video")
    chooser.value.set_files(path)


def outcome(client, path):
    client.post("/api/videos", params={"name": path.name}, content=path.read_bytes()).raise_for_status()
    wait_until(lambda: client.get("/api/videos").json()[-1]["state"] != "working")
    last = client.get("/api/videos").json()[-1]
    return last["state"], last["message"]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@on_the_phone
def test_a_video_is_ingested_under_its_name_and_date(memory, site, page, tmp_path, leftovers, monkeypatch):
    video = write_video(tmp_path / "<b>my walk.mp4", 4, [("red", 1, 2)], tags={})
    os.utime(video, (START.timestamp() + 4,) * 2)
    ingest, may_go_on = Memory.ingest, threading.Event()
    monkeypatch.setattr(
        Memory, "ingest", lambda *given, **named: may_go_on.wait(PATIENCE_S) and ingest(*given, **named)
    )
    page.goto(site.url + "&view=recordings")
    expect(page.locator("main")).to_contain_text("up to 32 GB")
    choose(page, video)
    expect(page.locator("aside")).to_have_text("Remembering <b>my walk.mp4…")
    page.reload()
    expect(page.locator("aside")).to_have_text("Remembering <b>my walk.mp4…")
    assert len(leftovers()) == 1
    may_go_on.set()
    expect(page.locator("#toast")).to_have_text("Added <b>my walk.mp4.")
    expect(page.locator(".item strong")).to_have_text("<b>my walk.mp4")
    assert memory.recordings()[0].start == START
    assert leftovers() == []


@on_both_screens
def test_a_file_that_is_no_video_is_named_until_that_is_dismissed(filled, site, page, client, tmp_path):
    (path := tmp_path / "list.mp4").write_text("milk")
    page.goto(site.url + "&view=recordings")
    with page.expect_response(lambda response: response.status == 202):
        choose(page, path)
    poll(page)
    expect(page.get_by_role("alert")).to_contain_text("list.mp4 was not added: ")
    expect(page.get_by_role("alert")).not_to_contain_text("uploads")
    assert fits_the_width(page)
    with page.expect_response("**/api/videos/*"):
        press(page, "Dismiss")
    assert client.get("/api/videos").json() == []


def test_a_refused_or_broken_upload_says_so(memory, site, page, tmp_path, may_fail):
    video = write_video(tmp_path / "walk.mp4", 1)
    may_fail.append("/api/videos?name")
    page.goto(site.url)
    page.route("**/api/videos?name=*", lambda route: route.fulfill(status=413, json={"error": "Too large."}))
    choose(page, video)
    expect(page.get_by_role("alert")).to_have_text("Too large.")
    page.route("**/api/videos?name=*", lambda route: route.abort())
    choose(page, video)
    expect(page.get_by_role("alert").last).to_contain_text("walk.mp4 was not sent")


def test_a_video_that_is_known_or_was_forgotten_is_told_apart(filled, client, tmp_path):
    assert outcome(client, tmp_path / "older.mp4") == ("done", "older.mp4 is in the memory already.")
    assert filled.recordings()[0].source == tmp_path / "older.mp4"
    filled.forget("older.mp4")
    assert outcome(client, tmp_path / "older.mp4")[0] == "forgotten"


def test_an_upload_goes_to_disk_as_it_arrives_and_is_removed_if_it_breaks_off(client, leftovers):
    def beginning():
        yield bytes(10**6)
        wait_until(lambda: any(each.stat().st_size for top in leftovers() for each in top.rglob("walk.mp4")))
        raise InterruptedError

    with pytest.raises(InterruptedError):
        client.post("/api/videos?name=walk.mp4", content=beginning(), headers={"content-length": "2000000"})
    wait_until(lambda: not leftovers())
    assert client.get("/api/videos").json() == []


def test_a_bad_name_or_a_full_disk_is_refused_and_leaves_nothing(client, leftovers, monkeypatch):
    def error(name):
        return client.post("/api/videos", params={"name": name}, content=b"video").json()["error"]

    for name in "", ".", "..", "../walk.mp4", "/walk.mp4", "wa\0lk.mp4":
        assert "is not the name of a file" in error(name)
    assert "short and plain name" in error("w" * 300)
    full = shutil.disk_usage(".")._replace(free=1)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
    assert error("walk.mp4").startswith("walk.mp4: it takes 5 Bytes")
    assert leftovers() == []


@pytest.mark.parametrize("rule", ["retention rule erased", "exclusions kept out"])
def test_a_video_of_which_nothing_is_kept_is_not_called_added(memory, client, tmp_path, rule):
    if "retention" in rule:
        memory.retain(days=1)
    else:
        change_settings(zone="UTC")
        change_settings("exclude", times=["09:00-11:00"])
    state, message = outcome(client, write_video(tmp_path / "a.mp4"))
    assert state == "failed" and message.endswith(f"{rule} all of it.")


def test_an_accepted_upload_outlasts_a_restart(memory, tmp_path, monkeypatch, leftovers):
    def stopped(*given, **named):
        raise EgomemError("The server has stopped.")

    with monkeypatch.context() as patch, serving(memory) as site:
        patch.setattr(Memory, "ingest", stopped)
        assert "tried again" in outcome(browser_at(site.url), write_video(tmp_path / "a.mp4"))[1]
    (memory.path / "uploads/half/arriving").mkdir(parents=True)
    with serving(memory):
        wait_until(lambda: not leftovers())
    assert [(each.source.name, each.complete) for each in memory.recordings()] == [("a.mp4", True)]


def test_the_room_is_checked_before_anything_is_sent(memory, site, page, tmp_path, monkeypatch, may_fail):
    may_fail.append("/api/videos/room")
    full, posted = shutil.disk_usage(".")._replace(free=1), []
    monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
    page.on("request", lambda request: request.method == "POST" and posted.append(request.url))
    page.goto(site.url)
    choose(page, write_video(tmp_path / "a.mp4"))
    expect(page.get_by_role("alert")).to_contain_text("1 Byte free")
    assert posted == []


def test_every_dropped_video_is_added_whatever_its_type(memory, site, page, tmp_path):
    names = {"a.mp4": "video/mp4", "b.MTS": "", "c.insv": "application/octet-stream"}
    page.goto(site.url)
    expect(page.locator("main")).to_contain_text("empty")
    videos = (write_video(tmp_path / "a.mp4", seconds).read_bytes() for seconds in (1, 2, 3))
    hand_over(page, "drop", [(*each, data) for each, data in zip(names.items(), videos, strict=True)])
    wait_until(lambda: {each.source.name for each in memory.recordings() if each.complete} == names.keys())


@on_both_screens
def test_a_forgotten_video_can_be_added_again(filled, site, page, client, tmp_path, leftovers):
    filled.forget("older.mp4")
    outcome(client, tmp_path / "older.mp4")
    page.goto(site.url)
    expect(page.get_by_role("alert")).to_have_text("older.mp4 was forgotten before, and so was left out.")
    assert fits_the_width(page)
    press(page, "Add it again")
    expect(page.locator("#toast")).to_have_text("Added older.mp4.")
    assert len(filled.recordings()) == 2 and leftovers() == []
