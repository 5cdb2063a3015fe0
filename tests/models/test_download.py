"""Against a hub of our own, on this computer."""

import errno
import shutil
import socket
import ssl
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
import pytest
from huggingface_hub import constants

from egomem import ModelError, Progress
from egomem.models import cache, download
from tests.models.conftest import FILES

WEIGHTS = "onnx/model.bin"
pytestmark = pytest.mark.usefixtures("hub")


class CtrlC(Progress):
    @contextmanager
    def task(self, label, total, unit):
        def report(done):
            if done > total / 2:
                raise KeyboardInterrupt

        yield report


def prepare(progress=None):
    cache.prepare(["mine"], progress or Progress())
    return cache.model_folder("mine")


def files_in(folder):
    return {each.relative_to(folder).as_posix() for each in folder.rglob("*") if each.is_file()}


@pytest.mark.parametrize("resumes", [True, False])
def test_a_stopped_download_goes_on_from_there_and_leaves_nothing_behind(hub, resumes):
    hub.resumes = resumes
    with pytest.raises(KeyboardInterrupt):
        prepare(CtrlC())
    assert not cache.is_prepared("mine")
    hub.sent.clear()
    folder = prepare()
    ((name, sent_bytes),) = hub.sent
    assert name == WEIGHTS and (sent_bytes < 0.55 * len(FILES[WEIGHTS])) == resumes
    assert (folder / WEIGHTS).read_bytes() == FILES[WEIGHTS]
    assert files_in(folder) == {*FILES, "checksums.json"}


def test_a_download_that_was_killed_at_its_very_end_is_not_fetched_again(hub):
    (weights := prepare() / WEIGHTS).rename(f"{weights}.partial")
    hub.sent.clear()
    assert (prepare() / WEIGHTS).read_bytes() == FILES[WEIGHTS] and not hub.sent


def test_a_damaged_download_is_refused_and_the_way_out_works(hub):
    hub.files[WEIGHTS] = FILES[WEIGHTS][::-1]
    with pytest.raises(ModelError, match=r"damaged.*run the command again"):
        prepare()
    hub.files = FILES
    assert (prepare() / WEIGHTS).read_bytes() == FILES[WEIGHTS]


def test_a_lack_of_room_is_named_before_anything_is_fetched(hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=5_000_000))
    with pytest.raises(ModelError, match=r"need 100.1 MB, and only 5.0 MB are free"):
        prepare()
    assert not hub.sent


def test_a_file_in_the_hub_clients_own_cache_is_shared(hub, tmp_path):
    theirs = tmp_path / "hub/models--some--mine/snapshots" / ("a" * 40) / WEIGHTS
    theirs.parent.mkdir(parents=True)
    theirs.write_bytes(FILES[WEIGHTS])
    assert (prepare() / WEIGHTS).samefile(theirs)
    assert [name for name, _ in hub.sent] == ["tokenizer.json"]


def test_the_client_can_be_set_up_for_a_socks_proxy():
    """Without socksio this raises. Nothing is sent."""
    with httpx.Client(proxy="socks5://127.0.0.1:1080") as client:
        assert not client.is_closed


@pytest.mark.parametrize("status", [401, 403, 404])
def test_a_refusal_gives_its_status(hub, status):
    hub.status = status
    with pytest.raises(ModelError, match=f"127.0.0.1 answered with HTTP status {status}"):
        prepare()


def test_the_offline_setting_is_named(monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ModelError, match="HF_HUB_OFFLINE"):
        prepare()


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "models").touch()
    with pytest.raises(ModelError, match=r"models: cannot store.*File exists"):
        prepare()


@pytest.mark.parametrize(
    ("cause", "words"),
    [
        (socket.gaierror(-2, "Name or service not known"), "service not known.*internet connection"),
        (TimeoutError(), "TimeoutError.*internet connection"),
        (ssl.SSLCertVerificationError("self-signed"), "certificate"),
        (OSError(errno.ENOSPC, "No space left on device"), "is full"),
    ],
)
def test_the_cause_is_found_beneath_the_clients_error(monkeypatch, cause, words):
    def fail(*arguments, **options):
        raise httpx.ConnectError("failed") from cause

    monkeypatch.setattr(download, "http_get", fail)
    with pytest.raises(ModelError, match=words):
        prepare()
