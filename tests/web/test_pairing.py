import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from playwright.sync_api import expect

from egomem import InputError, Memory
from egomem.system.settings import settings_path
from egomem.web import address, pairing
from egomem.web.pairing import Devices
from tests.conftest import ROOT
from tests.serving import browser_at, command, eventually, open_and_pair, serving
from tests.web.using import fits_the_width, on_the_phone, poll, press


def paired(*arguments):
    return browser_at(command("pair", *arguments).stdout.strip())


def is_let_in(client):
    return client.get("/api/status").status_code == 200


def test_a_device_stays_paired_across_restarts_and_the_printed_address_does_not(memory):
    with serving(memory) as site:
        phone, owner = paired(), browser_at(site.url)
        assert is_let_in(phone) and is_let_in(owner)
    with serving(memory, site.address.port, paired_only=True) as site:
        assert is_let_in(phone) and not is_let_in(owner)
        assert "token" not in site.url and not is_let_in(browser_at(f"{site.url}?token="))
        assert "HttpOnly; SameSite=Lax; Max-Age=34560000" in phone.get("/").headers["set-cookie"]


def test_a_code_works_once_and_is_no_cookie(memory):
    with serving(memory) as site:
        url = command("pair").stdout.strip()
        cookies = {f"egomem-device-{site.devices.key}": url.partition("=")[2]}
        assert not is_let_in(browser_at(site.address.url(), cookies=cookies))
        assert not is_let_in(browser_at(url, headers={"origin": "http://stranger.example"}))
        with ThreadPoolExecutor(4) as pool:
            (phone,) = filter(is_let_in, pool.map(browser_at, [url] * 4))
        assert phone.get(url).status_code == 200  # scanned a second time


def test_a_code_expires_and_a_pairing_does_not(memory, monkeypatch):
    with serving(memory):
        phone, url = paired(), command("pair").stdout.strip()
        monkeypatch.setattr(pairing, "CODE_MINUTES", 0)
        assert is_let_in(phone) and not is_let_in(browser_at(url))


def test_devices_are_listed_and_unpaired_at_once(memory):
    with serving(memory):
        phone, carer, unused = paired(), paired("Zoë", "--read-only"), command("pair").stdout.strip()
        listed = json.loads(command("devices", "--json").stdout)
        assert [(each["name"], each["read_only"], bool(each["paired"])) for each in listed] == [
            ("phone", False, True),
            ("Zoë", True, True),
            ("phone-2", False, False),
        ]
        assert "read-only  Zoë" in command("devices").stdout
        command("unpair", "zoë")
        command("unpair", "phone-2")
        assert [is_let_in(each) for each in (phone, carer, browser_at(unused))] == [True, False, False]


def test_a_read_only_device_is_refused_on_every_route_that_changes_anything(filled):
    with serving(filled) as site:
        carer, phone, before = paired("--read-only"), paired(), filled.recordings()
        routes = {
            (method.upper(), path)
            for path, methods in site.app.openapi()["paths"].items()
            for method in methods
        }
        assert {("DELETE", "/api/recordings/{recording_id}"), ("POST", "/api/teach")} < routes
        paths = {re.sub(r"{\w+}", before[0].id, path) for _, path in routes} | {
            "/",
            "/api/ask/",
            "/api/later",
        }
        for path in paths:
            for method in {"POST", "PUT", "PATCH", "DELETE", "OPTIONS"} - (
                {"POST"} if path == "/api/ask" else set()
            ):
                response = carer.request(method, path)
                assert response.status_code == 403 and "not change" in response.json()["error"], (
                    method,
                    path,
                )
            assert carer.get(path).status_code != 403
        assert carer.post("/api/ask", data={"q": "red square"}).json()["status"] == "seen"
        assert [each.get("/api/status").json()["read_only"] for each in (carer, phone)] == [True, False]
        assert filled.recordings() == before
        phone.delete(f"/api/recordings/{before[0].id}").raise_for_status()
        assert filled.recordings() == before[1:]


def test_a_browser_that_is_paired_anew_keeps_none_of_its_rights_and_shuts_nobody_out(memory):
    with serving(memory) as site:
        phone = paired("mine")
        phone.get(site.url)
        home_screen_app = browser_at(site.address.url(), cookies=dict(phone.cookies))
        home_screen_app.cookies.delete(f"egomem-http-{site.address.port}")
        open_and_pair(phone, command("pair", "handed on", "--read-only").stdout.strip())
        assert phone.get("/api/status").json()["read_only"]
        assert is_let_in(home_screen_app)


def test_only_hashes_are_kept_in_a_private_file_for_each_memory(memory, tmp_path):
    devices = Devices(memory.path)
    (_, used), (_, unused) = devices.invite(), devices.invite()
    secret, file = devices.pair(used), devices.folder / "devices.json"
    assert file.is_relative_to(settings_path().parent)
    assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert not any(each in file.read_text() for each in (used, unused, secret))
    assert devices.with_secret(secret) and not Devices(tmp_path / "other").with_secret(secret)


