"""The routes for uploading a video. Its ingest outlasts the request, which a phone would not hold open."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import anyio
from fastapi import APIRouter, HTTPException, Query, Request
from starlette.requests import ClientDisconnect

from egomem.errors import InputError
from egomem.system.access import is_disk_full
from egomem.system.files import sync
from egomem.web.turns import CLIENT_LEFT
from egomem.web.uploads import Uploads


def add_routes(router: APIRouter, uploads: Uploads) -> None:
    @router.get("/videos/room")
    def room(name: str, size: int) -> None:
        """A browser reads no refusal before it has sent the whole file, so the page asks first."""
        uploads.check_room(_checked(name), size)

    @router.post("/videos", status_code=202)
    async def add(
        request: Request, name: str = "", modified_s: Annotated[float | None, Query(ge=0, le=1e10)] = None
    ) -> dict[str, Any]:
        """The body is the file. `modified_s` is its date, which times a video that has no other."""
        room(name, int(request.headers.get("content-length", 0)))
        upload, path = uploads.begin(name)
        try:
            await _receive(request, path, modified_s)
        except BaseException:
            uploads.discard(upload)
            raise
        uploads.accept(upload)
        return asdict(upload)

    @router.get("/videos")
    def listed() -> list[dict[str, Any]]:
        return list(map(asdict, uploads.listed()))

    router.post("/videos/{upload_id}/again")(uploads.add_again)
    router.delete("/videos/{upload_id}")(uploads.dismiss)


def _checked(name: str) -> str:
    if name in ("", "..") or "\0" in name or Path(name).name != name:
        raise InputError(f"{name[:100]!r} is not the name of a file. Rename the video, and add it again.")
    return name


async def _receive(request: Request, path: Path, modified_s: float | None) -> None:
    try:
        async with await anyio.open_file(path, "wb") as file:
            async for chunk in request.stream():
                await file.write(chunk)
            await file.flush()
            await anyio.to_thread.run_sync(sync, file.wrapped.fileno())
        if modified_s is not None:
            os.utime(path, (modified_s, modified_s))
    except ClientDisconnect:
        raise HTTPException(CLIENT_LEFT, "The client has left.") from None
    except OSError as error:
        way_out = "Make room there." if is_disk_full(error) else "Give it a short and plain name."
        raise InputError(
            f"{path.name}: cannot write it to the memory's disk ({error.strerror}). {way_out}"
        ) from error
