"""The commands that keep running and answer other programs."""

import io
import signal
from contextlib import suppress
from types import FrameType
from typing import Annotated

import typer

from egomem.cli import options
from egomem.cli.console import say, warn
from egomem.cli.options import open_memory, option
from egomem.extras import require
from egomem.lazy import lazy_import

mcp_server = lazy_import("egomem.mcp")
web_server = lazy_import("egomem.web.server")
scratch = lazy_import("egomem.web.scratch")
segno = lazy_import("segno")

_ENDING_SIGNALS = [
    each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")
]
_OPEN_TO_NETWORK = (
    "Warning: the page is open to your network, and is not encrypted. Whoever has this address, or can "
    "listen on the network, can see and erase the memory. Use it only on a network that you trust."
)


def serve(
    port: Annotated[int | None, option("N", "Default: 8765, or any free one.", min=0, max=65535)] = None,
    host: Annotated[
        str, option("ADDRESS", "0.0.0.0 opens the page to a phone on the same network.")
    ] = "127.0.0.1",
    open_page: Annotated[bool, typer.Option("--open", help="Open the page in your browser.")] = False,
    memory: options.Folder = None,
) -> None:
    """Ask and browse in a local web page."""
    site = web_server.Site(open_memory(memory), host, port)
    say(site.url)
    if site.is_public:
        segno.make(site.url).terminal(code := io.StringIO(), compact=True)
        warn(code.getvalue())
        warn(_OPEN_TO_NETWORK)
    warn("Open that address in a browser. It holds a secret, and works until you stop with Ctrl-C.")
    if open_page:
        typer.launch(site.url)
    for number in _ENDING_SIGNALS:
        if signal.getsignal(number) == signal.SIG_DFL:  # `nohup` has SIGHUP ignored
            signal.signal(number, _end_without_leftovers)
    with suppress(KeyboardInterrupt):
        site.run()


def _end_without_leftovers(number: int, _: FrameType | None) -> None:
    """These signals end the process at once, with no request's own cleaning up."""
    scratch.remove_own()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


def mcp(memory: options.Folder = None) -> None:
    """Let an assistant use the memory, as an MCP server on standard input and output."""
    require("mcp", "egomem mcp")
    opened = open_memory(memory)
    warn(mcp_server.which_memory(opened))  # a client keeps this in its log
    with suppress(KeyboardInterrupt):
        mcp_server.make_server(opened).run("stdio")
