import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from egomem import InputError
from egomem.web import guard
from egomem.web.server import Site
from tests.conftest import ROOT


def test_every_route_needs_the_token(filled, client):
    recording = f"/api/recordings/{filled.recordings()[0].id}"
    gets = "/", "/main.js", "/api/contents", "/api/timeline", f"{recording}/frame?at=0", "/nothing"
    client.cookies.clear()
    for method, path in *(("GET", path) for path in gets), ("POST", "/api/ask"), ("DELETE", recording):
        for token in {}, {"token": "wröng"}:
            assert client.request(method, path, params=token).status_code == 403
    assert len(filled.recordings()) == 2


def test_the_token_moves_into_a_same_site_cookie(site, client):
    response = client.get(site.url)
    assert "HttpOnly; SameSite=Lax" in response.headers["set-cookie"]
    assert response.headers["cache-control"] == "no-store"
    assert response.headers["content-security-policy"].startswith("default-src 'self'")


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "stranger.example"},
        {"origin": "http://stranger.example"},
        {"origin": "null"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_other_sites_are_refused_even_with_the_cookie(client, headers):
    assert client.get("/api/contents").status_code == 200
    assert client.get("/api/contents", headers=headers).status_code == 403


def test_files_are_served_by_id_only(filled, client):
    assert client.get("/%2e%2e/guard.py").status_code == 404
    assert client.get("/api/recordings/older.mp4/frame?at=0").status_code == 400
    assert client.delete("/api/recordings/older.mp4").status_code == 400
    assert client.post("/api/ask", data={"frame": f"{filled.path}@0"}).status_code == 400


def test_uploads_have_a_limit(filled, client, monkeypatch):
    monkeypatch.setattr(guard, "MAX_UPLOAD_MB", 0.01)
    assert client.post("/api/ask", files={"photo": bytes(20_000)}).status_code == 413
    assert client.post("/api/ask", content=iter([b"q=keys"])).status_code == 411


def test_a_bad_photo_is_named_as_the_user_knows_it(filled, client):
    response = client.post("/api/ask", files={"photo": ("list.txt", b"milk")})
    assert response.json()["error"].startswith("list.txt: this is not a photo")


def test_eight_clients_at_once_all_get_their_own_answer(filled, site):
    def ask(colour):
        url = site.url.replace("/?", "/api/ask?")
        return httpx.post(url, data={"q": f"{colour} square"}, trust_env=False, timeout=120).json()[
            "sightings"
        ][0]["offset_s"]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask, ["red", "green", "blue", "yellow"] * 2)) == [34, 14, 38, 2] * 2


def test_a_port_in_use_is_explained(memory, client):
    with pytest.raises(InputError, match="another --port"):
        Site(memory, port=client.base_url.port)


def test_opening_it_to_the_network_warns_and_shows_a_code(memory):
    """The program is stopped before it would serve anyone."""
    script = "import egomem.web.server as web, egomem.cli.app as app; web.Site.run = lambda _: 0; app.main()"
    command = [sys.executable, "-c", script, "serve", "--host", "0.0.0.0", "--port", "0"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", check=True)
    assert "token=" in result.stdout and "0.0.0.0" not in result.stdout
    assert "Warning" in result.stderr and "█" in result.stderr


def test_only_a_video_may_be_larger(client, monkeypatch):
    monkeypatch.setattr(guard, "MAX_UPLOAD_MB", 0.001)
    monkeypatch.setattr(guard, "MAX_VIDEO_GB", 5e-6)
    assert client.post("/api/videos", content=bytes(2000)).status_code != 413
    assert client.put("/api/videos", content=bytes(2000)).status_code == 413
    assert "GB" in client.post("/api/videos", content=bytes(6000)).json()["error"]
