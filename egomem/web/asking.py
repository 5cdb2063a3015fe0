"""The routes for questions, picks and teaching."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Response, UploadFile

from egomem import pictures
from egomem.errors import InputError
from egomem.memory import Memory
from egomem.records import KEPT_ZOOM, Answer, Offer, Sighting
from egomem.records.shown import worth_showing
from egomem.sources.photos.reference import read_references
from egomem.web.forms import Text
from egomem.web.recent import Recent
from egomem.web.scratch import scratch_folder
from egomem.web.shown import shown_answer
from egomem.web.turns import Turns

KEPT_ANSWERS = 200
KEPT_PHOTOS = 4  # so that a page that is loaded again can ask with its own. They are never written to disk.
AT_ONCE = 2  # questions; more would only share the same cores, and multiply the memory


@dataclass(frozen=True)
class Photo:
    name: str
    data: bytes


def add_routes(router: APIRouter, memory: Memory) -> None:
    turns, photos = Turns(AT_ONCE), Recent[Photo](KEPT_PHOTOS)
    answers = Recent[Answer](KEPT_ANSWERS)

    def recent(answer_id: str) -> Answer:
        if (answer := answers.get(answer_id)) is None:
            raise InputError("That answer is too old. Ask again.")
        return answer

    def kept(answer: Answer) -> dict[str, Any]:
        answers.keep(answer_id := secrets.token_hex(8), answer)
        return shown_answer(answer) | {"id": answer_id}

    @router.post("/ask", dependencies=[Depends(turns.wait_unless_left)])
    def ask(
        q: Text = "",
        every: Annotated[bool, Form()] = False,
        photo: UploadFile | None = None,
        photo_id: Annotated[str, Form(max_length=64)] = "",
        frame: Text = "",
        box: Text = "",
    ) -> dict[str, Any]:
        meant = Photo(photo.filename or "The picture", photo.file.read()) if photo else photos.get(photo_id)
        if photo_id and meant is None:
            raise InputError("The photo of that question is not kept any more. Choose it again.")
        if photo_id and meant:
            photos.keep(photo_id, meant)
        with _picture_file(memory, meant, frame) as image:
            answer = memory.ask(q, image=image, box=_edges(box), all=every)
        return kept(answer) | {"also": list(map(kept, answer.also))}

    @router.get("/answers/{answer_id}/subject")
    def subject(answer_id: str) -> Response:
        try:
            return Response(recent(answer_id).subjects[0].image.read_bytes(), media_type="image/jpeg")
        except (IndexError, OSError):
            raise InputError("That answer has no photo any more. Ask again.") from None

    @router.get("/answers/{answer_id}/closeups/{number}")
    def closeup(answer_id: str, number: int) -> Response:
        if path := _numbered(recent(answer_id), number).closeup:
            with suppress(OSError):  # forgetting erases the pictures of all answers
                return Response(path.read_bytes(), media_type="image/jpeg")
        raise InputError("That sighting has no close-up any more. Ask again.")

    @router.post("/answers/{answer_id}/pick")
    def pick(
        answer_id: str,
        number: Annotated[int | None, Form()] = None,
        only_guesses: Annotated[bool, Form()] = False,
    ) -> dict[str, str | None]:
        """Returns the correction's id, if it is a new one. The page asks again itself, with its photo."""
        answer = recent(answer_id)
        if number is not None:
            _numbered(answer, number)
            number = list(worth_showing(answer))[number]
        offer = Offer.of(answer)
        if only_guesses and answer.status == "seen":
            offer = replace(offer, shown=[each for each in offer.shown if each > len(answer.sightings)])
        known = memory.corrections()
        memory.note_pick(offer, number)
        return {"id": next((each.id for each in memory.corrections() if each not in known), None)}

    @router.post("/teach", dependencies=[Depends(turns.wait)])
    def teach(name: Text = "", frame: Text = "", box: Text = "") -> None:
        with _picture_file(memory, None, frame) as image:
            (shown,) = read_references([image], _edges(box)) if image else [None]
        if shown is None or shown.box is None:
            raise InputError("Draw a box around the thing first.")
        # A name outlasts its footage, so the model sees no more of the frame than the name keeps.
        photo, inner = pictures.cut_out(shown.pixels, shown.box, KEPT_ZOOM)
        memory.teach(name, photo, box=inner)


@contextmanager
def _picture_file(memory: Memory, photo: Photo | None, frame: str) -> Iterator[Path | None]:
    """An upload, or the stored frame RECORDING@OFFSET, as a file that lasts as long as the request."""
    if not photo and not frame:
        yield None
        return
    if not photo:
        recording_id, _, offset = frame.partition("@")
        photo = Photo("The picture", memory.player(recording_id).exact_picture((_edges(offset) or [0.0])[0]))
    with scratch_folder() as folder:
        (path := folder / "photo").write_bytes(photo.data)
        try:
            yield path
        except InputError as error:
            raise InputError(str(error).replace(str(path), photo.name)) from None


def _edges(text: str) -> list[float] | None:
    try:
        numbers = [float(each) for each in text.split(",")] if text else None
    except ValueError:
        numbers = [float("nan")]
    if not all(abs(each) < 1e12 for each in numbers or ()):
        raise InputError("That address is damaged. Draw the box again.")
    return numbers


def _numbered(answer: Answer, number: int) -> Sighting:
    listed = list(worth_showing(answer).values())
    if not 0 <= number < len(listed):
        raise InputError("That answer has no such sighting. Ask again.")
    return listed[number]
