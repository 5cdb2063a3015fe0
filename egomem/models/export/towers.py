"""The models as torch modules, one per tower. Imported only to export them or to run on a GPU."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import open_clip
import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn

from egomem.errors import ModelError, first_line
from egomem.models.catalog import CHECKPOINTS, Role
from egomem.models.download import download
from egomem.models.encoders import GRID, PATCH_PX
from egomem.models.export.gpus import half_precision, running_on
from egomem.models.export.siglip import load_siglip
from egomem.models.export.smoothing import drawn_pictures
from egomem.progress import Progress
from egomem.records import REGION_DIMS, Floats

transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]

OWL_TEXT_TOKENS, SIGLIP_TEXT_TOKENS = 16, 64
# Most crops are far smaller than the 224 pixels that these models were trained on. At these sides they are
# told apart nearly as well, in half and a quarter of the time. SigLIP falls off steeply at 128.
SIGLIP_CROP_PX, DINO_PX = 160, 112

VaryingAxes = tuple[dict[int, str], ...]  # of each input, by number and name


@dataclass(frozen=True)
class Towers:
    """One model, with what is needed to feed it without torch."""

    image: nn.Module
    example: tuple[Tensor, ...]
    text: nn.Module | None = None
    tokenizer: Tokenizer | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    shapes: VaryingAxes = ({0: "batch"},)


class TorchTower:
    """The image tower that was exported, run by torch itself. On CUDA it runs in half precision."""

    def __init__(self, role: Role, name: str, device: str) -> None:
        self._device = device
        module = load_towers(role, name).image
        with running_on(device):
            self._module = module.to(device)

    def __call__(self, *inputs: np.ndarray) -> list[Floats]:
        with running_on(self._device), torch.inference_mode(), half_precision(self._device):
            return self._run(inputs)

    def _run(self, inputs: tuple[np.ndarray, ...]) -> list[Floats]:
        """Apart, so that its tensors too are freed before another thread has the device."""
        outputs = self._module(*(torch.from_numpy(each).to(self._device) for each in inputs))
        outputs = outputs if isinstance(outputs, tuple) else (outputs,)
        return [each.float().cpu().numpy() for each in outputs]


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


class _OwlImage(nn.Module):
    """OWL-ViT's image side, on any part of its 24x24 grid: `cells` says where each patch lies."""

    def __init__(self, owl: Any) -> None:
        super().__init__()
        self.vision, self.norm = owl.owlvit.vision_model, owl.layer_norm
        self.class_head, self.box_head = owl.class_head, owl.box_head
        basis, head = region_basis(owl), owl.class_head.dense0
        self.narrow = nn.Linear(head.in_features, basis.shape[1])
        self.narrow.weight.data, self.narrow.bias.data = basis.T @ head.weight.data, head.bias.data @ basis
        self.box_bias = nn.Buffer(owl.box_bias.clone())
        # As a matrix product, unlike as a convolution, the patch embedding is quantised too.
        kernel = self.vision.embeddings.patch_embedding.weight
        self.embed = nn.Linear(kernel[0].numel(), len(kernel), bias=False)
        self.embed.weight.data = kernel.data.permute(0, 2, 3, 1).flatten(1)

    def forward(self, patches: Tensor, cells: Tensor) -> tuple[Tensor, Tensor]:
        positions = self.vision.embeddings.position_embedding.weight
        summary = (self.vision.embeddings.class_embedding + positions[0]).expand(patches.shape[0], 1, -1)
        tokens = torch.cat([summary, self.embed(patches) + positions[cells + 1]], dim=1)
        tokens = self.vision.encoder(inputs_embeds=self.vision.pre_layernorm(tokens)).last_hidden_state
        tokens = self.vision.post_layernorm(tokens)
        features = self.norm(tokens[:, 1:] * tokens[:, :1])

        full = self.class_head.dense0(features)
        direction = self.narrow(features) / full.norm(dim=-1, keepdim=True)
        shift = self.class_head.logit_shift(features)
        scale = nn.functional.elu(self.class_head.logit_scale(features)) + 1
        boxes = torch.sigmoid(self.box_head(features) + self.box_bias[cells])
        return torch.cat([direction, shift], dim=-1) * scale, boxes


