"""SigLIP so400m, which is ten times slower than the scene model. So it sees only what may be the answer."""

from functools import cached_property, lru_cache

import numpy as np

from egomem.models.cache import cached_vectors, export_folder, prepare
from egomem.models.catalog import JUDGE_IMAGE, JUDGE_TEXT
from egomem.models.scene.model import SceneModel
from egomem.models.vocabulary import caption, word_list
from egomem.records import Floats, Pixels
from egomem.system.progress import Progress


class Judge:
    def __init__(self, progress: Progress) -> None:
        prepare({"judge_image": JUDGE_IMAGE, "judge_text": JUDGE_TEXT}, progress)
        self._image, self._text = SceneModel(JUDGE_IMAGE), SceneModel(JUDGE_TEXT)
        self._progress = progress
        self.name = export_folder(JUDGE_IMAGE).name
        self.embed_text = lru_cache(maxsize=1)(self._embed_text)  # a history searches many times

    def preload(self) -> None:
        self._text.preload(text=True)
        self._image.preload(image=True)

    @property
    def logit_scale(self) -> float:
        return self._image.logit_scale

    def embed_crop(self, crop: Pixels) -> Floats:
        return np.asarray(self._image.embed_crops([crop])[0])

    def _embed_text(self, text: str) -> Floats:
        return np.asarray(self._text.embed_texts([text])[0])

    @cached_property
    def things(self) -> Floats:
        """A vector for each listed thing."""
        return cached_vectors(JUDGE_TEXT, list(map(caption, word_list("things"))), self._embed_each)

    def _embed_each(self, texts: list[str]) -> Floats:
        """One at a time, as a question is: in int8 the texts of one batch change each other's vectors."""
        vectors = []
        with self._progress.task("Preparing the judge's words", len(texts), "steps") as report:
            for text in texts:
                vectors.append(self._embed_text(text))
                report(len(vectors))
        return np.stack(vectors)
