"""Listen, and serve the page."""

import ipaddress
import mimetypes
import secrets
import socket
import threading
from contextlib import suppress
from pathlib import Path

import ifaddr
import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from egomem.errors import EgomemError, InputError
from egomem.memory import Memory
from egomem.web import asking, browsing, days, erasing, scratch, things, videos
from egomem.web.guard import Guard

USUAL_PORT = 8765


class Site:
    """Making one takes the port, so that its address can be shown before it runs."""

    def __init__(self, memory: Memory, host: str = "127.0.0.1", port: int | None = None) -> None:
        memory.recordings()  # a memory that cannot be opened is refused here, not in the browser
        self._memory, self._socket, token = memory, _listen(host, port), secrets.token_urlsafe(24)
        bound, port = self._socket.getsockname()[:2]
        address = ipaddress.ip_address(bound)
        self.is_public = not address.is_loopback
        shown = _own_address() if address.is_unspecified else host
        self.url = f"http://{f'[{shown}]' if ':' in shown else shown}:{port}/?token={token}"
        # The access log would record the token and the questions.
        config = uvicorn.Config(
            Guard(_app(memory), token, shown, port),
            access_log=False,
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=2,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        scratch.remove_abandoned()
        threading.Thread(target=self._warm_up, daemon=True).start()
        self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True

    def _warm_up(self) -> None:
        with suppress(EgomemError):  # the first question will say what is wrong
            if any(each.frames for each in self._memory.recordings()):
                self._memory.warm_up()


def _app(memory: Memory) -> FastAPI:
    app = FastAPI(openapi_url=None)

    @app.exception_handler(EgomemError)
    def explain(_: Request, error: EgomemError) -> JSONResponse:
        message = str(error).encode(errors="replace").decode()
        return JSONResponse({"error": message}, 400 if isinstance(error, InputError) else 409)

    app.include_router(asking.routes(memory), prefix="/api")
    app.include_router(browsing.routes(memory), prefix="/api")
    app.include_router(things.routes(memory), prefix="/api")
    app.include_router(days.routes(memory), prefix="/api")
    app.include_router(erasing.routes(memory), prefix="/api")
    app.include_router(videos.routes(memory), prefix="/api")
    mimetypes.add_type("text/javascript", ".js")  # which Windows may have registered as plain text
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if port is None:
        with suppress(OSError):
            return socket.create_server((host, USUAL_PORT), family=family)
    try:
        return socket.create_server((host, port or 0), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port or 0} ({cause}). Give another --port or --host."
        ) from error


def _own_address() -> str:
    """This computer's address on its network."""
    addresses = (
        each.ip for adapter in ifaddr.get_adapters() for each in adapter.ips if isinstance(each.ip, str)
    )
    usable = [each for each in addresses if not each.startswith(("127.", "169.254."))]
    # Home networks use the first range, and containers' bridges the last.
    return min(
        usable,
        key=lambda each: (not each.startswith("192.168."), each.startswith("172.")),
        default="127.0.0.1",
    )
