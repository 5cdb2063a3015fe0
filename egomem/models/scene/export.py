"""The scene model's two towers, as torch modules."""

from dataclasses import replace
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

# Most crops are far smaller than the 224 pixels that it was trained on. It falls off steeply at 128.
SIGLIP_CROP_PX = 160


class _Method(nn.Module):
    """Makes one method of a model its forward pass."""

    def __init__(self, model: nn.Module, method: str) -> None:
        super().__init__()
        self.model, self.method = model, method

    def forward(self, inputs: Tensor) -> Any:
        return getattr(self.model, self.method)(inputs)


class _SiglipImage(nn.Module):
    """SigLIP's image side, for a square of any number of patches."""

    def __init__(self, siglip: Any) -> None:
        super().__init__()
        self.trunk = siglip.visual.trunk
        positions = self.trunk.pos_embed.detach().unflatten(1, self.trunk.patch_embed.grid_size)
        self.positions = nn.Buffer(positions.permute(0, 3, 1, 2).contiguous())

    def forward(self, pixels: Tensor) -> Any:
        patches = self.trunk.patch_embed.proj(pixels)
        # Without antialiasing, which blurs the positions into ones that the model has never seen.
        positions = nn.functional.interpolate(self.positions, patches.shape[2:], mode="bilinear")
        tokens = (patches + positions).flatten(2).transpose(1, 2)
        return self.trunk.attn_pool(self.trunk.norm(self.trunk.blocks(tokens)))


def siglip_towers(name: str, folder: Path) -> Towers:
    pad_id = 0 if "SigLIP2" in name else 1
    tokenizer = padded(Tokenizer.from_file(str(folder / "tokenizer.json")), SIGLIP_TEXT_TOKENS, pad_id)
    pixels = {"size": 224, "crop_size": SIGLIP_CROP_PX, "mean": [0.5] * 3, "std": [0.5] * 3}
    siglip = load_siglip(name, folder)
    towers = _scene_towers(siglip, tokenizer, pixels)
    return replace(towers, image=_SiglipImage(siglip).eval(), shapes=({0: "batch", 2: "height", 3: "width"},))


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
    settings = pixels | {"logit_scale": model.logit_scale.exp().item()}
    image, text = _Method(model, "encode_image"), _Method(model, "encode_text")
    return Towers(image.eval(), (example,), text.eval(), tokenizer, settings)
