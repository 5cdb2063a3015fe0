"""The `demo` command."""

import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

from platformdirs import user_cache_path

from egomem.cli import options
from egomem.cli.answer import show_answer
from egomem.cli.console import say
from egomem.cli.options import open_memory
from egomem.cli.reports import show_ingest
from egomem.memory import Memory


def demo(memory: options.Folder = None) -> None:
    """Try egomem on two short rendered clips of a flat, in a scratch memory."""
    scratch = open_memory(memory or user_cache_path("egomem", appauthor=False) / "demo")
    _ingest(scratch, _sample("walk.mp4"), _sample("evening.mp4"))
    _ask(scratch, "where are my keys")
    mug = _sample("red_mug.jpg")
    _show_command("ask", "--image", mug)
    show_answer(scratch.ask(image=mug), with_hint=False)
    _ask(scratch, "where is my umbrella")
    _ask(scratch, "where did I put my wallet")

    program = _program()
    say()
    say("Ask something else, or list everything:")
    say("  " + _quoted(*program, "ask", "where are my glasses", "--memory", scratch.path))
    say("  " + _quoted(*program, "things", "--memory", scratch.path))
    say("Then try your own video:")
    say("  " + _quoted(*program, "ingest", "my_video.mp4"))
    say("  " + _quoted(*program, "ask", "where are my keys"))


def _ingest(memory: Memory, *clips: Path) -> None:
    _show_command("ingest", *clips)
    began = time.monotonic()
    show_ingest(memory.ingest(clips), time.monotonic() - began)


def _ask(memory: Memory, question: str) -> None:
    _show_command("ask", question)
    show_answer(memory.ask(question), with_hint=False)


def _sample(name: str) -> Path:
    """A wheel carries the sample inside the package; a checkout has it beside the package."""
    package = Path(__file__).resolve().parents[1]
    packaged = package / "sample_data" / name
    return packaged if packaged.exists() else package.parent / "sample_data" / name


def _program() -> list[str]:
    """How to start this egomem from the user's shell, whose PATH may not hold it."""
    script = Path(sys.argv[0]).absolute()
    if script.stem != "egomem":
        return [sys.executable, "-m", "egomem"]
    on_path = shutil.which("egomem")
    return ["egomem"] if on_path and Path(on_path).resolve() == script.resolve() else [str(script)]


def _show_command(*words: str | Path) -> None:
    say()
    say("$ " + _quoted("egomem", *words))


def _quoted(*words: str | Path) -> str:
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)([str(word) for word in words])
