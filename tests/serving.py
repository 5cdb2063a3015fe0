"""Servers and clients for tests, and the program run in this process."""

import threading
import time
from contextlib import contextmanager

import httpx
from typer.testing import CliRunner

from egomem.cli.app import app
from egomem.web.server import Site

PATIENCE_S = 120


@contextmanager
def serving(memory, port=0, **options):
    site = Site(memory, port=port, **options)
    (thread := threading.Thread(target=site.run)).start()
    try:
        eventually(lambda: site._server.started)
        yield site
    finally:
        site.stop()
        thread.join()


def browser_at(url, **options):
    """A client that has opened the address, and keeps its cookies but no connection."""
    limits = httpx.Limits(max_keepalive_connections=0)
    base = url.partition("?")[0]
    client = httpx.Client(base_url=base, trust_env=False, timeout=PATIENCE_S, limits=limits, **options)
    open_and_pair(client, url)
    return client


def open_and_pair(client, url):
    """It presses the button, if the page offers one for the address's code."""
    response = client.get(url)
    if response.is_success and 'action="/pair"' in response.text:
        client.post("/pair", data={"code": url.partition("=")[2]})


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def command(*arguments):
    """Errors are raised."""
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
