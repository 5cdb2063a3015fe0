"""Picking, asking with a photo, and teaching."""

import pytest
from PIL import Image
from playwright.sync_api import expect

from egomem.web import asking
from tests.footage import carried, scene, write_video
from tests.web.using import (
    add_words,
    ask,
    ask_again,
    button,
    drag,
    on_both_screens,
    on_the_phone,
    poll,
    press,
)

BLUE, RED = (0.6, 0.3, 0.9, 0.7), (0.25, 0.3, 0.5, 0.7)


@pytest.fixture
def photo(tmp_path):
    picture = scene(0, [("green", 0, 0, (0.3, 0.2, 0.7, 0.8))], moving=False)
    Image.fromarray(picture).save(path := tmp_path / "green.png")
    return path


def teach(page, box, name):
    drag(page, *box)
    page.get_by_label("Its name").fill(name)
    press(page, "Teach this name")
    expect(page.locator(".tools")).to_contain_text(f"Taught as “{name}”")


def drawn(page):
    edges = page.locator(".chosen").evaluate(
        "box => ['left', 'top', 'width', 'height'].map((key) => box.style[key])"
    )
    left, top, width, height = (float(each.removesuffix("%")) / 100 for each in edges)
    return pytest.approx((left, top, left + width, top + height), abs=0.02)


@on_both_screens
def test_a_double_click_says_no_once_and_undo_brings_it_back(filled, site, page):
    ask(page, site, "red square")
    button(page, "All wrong").dblclick()
    expect(page.locator(".badge")).to_have_text("Not seen")
    page.get_by_role("link", name="Corrections").click()
    expect(page.locator(".corrections li")).to_have_count(1)
    press(page, "Undo")
    expect(page.locator(".corrections")).to_contain_text("Nothing yet")
    assert filled.ask("red square").status == "seen"


def test_none_of_the_other_guesses_keeps_the_answer(memory, site, page, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 6, [("red", 1, 4, RED), ("red", 1, 4, BLUE)]))
    box = memory.ask("red square").sightings[0].box
    ask(page, site, "red square")
    press(page, "None of these")
    expect(page.locator(".caveats")).to_contain_text("passed over 1 picture")
    again = memory.ask("red square")
    assert (again.status, again.sightings[0].box, again.candidates) == ("seen", box, ())


def test_another_photo_can_be_chosen_after_a_damaged_one(filled, site, page, photo, tmp_path, may_fail):
    may_fail.append("/api/ask")
    (damaged := tmp_path / "damaged.jpg").write_bytes(b"no picture")
    page.goto(site.url)
    page.locator("#photo").set_input_files(damaged)
    expect(page.get_by_role("alert")).to_contain_text("damaged.jpg")
    with page.expect_file_chooser() as chooser:
        page.locator("#choose").click()
    chooser.value.set_files(photo)
    expect(page.locator(".facts")).to_contain_text("at 0:14")


def test_the_question_is_answered_once_the_server_is_back(filled, site, page, may_fail):
    may_fail.append("/api/")
    ask(page, site, "green square")
    page.route("**/api/**", lambda route: route.abort())
    page.get_by_label("Your question").fill("red square")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("egomem does not answer")
    page.unroute("**/api/**")
    poll(page)
    expect(page.locator(".facts")).to_contain_text("at 0:34")


def test_the_page_opens_with_what_was_handled_and_shows_what_came_next(
    memory, site, page, tmp_path, colour_means
):
    colour_means("yellow", "hand")
    memory.ingest(write_video(tmp_path / "a.mp4", 20, [*carried("red", 2), ("green", 12, 18)]))
    page.goto(site.url)
    expect(page.locator(".things h2").first).to_have_text("What you handled")
    expect(page.locator(".grid").first.locator("li")).to_have_count(1)
    ask_again(page, "red square")
    expect(page.locator(".afterwards li")).to_contain_text(["2 s later", "5 s later", "10 s later"])


@on_the_phone
def test_a_pick_is_one_tap_and_can_be_undone_later(memory, site, page, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 6, [("red", 1, 4, RED), ("red", 1, 4, BLUE)]))
    other = memory.ask("red square").candidates[0]
    ask(page, site, "red square")
    press(page, "This one")
    expect(page.locator(".caveats")).to_contain_text("taught thing")
    assert memory.ask("red square").sightings[0].box == other.box
    page.get_by_role("link", name="Corrections").click()
    expect(page.locator(".corrections li")).to_contain_text('Picked a picture for "red square"')
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    press(page, "Undo")
    expect(page.locator(".corrections")).to_contain_text("Nothing yet")


