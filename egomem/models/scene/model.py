"""From RGB pixels and text to vectors that can be compared."""

from egomem.models.runtime import Exported, unit
from egomem.records import Floats, Pixels


class SceneModel(Exported):
    """An OpenCLIP model: one vector for a whole picture or a crop, comparable with text."""

    @property
    def logit_scale(self) -> float:
        return float(self._settings["logit_scale"])

    def embed_pictures(self, pictures: list[Pixels]) -> Floats:
        return self._embed_squashed(pictures, self._settings["size"])

    def embed_crops(self, crops: list[Pixels]) -> Floats:
        """Like `embed_pictures`, at a lower resolution if the model can take one."""
        return self._embed_squashed(crops, self._settings.get("crop_size", self._settings["size"]))

    def embed_texts(self, texts: list[str]) -> Floats:
        return unit(super().embed_texts(texts))
