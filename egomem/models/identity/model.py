"""From crops to vectors."""

from egomem.models.runtime import Exported
from egomem.records import Floats, Pixels


class IdentityModel(Exported):
    def embed_crops(self, crops: list[Pixels]) -> Floats:
        return self._embed_squashed(crops, self._settings["size"])
