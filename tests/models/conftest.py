import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from huggingface_hub import constants

from egomem.models import catalog
from egomem.records import Checkpoint, PinnedFile

FILES = {"tokenizer.json": b'{"a": 1}', "onnx/model.bin": bytes(range(256)) * 400}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.split("/", 4)[-1]
        first = int(self.headers.get("Range", "0").removeprefix("bytes=").rstrip("-")) * self.server.resumes
        content = self.server.files[name][first:]
        self.server.sent.append((name, len(content)))
        self.send_response(self.server.status or (206 if first else 200))
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A hub on this computer, which has the pinned models "mine" and "other"."""
    files = tuple(
        PinnedFile(name, len(each), hashlib.sha256(each).hexdigest()) for name, each in FILES.items()
    )
    for name in "mine", "other":
        monkeypatch.setitem(catalog.CHECKPOINTS, name, Checkpoint(f"some/{name}", "a" * 40, files))
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.status, server.resumes, server.sent = dict(FILES), None, True, []
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 1000)
        monkeypatch.setenv("EGOMEM_MODELS", str(tmp_path / "models"))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()
