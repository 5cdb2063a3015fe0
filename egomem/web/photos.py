"""The photos of the last questions, so that a page that is loaded again can still ask with its own."""

from dataclasses import dataclass

from fastapi import UploadFile

from egomem.errors import InputError

KEPT_PHOTOS = 4


@dataclass(frozen=True)
class Photo:
    name: str
    data: bytes


class RecentPhotos:
    """They are never written to disk. The page chooses each one's id, and has it in its address."""

    def __init__(self) -> None:
        self._by_id: dict[str, Photo] = {}

    def meant(self, upload: UploadFile | None, photo_id: str) -> Photo | None:
        if upload:
            photo = Photo(upload.filename or "The picture", upload.file.read())
            if photo_id:
                self._keep(photo_id, photo)
            return photo
        kept = self._by_id.get(photo_id)
        if photo_id and kept is None:
            raise InputError("The photo of that question is not kept any more. Choose it again.")
        return kept

    def _keep(self, photo_id: str, photo: Photo) -> None:
        self._by_id.pop(photo_id, None)  # so that it counts as new
        self._by_id[photo_id] = photo
        for old in list(self._by_id)[:-KEPT_PHOTOS]:
            self._by_id.pop(old, None)
