"""Let in only the browser that was given the secret address, and the devices that are paired."""

import re
import secrets
from dataclasses import dataclass

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders, QueryParams
from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from egomem.errors import InputError
from egomem.web import door
from egomem.web.address import Address
from egomem.web.pairing import Devices

MAX_UPLOAD_MB = 50
MAX_VIDEO_GB = 32
PAIRED_FOR_S = 400 * 86400  # the longest that browsers keep a cookie; each visit starts it again
MAX_CODE_BYTES = 2000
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
        # A browser shares cookies among a host's ports and schemes, and HTTP cannot replace one of HTTPS.
        self._token_cookie = f"egomem-{address.scheme}-{address.port}"
        secure, plain = f"egomem-device-{devices.key}", f"egomem-http-device-{devices.key}"
        self._device_cookie, self._other_device_cookie = (
            (secure, plain) if address.scheme == "https" else (plain, secure)
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            handler, cookies = await self._handler(request)
        except InputError:  # which names a path, and this may be a stranger
            handler, cookies = PlainTextResponse("Pairing is out of order. `egomem pair` says why.", 503), ()

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                for cookie in cookies:
                    headers.append("set-cookie", cookie)
            await send(message)

        await handler(scope, receive, send_guarded)

    async def _handler(self, request: Request) -> tuple[ASGIApp, tuple[str, ...]]:
        """What answers the request, and the cookies to set."""
        method, path = _route(request)
        if refusal := self._misdirected(request):
            return refusal, ()
        if method == "GET" and path in door.OPEN_FILES:
            return self._app, ()
        if (method, path) == ("POST", "/pair"):
            return await self._paired(request)
        given = request.query_params.get("token", "")
        if given and _opens_page(request) and not self._is_token(given) and self._devices.is_invited(given):
            return door.invitation(given), ()
        if (visitor := self._visitor(request)) is None:
            return door.refusal(had_a_code=bool(given)) if _opens_page(request) else _unpaired(), ()
        request.state.read_only = visitor.read_only
        refusal = _refusal(request, visitor)
        return (refusal, ()) if refusal else (self._app, visitor.cookies)

    async def _paired(self, request: Request) -> tuple[ASGIApp, tuple[str, ...]]:
        """The browser becomes that device. Its earlier one stays, since an iPhone's app may share it."""
        length = int(request.headers.get("content-length", MAX_CODE_BYTES))
        is_short = length < MAX_CODE_BYTES and "transfer-encoding" not in request.headers
        fields = QueryParams(await request.body() if is_short else "")
        if not (secret := await run_in_threadpool(self._devices.pair, fields.get("code", ""))):
            return door.refusal(had_a_code=True), ()
        dropped = (self._cookie(name, "", 0) for name in (self._token_cookie, self._other_device_cookie))
        return RedirectResponse("/", 303), (self._cookie(self._device_cookie, secret, PAIRED_FOR_S), *dropped)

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

    def _visitor(self, request: HTTPConnection) -> _Visitor | None:
        if self._is_token(given := request.query_params.get("token", "")):
            return _Visitor(by_address=True, cookies=(self._cookie(self._token_cookie, given),))
        if self._is_token(request.cookies.get(self._token_cookie, "")):
            return _Visitor()
        secret = request.cookies.get(self._device_cookie) or request.cookies.get(self._other_device_cookie)
        if secret and (device := self._devices.with_secret(secret)):
            renewed = self._cookie(self._device_cookie, secret, PAIRED_FOR_S)
            return _Visitor(device.read_only, cookies=(renewed,) if _opens_page(request) else ())
        return None

    def _is_token(self, given: str) -> bool:
        if self._token is None:
            return False
        return secrets.compare_digest(given.encode(errors="replace"), self._token.encode())

    def _cookie(self, name: str, value: str, lasts_s: int | None = None) -> str:
        age = "" if lasts_s is None else f"; Max-Age={lasts_s}"
        secure = "; Secure" if self._address.scheme == "https" else ""
        # Android opens a home-screen icon as if from another site, and would send no strict cookie.
        return f"{name}={value}; Path=/; HttpOnly; SameSite=Lax{age}{secure}"


def _refusal(request: HTTPConnection, visitor: _Visitor) -> Response | None:
    is_from_elsewhere = request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    is_a_link = _opens_page(request) and request.headers.get("sec-fetch-dest") == "document"
    if is_from_elsewhere and not (is_a_link or visitor.by_address):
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


def _opens_page(request: HTTPConnection) -> bool:
    return _route(request) == ("GET", "/")


def _unpaired() -> Response:
    return JSONResponse({"error": "This device is not paired.", "is_unpaired": True}, 403)


def _other_site() -> Response:
    return PlainTextResponse("Other sites may not use this page.", 403)
