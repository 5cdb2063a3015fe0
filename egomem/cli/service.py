"""The commands that keep `egomem serve` running."""

import os

import typer

from egomem.cli import options, serve
from egomem.cli.console import say, warn
from egomem.system import service
from egomem.system.lazy import lazy_import
from egomem.system.settings import load_settings, settings_path

certificates = lazy_import("egomem.web.certificate")

app = typer.Typer(no_args_is_help=True, help="Run `egomem serve` from login on, or no longer.")


@app.command()
def install(
    watch: serve.Watch = None,
    host: serve.Host = None,
    port: serve.Port = None,
    cert: serve.Cert = None,
    key: serve.Key = None,
    memory: options.Folder = None,
) -> None:
    """Write a systemd user unit or a launchd agent, and start it. It follows the settings, but for these."""
    manager, settings = service.system_manager(), load_settings()
    # A mistake is told here, and not in a log.
    options.open_memory(memory)
    certificates.read_certificate(cert or settings.cert, key or settings.key)
    paths = [("memory", memory), ("cert", cert), ("key", key), *(("watch", each) for each in watch or ())]
    flags = [f"--{name}={path.expanduser().absolute()}" for name, path in paths if path]
    flags += [f"--{name}={value}" for name, value in (("host", host), ("port", port)) if value is not None]
    refusal = service.install(manager, flags)
    say(f"Wrote {manager.file}.")
    if refusal:
        _leave_to_user("started", refusal)
    else:
        say("The service is started, and starts at each login.")
    say("To open its page: egomem pair")
    say(f"To read its log: {manager.log}")
    if manager.advice:
        warn(manager.advice)
    if not (watch or settings.watch):
        warn(f"It watches no folder. Install it again with --watch, or set watch in {settings_path()}.")


@app.command()
def uninstall() -> None:
    """Stop the service and remove its file. The memory, the settings and the paired devices stay."""
    manager = service.system_manager()
    if not os.path.lexists(manager.file):
        say(f"No service is installed: there is no {manager.file}.")
        return
    refusal = service.uninstall(manager)
    say(f"Removed {manager.file}.")
    if refusal:
        _leave_to_user("stopped", refusal)


def _leave_to_user(done: str, refusal: service.Refusal) -> None:
    warn(f"The service could not be {done} ({refusal.cause}). Run this in a login session:")
    for command in refusal.commands:
        warn(f"  {command}")
