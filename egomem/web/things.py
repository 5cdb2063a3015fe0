"""The routes for the list of things, and for saying whose a thing is and what a place is called."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Response

from egomem.errors import InputError
from egomem.memory import Memory
from egomem.records import MAX_THINGS, Answer, Coverage, ListedThing, Understood
from egomem.web.shown import shown_answer
from egomem.web.turns import Turns

KEPT_CLOSEUPS = 500

Text = Annotated[str, Form()]
Offset = Annotated[float, Form(ge=0, le=1e12)]


def routes(memory: Memory) -> APIRouter:
    router = APIRouter()
    listing = Turns(1)  # one list at a time, and it takes no question's turn
    closeups: dict[str, Path] = {}

    @router.get("/things", dependencies=[Depends(listing.wait_unless_left)])
    def things(place: str = "") -> dict[str, Any]:
        listed = memory.things(place or None)
        for thing in listed:
            if thing.object_id and thing.closeup:
                closeups.pop(thing.object_id, None)  # so that it counts as new
                closeups[thing.object_id] = thing.closeup
        for old in list(closeups)[:-KEPT_CLOSEUPS]:
            del closeups[old]
        return {"things": list(map(_as_answer, listed)), "is_full": len(listed) == MAX_THINGS}

    @router.get("/things/{object_id}/closeup")
    def closeup(object_id: str) -> Response:
        with suppress(KeyError, OSError):  # forgetting erases the pictures
            return Response(closeups[object_id].read_bytes(), media_type="image/jpeg")
        raise InputError("That thing has no close-up any more. Load the page again.")

    @router.post("/things/{object_id}/confirm")
    def confirm(object_id: str, name: Text = "") -> None:
        memory.confirm(object_id, name.strip() or None)

    @router.post("/things/{object_id}/reject")
    def reject(object_id: str, undo: Annotated[bool, Form()] = False) -> None:
        memory.reject(object_id, undo=undo)

    @router.post("/recordings/{recording_id}/place")
    def name_place(recording_id: str, at: Offset, name: Text = "") -> None:
        recording = memory._player(recording_id).recording
        memory.teach(name, place=True, at=recording.time_at(min(at, recording.stored.last_s)))

    return router


def _as_answer(thing: ListedThing) -> dict[str, Any]:
    """The page shows a selected thing as it would the answer to its name."""
    return shown_answer(Answer("seen", (thing,), Coverage(None), understood=Understood(subject=thing.name)))
