from dataclasses import replace
from datetime import timedelta

import pytest
from PIL import Image
from playwright.sync_api import expect

from egomem import Memory
from egomem.records import Understood
from tests.standin import COLOURS
from tests.web.using import ask, on_both_screens, on_the_phone, press

GREEN_BOX, AMBER_BOX = "rgb(70, 255, 138) solid", "rgb(255, 194, 71) dashed"


@pytest.fixture
def answer(filled, tmp_path):
    """The red square. Its candidates are the green one, with a close-up, and the blue one, without."""
    red, green, blue = (filled.ask(f"{colour} square") for colour in ("red", "green", "blue"))
    Image.new("RGB", (60, 40), COLOURS["green"]).save(closeup := tmp_path / "closeup.jpg")
    candidates = (
        replace(green.sightings[0], confidence=0.4, object_id="green", closeup=closeup),
        replace(blue.sightings[0], confidence=0.1, object_id="blue", closeup=None),
    )
    return replace(red, sightings=red.sightings[:1], later_guess=None, candidates=candidates)


@pytest.fixture
def give(monkeypatch):
    """Makes the memory give this answer to every question."""
    return lambda answer: monkeypatch.setattr(Memory, "ask", lambda *arguments, **options: answer)


def box_look(page):
    return page.locator(".shown .box").evaluate(
        "box => `${getComputedStyle(box).outlineColor} ${getComputedStyle(box).outlineStyle}`"
    )


def test_a_candidate_can_be_selected_and_played(answer, give, site, page):
    give(answer)
    ask(page, site, "red square")
    expect(page.locator(".closeups .guess")).to_contain_text(["40%", "10%"])
    expect(page.locator(".closeups img")).to_have_js_property("naturalWidth", 60)
    page.wait_for_function(
        "() => document.querySelector('.closeups canvas').getContext('2d')"
        ".getImageData(270, 200, 1, 1).data[2] > 200"
    )
    page.locator(".closeups .guess").last.click()
    expect(page.locator(".facts")).to_contain_text("at 0:38")
    press(page, "Play")
    expect(page.locator("video")).to_be_visible()


def test_only_the_answer_is_green(answer, give, site, page):
    later = replace(answer.candidates[0], time=answer.sightings[0].until + timedelta(minutes=1))
    give(replace(answer, later_guess=later, candidates=(later, answer.candidates[1])))
    ask(page, site, "red square")
    expect(page.locator(".verdict .warning")).to_contain_text("may have been seen again")
    expect(page.locator(".closeups .guess")).to_have_count(1)  # the other one is the later guess
    for card, badge, border, box in [
        (".closeups .guess", "Only a guess", "dashed", AMBER_BOX),
        (".strip .guess", "Perhaps seen later", "dashed", AMBER_BOX),
        (".strip button", "Last seen", "solid", GREEN_BOX),
    ]:
        page.locator(card).first.click()
        expect(page.locator(".badge")).to_have_text(badge)
        expect(page.locator(".badge")).to_have_css("border-style", border)
        assert box_look(page) == box


def test_the_guesses_of_an_unsure_answer_are_one_row_that_fits_a_phone(answer, give, site, page):
    page.set_viewport_size({"width": 360, "height": 700})
    give(replace(answer, status="unsure"))
    ask(page, site, "red square")
    expect(page.locator(".closeups .guess")).to_have_count(3)
    expect(page.locator(".badge")).to_have_text("Not sure")
    assert box_look(page) == AMBER_BOX
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def green_parts(page):
    """What is drawn in the colour of an answer."""
    return page.evaluate(
        """() => {
            const green = getComputedStyle(document.querySelector("#search .primary")).backgroundColor;
            const colours = (style) => [style.color, style.backgroundColor, style.borderLeftColor];
            const isGreen = (each) => colours(getComputedStyle(each)).includes(green);
            return [...document.querySelectorAll(".answer *")].filter(isGreen).map((each) => each.outerHTML);
        }"""
    )


@on_both_screens
def test_a_note_that_answers_the_question_leads(filled, site, page):
    filled.note("<b>passport</b> in the top drawer")
    ask(page, site, "where is my passport")
    expect(page.locator(".answer > :first-child")).to_contain_text("<b>passport</b> in the top drawer")
    assert page.locator(".note").bounding_box()["y"] < page.locator(".badge").bounding_box()["y"]
    expect(page.locator(".answer")).not_to_contain_text("Try other words")


def test_a_hopeless_guess_is_left_out(answer, give, client):
    green, blue = answer.candidates
    give(replace(answer, candidates=(green, replace(blue, confidence=0.02))))
    shown = client.post("/api/ask", data={"q": "red square"}).json()["sightings"]
    assert [each["object_id"] for each in shown] == [answer.sightings[0].object_id, "green"]


@on_the_phone
def test_nothing_under_not_seen_looks_like_an_answer(answer, give, site, page):
    guess = replace(answer.candidates[0], place="shed")
    give(replace(answer, status="not_seen", sightings=(), candidates=(guess,)))
    ask(page, site, "violin")
    expect(page.locator(".badge")).to_have_text("Not seen")
    expect(page.locator(".answer :is(img, canvas):visible")).to_have_count(0)
    page.get_by_text("The closest guesses").click()
    expect(page.locator(".closeups .guess")).to_have_text("Probably not it")
    page.locator(".closeups .guess").click()
    expect(page.locator(".badge")).to_have_text("Only a guess")
    expect(page.locator(".verdict")).to_contain_text("This is probably something else: in the shed")
    assert box_look(page) == AMBER_BOX
    assert green_parts(page) == []


def test_a_colour_is_left_to_the_picture_and_what_egomem_cannot_judge_is_no_answer(filled, site, page):
    ask(page, site, "what colour is the red square")
    expect(page.locator("main")).to_contain_text("egomem cannot tell the colour")
    expect(page.locator(".badge")).to_have_text("Not sure")
    ask(page, site, "the red square")
    assert green_parts(page) != []
    ask(page, site, "is the red square open")
    expect(page.locator(".verdict h1")).to_contain_text("neither a yes nor a no")
    expect(page.locator(".badge")).to_have_text("Cannot tell")
    expect(page.locator(".facts")).to_contain_text("confidence that this is the right thing")
    assert box_look(page) == AMBER_BOX
    assert green_parts(page) == []


def test_a_person_is_a_guess_and_nobodys_thing(answer, give, site, page):
    who = Understood(subject="person", asks="who", cannot_answer="who")
    give(replace(answer, status="unsure", understood=who))
    ask(page, site, "who was there")
    expect(page.locator(".verdict h1")).to_contain_text("egomem does not recognise faces")
    expect(page.locator(".actions button")).to_have_text(["Play"])
    assert green_parts(page) == []


def test_a_closeup_is_served_by_number_and_its_path_stays_private(answer, give, client, tmp_path):
    give(answer)
    response = client.post("/api/ask", data={"q": "red square"})
    assert tmp_path.name not in response.text
    closeups, path = f"/api/answers/{response.json()['id']}/closeups", answer.candidates[0].closeup
    assert client.get(f"{closeups}/1").content == path.read_bytes()
    path.unlink()
    assert [client.get(f"{closeups}/{number}").status_code for number in (-1, 1, 2, 3)] == [400] * 4
