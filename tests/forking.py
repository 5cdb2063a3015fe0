"""Start processes from one that has done the imports, which would take most of a small test's time."""

import multiprocessing
import os
import sys
import time
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory

from egomem.cli.app import main
from egomem.workspace import Workspace
from tests.standin import sentence_vector, standin_models

PRELOADED = "tests.forking egomem.ingest egomem.search egomem.upkeep egomem.store lancedb dateparser pytest"

if sys.platform == "win32":
    context = multiprocessing.get_context("spawn")
else:
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(PRELOADED.split())


def run_program(arguments, environment, typed=""):
    """egomem with the stand-in models, as `subprocess.run` would run it."""
    with TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("stdin", "stdout", "stderr")]
        streams[0].write_text(typed)
        process = context.Process(target=_program, args=(arguments, environment, streams))
        process.start()
        process.join()
        return CompletedProcess(arguments, process.exitcode, *(each.read_text() for each in streams[1:]))


def _program(arguments, environment, streams):
    os.environ.clear()
    os.environ.update(environment)
    getattr(time, "tzset", lambda: None)()
    sys.stdin, sys.stdout, sys.stderr = (path.open(mode) for path, mode in zip(streams, "rww", strict=True))
    os.dup2(sys.stderr.fileno(), 2)  # what compiled libraries say
    sys.argv = ["egomem", *arguments]
    Workspace.models, Workspace.embed_sentence = standin_models, sentence_vector
    main()
