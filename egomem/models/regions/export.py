"""OWL-ViT's two towers, as torch modules."""

import json
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from egomem.models.export.smoothing import drawn_pictures
from egomem.models.export.towers import Towers, padded
from egomem.models.regions.model import GRID, PATCH_PX
from egomem.records import REGION_DIMS

OWL_TEXT_TOKENS = 16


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


def towers_of(folder: Path) -> Towers:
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
