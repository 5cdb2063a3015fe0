"""all-MiniLM-L6-v2, which compares a note with a question."""

import numpy as np

from egomem.models.cache import prepare
from egomem.models.runtime import Exported, unit
from egomem.records import Floats
from egomem.system.progress import Progress

MAX_TOKENS = 256  # as it was trained


class SentenceModel(Exported):
    def __init__(self, name: str, progress: Progress) -> None:
        prepare({"notes": name}, progress)
        super().__init__(name)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)

    def embed(self, text: str) -> Floats:
        ids = self._token_ids([text])
        return unit(self._text(ids, np.ones_like(ids), np.zeros_like(ids))[0][0].mean(axis=0))
