"""Linear layers in int8, as a graph that makes its own weights from the checkpoint's.

ONNX Runtime gives all of a layer's inputs one 8-bit range. In vision transformers a few channels and a few
tokens are far larger than the rest, which then round to nothing. So each channel's size is shared between the
input and the weights (SmoothQuant, Xiao et al., 2023), and where tokens differ most each gets its own range.
"""

from dataclasses import dataclass
from unittest.mock import patch

import torch
from torch import Tensor, nn

CALIBRATION_PICTURES = 6
MAX_WEIGHT = 64  # half of int8's range, or processors without VNNI instructions overflow


@dataclass(frozen=True)
class Scales:
    shares: Tensor  # of each input channel, by which the weights grow and the inputs shrink
    steps: Tensor  # of each output channel: what one unit of an int8 weight is worth

    def linear(self, inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        int8_weight = (weight * self.shares / self.steps[:, None]).round().to(torch.int8).T
        inputs = inputs * (1 / self.shares)
        if len(self.shares) > 2 * len(self.steps):  # the second half of an MLP
            peaks = inputs.abs().amax(-1, keepdim=True) + 1e-6
            outputs = self._product(inputs / peaks, int8_weight) * peaks
        else:
            outputs = self._product(inputs, int8_weight)
        return outputs if bias is None else outputs + bias

    def _product(self, inputs: Tensor, int8_weight: Tensor) -> Tensor:
        """ONNX Runtime joins these steps into one."""
        rounded, step, zero = torch.onnx.ops.symbolic_multi_out(
            "DynamicQuantizeLinear",
            [inputs],
            dtypes=[torch.uint8, torch.float32, torch.uint8],
            shapes=[inputs.shape, [], []],
        )
        zeros = torch.zeros(len(self.steps), dtype=torch.int8)
        shape = *inputs.shape[:-1], len(self.steps)
        product = torch.onnx.ops.symbolic(
            "MatMulInteger", [rounded, int8_weight, zero, zeros], dtype=torch.int32, shape=shape
        )
        return product.float() * (step * self.steps)


def attention_in_steps(
    query: Tensor, key: Tensor, value: Tensor, scale: float | None = None, **unused: object
) -> Tensor:
    """Without a mask, and with the same bits on AVX2 and AVX-512.

    ONNX Runtime's softmax adds up a row in as many lanes as the processor has. That changes the last bit,
    and rounding to int8, layer after layer, makes 1% of a vector out of it.
    """
    logits = query * (scale or query.shape[-1] ** -0.5) @ key.transpose(-2, -1)
    weights = (logits - logits.amax(-1, keepdim=True)).exp()
    return weights @ value / weights.sum(-1, keepdim=True)


def calibrate(tower: nn.Module, inputs: tuple[Tensor, ...]) -> list[Scales]:
    """For each linear layer, in the order in which the inputs pass them."""
    found, linear = [], nn.functional.linear

    def measured(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        input_peaks = inputs.abs().flatten(0, -2).amax(0).clamp(min=1e-3)
        shares = (input_peaks / weight.abs().amax(0).clamp(min=1e-4)).sqrt()
        found.append(Scales(shares, ((weight * shares).abs().amax(1) / MAX_WEIGHT).clamp(min=1e-30)))
        return linear(inputs, weight, bias)

    with torch.no_grad(), patch.object(nn.functional, "linear", measured):
        tower(*inputs)
    return found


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