def test_a_name_that_is_taken_asks_whether_to_replace(filled, site, page):
    filled.confirm(filled.ask("red square").sightings[0].object_id, "mug")
    ask(page, site, "green square")
    press(page, "Yes, that")
    page.get_by_label("Its name").fill("mug")
    press(page, "Save")
    press(page, "Replace it")
    expect(page.locator("#toast")).to_contain_text("only this thing")
    assert filled.ask("mug").sightings[0].offset_s == 14


def test_a_no_that_is_sent_twice_counts_once(filled, client):
    answer_id = client.post("/api/ask", data={"q": "red square"}).json()["id"]
    for _ in range(2):
        client.post(f"/api/answers/{answer_id}/pick").raise_for_status()
    assert len(filled.corrections()) == 1


@on_the_phone
def test_a_photo_stays_through_words_a_moved_file_and_a_reload(filled, site, page, photo):
    page.goto(site.url)
    page.locator("#photo").set_input_files(photo)
    expect(page.locator(".facts")).to_contain_text("at 0:14")
    photo.unlink()
    add_words(page, "green square")
    expect(page.locator(".subject")).to_be_visible()
    page.reload()
    expect(page.locator(".facts")).to_contain_text("at 0:14")
    expect(page.locator(".subject")).to_be_visible()
    ask_again(page, "red square")
    expect(page.locator(".facts")).to_contain_text("at 0:34")
    expect(page.locator(".subject")).to_have_count(0)


def test_only_the_last_photos_are_kept(filled, client, photo):
    for photo_id in "old", *map(str, range(asking.KEPT_PHOTOS - 1)), "new":
        client.post("/api/ask", data={"photo_id": photo_id}, files={"photo": photo.read_bytes()})
    assert client.post("/api/ask", data={"photo_id": "new"}).json()["status"] == "seen"
    assert "Choose it again" in client.post("/api/ask", data={"photo_id": "old"}).json()["error"]


@on_the_phone
def test_a_photo_that_moved_before_it_was_read_is_named(filled, site, page, photo):
    page.goto(site.url + "&view=recordings")
    expect(page.locator(".item")).to_have_count(2)
    page.locator("#photo").evaluate("field => { window.take = field.onchange; field.onchange = null; }")
    page.locator("#photo").set_input_files(photo)
    photo.unlink()
    page.evaluate("take()")
    expect(page.get_by_role("alert")).to_contain_text("green.png: the file cannot be read")


@on_the_phone
def test_names_with_another_owner_or_a_room_mean_their_own_things(filled, site, page):
    ask(page, site, "red square")
    for box, name in (RED, "my mug"), (BLUE, "her mug"), (BLUE, "my lunch in the kitchen"):
        teach(page, box, name)
    assert sorted(each.name for each in filled.names()) == ["her mug", "lunch in the kitchen", "mug"]
    for name, at in ("her mug", "0:38"), ("my mug", "0:34"), ("my lunch in the kitchen", "0:38"):
        ask_again(page, f"where is {name}")
        expect(page.locator(".facts")).to_contain_text(f"at {at}")
        expect(page.locator(".caveats")).to_contain_text("the taught thing")


@on_both_screens
def test_a_box_is_drawn_and_moved_and_outlasts_a_tap(filled, site, page):
    ask(page, site, "red square")
    drag(page, 0.1, 0.3, 0.4, 0.7)
    assert drawn(page) == (0.1, 0.3, 0.4, 0.7)
    page.get_by_label("Its name").fill("my lunch")
    drag(page, 0.2, 0.5, 0.7, 0.5)
    drag(page, 0.1, 0.1, 0.105, 0.105)
    assert drawn(page) == BLUE
    expect(page.get_by_label("Its name")).to_have_value("my lunch")
    press(page, "Search for this")
    expect(page.locator(".facts")).to_contain_text("at 0:38")
    add_words(page, "the square")
    expect(page.locator(".subject")).to_be_visible()


@on_both_screens
def test_cancel_teaches_nothing_and_is_not_offered_once_the_name_is_sent(filled, site, page):
    ask(page, site, "red square")
    drag(page, *BLUE)
    page.get_by_label("Its name").fill("my dinner")
    press(page, "Cancel")
    expect(page.locator(".chosen")).to_be_hidden()
    drag(page, *BLUE)
    expect(page.get_by_label("Its name")).to_have_value("")
    page.get_by_label("Its name").fill("my lunch")
    held = []
    page.route("**/api/teach", lambda route: held.append(route))
    press(page, "Teach this name")
    expect(button(page, "Teaching…")).to_be_disabled()
    expect(button(page, "Cancel")).to_be_disabled()
    while not held:
        page.wait_for_timeout(20)
    held[0].continue_()
    expect(page.locator(".tools")).to_contain_text("Taught as “my lunch”")
    assert [each.name for each in filled.names()] == ["lunch"]
