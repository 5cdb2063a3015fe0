"""The commands that keep running and answer other programs."""

import io
from contextlib import suppress
from typing import Annotated

import typer

from egomem.cli.console import say, warn
from egomem.cli.options import MemoryOption, open_memory
from egomem.extras import require


def serve(
    context: typer.Context,
    port: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=65535, help="Default: 8765, or any free one.")
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="0.0.0.0 opens the page to a phone on the same network.")
    ] = "127.0.0.1",
    open_page: Annotated[bool, typer.Option("--open", help="Open the page in your browser.")] = False,
    memory: MemoryOption = None,
) -> None:
    """Ask and browse in a local web page."""
    from egomem.web.server import Site

    site = Site(open_memory(context, memory), host, port)
    say(site.url)
    if site.is_public:
        import segno

        segno.make(site.url).terminal(code := io.StringIO(), compact=True)
        warn(code.getvalue())
        warn(
            "Warning: the page is open to your network, and is not encrypted. Whoever has this address, or "
            "can "
            "listen on the network, can see and erase the memory. Use it only on a network that you trust."
        )
    warn("Open that address in a browser. It holds a secret, and works until you stop with Ctrl-C.")
    if open_page:
        typer.launch(site.url)
    with suppress(KeyboardInterrupt):
        site.run()


def mcp(context: typer.Context, memory: MemoryOption = None) -> None:
    """Let an assistant use the memory, as an MCP server on standard input and output."""
    require("mcp", "egomem mcp")
    from egomem.mcp import make_server

    with suppress(KeyboardInterrupt):
        make_server(open_memory(context, memory)).run("stdio")
