"""The commands that keep running and answer other programs."""

import signal
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Annotated

import typer

from egomem.cli import options
from egomem.cli.console import say, warn
from egomem.cli.devices import show_code
from egomem.cli.options import open_memory, option
from egomem.errors import InputError
from egomem.system.extras import require
from egomem.system.lazy import lazy_import
from egomem.system.settings import load_settings

if TYPE_CHECKING:
    from egomem.web.server import Site

address = lazy_import("egomem.web.address")
certificates = lazy_import("egomem.web.certificate")
mcp_server = lazy_import("egomem.mcp")
web_server = lazy_import("egomem.web.server")
scratch = lazy_import("egomem.web.scratch")

_ENDING_SIGNALS = [
    each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")
]
_OPEN_TO_NETWORK = (
    "Warning: the page is open to your network, and is not encrypted. Whoever has this address, or can "
    "listen on the network, can see and erase the memory. Use it only on a network that you trust, "
    "or with --cert and --key."
)
_HOLDS_A_SECRET = "Open that address in a browser. It holds a secret, and works until you stop with Ctrl-C."
_PAIRED_ONLY = "Only paired devices can open that address. To pair one: egomem pair"

Port = Annotated[int | None, option("N", "Default: 8765, or any free one.", min=0, max=65535)]
Host = Annotated[
    str | None,
    option("ADDRESS", "0.0.0.0 opens the page to a phone on the same network. Default: 127.0.0.1."),
]
Watch = Annotated[list[Path] | None, option("FOLDER", "Also ingest what arrives there. Repeat it for more.")]
Cert = Annotated[Path | None, option("FILE", "Your certificate, in PEM format, for HTTPS.")]
Key = Annotated[Path | None, option("FILE", "The certificate's private key.")]


def serve(
    port: Port = None,
    host: Host = None,
    watch: Watch = None,
    settle: Annotated[float, option("SECONDS", "How long a watched file must stay unchanged.")] = 20,
    cert: Cert = None,
    key: Key = None,
    paired_only: Annotated[
        bool, typer.Option("--paired-only", help="Print no secret, and let in only paired devices.")
    ] = False,
    open_page: Annotated[bool, typer.Option("--open", help="Open the page in your browser.")] = False,
    memory: options.Folder = None,
) -> None:
    """Ask and browse in a local web page, and ingest what arrives. The defaults are in the settings."""
    if paired_only and open_page:
        raise InputError("--open needs the secret address, and --paired-only makes none. Leave one out.")
    settings = load_settings()
    port = settings.port if port is None else port
    if port is None and paired_only:
        port = address.USUAL_PORT  # on any other, the devices would not find it
    certificate = certificates.read_certificate(cert or settings.cert, key or settings.key)
    site = web_server.Site(
        open_memory(memory),
        settings.host if host is None else host,
        port,
        watch=watch or settings.watch,
        settle_s=settle,
        certificate=certificate,
        paired_only=paired_only,
    )
    say(site.url)
    if site.address.is_public and not paired_only:
        _offer_pairing(site)
    if site.address.is_public and not certificate:
        warn(_OPEN_TO_NETWORK)
    for problem in certificate.problems() if certificate else ():
        warn(problem)
    warn(_PAIRED_ONLY if paired_only else _HOLDS_A_SECRET)
    if open_page:
        typer.launch(site.url)
    for number in _ENDING_SIGNALS:
        if signal.getsignal(number) == signal.SIG_DFL:  # `nohup` has SIGHUP ignored
            signal.signal(number, _end_without_leftovers)
    with suppress(KeyboardInterrupt):
        site.run()


def _offer_pairing(site: "Site") -> None:
    try:
        name, code = site.devices.invite()
    except InputError as error:  # the secret address works all the same
        warn(str(error))
    else:
        show_code(site.address.url(code), name)


def _end_without_leftovers(number: int, _: FrameType | None) -> None:
    """These signals end the process at once, with no request's own cleaning up."""
    scratch.remove_own()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


def mcp(
    allow_corrections: Annotated[
        bool,
        typer.Option("--allow-corrections", help="Let it pick, confirm and name, and read photos by path."),
    ] = False,
    memory: options.Folder = None,
) -> None:
    """Let an assistant use the memory, as an MCP server on standard input and output."""
    require("mcp", "egomem mcp")
    opened = open_memory(memory)
    warn(mcp_server.which_memory(opened))  # a client keeps this in its log
    with suppress(KeyboardInterrupt):
        mcp_server.make_server(opened, allow_corrections=allow_corrections).run("stdio")
