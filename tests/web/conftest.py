import os
import shutil
import threading
from dataclasses import replace
from datetime import timedelta

import httpx
import pytest
from playwright.sync_api import sync_playwright

from egomem import Memory
from egomem.web.server import Site
from egomem.workspace import Workspace
from tests.footage import START, write_video
from tests.standin import standin_models
from tests.web.using import DESKTOP

_QUIET = (
    "--disable-quic --disable-background-networking --disable-component-update --disable-sync --no-first-run"
)


@pytest.fixture(scope="session")
def filled_once(tmp_path_factory):
    """A folder with two videos and their memory."""
    folder = tmp_path_factory.mktemp("filled")
    squares = [("red", 2, 6), ("red", 30, 34), ("green", 10, 14), ("blue", 33, 38, (0.6, 0.3, 0.9, 0.7))]
    walk = write_video(folder / "<b>walk.avi", 40, squares, codec="mjpeg", fps=2)
    older = write_video(folder / "older.mp4", 4, [("yellow", 1, 2)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Workspace, "models", standin_models)
        patch.setenv("EGOMEM_SETTINGS", str(folder / "no-settings.toml"))
        memory = Memory(folder / "memory")
        memory.ingest(walk, start=START)
        memory.ingest(older, start=START - timedelta(days=1))
    return folder


@pytest.fixture
def filled(memory, filled_once, tmp_path):
    shutil.copytree(filled_once, tmp_path, dirs_exist_ok=True)
    ids = [each.id for each in memory.recordings()]
    memory._store.update(ids, lambda each: replace(each, source=tmp_path / each.source.name))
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


@pytest.fixture(scope="package")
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
def screen():
    """`using.on_both_screens` replaces it."""
    return DESKTOP


@pytest.fixture
def may_fail():
    """Parts of the addresses whose errors a test expects."""
    return []


@pytest.fixture
def page(browser, site, screen, may_fail):
    """Fails the test on any other console error, and on any request to elsewhere."""
    page, problems = browser.new_context(**screen).new_page(), []

    def note(message):
        if message.type == "error" and not any(part in message.location["url"] for part in may_fail):
            problems.append(message.text)

    page.on("console", note)
    page.on("pageerror", lambda error: problems.append(error))
    page.on(
        "request", lambda request: site.url.partition("/?")[0] in request.url or problems.append(request.url)
    )
    yield page
    page.context.close()
    assert problems == []
