"""The routes for the list of things, for naming things and places, and for undoing that."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Form, Response

from egomem import pictures, wording
from egomem.errors import InputError
from egomem.memory import Memory
from egomem.records import MAX_THINGS, Answer, Coverage, ListedThing, Name, Understood
from egomem.web.forms import Text
from egomem.web.recent import Recent
from egomem.web.shown import shown_answer
from egomem.web.turns import Turns

KEPT_CLOSEUPS = 500
PICTURE_PX = 320

IfTaken = Literal["ask", "add", "replace"]
Offset = Annotated[float, Form(ge=0, le=1e12)]


class _UndecidedError(Exception):
    """The page has to ask whether the thing replaces the one that has its name."""


def add_routes(router: APIRouter, memory: Memory) -> None:
    listing = Turns(1)  # one list at a time, and it takes no question's turn
    closeups = Recent[Path](KEPT_CLOSEUPS)

    @router.get("/things", dependencies=[Depends(listing.wait_unless_left)])
    def things(place: str = "") -> dict[str, Any]:
        listed = memory.things(place or None)
        for thing in listed:
            if thing.object_id and thing.clearest:
                closeups.keep(thing.object_id, thing.clearest)
        return {"things": list(map(_as_answer, listed)), "is_full": len(listed) == MAX_THINGS}

    @router.get("/things/{object_id}/closeup")
    def closeup(object_id: str) -> Response:
        with suppress(KeyError, OSError):  # forgetting erases the pictures
            return Response(closeups[object_id].read_bytes(), media_type="image/jpeg")
        raise InputError("That thing has no close-up any more. Load the page again.")

    @router.post("/things/{object_id}/confirm")
    def confirm(
        object_id: str, name: Text = "", if_taken: Annotated[IfTaken, Form()] = "add"
    ) -> dict[str, Any]:
        def replaces(taken: Name) -> bool:
            if if_taken == "ask":
                raise _UndecidedError(taken.name)
            return if_taken == "replace"

        try:
            return memory.confirm(object_id, name.strip() or None, replace=replaces).to_dict()
        except _UndecidedError as undecided:
            return {"taken": str(undecided)}

    @router.post("/things/{object_id}/reject")
    def reject(object_id: str, undo: Annotated[bool, Form()] = False) -> None:
        memory.reject(object_id, undo=undo)

    @router.post("/recordings/{recording_id}/place")
    def name_place(recording_id: str, at: Offset, name: Text = "") -> None:
        recording = memory.player(recording_id).recording
        memory.teach(name, place=True, recording=recording.id, at=min(at, recording.stored.last_s))

    @router.get("/corrections")
    def listed_corrections() -> list[dict[str, Any]]:
        today = wording.now()
        return [
            each.to_dict()
            | {"line": wording.correction_line(each), "when": each.time and wording.dated(each.time, today)}
            for each in memory.corrections()
        ]

    @router.get("/corrections/{correction_id}/picture")
    def picture(correction_id: str) -> Response:
        if (pixels := memory.picture_of(correction_id)) is None:
            raise InputError("That correction has no picture.")
        small = pictures.shrunk(pixels, PICTURE_PX)
        return Response(pictures.encode(small, "JPEG", 85), media_type="image/jpeg")

    @router.delete("/corrections/{correction_id}")
    def undo(correction_id: str) -> None:
        memory.undo(correction_id)


def _as_answer(thing: ListedThing) -> dict[str, Any]:
    """The page shows a selected thing as it would the answer to its name."""
    understood = Understood(subject=thing.name or "thing")
    return shown_answer(Answer("seen", (thing,), Coverage(None), understood=understood))
