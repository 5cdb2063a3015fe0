"""When the client or the server goes away in the middle of a question."""

import signal
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager

import httpx
import pytest
from playwright.sync_api import expect

from egomem import Memory
from egomem.web import asking, scratch, turns
from tests.conftest import ROOT

PATIENCE_S = 120
_SERVE_SLOWLY = """
import signal, time
from egomem import Memory
from egomem.cli.app import main

def ask(*arguments, **options):
    print("asked", flush=True)
    time.sleep(600)

Memory.ask = ask
for number in signal.SIGTERM, signal.SIGHUP:  # the tests may have inherited ignoring them
    signal.signal(number, signal.SIG_DFL)
main()
"""


@contextmanager
def waiting_client(url, words, photo=None):
    """Sends a question, reads no answer, and hangs up at the end."""
    files = {"photo": photo} if photo else None
    request = httpx.Request("POST", url.replace("/?", "/api/ask?"), data={"q": words}, files=files)
    head = [b"POST " + request.url.raw_path + b" HTTP/1.1", *map(b": ".join, request.headers.raw)]
    with socket.create_connection((request.url.host, request.url.port)) as connection:
        connection.sendall(b"\r\n".join([*head, b"", request.read()]))
        yield


@pytest.mark.parametrize("photo", [None, bytes(200_000), bytes(3_000_000)], ids=["words", "small", "large"])
def test_a_waiting_question_whose_client_has_left_is_dropped(filled, site, client, monkeypatch, photo):
    asked, running, arrived, finish = [], threading.Semaphore(0), threading.Semaphore(0), threading.Event()
    real_ask, real_check = Memory.ask, turns._drop_if_left

    def slow_ask(memory, words, **options):
        asked.append(words)
        running.release()
        finish.wait(PATIENCE_S)
        return real_ask(memory, words)

    async def noted_check(request):
        await real_check(request)
        arrived.release()

    monkeypatch.setattr(Memory, "ask", slow_ask)
    with ExitStack() as staying:
        staying.callback(finish.set)
        for _ in range(asking.AT_ONCE):
            staying.enter_context(waiting_client(site.url, "red"))
            assert running.acquire(timeout=PATIENCE_S)
        monkeypatch.setattr(turns, "_drop_if_left", noted_check)
        with waiting_client(site.url, "green", photo):
            assert arrived.acquire(timeout=PATIENCE_S)
        client.get("/api/contents").raise_for_status()  # by now the server has seen the hang-up
    client.post("/api/ask", data={"q": "blue"}).raise_for_status()
    assert asked == ["red"] * asking.AT_ONCE + ["blue"]


def test_the_page_hangs_up_on_a_question_that_the_next_one_replaces(filled, site, page):
    page.goto(site.url)
    page.route("**/api/ask", lambda route: None, times=1)  # the first stays unanswered
    with page.expect_request("**/api/ask") as first:
        page.get_by_label("Your question").fill("red square")
        page.keyboard.press("Enter")
    with page.expect_event("requestfailed", lambda request: request == first.value):
        page.get_by_label("Your question").fill("green square")
        page.keyboard.press("Enter")
    expect(page.locator(".answer")).to_be_visible()


@pytest.fixture
def uploads(tmp_path, monkeypatch):
    """Lists the photos in a temporary folder of the test's own."""
    (folder := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(scratch, "gettempdir", lambda: folder)
    return lambda: list(folder.rglob("photo"))


@contextmanager
def server_with_an_upload():
    command = [sys.executable, "-c", _SERVE_SLOWLY, "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            with waiting_client(server.stdout.readline().strip(), "", b"a private photo"):
                assert server.stdout.readline() == "asked\n"
                yield server
        finally:
            server.kill()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_server_that_is_told_to_end_removes_its_uploads(uploads, number):
    with server_with_an_upload() as server:
        assert len(uploads()) == 1
        server.send_signal(number)
        assert server.wait(PATIENCE_S) == -number
    assert uploads() == []


def test_the_next_server_removes_a_killed_ones_uploads_but_not_a_running_ones(uploads):
    with server_with_an_upload():
        (first,) = uploads()
        scratch.remove_abandoned()
    assert first.exists()
    with server_with_an_upload():
        assert not first.exists()
