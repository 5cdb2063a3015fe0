from datetime import timedelta

import pytest
from playwright.sync_api import expect

from egomem import Memory, StoreError
from tests.footage import START
from tests.web.using import ask, button, on_the_phone, poll, press, typed_time


def after(seconds):
    return START + timedelta(seconds=seconds)


@on_the_phone
def test_a_time_range_is_shown_before_it_goes(filled, site, page):
    filled.note("<i>within", at=after(31))
    filled.note("before", at=after(1))
    filled.confirm(filled.ask("red square").sightings[0].object_id, "my lunch")
    page.goto(site.url + "&view=timeline")
    press(page, "Forget a time")
    page.get_by_label("From").fill(typed_time(after(28)))
    press(page, "Show what will go")
    expect(button(page, "Erase for good")).to_be_visible()
    page.get_by_label("Until").fill(typed_time(after(36)))
    expect(page.get_by_role("button", name="Erase for good")).to_have_count(0)
    press(page, "Show what will go")
    expect(page.locator(".preview li")).to_contain_text(["Part of <b>walk.avi", "<i>within"])
    expect(page.locator(".preview img")).to_have_count(3)
    expect(page.locator(".preview")).to_contain_text("A crop that a name was taught from stays")
    assert page.locator("dialog").evaluate("box => box.scrollWidth <= box.clientWidth")
    assert filled.recordings()[-1].erased_s == ()
    press(page, "Erase for good")
    expect(page.locator(".note")).to_have_count(1)
    assert filled.recordings()[-1].erased_s == ((28, 36),)
    assert [each.text for each in filled.notes()] == ["before"]


@pytest.mark.parametrize(
    ("first", "last", "cause"),
    [("", "2025-01-01", "Give both"), ("2025-01-01", "2024-01-01", "Swap"), ("xyzzy", "2025-01-01", "xyzzy")],
)
def test_a_bad_range_erases_nothing(filled, client, first, last, cause):
    response = client.post("/api/range/forget", data={"after": first, "before": last})
    assert cause in response.json()["error"]
    assert [each.erased_s for each in filled.recordings()] == [(), ()]


@on_the_phone
def test_what_another_program_forgets_leaves_the_open_page(filled, site, page, may_fail):
    may_fail.append("/api/")  # a picture that is still loading when it is forgotten
    ask(page, site, "red square")
    Memory().forget(after=after(28), before=after(36))
    poll(page)
    expect(page.locator(".facts")).to_contain_text("at 0:06")
    page.get_by_role("link", name="Things").click()
    press(page, "green")
    expect(page.locator("dialog .frame")).to_be_visible()
    Memory().forget(after=after(9), before=after(15))
    poll(page)
    expect(page.locator("dialog")).to_have_count(0)
    expect(page.locator(".grid strong")).to_have_text(["blue", "red", "yellow"])


@on_the_phone
def test_the_dialog_says_that_a_crop_stays_and_works_again_after_a_failure(
    filled, site, page, monkeypatch, may_fail
):
    def refuse(*arguments):
        raise StoreError("The disk is full.")

    filled.confirm(filled.ask("yellow square").sightings[0].object_id, "my lunch")
    may_fail.append("/api/recordings/")
    page.goto(site.url + "&view=recordings")
    press(page, "Forget older.mp4")
    expect(page.locator("dialog")).to_contain_text("stays, even if it is from this footage: “lunch”")
    with monkeypatch.context() as patch:
        patch.setattr(Memory, "forget", refuse)
        press(page, "Erase for good")
        expect(page.get_by_role("alert")).to_have_text("The disk is full.")
    expect(button(page, "Keep it")).to_be_enabled()
    press(page, "Erase for good")
    expect(page.locator(".item strong")).to_have_text(["<b>walk.avi", "lunch"])


def test_what_arrived_after_the_preview_is_not_erased(filled, site, page, may_fail):
    may_fail.append("/api/range/forget")
    page.goto(site.url + "&view=timeline")
    press(page, "Forget a time")
    press(page, "Show what will go")
    expect(button(page, "Erase for good")).to_be_visible()
    filled.note("came later", at=after(5))
    press(page, "Erase for good")
    expect(page.get_by_role("alert")).to_contain_text("nothing was erased")
    assert len(filled.notes()) == 1 and len(filled.recordings()) == 2


def test_a_thing_is_forgotten_without_the_place_of_its_name(filled, site, page):
    filled.confirm(filled.ask("red square").sightings[0].object_id, "my work")
    filled.teach("work", place=True, at=after(20))
    page.goto(site.url + "&view=recordings")
    page.locator(".item", has_text="A thing").get_by_role("button").click()
    press(page, "Erase for good")
    expect(page.locator("#toast")).to_contain_text("Erased")
    assert [each.kind for each in filled.names()] == ["place"]
