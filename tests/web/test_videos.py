"""Uploading a video."""

import os
import shutil
import tempfile
import threading
import time

import pytest
from playwright.sync_api import expect

from egomem import Memory
from tests.footage import START, write_video
from tests.web.using import fits_the_width, on_both_screens, poll, press

PATIENCE_S = 120


@pytest.fixture
def leftovers(tmp_path, monkeypatch):
    """Lists the server's folders, in a temporary folder of the test's own."""
    (folder := tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return lambda: list(folder.glob("egomem-*"))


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


@on_both_screens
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
    expect(page.get_by_role("alert")).not_to_contain_text("egomem-page")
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
    state, message = outcome(client, tmp_path / "older.mp4")
    assert state == "failed" and "--again" in message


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
