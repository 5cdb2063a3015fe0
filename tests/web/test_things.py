import threading
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from egomem import Memory
from tests.footage import write_video
from tests.web.using import ask, ask_again, press


@pytest.fixture
def give(monkeypatch):
    """Makes the memory list these things."""
    return lambda things: monkeypatch.setattr(Memory, "things", lambda *arguments: things)


def test_the_first_screen_is_a_grid_whose_things_open_and_fit_a_phone(filled, site, page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(site.url)
    expect(page.locator(".grid strong")).to_have_text(["blue", "red", "green", "yellow"])
    expect(page.locator(".grid img").first).to_have_js_property("naturalWidth", 320)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    press(page, "green")
    expect(page.locator("dialog .facts")).to_contain_text("<b>walk.avi at 0:14")
    assert page.locator("dialog").evaluate("box => box.scrollWidth <= box.clientWidth")


def test_a_question_does_not_wait_for_the_list(filled, site, page, monkeypatch):
    answered = threading.Event()
    monkeypatch.setattr(Memory, "things", lambda *arguments: answered.wait(60) and [])
    try:
        page.goto(site.url)
        ask_again(page, "red square")
        expect(page.locator(".facts")).to_contain_text("at 0:34")
    finally:
        answered.set()


def test_rooms_filter_the_grid_and_names_stay_text(filled, give, site, page):
    blue, red, green, _ = filled.things()
    give(
        [replace(blue, name="<i>hat", place="<b>den"), replace(red, place="shed"), replace(green, place=None)]
    )
    page.goto(site.url)
    expect(page.locator(".rooms a")).to_have_text(["Everywhere", "<b>den", "shed"])
    page.get_by_role("link", name="<b>den").click()
    expect(page.locator(".grid strong")).to_have_text(["<i>hat"])
    page.go_back()
    expect(page.locator(".grid button")).to_have_count(3)


def test_footage_without_things_says_so(memory, site, page, tmp_path):
    memory.ingest(write_video(tmp_path / "wall.mp4"))
    page.goto(site.url)
    expect(page.locator(".things")).to_contain_text("Nothing was seen clearly enough to list it")


def test_not_mine_removes_a_thing_until_it_is_undone(filled, site, page):
    page.goto(site.url)
    press(page, "green")
    press(page, "Not mine")
    expect(page.locator(".grid strong")).to_have_text(["blue", "red", "yellow"])
    press(page, "Undo")
    expect(page.locator(".grid strong")).to_have_text(["blue", "red", "green", "yellow"])


def test_yes_thats_mine_teaches_the_name(filled, site, page):
    ask(page, site, "where is my green square")
    press(page, "mine")
    expect(page.get_by_label("Its name")).to_have_value("green square")
    page.get_by_label("Its name").fill("my lunch")
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("“lunch” now means")
    assert filled.ask("where is my lunch").sightings[0].offset_s == 14
    page.get_by_role("link", name="Things").click()
    expect(page.locator(".grid button").first).to_contain_text("lunch")


@pytest.mark.parametrize("view", ["&view=timeline", "&q=red+square"])
def test_a_place_is_named_from_an_episode_or_a_frame(filled, site, page, view):
    page.goto(site.url + view)
    press(page, "Name this place")
    page.get_by_label("The place").fill("snug")
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_contain_text("snug")
    assert [(each.name, each.kind) for each in filled.names()] == [("snug", "place")]


def test_the_list_keeps_paths_private_and_refuses_what_it_does_not_know(filled, client, tmp_path):
    response = client.get("/api/things")
    assert tmp_path.name not in response.text
    thing = response.json()["things"][0]["sightings"][0]
    closeup = f"/api/things/{thing['object_id']}/closeup"
    assert client.get(closeup).content.startswith(b"\xff\xd8")
    filled.forget(thing["recording_id"])
    refused = [
        client.get(closeup),
        client.get("/api/things", params={"place": "moon"}),
        client.post(f"/api/things/{thing['object_id']}/confirm", data={"name": "hat"}),
        client.post("/api/things/nonsense/reject"),
        client.post(f"/api/recordings/{thing['recording_id']}/place", data={"name": "den", "at": 1}),
    ]
    assert [each.status_code for each in refused] == [400] * 5
