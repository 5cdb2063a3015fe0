"""Against a hub of our own, on this computer."""

import errno
import hashlib
import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from huggingface_hub import constants
from huggingface_hub.errors import LocalEntryNotFoundError

from egomem import ModelError, Progress
from egomem.models import download
from egomem.records import Checkpoint

WEIGHTS = b"weights" * 100
TINY = Checkpoint("some/model", "a" * 40, ("model.bin",), 1, hashlib.sha256(WEIGHTS).hexdigest())


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", TINY.revision)
        self.send_header("ETag", TINY.weights_sha256)
        self.send_header("Content-Length", str(len(WEIGHTS)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(WEIGHTS)


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.status, address = 200, f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_damaged_weights_are_refused_and_the_way_out_works():
    weights = download.download(TINY, Progress()) / "model.bin"
    weights.write_bytes(WEIGHTS[::-1])
    with pytest.raises(ModelError, match="damaged") as raised:
        download.download(TINY, Progress())
    assert str(raised.value).startswith(f"{weights.resolve()}:")
    weights.resolve().unlink()
    assert (download.download(TINY, Progress()) / "model.bin").read_bytes() == WEIGHTS


@pytest.mark.parametrize("status", [401, 403, 404])
def test_a_refusal_gives_its_status(hub, status):
    hub.status = status
    with pytest.raises(ModelError, match=f"127.0.0.1 answered with HTTP status {status}"):
        download.download(TINY, Progress())


def test_the_offline_setting_is_named(monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ModelError, match="HF_HUB_OFFLINE"):
        download.download(TINY, Progress())


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "hub").touch()
    with pytest.raises(ModelError, match=r"hub.*Not a directory"):
        download.download(TINY, Progress())


@pytest.mark.parametrize(
    ("cause", "words"),
    [
        (socket.gaierror(-2, "Name or service not known"), "service not known.*internet connection"),
        (TimeoutError(), "TimeoutError.*internet connection"),
        (ssl.SSLCertVerificationError("self-signed"), "certificate"),
        (OSError(errno.ENOSPC, "No space left on device"), "is full"),
        (RuntimeError("I/O error: No space left on device (os error 28)"), "is full"),
    ],
)
def test_the_cause_is_found_beneath_the_clients_error(monkeypatch, cause, words):
    def fail(*arguments, **options):
        raise LocalEntryNotFoundError("Please check your connection") from cause

    monkeypatch.setattr(download, "hf_hub_download", fail)
    with pytest.raises(ModelError, match=words):
        download.download(TINY, Progress())
