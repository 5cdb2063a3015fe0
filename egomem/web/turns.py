"""Queue the requests that take long, and drop those that nobody waits for any more."""

import asyncio
from collections.abc import AsyncIterator

from fastapi import HTTPException, Request

CLIENT_LEFT = 499  # nginx's status for it


class Turns:
    """Its methods are dependencies for routes. A request waits here without taking one of the threads."""

    def __init__(self, at_once: int) -> None:
        self._free = asyncio.Semaphore(at_once)

    async def wait(self) -> AsyncIterator[None]:
        """For a change, which is wanted even if its client has left."""
        async with self._free:
            yield

    async def wait_unless_left(self, request: Request) -> AsyncIterator[None]:
        # This also makes uvicorn watch the connection again, which it stops doing after a large upload.
        await _drop_if_left(request)
        async with self._free:
            await _drop_if_left(request)
            yield


async def _drop_if_left(request: Request) -> None:
    if await request.is_disconnected():
        raise HTTPException(CLIENT_LEFT, "The client has left.")
