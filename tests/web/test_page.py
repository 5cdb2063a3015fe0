import base64
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from egomem import Pose
from tests.footage import START, scene, write_video
from tests.web.using import ask, ask_again, drag, press


def test_a_question_has_its_own_address_and_each_status_its_own_look(filled, site, page):
    page.goto(site.url)
    ask_again(page, "where is the red square")
    assert page.url.endswith("/?q=where+is+the+red+square")
    page.reload()
    expect(page.locator(".answer.seen .facts")).to_contain_text("<b>walk.avi at 0:34")
    page.locator(".strip button").nth(1).click()
    expect(page.locator(".facts")).to_contain_text("at 0:06")
    colours = set()
    for words in "red square", "who took the red square", "violin":
        ask(page, site, words)
        colours.add(page.locator(".badge").evaluate("badge => getComputedStyle(badge).borderColor"))
    assert len(colours) == 3


def test_nothing_is_claimed_until_the_answer_comes(filled, site, page):
    page.goto(site.url)
    held = []
    page.route("**/api/ask", lambda route: held.append(route))
    with page.expect_request("**/api/ask"):
        page.get_by_label("Your question").fill("red square")
        page.keyboard.press("Enter")
    expect(page.locator("#view")).to_have_text("Looking…")
    held[0].continue_()
    expect(page.locator(".answer.seen")).to_be_visible()


@pytest.mark.parametrize("way", ["choose", "paste", "drop"])
def test_asking_with_a_photo(filled, site, page, tmp_path, way):
    Image.fromarray(scene(0, [("green", 0, 0, (0.3, 0.2, 0.7, 0.8))], moving=False)).save(
        path := tmp_path / "a.png"
    )
    page.goto(site.url)
    expect(page.locator(".card")).to_be_visible()
    if way == "choose":
        page.locator("#photo").set_input_files(path)
    else:
        page.evaluate(
            """([way, text]) => {
                const data = new DataTransfer();
                data.items.add(new File([Uint8Array.from(atob(text), (each) => each.charCodeAt())], "a.png"));
                const Kind = way === "paste" ? ClipboardEvent : DragEvent;
                dispatchEvent(new Kind(way, { clipboardData: data, dataTransfer: data }));
            }""",
            [way, base64.b64encode(path.read_bytes()).decode()],
        )
    expect(page.locator(".facts")).to_contain_text("at 0:14")
    page.locator(".subject img").evaluate("image => image.decode()")


def test_a_dragged_box_can_be_searched_for_or_taught(filled, site, page):
    ask(page, site, "red square")
    drag(page, 0.6, 0.3, 0.9, 0.7)
    page.get_by_label("Its name").fill("my <b>lunch")
    press(page, "Teach this name")
    expect(page.locator(".tools")).to_contain_text("Taught as “my <b>lunch”")
    assert filled.ask("where is my <b>lunch").sightings[0].offset_s == 38
    drag(page, 0.6, 0.3, 0.9, 0.7)
    press(page, "Search for this")
    expect(page.locator(".facts")).to_contain_text("at 0:38")


def test_a_box_can_be_drawn_by_keyboard_at_phone_width(filled, site, page):
    page.set_viewport_size({"width": 360, "height": 700})
    ask(page, site, "red square")
    page.get_by_role("button", name="Drag a box").press("Enter")
    for key in ["ArrowRight"] * 12 + ["Shift+ArrowRight", "Tab", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator(".facts")).to_contain_text("at 0:38")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_moment_plays_from_a_codec_that_browsers_lack(filled, site, page):
    ask(page, site, "red square")
    press(page, "Play")
    expect(page.locator("video")).not_to_have_js_property("currentTime", 0)
    assert page.locator("video").evaluate("video => video.duration") == pytest.approx(9, abs=1)


def test_the_timeline_shows_days_and_notes_as_text(filled, site, page):
    filled.note("<img src=x onerror=alert(1)>", at=START)
    page.goto(site.url)
    page.get_by_role("link", name="Timeline").click()
    expect(page.locator(".note")).to_contain_text("<img src=x onerror=alert(1)>")
    press(page, "Earlier day")
    expect(page.locator(".entry")).to_contain_text("older.mp4")
    page.locator(".thumb").first.click()
    expect(page.locator("dialog .drawable")).to_be_visible()


def test_forgetting_asks_first(filled, site, page):
    page.goto(site.url + "&view=recordings")
    press(page, "Forget older.mp4")
    press(page, "Keep it")
    assert len(filled.recordings()) == 2
    press(page, "Forget older.mp4")
    press(page, "Erase for good")
    expect(page.locator(".item")).to_have_count(1)
    assert [each.source.name for each in filled.recordings()] == ["<b>walk.avi"]


def test_an_empty_memory_explains_itself_and_new_footage_appears(memory, site, page, tmp_path):
    page.goto(site.url + "&view=recordings")
    expect(page.locator("main")).to_contain_text("Add a video")
    memory.ingest(write_video(tmp_path / "new.mp4"))
    expect(page.locator(".item")).to_contain_text("new.mp4")


@pytest.mark.parametrize("kind", ["pose", "gps"])
def test_the_path_is_drawn(memory, site, page, kind):
    for at in range(4):
        where = Pose("map", at, at**2, 0, 0) if kind == "pose" else (52 + at / 1e4, 13)
        memory.observe(scene(at, [("red", 2, 2)]), time=START.timestamp() + at, **{kind: where})
    ask(page, site, "red square")
    expect(page.locator(".path")).to_contain_text(re.compile(r"x 2.0, y 4.0 in map|52.00020, 13.00000"))
    assert len(page.locator("polyline").get_attribute("points").split()) >= 4
