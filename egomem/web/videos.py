"""The routes for uploading a video. Its ingest outlasts the request, which a phone would not hold open."""

import os
import secrets
import shutil
import threading
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from errno import EDQUOT, ENOSPC
from pathlib import Path
from typing import Annotated, Any, Literal

import anyio
from fastapi import APIRouter, HTTPException, Query, Request
from humanize import naturalsize
from starlette.requests import ClientDisconnect

from egomem.errors import EgomemError, InputError, first_line
from egomem.memory import Memory
from egomem.system.settings import load_settings
from egomem.web.scratch import scratch_folder
from egomem.web.turns import CLIENT_LEFT

KEPT_OUTCOMES = 20
_MORE_ROOM = "Make room there, or start egomem serve with TMPDIR set to a folder on a larger disk."


@dataclass(frozen=True)
class Upload:
    id: str
    name: str
    state: Literal["working", "done", "failed"] = "working"
    message: str = ""


def routes(memory: Memory) -> APIRouter:
    router = APIRouter()
    uploads: dict[str, Upload] = {}
    one_at_a_time = threading.Lock()

    def remember(upload: Upload, path: Path, scratch: ExitStack) -> None:
        with scratch, one_at_a_time:
            outcome = _ingested(memory, upload, path)
        uploads[upload.id] = outcome
        ended = [each for each in list(uploads.values()) if each.state != "working"]
        for old in ended[:-KEPT_OUTCOMES]:
            uploads.pop(old.id, None)

    @router.post("/videos", status_code=202)
    async def add(
        request: Request, name: str = "", modified_s: Annotated[float | None, Query(ge=0, le=1e10)] = None
    ) -> dict[str, Any]:
        """The body is the file. `modified_s` is its date, which times a video that has no other."""
        upload = Upload(secrets.token_hex(8), _checked(name))
        with ExitStack() as scratch:
            path = scratch.enter_context(scratch_folder()) / "video" / upload.name
            await _receive(request, path, modified_s)
            uploads[upload.id] = upload
            threading.Thread(target=remember, args=(upload, path, scratch.pop_all()), daemon=True).start()
        return asdict(upload)

    @router.get("/videos")
    def listed() -> list[dict[str, Any]]:
        return [asdict(each) for each in list(uploads.values())]

    @router.delete("/videos/{upload_id}")
    def dismiss(upload_id: str) -> None:
        uploads.pop(upload_id, None)

    return router


def _checked(name: str) -> str:
    if name in ("", "..") or "\0" in name or Path(name).name != name:
        raise InputError(f"{name[:100]!r} is not the name of a file. Rename the video, and add it again.")
    return name


async def _receive(request: Request, path: Path, modified_s: float | None) -> None:
    temporary = path.parents[2]
    needed, free = int(request.headers.get("content-length", 0)), shutil.disk_usage(temporary).free
    if needed > free:
        raise InputError(
            f"{path.name}: it takes {naturalsize(needed)}, and {temporary} has {naturalsize(free)} free. "
            f"{_MORE_ROOM}"
        )
    try:
        path.parent.mkdir()
        async with await anyio.open_file(path, "wb") as file:
            async for chunk in request.stream():
                await file.write(chunk)
        if modified_s is not None:
            os.utime(path, (modified_s, modified_s))
    except ClientDisconnect:
        raise HTTPException(CLIENT_LEFT, "The client has left.") from None
    except OSError as error:
        way_out = _MORE_ROOM if error.errno in (ENOSPC, EDQUOT) else "Give it a short and plain name."
        raise InputError(
            f"{path.name}: cannot write it to {temporary} ({error.strerror}). {way_out}"
        ) from error


def _ingested(memory: Memory, upload: Upload, path: Path) -> Upload:
    def failed(cause: str) -> Upload:
        cause = cause.replace(str(path), upload.name).removeprefix(f"{upload.name}: ")
        return replace(upload, state="failed", message=f"{upload.name} was not added: {cause}")

    try:
        report = memory.ingest(path, quality=load_settings().quality)
    except EgomemError as error:
        return failed(str(error))
    except Exception as error:  # nobody else would tell the page that this thread has ended
        return failed(f"{first_line(error)}. Try it with: egomem ingest FILE")
    if report.added:
        return replace(upload, state="done", message=f"Added {upload.name}.")
    if report.known:
        return replace(upload, state="done", message=f"{upload.name} is in the memory already.")
    return failed("it was forgotten before. To bring it back, run: egomem ingest --again FILE")
