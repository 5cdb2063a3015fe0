"""The player and the timeline."""

from dataclasses import replace
from datetime import timedelta

from PIL import Image
from playwright.sync_api import expect

from egomem import Memory
from egomem.records import Gap
from tests.footage import START, scene, write_video
from tests.web.using import (
    ask,
    ask_again,
    button,
    fits_the_width,
    on_both_screens,
    on_the_phone,
    press,
    typed_time,
)


@on_both_screens
def test_play_opens_at_the_sighting_when_the_video_is_gone(filled, site, page, tmp_path):
    (tmp_path / "<b>walk.avi").unlink()
    ask(page, site, "red square")
    press(page, "Play")
    expect(page.locator("dialog")).to_contain_text("· 0:34")
    page.keyboard.press("ArrowRight")
    expect(page.locator("dialog")).to_contain_text("· 0:35")


@on_the_phone
def test_back_closes_the_player_and_leaves_the_answer(filled, site, page):
    ask(page, site, "green square")
    ask_again(page, "red square")
    page.locator(".strip button").nth(1).click()
    press(page, "Play")
    expect(page.locator("dialog")).to_be_visible()
    page.go_back()
    expect(page.locator("dialog")).to_have_count(0)
    expect(page.locator(".facts")).to_contain_text("at 0:06")
    press(page, "Play")
    press(page, "Close")
    page.go_back()  # once is enough, also after Close
    expect(page.locator(".facts")).to_contain_text("at 0:34")
    page.go_back()
    expect(page.locator(".facts")).to_contain_text("at 0:14")


@on_both_screens
def test_a_long_recording_can_be_stepped_through_to_its_end(memory, site, page, tmp_path):
    memory.ingest(write_video(tmp_path / "long.mp4", times_s=range(0, 401, 50), fps=1))
    page.goto(site.url + "&view=recordings")
    page.locator(".thumb").click()
    expect(button(page, "Earlier frame")).to_be_disabled()
    page.get_by_role("slider").press("End")
    expect(page.locator("dialog")).to_contain_text("· 6:40")
    expect(button(page, "Later frame")).to_be_disabled()
    press(page, "Earlier frame")
    expect(page.locator("dialog")).to_contain_text("· 5:50")


@on_the_phone
def test_a_photo_folder_shows_each_photo_once_and_steps_through_all(memory, site, page, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for number, clock in enumerate(["100000", "100200", "100400", "150000"]):
        Image.fromarray(scene(number)).save(folder / f"IMG_20240701_{clock}.jpg")
    memory.ingest(folder)
    page.goto(site.url + "&view=timeline")
    expect(page.locator(".thumb")).to_have_count(4)
    assert (
        len(
            {
                page.request.get(url).body()
                for url in page.locator(".thumb img").evaluate_all("images => images.map((each) => each.src)")
            }
        )
        == 4
    )
    page.locator(".thumb").first.click()
    for number in range(1, 4):
        expect(page.locator("dialog")).to_contain_text(f"photo {number} of 4")
        press(page, "Later frame")
    expect(page.locator("dialog")).to_contain_text("15:00:00 · photo 4 of 4")


@on_the_phone
def test_an_episode_that_crosses_midnight_has_its_real_end(filled, site, page):
    (walk,) = filled.retime("<b>walk.avi", start="2024-07-01T23:59:45")
    page.goto(site.url + "&view=timeline&day=2024-07-01")
    expect(page.locator(".entry").last).to_contain_text("until Tue 2 Jul 2024 at 00:00")
    assert filled.timeline("2024-07-01", digest=False).episodes[-1].end == walk.time_at(walk.stored.last_s)
    assert filled.timeline("2024-07-02", digest=False).episodes[-1].end == walk.time_at(walk.stored.last_s)


@on_both_screens
def test_a_private_gap_has_its_place_in_the_day(filled, site, page, monkeypatch):
    start, end = (START + timedelta(minutes=each) for each in (5, 12))
    day = replace(filled.timeline(digest=False), gaps=(Gap(filled.recordings()[-1].id, start, end),))
    monkeypatch.setattr(Memory, "timeline", lambda *arguments, **options: day)
    page.goto(site.url + "&view=timeline")
    clocks = [f"{each.astimezone():%H:%M}" for each in (start, end)]
    expect(page.locator(".entry").last).to_have_text("{}Not stored: private7 min, until {}".format(*clocks))
    assert fits_the_width(page)


@on_the_phone
def test_a_note_is_added_even_to_an_empty_memory_and_erased(memory, site, page):
    page.goto(site.url)
    press(page, "Add a note")
    page.get_by_label("The note").fill("keys <b>at/with Anna")
    press(page, "Save")
    expect(page.locator(".note")).to_contain_text("keys <b>at/with Anna")
    press(page, "Add a note")
    page.get_by_label("The note").press_sequentially("a/b")
    page.get_by_label("When").fill(typed_time(START))
    press(page, "Save")
    expect(page.locator(".note")).to_contain_text("a/b")
    assert memory.notes()[-1].time == START
    press(page, "Forget this note")
    press(page, "Erase for good")
    expect(page.locator("main")).to_contain_text("Nothing was recorded")
    assert [each.text for each in memory.notes()] == ["keys <b>at/with Anna"]
