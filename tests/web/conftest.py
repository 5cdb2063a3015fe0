import os
import shutil
import threading
from datetime import timedelta

import httpx
import pytest
from playwright.sync_api import sync_playwright

from egomem.web.server import Site
from tests.footage import START, write_video

_QUIET = (
    "--disable-quic --disable-background-networking --disable-component-update --disable-sync --no-first-run"
)


@pytest.fixture
def filled(memory, tmp_path):
    squares = [("red", 2, 6), ("red", 30, 34), ("green", 10, 14), ("blue", 33, 38, (0.6, 0.3, 0.9, 0.7))]
    memory.ingest(write_video(tmp_path / "<b>walk.avi", 40, squares, codec="mjpeg", fps=2), start=START)
    memory.ingest(write_video(tmp_path / "older.mp4", 4, [("yellow", 1, 2)]), start=START - timedelta(days=1))
    return memory


@pytest.fixture
def site(memory):
    site = Site(memory, port=0)
    (thread := threading.Thread(target=site.run)).start()
    yield site
    site.stop()
    thread.join()


@pytest.fixture
def client(site):
    """It has the cookie."""
    with httpx.Client(base_url=site.url.partition("?")[0], trust_env=False, timeout=120) as client:
        client.get(site.url).raise_for_status()
        yield client


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("the page is tested in Chromium, which is not installed")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=_QUIET.split(), chromium_sandbox=not is_root
        )


@pytest.fixture
def page(browser, site):
    """Fails the test on any console error, and on any request to elsewhere."""
    page, problems = browser.new_page(), []
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on(
        "request", lambda request: site.url.partition("/?")[0] in request.url or problems.append(request.url)
    )
    yield page
    page.close()
    assert problems == []
