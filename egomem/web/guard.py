"""Let in only the browser that was given the secret address."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_UPLOAD_MB = 50
_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; img-src 'self' blob:; media-src blob:; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "cache-control": "no-store",  # or forgotten pictures would live on in the browser's cache
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str, host: str, port: int) -> None:
        self._app, self._token, self._host, self._port = app, token, host, port
        self._cookie = f"egomem-{port}"  # a browser shares cookies among the ports of a host

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        in_url = self._is_token(request.query_params.get("token"))
        refusal = self._refusal(request, in_url)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if in_url and not refusal:
                    headers.append(
                        "set-cookie", f"{self._cookie}={self._token}; Path=/; HttpOnly; SameSite=Strict"
                    )
            await send(message)

        await (refusal or self._app)(scope, receive, send_guarded)

    def _refusal(self, request: HTTPConnection, in_url: bool) -> Response | None:
        headers = request.headers
        # Any other name is a stranger's, made to point here.
        names = "localhost", self._host.lower(), request.scope["server"][0]
        hosts = {f"[{name}]" if ":" in name else name for name in names}
        host = headers.get("host", "").lower()
        if host not in {f"{name}:{self._port}" for name in hosts} | (hosts if self._port == 80 else set()):
            return PlainTextResponse("This is not the address that egomem serve printed.", 403)
        embedded = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not in_url
        if embedded or headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("Other sites may not use this page.", 403)
        if not in_url and not self._is_token(request.cookies.get(self._cookie)):
            return PlainTextResponse("Open the address that egomem serve printed, with its token.", 403)
        if "transfer-encoding" in headers:
            return JSONResponse({"error": "An upload has to state its length."}, 411)
        if int(headers.get("content-length", 0)) > MAX_UPLOAD_MB * 10**6:
            return JSONResponse({"error": f"The upload is over the limit of {MAX_UPLOAD_MB} MB."}, 413)
        return None

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(errors="replace"), self._token.encode())
