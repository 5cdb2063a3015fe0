"""Rewrite an image tower so that it computes the same function, but survives int8.

ONNX Runtime gives all of a layer's inputs one 8-bit range. In vision transformers a few channels and a few
tokens are far larger than the rest, which then round to nothing. So each channel's size is shared between the
input and the weights (SmoothQuant, Xiao et al., 2023), and where tokens differ most each gets its own range.
"""

from typing import Any

import torch
from torch import Tensor, nn

CALIBRATION_PICTURES = 6


class _Smoothed(nn.Module):
    def __init__(self, layer: nn.Linear, input_peaks: Tensor) -> None:
        super().__init__()
        weight_peaks = layer.weight.detach().abs().amax(0)
        share = (input_peaks.clamp(min=1e-3) / weight_peaks.clamp(min=1e-4)).sqrt()
        self.shrink = nn.Buffer(1 / share)
        self.weight = nn.Buffer((layer.weight.detach() * share).T.contiguous())
        self.bias = nn.Buffer(torch.zeros(layer.out_features) if layer.bias is None else layer.bias.detach())
        self.per_token = layer.in_features > 2 * layer.out_features  # the second half of an MLP

    def forward(self, inputs: Tensor) -> Tensor:
        inputs = inputs * self.shrink
        if not self.per_token:
            return inputs @ self.weight + self.bias
        peaks = inputs.abs().amax(-1, keepdim=True) + 1e-6
        return (inputs / peaks) @ self.weight * peaks + self.bias


def smooth(tower: nn.Module, inputs: tuple[Tensor, ...]) -> None:
    """Replace the linear layers that `inputs` pass through."""
    peaks: dict[Any, Tensor] = {}

    def record(layer: nn.Module, arguments: tuple[Tensor, ...]) -> None:
        peaks[layer] = arguments[0].abs().flatten(0, -2).amax(0)

    layers = [module for module in tower.modules() if type(module) is nn.Linear]
    hooks = [layer.register_forward_pre_hook(record) for layer in layers]
    with torch.no_grad():
        tower(*inputs)
    for hook in hooks:
        hook.remove()
    for parent in list(tower.modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.Linear) and child in peaks:
                setattr(parent, name, _Smoothed(child, peaks[child]))


def drawn_pictures(height: int, width: int) -> Tensor:
    """Boxes on smooth colours, as normalised pixels. The large channels are the same for any picture."""
    random = torch.Generator().manual_seed(0)
    colours = torch.rand(CALIBRATION_PICTURES, 3, 4, 4, generator=random)
    pictures = nn.functional.interpolate(colours, (height, width), mode="bicubic")
    for number, picture in enumerate(pictures):
        for y, x, tall, wide, *colour in torch.rand(3 + 6 * number, 7, generator=random).tolist():
            rows = slice(int(y * height), int((y + tall / 3) * height))
            columns = slice(int(x * width), int((x + wide / 3) * width))
            picture[:, rows, columns] = torch.tensor(colour)[:, None, None]
    return nn.functional.avg_pool2d(pictures, 3, stride=1, padding=1) * 2 - 1
