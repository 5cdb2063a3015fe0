"""Run the manual's examples."""

import re
import shlex
import subprocess
import sys

from tests.conftest import ROOT


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text("utf-8"), re.M | re.S)


def run_examples(page, language, folder, only=0):
    """Returns what one block printed."""
    block = examples(page, language)[only]
    commands = (
        [["-c", block]]
        if language == "python"
        else [["-m", *shlex.split(line, comments=True)] for line in block.splitlines()]
    )
    results = [
        subprocess.run([sys.executable, *each], cwd=folder, capture_output=True, text=True)
        for each in commands
    ]
    assert [each.stderr for each in results if each.returncode] == []
    return "".join(each.stdout for each in results)
