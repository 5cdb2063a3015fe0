"""OWL-ViT's two towers, as torch modules. The graphs are made from these, and a GPU runs the first."""

from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from egomem.records import REGION_DIMS

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def load_owl(folder: Path) -> Any:
    return transformers.OwlViTForObjectDetection.from_pretrained(folder, attn_implementation="sdpa").eval()


def image_module(folder: Path) -> nn.Module:
    """Without the text tower, which would take more of a GPU's memory than it does."""
    owl = load_owl(folder)
    owl.owlvit.text_model = None
    return ImageModule(owl)


class _Tower(nn.Module):
    def __init__(self, owl: Any) -> None:
        super().__init__()
        self.model: Any = owl
        self.basis = nn.Buffer(region_basis(owl))


class ImageModule(_Tower):
    """It sees any part of its 24x24 grid: `cells` says where each patch lies."""

    def forward(self, patches: Tensor, cells: Tensor) -> tuple[Tensor, Tensor]:
        features, head = self._features(patches, cells), self.model.class_head
        full = head.dense0(features)
        direction = full @ self.basis / full.norm(dim=-1, keepdim=True)
        scale = nn.functional.elu(head.logit_scale(features)) + 1
        boxes = torch.sigmoid(self.model.box_head(features) + self.model.box_bias[cells])
        return torch.cat([direction, head.logit_shift(features)], dim=-1) * scale, boxes

    def _features(self, patches: Tensor, cells: Tensor) -> Any:
        vision = self.model.owlvit.vision_model
        positions = vision.embeddings.position_embedding.weight
        summary = (vision.embeddings.class_embedding + positions[0]).expand(patches.shape[0], 1, -1)
        # As a matrix product, unlike as a convolution, the patch embedding is quantised too.
        kernel = vision.embeddings.patch_embedding.weight.permute(0, 2, 3, 1).flatten(1)
        tokens = torch.cat([summary, nn.functional.linear(patches, kernel) + positions[cells + 1]], dim=1)
        tokens = vision.encoder(inputs_embeds=vision.pre_layernorm(tokens)).last_hidden_state
        tokens = vision.post_layernorm(tokens)
        return self.model.layer_norm(tokens[:, 1:] * tokens[:, :1])


class TextModule(_Tower):
    def forward(self, token_ids: Tensor) -> Any:
        owl = self.model.owlvit
        full = owl.text_projection(owl.text_model(input_ids=token_ids).pooler_output)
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
