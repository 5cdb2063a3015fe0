"""The judge's two towers. Each is loaded and exported alone, since both together would not fit in 8 GB."""

from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import safe_open
from tokenizers import Tokenizer
from torch import Tensor, nn

from egomem.models.export.smoothing import drawn_pictures
from egomem.models.export.towers import SIGLIP_TEXT_TOKENS, Towers, padded
from egomem.models.vocabulary import caption, word_list

# It was trained at 384. At 280 it knows small crops no better than at this side, and at 168 far worse.
SIDE_PX = 224
EXAMPLE_EVERY = 20  # of the listed things, whose captions show the text tower's large channels


class _Image(nn.Module):
    def __init__(self, vision: Any) -> None:
        super().__init__()
        self.vision = vision
        trained, used = (
            side_px // vision.config.patch_size for side_px in (vision.config.image_size, SIDE_PX)
        )
        grid = vision.embeddings.position_embedding.weight.detach().T.reshape(1, -1, trained, trained)
        self.positions = nn.Buffer(nn.functional.interpolate(grid, (used, used), mode="bicubic").contiguous())

    def forward(self, pixels: Tensor) -> Any:
        patches = self.vision.embeddings.patch_embedding(pixels)
        tokens = (patches + self.positions).flatten(2).transpose(1, 2)
        tokens = self.vision.encoder(inputs_embeds=tokens).last_hidden_state
        return self.vision.head(self.vision.post_layernorm(tokens))


class _Text(nn.Module):
    def __init__(self, text: Any) -> None:
        super().__init__()
        self.text = text

    def forward(self, token_ids: Tensor) -> Any:
        return self.text(input_ids=token_ids).pooler_output


def image_tower(folder: Path) -> Towers:
    vision = transformers.SiglipVisionModel.from_pretrained(folder)
    with safe_open(folder / "model.safetensors", "pt") as weights:
        logit_scale = weights.get_tensor("logit_scale").exp().item()
    settings = {"size": SIDE_PX, "mean": [0.5] * 3, "std": [0.5] * 3, "logit_scale": logit_scale}
    example = drawn_pictures(SIDE_PX, SIDE_PX)
    return Towers(_Image(vision).eval(), (example,), settings=settings)


def text_tower(folder: Path) -> tuple[nn.Module, Tokenizer, Tensor]:
    """With its tokenizer, and the token ids of some usual captions."""
    text = transformers.SiglipTextModel.from_pretrained(folder)
    tokenizer = padded(Tokenizer.from_file(str(folder / "tokenizer.json")), SIGLIP_TEXT_TOKENS, 1)
    captions = [caption(thing) for thing in word_list("things")[::EXAMPLE_EVERY]]
    token_ids = torch.tensor([each.ids for each in tokenizer.encode_batch(captions)])
    return _Text(text).eval(), tokenizer, token_ids
