"""The manual's examples print what it says that they print."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.docs import examples


def lasting(text):
    """Without what depends on the day, the folder and the last bits of a vector."""
    text = re.sub(r"(?m)^  \S+\.jpg$", "  PICTURE", text)
    return re.sub(r", \d+ years?(, \d+ \w+)? ago| · id \w+", "", text)


@pytest.mark.parametrize("block", examples("asking.md", "console"), ids=["answers", "lists"])
def test_asking(that_evening, tmp_path, block):
    memory = shutil.copytree(that_evening.path, tmp_path / "copy")
    environment = os.environ | {"TZ": "Europe/Berlin", "EGOMEM_MEMORY": str(memory), "PYTHONUTF8": "1"}
    for example in block.split("$ ")[1:]:
        line, _, shown = example.partition("\n")
        command = [sys.executable, "-m", *shlex.split(line)]
        printed = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8").stdout
        assert lasting(printed) == lasting(shown)
