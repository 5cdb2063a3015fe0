"""all-MiniLM-L6-v2, which compares a note with a question."""

from typing import Any

import numpy as np

from egomem.models.cache import loading, model_folder, prepare
from egomem.models.runtime import OnnxTower, token_ids, unit
from egomem.records import Floats
from egomem.system.lazy import lazy_import
from egomem.system.progress import Progress

tokenizers = lazy_import("tokenizers")

MAX_TOKENS = 256  # as it was trained


class SentenceModel:
    def __init__(self, name: str, progress: Progress) -> None:
        prepare([name], progress)
        with loading(folder := model_folder(name)):
            self._tokenizer: Any = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._tower = OnnxTower(folder / "onnx/model.onnx", folder, runs_seldom=True)

    def embed(self, text: str) -> Floats:
        ids = token_ids(self._tokenizer, [text])
        return unit(self._tower(ids, np.ones_like(ids), np.zeros_like(ids))[0][0].mean(axis=0))
