"""The commands that pair a phone with the page, list the paired devices, and take one off."""

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from egomem.cli import options
from egomem.cli.console import say, show, warn
from egomem.cli.options import argument, open_memory
from egomem.errors import InputError
from egomem.system.lazy import lazy_import

if TYPE_CHECKING:
    from egomem.web import address, pairing
else:
    address, pairing = lazy_import("egomem.web.address"), lazy_import("egomem.web.pairing")
segno = lazy_import("segno")


def pair(
    name: Annotated[str | None, argument("[NAME]", "What to call the device. Default: phone.")] = None,
    read_only: Annotated[
        bool, typer.Option("--read-only", help="It may ask and look, but not erase or change anything.")
    ] = False,
    memory: options.Folder = None,
) -> None:
    """Show a QR code that pairs one device with the running page, for good."""
    folder = open_memory(memory).path
    known = pairing.Devices(folder)
    name, code = known.invite(name, read_only=read_only)  # first, since a bad config folder hides servers too
    if not (servers := address.running(known)):
        known.unpair(name)
        raise InputError(
            f"{folder}: no server is running for this memory. Start one with `egomem serve --host 0.0.0.0` "
            "or `egomem service install --host 0.0.0.0`."
            " If one runs with another --memory, give that here too."
        )
    say(url := servers[0].url(code))
    if servers[0].is_public:
        show_code(url, name)
    else:
        warn(
            f'Open that address within {pairing.CODE_MINUTES} minutes to pair a browser as "{name}". '
            "It works once, and only on this computer. For a phone, run the server with --host 0.0.0.0."
        )


def show_code(url: str, name: str) -> None:
    segno.make(url).terminal(picture := io.StringIO(), compact=True)
    warn(picture.getvalue())
    warn(f'Scan this within {pairing.CODE_MINUTES} minutes to pair a device as "{name}". It works once.')
    warn(f"Or type this code into the page: {url.rpartition('=')[2]}")


def devices(as_json: options.Json = False, memory: options.Folder = None) -> None:
    """List the devices that are paired with the page."""
    show(pairing.Devices(open_memory(memory).path).listed(), as_json, _show_devices)


def unpair(
    name: Annotated[str, argument("NAME", "The device, as `egomem devices` lists it.")],
    memory: options.Folder = None,
) -> None:
    """Shut a paired device out, at once."""
    device = pairing.Devices(open_memory(memory).path).unpair(name)
    say(f'"{device.name}" is no longer paired.')


def _show_devices(listed: "Sequence[pairing.Device]") -> None:
    say(f"{'PAIRED':16}  {'ACCESS':9}  NAME" if listed else "No device is paired. To pair one: egomem pair")
    for each in listed:
        paired = f"{each.since.astimezone():%Y-%m-%d %H:%M}" if each.is_paired else "code not yet used"
        say(f"{paired:17} {'read-only' if each.read_only else 'full':9}  {each.name}")