class _OwlText(nn.Module):
    def __init__(self, owl: Any) -> None:
        super().__init__()
        self.text, self.projection = owl.owlvit.text_model, owl.owlvit.text_projection
        self.basis = nn.Buffer(region_basis(owl))

    def forward(self, token_ids: Tensor) -> Any:
        full = self.projection(self.text(input_ids=token_ids).pooler_output)
        narrow = nn.functional.normalize(full, dim=-1) @ self.basis
        return nn.functional.pad(narrow, (0, 1), value=1.0)  # the 1 picks up a region's own shift


def region_basis(owl: Any) -> Tensor:
    """The directions that OWL-ViT's last layer can reach most strongly, from its weights alone.

    Leaving out the rest of its 512 changes a logit by less than int8 does. Each direction is given a fixed
    sign, so that every computer arrives at the same vectors.
    """
    head, norm = owl.class_head.dense0, owl.layer_norm
    constant = head.weight @ norm.bias + head.bias
    reach = torch.column_stack([head.weight * norm.weight, 10 * constant]).detach().double()
    basis = torch.linalg.svd(reach, full_matrices=False).U[:, : REGION_DIMS - 1]
    return torch.as_tensor(basis * basis.gather(0, basis.abs().argmax(0, keepdim=True)).sign()).float()


class _Dino(nn.Module):
    def __init__(self, dino: Any) -> None:
        super().__init__()
        self.dino = dino

    def forward(self, pixels: Tensor) -> Any:
        return self.dino(pixel_values=pixels).last_hidden_state[:, 0]


def load_towers(role: Role, name: str) -> Towers:
    """Build a model from its downloaded weights."""
    if name not in CHECKPOINTS:
        return _any_open_clip(name)
    folder = download(CHECKPOINTS[name], Progress())
    return {"scene": _siglip, "regions": _owl, "identity": _dino}[role](name, folder)


def _siglip(name: str, folder: Path) -> Towers:
    pad_id = 0 if "SigLIP2" in name else 1
    tokenizer = padded(Tokenizer.from_file(str(folder / "tokenizer.json")), SIGLIP_TEXT_TOKENS, pad_id)
    pixels = {"size": 224, "crop_size": SIGLIP_CROP_PX, "mean": [0.5] * 3, "std": [0.5] * 3}
    siglip = load_siglip(name, folder)
    towers = _scene_towers(siglip, tokenizer, pixels)
    return replace(towers, image=_SiglipImage(siglip).eval(), shapes=({0: "batch", 2: "height", 3: "width"},))


def _any_open_clip(name: str) -> Towers:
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


def _owl(name: str, folder: Path) -> Towers:
    owl = transformers.OwlViTForObjectDetection.from_pretrained(folder, attn_implementation="sdpa")
    lines = (folder / "merges.txt").read_text(encoding="utf-8").splitlines()[1:]
    vocabulary = json.loads((folder / "vocab.json").read_text(encoding="utf-8"))
    merges: list[Any] = [tuple(line.split()) for line in lines]
    clip = transformers.CLIPTokenizer(vocab=vocabulary, merges=merges)
    patches = drawn_pictures(12 * PATCH_PX, GRID * PATCH_PX).unfold(2, PATCH_PX, PATCH_PX)
    patches = patches.unfold(3, PATCH_PX, PATCH_PX).permute(0, 2, 3, 4, 5, 1).flatten(3).flatten(1, 2)
    example = patches, torch.arange(12 * GRID)
    tokenizer = padded(clip.backend_tokenizer, OWL_TEXT_TOKENS, 0)
    shapes = {0: "batch", 1: "tokens"}, {0: "tokens"}
    return Towers(_OwlImage(owl).eval(), example, _OwlText(owl).eval(), tokenizer, shapes=shapes)


def _dino(name: str, folder: Path) -> Towers:
    dino = transformers.Dinov2Model.from_pretrained(folder)
    settings = {"size": DINO_PX, "mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}
    return Towers(_Dino(dino).eval(), (drawn_pictures(DINO_PX, DINO_PX),), settings=settings)


def padded(tokenizer: Tokenizer, length: int, pad_id: int) -> Tokenizer:
    tokenizer.enable_truncation(length)
    tokenizer.enable_padding(length=length, pad_id=pad_id)
    return tokenizer
