"""Using the page as a person would, with a mouse or a finger."""

from urllib.parse import quote_plus

import pytest
from playwright.sync_api import expect

expect.set_options(timeout=30_000)

DESKTOP = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}

on_both_screens = pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
on_the_phone = pytest.mark.parametrize("screen", [PHONE], ids=["phone"])


def is_phone(page):
    return page.evaluate("navigator.maxTouchPoints > 0")


def ask(page, site, words):
    page.goto(f"{site.url}&q={quote_plus(words)}")
    expect(page.locator(".answer")).to_be_visible()


def ask_again(page, words):
    page.get_by_label("Your question").fill(words)
    page.keyboard.press("Enter")
    expect(page.locator(".answer")).to_be_visible()


def add_words(page, words):
    page.get_by_label("Your question").fill(words)
    press(page, "Add to photo")
    expect(page.locator(".answer")).to_be_visible()


def button(page, name):
    """In the dialog, if one is open."""
    area = page.locator("dialog[open]").last if page.locator("dialog[open]").count() else page
    return area.get_by_role("button", name=name).first


def press(page, name):
    found = button(page, name)
    (found.tap if is_phone(page) else found.click)()


def drag(page, left, top, right, bottom):
    """Between two points of the large frame, in fractions of it."""
    frame = page.locator(".drawable").last
    frame.locator("img").evaluate("image => image.decode()")
    frame.scroll_into_view_if_needed()
    box = frame.bounding_box()
    fractions = [(left + (right - left) * share, top + (bottom - top) * share) for share in (0, 0.4, 0.7, 1)]
    first, *rest = (
        {"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]} for x, y in fractions
    )
    if is_phone(page):
        session = page.context.new_cdp_session(page)
        # A finger that is lifted in motion flings, and the next tap would only stop that.
        moves = [("touchMove", [each]) for each in rest]
        for kind, points in [("touchStart", [first]), *moves]:
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        page.wait_for_timeout(150)
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        return
    page.mouse.move(**first)
    page.mouse.down()
    for each in rest:
        page.mouse.move(**each)
    page.mouse.up()


def poll(page):
    """As on coming back to the tab, which does not wait for the next poll."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def typed_time(time):
    """As a field for a date and a time takes it."""
    return f"{time.astimezone():%Y-%m-%dT%H:%M:%S}".removesuffix(":00")


def fits_the_width(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def hand_over(page, how, files, selector="body"):
    """Drop or paste files, each of which is a name, a type and its bytes."""
    script = """(target, [how, files]) => {
        const data = new DataTransfer();
        for (const [name, type, bytes] of files)
            data.items.add(new File([new Uint8Array(bytes)], name, { type }));
        const options = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
        target.dispatchEvent(new (how === "drop" ? DragEvent : ClipboardEvent)(how, options));
    }"""
    page.locator(selector).evaluate(script, [how, [(name, kind, list(data)) for name, kind, data in files]])
