import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from egomem import InputError, Memory, Progress
from egomem.search import explaining
from tests.footage import write_video


@pytest.fixture
def server(memory, tmp_path):
    """A mock of an OpenAI-compatible server, beside a memory that has seen a red square."""
    memory.ingest(write_video(tmp_path / "a.mp4", 4, [("red", 1, 2)]))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            tags = {"models": [{"name": "copy:latest", "remote_host": "https://example.com"}]}
            tags["models"].append({"name": "blind:latest", "capabilities": ["completion"]})
            self.reply(tags if self.path == "/api/tags" else {"data": [{"id": each} for each in mock.models]})

        def do_POST(self):
            mock.requests.append(
                (self.path, json.loads(self.rfile.read(int(self.headers["content-length"]))))
            )
            self.reply(mock.body)

        def reply(self, body):
            self.send_response(mock.status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    mock = HTTPServer(("127.0.0.1", 0), Handler)
    mock.requests, mock.status, mock.url = [], 200, f"http://127.0.0.1:{mock.server_port}"
    mock.models = ["big:120b-cloud", "glm:cloud", "copy:latest", "blind:latest", "first-model"]
    mock.body = {"choices": [{"message": {"content": "Yes,\n it is shut."}}]}
    threading.Thread(target=mock.serve_forever, daemon=True).start()
    yield mock
    mock.shutdown()
    mock.server_close()


def test_the_guess_is_labelled_and_changes_no_status(memory, server, egomem):
    assert memory.ask("is the red door shut").explanation is None and not server.requests
    answer = memory.ask("is the red door shut", explain=f"{server.url}/v1#llava")
    assert (answer.status, answer.explanation) == ("unsure", "Yes, it is shut.")
    ((path, request),) = server.requests
    text, frame = request["messages"][0]["content"]
    assert (path, request["model"]) == ("/v1/chat/completions", "llava") and "red door shut" in text["text"]
    assert base64.b64decode(frame["image_url"]["url"].partition(",")[2]) == answer.sheet.read_bytes()
    result = egomem("ask", "is the red door shut", "--explain", server.url)
    assert (
        result.returncode == 1
        and "own model's guess" in result.stdout
        and "another machine" not in result.stderr
    )
    assert server.requests[1][1]["model"] == "first-model"


@pytest.mark.parametrize(
    ("status", "body"), [(500, {}), (200, []), (200, {"choices": [{"message": {"content": None}}]})]
)
def test_a_server_that_fails_costs_no_answer(memory, server, status, body):
    server.status, server.body = status, body
    answer = memory.ask("red square", explain=server.url)
    assert (answer.status, answer.explanation) == ("seen", None) and "No guess came" in answer.caveats[-1]


def test_a_warning_comes_before_pictures_leave_this_machine(server, monkeypatch):
    class Listening(Progress):
        def message(self, text):
            heard.append((text, len(server.requests)))

    heard = []
    assert not explaining.Server("http://studio.example:8080")._is_this_machine()
    monkeypatch.setattr(explaining.Server, "_is_this_machine", lambda server: False)
    Memory(progress=Listening()).ask("red square", explain=server.url)
    assert heard == [("Sending the answer's picture and the question to another machine, 127.0.0.1.", 0)]


@pytest.mark.parametrize("address", ["localhost:11434", "file:///tmp", "http://", "http://x:port"])
def test_what_is_no_address_is_refused(memory, address):
    with pytest.raises(InputError, match="--explain takes"):
        memory.ask("keys", explain=address)


def test_a_cloud_model_is_never_picked_and_the_one_that_answered_is_named(memory, server):
    assert "by the model first-model" in memory.ask("red square", explain=server.url).caveats[-1]
    server.models.pop()
    assert "no model that runs there" in memory.ask("red square", explain=server.url).caveats[-1]
    assert len(server.requests) == 1


@pytest.mark.parametrize("model", ["big:120b-cloud", "copy"])
def test_a_cloud_model_that_is_named_gets_a_warning(server, egomem, model):
    assert "to the internet" in egomem("ask", "red square", "--explain", f"{server.url}#{model}").stderr


@pytest.mark.parametrize(
    ("status", "body", "said"),
    [
        (200, {"choices": [{"message": {"content": " ", "reasoning": "Hm"}}]}, "reply of llava was empty"),
        (400, {"error": {"message": "it takes no pictures"}}, "it takes no pictures"),
        (404, {"error": "model not found"}, "model not found"),
    ],
)
def test_the_cause_of_no_guess_is_told(memory, server, status, body, said):
    server.status, server.body = status, body
    assert said in memory.ask("red square", explain=f"{server.url}#llava").caveats[-1]
