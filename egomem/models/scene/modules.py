"""An OpenCLIP model's towers, as torch modules. The graphs are made from these."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import open_clip
import transformers
from huggingface_hub import constants
from torch import Tensor, nn

from egomem.errors import ModelError, first_line
from egomem.models.cache import loading, model_folder
from egomem.models.catalog import CHECKPOINTS
from egomem.models.runtime import token_ids
from egomem.models.scene.model import Settings, siglip_tokenizer_in
from egomem.models.scene.siglip import load_siglip
from egomem.system.progress import Progress

transformers.logging.set_verbosity_error()


class _Tower(nn.Module):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model: Any = model


class ImageModule(_Tower):
    """Where there is a pooling head, it also gives the patches' tokens, as that head gets them."""

    def forward(self, pixels: Tensor) -> Any:
        if not _has_pooling_head(self.model.visual):
            return self.model.encode_image(pixels)
        tokens = self.model.visual.trunk.forward_features(pixels)
        return self.model.visual.trunk.forward_head(tokens), tokens


class HeadModule(_Tower):
    """The pooling head, given a mean of tokens in place of the mean that its attention would take."""

    def forward(self, means: Tensor) -> Any:
        pool = self.model.visual.trunk.attn_pool
        _, values = pool.kv(means).chunk(2, dim=-1)
        pooled = pool.proj(values)
        return pooled + pool.mlp(pool.norm(pooled))


class TextModule(_Tower):
    def forward(self, token_ids: Tensor) -> Any:
        return self.model.encode_text(token_ids)


@dataclass(frozen=True)
class OpenClip:
    model: Any
    token_ids: Callable[[list[str]], np.ndarray]
    settings: Settings

    @property
    def pools(self) -> bool:
        return _has_pooling_head(self.model.visual)


def load_open_clip(name: str, progress: Progress) -> OpenClip:
    """A pinned model has been prepared already. Any other is looked for on this computer first."""
    if name in CHECKPOINTS:
        with loading(folder := model_folder(name)):
            model, tokenizer = load_siglip(name, folder), siglip_tokenizer_in(folder)
        settings = Settings(224, [0.5] * 3, [0.5] * 3, _logit_scale(model))
        return OpenClip(model, partial(token_ids, tokenizer), settings)
    source = _open_clip_source(name)
    try:
        return _created(*source, offline=True)
    except ModelError:
        if Path(name).is_absolute() and not Path(name).is_dir():
            raise
        progress.message(f"OpenCLIP is downloading what it lacks of {name}. This happens once.")
        return _created(*source, offline=False)


def _created(architecture: str, pretrained: str | None, *, offline: bool) -> OpenClip:
    was_offline = constants.HF_HUB_OFFLINE
    constants.HF_HUB_OFFLINE = was_offline or offline  # or the hub is asked for news of it each time
    try:
        model = open_clip.create_model(architecture, pretrained, require_pretrained=True).eval()
        tokenizer = open_clip.get_tokenizer(architecture)
    except Exception as error:  # OpenCLIP has no error types of its own
        raise ModelError(
            f"Cannot load the model {architecture.removeprefix('local-dir:')}: {first_line(error)}\n"
            "Check the name and the connection, or give a folder with open_clip_config.json and the weights."
        ) from error
    finally:
        constants.HF_HUB_OFFLINE = was_offline
    config = open_clip.get_model_preprocess_cfg(model)
    size_px = config["size"] if isinstance(config["size"], int) else config["size"][0]
    settings = Settings(size_px, list(config["mean"]), list(config["std"]), _logit_scale(model))
    return OpenClip(model, lambda texts: np.asarray(tokenizer(texts)), settings)


def _logit_scale(model: Any) -> float:
    return float(model.logit_scale.exp().item())


def _open_clip_source(name: str) -> tuple[str, str | None]:
    """Split `--model` into OpenCLIP's model name and pretrained tag."""
    if Path(name).is_absolute():
        return f"local-dir:{name}", None
    if name.startswith("hf-hub:"):
        return name, None
    architecture, _, tag = name.partition("/")
    tags = open_clip.list_pretrained_tags_by_model(architecture)
    if not tags or (tag and tag not in tags):
        raise ModelError(
            f"{name} is neither a folder nor a pretrained OpenCLIP model. Give NAME or NAME/TAG from "
            "open_clip.list_pretrained(), such as ViT-B-32/laion2b_s34b_b79k, or hf-hub:OWNER/REPO."
        )
    return architecture, tag or tags[0]


def _has_pooling_head(visual: Any) -> bool:
    """As every SigLIP has: attention over the patches alone, with no projection after it."""
    trunk: Any = getattr(visual, "trunk", None)
    if getattr(trunk, "global_pool", None) != "map" or trunk.num_prefix_tokens:
        return False
    return not any(list(each.parameters()) for each in (trunk.head, visual.head))
