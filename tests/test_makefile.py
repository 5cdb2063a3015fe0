"""Which torch `make demo` installs, with stand-ins for pip, nvidia-smi and the index."""

import os
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from tests.conftest import ROOT

pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="needs make")
PLAIN = "install --editable ."


@pytest.fixture
def index(tmp_path):
    (tmp_path / "index/torch").mkdir(parents=True)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}/index"
        server.shutdown()


@pytest.fixture
def installs(tmp_path, index):
    """What pip was asked to do."""

    def installs(*variables, gpu=False, torch_fails=False):
        programs = {
            "python": f'[ "$2" = venv ] || exec "{sys.executable}" "$@"',
            "pip": f'echo "$@" >> "{tmp_path}/asked"; [ "$2" != torch ] || exit {int(torch_fails)}',
            "nvidia-smi": f"exit {int(not gpu)}",
            "egomem": "",
        }
        folder = tmp_path / "bin"
        folder.mkdir()
        for name, script in programs.items():
            (folder / name).write_text(f"#!/bin/sh\n{script}\n")
            (folder / name).chmod(0o755)
        command = ["make", "demo", f"VENV={tmp_path}", "PYTHON=python", f"CPU_INDEX={index}", *variables]
        environment = {"PATH": f"{folder}:{os.environ['PATH']}"}
        subprocess.run(command, cwd=ROOT, env=environment, capture_output=True)
        return (tmp_path / "asked").read_text().splitlines()

    return installs


@pytest.mark.parametrize("torch_fails", [False, True])
def test_without_a_gpu_the_cpu_build_is_tried_first(installs, index, torch_fails):
    assert installs(torch_fails=torch_fails) == [f"install torch torchvision --index-url {index}", PLAIN]


def test_with_a_gpu_the_install_is_plain(installs):
    assert installs(gpu=True) == [PLAIN]


def test_an_index_that_does_not_answer_is_passed_over(installs, index):
    assert installs(f"CPU_INDEX={index}/gone") == [PLAIN]


def test_an_empty_torch_index_asks_for_the_plain_install(installs):
    assert installs("TORCH_INDEX=") == [PLAIN]


def test_a_chosen_index_is_used_and_its_failure_stops_the_install(installs, index):
    asked = installs(f"TORCH_INDEX={index}/mine", gpu=True, torch_fails=True)
    assert asked == [f"install torch torchvision --index-url {index}/mine"]
