"""Listen, serve the page, and meanwhile ingest what arrives."""

import mimetypes
import secrets
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

import uvicorn
from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from egomem.errors import EgomemError, InputError
from egomem.memory import Memory
from egomem.system.threads import in_background
from egomem.web import asking, browsing, days, erasing, scratch, status, things, videos
from egomem.web.activity import Activity
from egomem.web.address import Address, announced, listen
from egomem.web.certificate import Certificate
from egomem.web.guard import Guard
from egomem.web.pairing import Devices
from egomem.web.shown import without_commands
from egomem.web.uploads import Uploads
from egomem.web.watching import Watcher
from egomem.wording import readable


class Site:
    """Making one takes the port, so that its address can be shown before it runs."""

    def __init__(
        self,
        memory: Memory,
        host: str = "127.0.0.1",
        port: int | None = None,
        *,
        watch: Sequence[Path] = (),
        settle_s: float = 20,
        certificate: Certificate | None = None,
        paired_only: bool = False,
    ) -> None:
        memory.recordings()  # a memory that cannot be opened is refused here, not in the browser
        self._memory, self._activity = memory, Activity(memory.progress)
        self._watcher = Watcher(memory, watch, settle_s, self._activity)
        self._socket, token = listen(host, port), None if paired_only else secrets.token_urlsafe(24)
        bound, taken_port = self._socket.getsockname()[:2]
        self.address = Address(host, bound, taken_port, certificate.names if certificate else None)
        self.url, self.devices = self.address.url(token), Devices(memory.path)
        self._uploads = Uploads(memory)
        self.app = _app(memory, self._activity, self._watcher, self._uploads, certificate)
        # The access log would record the token and the questions.
        config = uvicorn.Config(
            Guard(self.app, token, self.address, self.devices),
            access_log=False,
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=2,
            ssl_certfile=certificate.file if certificate else None,
            ssl_keyfile=certificate.key if certificate else None,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        scratch.remove_abandoned()
        self._uploads.take_over()
        with (
            announced(self.address, self.devices),
            self._activity.of(self._memory),
            in_background(self._watcher.watch),
            in_background(self._uploads.work),
            in_background(lambda _: self._get_ready()),
            closing(self._activity),
        ):
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True

    def _get_ready(self) -> None:
        """Before anyone asks, load the models, and upgrade an earlier release's footage."""
        with suppress(EgomemError):  # the first question will say what is wrong
            if any(each.frames for each in self._memory.recordings()):
                self._memory.warm_up()
                self._memory.upgrade()


def _app(
    memory: Memory, activity: Activity, watcher: Watcher, uploads: Uploads, certificate: Certificate | None
) -> FastAPI:
    app = FastAPI(openapi_url=None)

    @app.exception_handler(EgomemError)
    def explain(_: Request, error: EgomemError) -> JSONResponse:
        if isinstance(error, InputError):
            return JSONResponse({"error": without_commands(str(error))}, 400)
        return JSONResponse({"error": readable(error)}, 409)  # which can be mended only at the computer

    api, before_ingest = APIRouter(), APIRouter(dependencies=[Depends(activity.answering)])
    asking.add_routes(before_ingest, memory)
    things.add_routes(before_ingest, memory)
    status.add_routes(api, activity, watcher, certificate)
    browsing.add_routes(api, memory)
    days.add_routes(api, memory)
    erasing.add_routes(api, memory)
    videos.add_routes(api, uploads)
    app.include_router(before_ingest, prefix="/api")
    app.include_router(api, prefix="/api")
    mimetypes.add_type("text/javascript", ".js")  # which Windows may have registered as plain text
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app
