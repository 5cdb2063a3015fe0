"""A model as torch modules, one for each tower."""

from dataclasses import dataclass, field
from typing import Any

import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()

SIGLIP_TEXT_TOKENS = 64

VaryingAxes = tuple[dict[int, str], ...]  # of each input, by number and name


@dataclass(frozen=True)
class Towers:
    """One model, with what is needed to feed it without torch."""

    image: nn.Module
    example: tuple[Tensor, ...]
    text: nn.Module
    tokenizer: Tokenizer
    settings: dict[str, Any] = field(default_factory=dict)
    shapes: VaryingAxes = ({0: "batch"},)
    head: nn.Module | None = None  # from a mean of the image tower's tokens to a vector


def padded(tokenizer: Tokenizer, length: int, pad_id: int) -> Tokenizer:
    tokenizer.enable_truncation(length)
    tokenizer.enable_padding(length=length, pad_id=pad_id)
    return tokenizer