def test_a_damaged_list_lets_no_device_in_and_says_so_to_the_owner(memory):
    with serving(memory) as site:
        phone = paired()
        (site.devices.folder / "devices.json").write_text('[{"name": "phone"}]')
        assert not is_let_in(phone) and is_let_in(browser_at(site.url))
        with pytest.raises(InputError, match=r"devices\.json: .* damaged\. Delete it"):
            command("devices")


def test_the_page_is_served_even_if_the_config_folder_cannot_be_written(memory):
    settings_path().parent.mkdir()
    (settings_path().parent / "pairing").write_text("in the way")
    with serving(memory) as site:
        assert is_let_in(browser_at(site.url))
        with pytest.raises(InputError, match="cannot write the paired devices"):
            command("pair")


def test_mistakes_are_explained(memory, tmp_path):
    with serving(Memory(tmp_path / "other")), pytest.raises(InputError, match="no server is running"):
        command("pair")
    assert Devices(memory.path).listed() == []
    with serving(memory):
        paired("mine")
        for arguments, message in (
            (("pair", "Mine"), "paired already"),
            (("pair", " "), "one line"),
            (("pair", "a\nb"), "one line"),
            (("unpair", "yours"), "egomem devices"),
        ):
            with pytest.raises(InputError, match=message):
                command(*arguments)


def test_a_service_logs_no_secret_and_is_not_offered_once_killed(memory, tmp_path):
    settings_path().parent.mkdir()
    settings_path().write_text("port = 0\nwatch = 'not this one'")
    arguments = [
        sys.executable,
        "-m",
        "tests.standin",
        "serve",
        "--paired-only",
        "--watch",
        tmp_path / "card",
    ]
    with subprocess.Popen(
        arguments, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as server:
        try:
            eventually(lambda: address.running(Devices(memory.path)))
            phone = browser_at(url := command("pair").stdout.strip())
            assert phone.get("/api/status").json()["watching"] == ["card"]
            phone.post("/api/ask", data={"q": "my diary"})
        finally:
            server.kill()
        log = server.stdout.read()
    assert log.startswith(url.partition("?")[0] + "\n")
    assert not any(each in log for each in ("token", "diary", url.partition("=")[2], *phone.cookies.values()))
    assert address.running(Devices(memory.path)) == []


@on_the_phone
def test_a_scanned_code_pairs_on_its_button_and_leaves_the_address(filled, site, page):
    url = site.address.url(site.devices.invite()[1])
    assert httpx.get(url, trust_env=False).is_success  # a link's preview
    page.goto(url)
    press(page, "Pair this device")
    page.wait_for_url(site.address.url())
    assert page.reload().ok


@on_the_phone
def test_a_code_can_be_typed_into_the_refusal_page(filled, site, page, may_fail):
    may_fail.append(site.address.url())
    assert page.goto(site.address.url()).status == 403 and fits_the_width(page)
    for code in "AAAA", site.devices.invite()[1].lower().replace("-", " "):
        page.get_by_label("Code").fill(code)
        press(page, "Pair this device")
        expect(page.locator("body")).to_contain_text("does not work" if code == "AAAA" else "Things")


@on_the_phone
def test_a_paired_phone_opens_the_page_from_an_opaque_origin(filled, site, page):
    page.goto(site.address.url(site.devices.invite()[1]))
    press(page, "Pair this device")
    page.wait_for_url(site.address.url())
    app = page.context.new_page()
    app.goto(f"data:text/html,<a href='{site.address.url()}'>icon</a>")
    app.get_by_role("link").click()
    expect(app.locator(".grid strong").first).to_be_visible()


def test_a_link_from_elsewhere_opens_the_page_and_nothing_else(filled):
    link = {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}
    with serving(filled):
        phone = paired()
        assert phone.get("/", headers=link).status_code == 200
        assert phone.get("/", headers=link | {"sec-fetch-dest": "iframe"}).status_code == 403
        assert phone.get("/api/contents", headers=link).status_code == 403
        assert phone.post("/api/notes", data={"text": "forged"}, headers=link).status_code == 403


def test_a_pairing_of_an_earlier_release_still_holds(memory):
    with serving(memory) as site:
        cookies = {f"egomem-device-{site.devices.key}": site.devices.pair(site.devices.invite()[1])}
        assert is_let_in(browser_at(site.address.url(), cookies=cookies))


@on_the_phone
def test_an_open_page_empties_when_it_is_unpaired(filled, site, page, may_fail):
    may_fail.append(site.address.url())
    page.goto(site.address.url(site.devices.invite()[1]))
    press(page, "Pair this device")
    expect(page.locator(".grid img").first).to_be_visible()
    site.devices.unpair("phone")
    poll(page)
    expect(page.locator("h1")).to_have_text("This device is not paired")
    assert page.locator("img").count() == 0
