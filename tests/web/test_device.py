"""The home screen, the phone's first screen, and what the server's status does to the page."""

import io
from dataclasses import replace

import pytest
from PIL import Image
from playwright.sync_api import expect

from egomem import Memory
from tests.footage import START, write_video
from tests.web.using import ask, button, drag, fits_the_width, on_both_screens, on_the_phone, poll, press


@pytest.fixture
def status(page):
    """What the page is told, which a test may change."""
    told = {"read_only": False, "watching": [], "ingesting": None, "problems": []}
    page.route("**/api/status*", lambda route: route.fulfill(json=told))
    return told


def controls(page):
    return page.locator(":is(main, dialog) :is(button:not(:has(img, canvas)), input[type=text]):visible")


def test_the_browser_gets_the_manifest_and_its_icons(memory, site, page, client):
    page.goto(site.url)
    found = page.context.new_cdp_session(page).send("Page.getAppManifest")
    assert found["errors"] == [] and '"standalone"' in found["data"]
    icons = client.get(found["url"]).json()["icons"]
    assert {each["sizes"] for each in icons} == {"192x192", "512x512"}
    for icon in icons:
        assert "{}x{}".format(*Image.open(io.BytesIO(client.get(icon["src"]).content)).size) == icon["sizes"]


@on_the_phone
@pytest.mark.parametrize("size", [(320, 180), (180, 320)], ids=["wide", "upright"])
def test_the_picture_and_its_buttons_fit_the_first_screen(
    memory, site, page, status, tmp_path, monkeypatch, size
):
    memory.ingest(write_video(tmp_path / "walk.mp4", 4, [("red", 1, 2)], size=size))
    answer = memory.ask("red square")
    wordy = replace(answer.sightings[0], place="living room", on="coffee table", next_to="lamp")
    monkeypatch.setattr(Memory, "ask", lambda *arguments, **options: replace(answer, sightings=(wordy,)))
    status |= {"ingesting": {"label": "Remembering", "share": 0.5}, "problems": ["The card was pulled out."]}
    ask(page, site, "red square")
    page.locator(".shown img").evaluate("image => image.decode()")
    buttons = (button(page, name) for name in ("Play", "All wrong", "mine", "Drag a box", "Name this place"))
    for part in page.locator(".verdict"), page.locator(".frame"), *buttons:
        expect(part).to_be_in_viewport(ratio=1)
    assert page.evaluate("scrollY") == 0 and fits_the_width(page)


@on_the_phone
def test_ingest_progress_and_problems_come_and_go(filled, site, page, status):
    status |= {
        "watching": ["<b>card"],
        "ingesting": {"label": "<i>a.mp4", "share": 0.42},
        "problems": ["<u>Bad."],
    }
    page.goto(site.url + "&view=recordings")
    expect(page.locator("aside .progress")).to_have_text("<i>a.mp4, 42%")
    expect(page.get_by_role("alert")).to_have_text("<u>Bad.")
    expect(page.locator("footer")).to_contain_text("Watching <b>card")
    status |= {"ingesting": {"label": "Loading", "share": None}, "problems": []}
    poll(page)
    expect(page.locator("aside")).to_have_text("Loading…")
    status["ingesting"] = None
    poll(page)
    expect(page.locator("aside")).to_have_text("")


@on_both_screens
def test_a_read_only_device_is_offered_nothing_that_changes_the_memory(filled, site, page, status, may_fail):
    may_fail.append("/api/status")
    filled.note("the red square is lent out", at=START)
    status["read_only"] = True
    ask(page, site, "red square")
    expect(controls(page)).to_have_text(["Drag a box to search", "Play", "Every time"], use_inner_text=True)
    drag(page, 0.6, 0.3, 0.9, 0.7)
    expect(controls(page)).to_have_text(["Search for this", "Cancel", "Play", "Every time"])
    page.route("**/api/status*", lambda route: route.abort())  # which must not bring the controls back
    with page.expect_event("requestfailed"):
        poll(page)
    for view, shown, offered in ("Timeline", ".note", 2), ("Recordings", ".item", 0), ("Things", ".grid", 0):
        page.get_by_role("link", name=view).click()
        expect(page.locator(shown).first).to_be_visible()
        expect(controls(page)).to_have_count(offered)  # the timeline's are the earlier and the later day
    press(page, "green")
    expect(controls(page)).to_have_text(["Close", "Drag a box to search", "Play"], use_inner_text=True)
    expect(page.locator("footer")).to_contain_text("not change anything")
