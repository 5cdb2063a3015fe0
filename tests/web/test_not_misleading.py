"""The page shows what is so, keeps the user's place, and gives no advice that needs a terminal."""

import io
from datetime import UTC, datetime, timedelta

import pytest
from PIL import Image
from playwright.sync_api import expect

from egomem import Memory
from egomem.web.shown import without_commands
from tests.footage import START, scene, write_video
from tests.web.using import (
    add_words,
    ask,
    ask_again,
    button,
    fits_the_width,
    hand_over,
    on_both_screens,
    on_the_phone,
    poll,
    press,
)


def red_photo():
    Image.fromarray(scene(0, [("red", 0, 1)])).save(data := io.BytesIO(), "PNG")
    return "red.png", "image/png", data.getvalue()


@on_both_screens
def test_a_typed_question_leaves_the_photo_behind_unless_it_is_added_to_it(filled, site, page):
    page.goto(site.url)
    expect(page.locator(".grid")).to_be_visible()
    hand_over(page, "drop", [red_photo()])
    expect(page.locator(".subject")).to_be_visible()
    add_words(page, "red square")
    page.wait_for_url("**q=red+square&photo=*")
    expect(page.locator(".subject")).to_be_visible()
    assert fits_the_width(page)
    ask_again(page, "where is my umbrella")
    expect(page.locator(".badge")).to_have_text("Not seen")
    assert "photo" not in page.url


@on_both_screens
def test_it_goes_on_updating_after_the_keyboard_was_used(memory, site, page, tmp_path):
    page.goto(site.url + "&view=recordings")
    button(page, "Add a note").press("Enter")
    page.keyboard.press("Escape")
    memory.ingest(write_video(tmp_path / "a.mp4"))
    poll(page)
    expect(page.locator(".item strong")).to_have_text("a.mp4")
    button(page, "Forget a time").focus()
    memory.ingest(write_video(tmp_path / "b.mp4", 5))
    poll(page)
    expect(page.locator(".item")).to_have_count(2)
    expect(button(page, "Forget a time")).to_be_focused()


def test_a_note_of_any_date_appears(filled, site, page):
    filled.note("next year", at=datetime.now(UTC) + timedelta(days=365))
    page.goto(site.url + "&view=timeline&day=2024-07-01")
    expect(page.locator(".entry").first).to_be_visible()
    Memory().note("back-dated", at=START)
    poll(page)
    expect(page.locator(".note")).to_contain_text("back-dated")


def test_a_box_on_a_forgotten_frame_moves_to_no_other(filled, client):
    fields = {"frame": f"{filled.recordings()[-1].id}@4", "box": "0.25,0.25,0.5,0.75"}
    assert client.post("/api/ask", data=fields).json()["status"] == "seen"
    filled.forget(after=START + timedelta(seconds=4), before=START + timedelta(seconds=4))
    for route in "/api/ask", "/api/teach":
        assert "has been forgotten" in client.post(route, data=fields | {"name": "cap"}).json()["error"]


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ('It has no name. Name it: egomem confirm 56fa --as "my keys"', "It has no name. Name it."),
        ("That time is a guess. `egomem retime` corrects it.", "That time is a guess."),
        ("a --b.mp4: it is odd. Ingest it with --again. Or ask.", "a --b.mp4: it is odd. Or ask."),
        ("It is dark. egomem cannot tell.", "It is dark. egomem cannot tell."),
    ],
)
def test_advice_for_a_terminal_is_left_out(message, shown):
    assert without_commands(message) == shown


def test_neither_an_answer_nor_an_error_names_a_command(memory, client, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 4, [("red", 1, 2)], tags={}))
    caveats = client.post("/api/ask", data={"q": "red square"}).json()["caveats"]
    said = " ".join([*caveats, client.delete("/api/notes/0123").json()["error"]])
    assert "is a guess" in said and "no such note" in said and "egomem" not in said


@on_both_screens
def test_a_paste_keeps_the_draft_of_a_note(filled, site, page):
    page.goto(site.url + "&view=timeline")
    press(page, "Add a note")
    page.get_by_label("The note").fill("The spare key")
    hand_over(page, "paste", [red_photo()], "textarea")
    hand_over(page, "drop", [red_photo()])
    press(page, "Save")
    expect(page.locator(".note")).to_contain_text("The spare key")


@on_the_phone
def test_an_opened_thing_has_an_address(filled, site, page):
    title = page.locator("dialog > .row > h1")
    page.goto(site.url)
    press(page, "green")
    page.reload()
    expect(title).to_have_text("green")
    press(page, "Drag a box")
    press(page, "Search for this")
    expect(page.locator("main .answer")).to_be_visible()
    page.go_back()
    expect(title).to_have_text("green")
    page.go_back()
    expect(title).to_have_count(0)
    assert page.url == site.address.url()


@on_the_phone
def test_an_opened_picture_of_an_answer_has_an_address(filled, site, page):
    ask(page, site, "red square")
    page.locator(".strip button").nth(1).click()
    page.reload()
    expect(page.locator(".badge")).to_have_text("Seen earlier")
    page.go_back()
    expect(page.locator(".badge")).to_have_text("Last seen")


@on_both_screens
def test_after_a_no_undo_is_in_sight_and_the_focus_is_on_the_answer(filled, site, page):
    ask(page, site, "red square")
    button(page, "All wrong").press("Enter")
    expect(page.locator(".badge")).to_have_text("Not seen")
    expect(page.locator("main")).to_be_focused()
    undo = page.locator("#toast").get_by_role("button", name="Undo")
    expect(undo).to_be_in_viewport(ratio=1)
    undo.click()
    expect(page.locator(".badge")).to_have_text("Last seen")


@on_the_phone
def test_large_text_makes_no_view_wider_than_a_phone(filled, site, page):
    filled.note("the wallet", at=START)
    filled.confirm(filled.ask("green square").sightings[0].object_id, "my lunch")
    page.context.new_cdp_session(page).send("Page.setFontSizes", {"fontSizes": {"standard": 32}})
    views = {"": ".grid", "q=red+square": ".answer", "view=timeline": ".entry", "view=recordings": ".item"}
    for query, part in (views | {"view=corrections": ".item"}).items():
        page.goto(f"{site.url}&{query}")
        expect(page.locator(part).first).to_be_visible()
        assert page.evaluate("getComputedStyle(document.body).fontSize") == "32px"
        assert fits_the_width(page), query


@on_the_phone
def test_the_timeline_merges_neighbours_in_one_place(memory, site, page, tmp_path, egomem):
    for number, minutes in enumerate([0, 1, 2, 120]):
        memory.ingest(
            write_video(tmp_path / f"{number}.mp4", 3 + number), start=START + timedelta(minutes=minutes)
        )
    page.goto(site.url + "&view=timeline")
    expect(page.locator(".entry")).to_contain_text(["3 recordings", "3.mp4"])
    expect(page.locator(".entry")).to_have_count(2)
    assert "and 2 more" in egomem("timeline").stdout
