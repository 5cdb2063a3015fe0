"""The scene model's towers, as torch modules."""

from copy import deepcopy
from pathlib import Path
from typing import Any

import open_clip
import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn

from egomem.errors import ModelError, first_line
from egomem.models.export.smoothing import drawn_pictures
from egomem.models.export.towers import SIGLIP_TEXT_TOKENS, Towers, padded
from egomem.models.scene.siglip import load_siglip


class _Method(nn.Module):
    """Makes one method of a model its forward pass."""

    def __init__(self, model: nn.Module, method: str) -> None:
        super().__init__()
        self.model, self.method = model, method

    def forward(self, inputs: Tensor) -> Any:
        return getattr(self.model, self.method)(inputs)


class _WithTokens(nn.Module):
    """An image tower that also gives its patches' tokens, as its pooling head gets them."""

    def __init__(self, trunk: Any) -> None:
        super().__init__()
        self.trunk = trunk

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        tokens = self.trunk.forward_features(pixels)
        return self.trunk.forward_head(tokens), tokens


class _Head(nn.Module):
    """The pooling head, given a mean of tokens in place of the mean that its attention would take."""

    def __init__(self, pool: Any) -> None:
        super().__init__()
        self.pool = deepcopy(pool)  # the tower's own is changed for int8

    def forward(self, means: Tensor) -> Any:
        _, values = self.pool.kv(means).chunk(2, dim=-1)
        pooled = self.pool.proj(values)
        return pooled + self.pool.mlp(self.pool.norm(pooled))


def siglip_towers(name: str, folder: Path) -> Towers:
    pad_id = 0 if "SigLIP2" in name else 1
    tokenizer = padded(Tokenizer.from_file(str(folder / "tokenizer.json")), SIGLIP_TEXT_TOKENS, pad_id)
    pixels = {"size": 224, "mean": [0.5] * 3, "std": [0.5] * 3}
    return _scene_towers(load_siglip(name, folder), tokenizer, pixels)


def open_clip_towers(name: str) -> Towers:
    architecture, pretrained = _open_clip_source(name)
    try:
        model = open_clip.create_model(architecture, pretrained, require_pretrained=True).eval()
        source = open_clip.get_tokenizer(architecture)
    except Exception as error:  # OpenCLIP has no error types of its own
        raise ModelError(
            f"Cannot load the model {name}: {first_line(error)}\nCheck the name and the internet "
            "connection, or give a folder with open_clip_config.json and the weights."
        ) from error
    if isinstance(source, open_clip.SimpleTokenizer):
        merges = sorted(source.bpe_ranks, key=source.bpe_ranks.get)
        start, end = "<start_of_text>", "<end_of_text>"
        clip = transformers.CLIPTokenizer(
            vocab=source.encoder, merges=merges, bos_token=start, eos_token=end, unk_token=end, pad_token=end
        )
        tokenizer = padded(clip.backend_tokenizer, source.context_length, 0)
    else:
        hub = source.tokenizer
        tokenizer = padded(hub.backend_tokenizer, source.context_length, hub.pad_token_id)
    config = open_clip.get_model_preprocess_cfg(model)
    size = config["size"] if isinstance(config["size"], int) else config["size"][0]
    return _scene_towers(model, tokenizer, {"size": size, "mean": config["mean"], "std": config["std"]})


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


def _scene_towers(model: Any, tokenizer: Tokenizer, pixels: dict[str, Any]) -> Towers:
    example = drawn_pictures(pixels["size"], pixels["size"])
    pools = _has_pooling_head(model.visual)
    settings = pixels | {"logit_scale": model.logit_scale.exp().item(), "pools": pools}
    image = _WithTokens(model.visual.trunk) if pools else _Method(model, "encode_image")
    head = _Head(model.visual.trunk.attn_pool).eval() if pools else None
    return Towers(
        image.eval(), (example,), _Method(model, "encode_text").eval(), tokenizer, settings, head=head
    )


def _has_pooling_head(visual: Any) -> bool:
    """As every SigLIP has: attention over the patches alone, with no projection after it."""
    trunk: Any = getattr(visual, "trunk", None)
    if getattr(trunk, "global_pool", None) != "map" or trunk.num_prefix_tokens:
        return False
    return not any(list(each.parameters()) for each in (trunk.head, visual.head))
