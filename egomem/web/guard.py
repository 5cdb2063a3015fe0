"""Let in only the browser that was given the secret address, and the devices that are paired."""

import re
import secrets
from dataclasses import dataclass

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from egomem.errors import InputError
from egomem.web.address import Address
from egomem.web.pairing import Devices

MAX_UPLOAD_MB = 50
MAX_VIDEO_GB = 32
PAIRED_FOR_S = 400 * 86400  # the longest that browsers keep a cookie; each visit starts it again
_UNKNOWN = (
    "Open the address that egomem serve printed, with its token, or pair this device with: egomem pair. "
    "A pairing code works once, and only for some minutes."
)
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


@dataclass(frozen=True)
class _Visitor:
    read_only: bool = False
    by_address: bool = False  # the secret is in the address, so a link from elsewhere may lead here
    cookies: tuple[str, ...] = ()  # to set


class Guard:
    """Without a token, only paired devices get in. Routes find `read_only` in the request's state."""

    def __init__(self, app: ASGIApp, token: str | None, address: Address, devices: Devices) -> None:
        self._app, self._token, self._address, self._devices = app, token, address, devices
        # A browser shares cookies among the ports of a host.
        self._token_cookie, self._device_cookie = f"egomem-{address.port}", f"egomem-device-{devices.key}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, visitor = HTTPConnection(scope), None
        if not (refusal := self._misdirected(request)):
            try:
                visitor = await self._visitor(request)
                refusal = _refusal(request, visitor)
            except InputError:  # which names a path, and this may be a stranger
                refusal = PlainTextResponse("Pairing is out of order. `egomem pair` says why.", 503)
        request.state.read_only = visitor is None or visitor.read_only

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                for cookie in visitor.cookies if visitor and not refusal else ():
                    headers.append("set-cookie", cookie)
            await send(message)

        await (refusal or self._app)(scope, receive, send_guarded)

    def _misdirected(self, request: HTTPConnection) -> Response | None:
        host, scheme = request.headers.get("host", "").lower(), self._address.scheme
        if not self._is_own(host, request.scope["server"][0]):
            return PlainTextResponse("This is not the address that egomem serve printed.", 403)
        if request.headers.get("origin", f"{scheme}://{host}") != f"{scheme}://{host}":
            return _other_site()
        return None

    def _is_own(self, host: str, reached_at: str) -> bool:
        """Any other name is a stranger's, made to point here."""
        if not (parts := re.fullmatch(r"(\[[^\]]+\]|[^:\[\]]+)(?::([0-9]{1,5}))?", host)):
            return False
        name = parts[1].strip("[]")
        port = int(parts[2] or (443 if self._address.scheme == "https" else 80))
        return port == self._address.port and (name == reached_at or self._address.answers_to(name))

    async def _visitor(self, request: HTTPConnection) -> _Visitor | None:
        given, secret = request.query_params.get("token", ""), request.cookies.get(self._device_cookie, "")
        opens_page = _route(request) == ("GET", "/")
        if self._is_token(given):
            return _Visitor(by_address=True, cookies=(self._cookie(self._token_cookie, given),))
        if given and opens_page and (new := await run_in_threadpool(self._devices.pair, given, secret)):
            # From now on the browser is that device, and may do only what the device may.
            cookies = (
                self._cookie(self._device_cookie, new, PAIRED_FOR_S),
                self._cookie(self._token_cookie, "", 0),
            )
            return _Visitor(by_address=True, cookies=cookies)
        if self._is_token(request.cookies.get(self._token_cookie, "")):
            return _Visitor()
        if secret and (device := self._devices.with_secret(secret)):
            renewed = self._cookie(self._device_cookie, secret, PAIRED_FOR_S)
            return _Visitor(device.read_only, cookies=(renewed,) if opens_page else ())
        return None

    def _is_token(self, given: str) -> bool:
        if self._token is None:
            return False
        return secrets.compare_digest(given.encode(errors="replace"), self._token.encode())

    def _cookie(self, name: str, value: str, lasts_s: int | None = None) -> str:
        age = "" if lasts_s is None else f"; Max-Age={lasts_s}"
        secure = "; Secure" if self._address.scheme == "https" else ""
        return f"{name}={value}; Path=/; HttpOnly; SameSite=Strict{age}{secure}"


def _refusal(request: HTTPConnection, visitor: _Visitor | None) -> Response | None:
    if visitor is None:
        return PlainTextResponse(_UNKNOWN, 403)
    if (
        request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        and not visitor.by_address
    ):
        return _other_site()
    only_looks = request.scope["method"] in ("GET", "HEAD") or _route(request) == ("POST", "/api/ask")
    if visitor.read_only and not only_looks:
        return JSONResponse({"error": "This device may ask and look, but not change anything."}, 403)
    if "transfer-encoding" in request.headers:
        return JSONResponse({"error": "An upload has to state its length."}, 411)
    is_video = _route(request) == ("POST", "/api/videos")
    limit, unit, unit_bytes = (MAX_VIDEO_GB, "GB", 10**9) if is_video else (MAX_UPLOAD_MB, "MB", 10**6)
    if int(request.headers.get("content-length", 0)) > limit * unit_bytes:
        return JSONResponse({"error": f"The upload is over the limit of {limit} {unit}."}, 413)
    return None


def _route(request: HTTPConnection) -> tuple[str, str]:
    return request.scope["method"], request.scope["path"]


def _other_site() -> Response:
    return PlainTextResponse("Other sites may not use this page.", 403)
