"""Status 1 means "not seen", so no failure may give it."""

import os
import subprocess
import sys

import pytest

from egomem import Memory
from egomem.cli.app import main


class Panic(BaseException):
    """As a library that is written in Rust raises."""


@pytest.mark.parametrize(
    "error",
    [KeyError("size"), EOFError("no data"), MemoryError(), Panic("a\nb"), SystemExit(1), SystemExit("no")],
)
def test_an_unexpected_error_gets_one_message_and_exits_with_2(monkeypatch, capsys, error):
    def fail(*arguments, **options):
        raise error

    monkeypatch.setattr(Memory, "ask", fail)
    monkeypatch.setattr(sys, "argv", ["egomem", "ask", "keys"])
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)  # which typer replaces
    with pytest.raises(SystemExit) as ending:
        main()
    output = capsys.readouterr()
    assert (ending.value.code, output.out) == (2, "")
    assert f"unexpected error: {type(error).__name__}" in output.err.replace(f"{__name__}.", "")
    assert "Traceback" not in output.err


@pytest.mark.parametrize("argument", ["--version", "--help"])
def test_a_closed_pipe_ends_it_quietly(argument):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing) as closed:
        result = subprocess.run(
            [sys.executable, "-m", "egomem", argument], stdout=closed, stderr=subprocess.PIPE
        )
    assert (result.returncode, result.stderr) == (141, b"")
