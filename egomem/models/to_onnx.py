"""Export a picture model's towers to ONNX."""

import json
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic

from egomem.models.catalog import Role
from egomem.models.export.smoothing import smooth
from egomem.models.export.towers import Towers, VaryingAxes
from egomem.models.torch_models import load_towers

OPSET = 23  # the first with a fused Attention operator
BATCH: VaryingAxes = ({0: "batch"},)
EXACT = "float32.onnx"


def export_towers(role: Role, name: str, folder: Path) -> None:
    _trace_towers(load_towers(role, name), folder)
    _quantise(folder / EXACT, folder / "image.onnx")


def _trace_towers(towers: Towers, folder: Path) -> None:
    if towers.head is not None:
        with torch.no_grad():
            _, tokens = towers.image(*towers.example)
        _trace(towers.head, (tokens.mean(dim=1),), BATCH, folder / "head.onnx")
    smooth(towers.image, towers.example)
    _trace(towers.image, towers.example, towers.shapes, folder / EXACT)
    # Text stays in float32: in int8 its vectors drift enough to change answers.
    token_ids = torch.tensor([each.ids for each in towers.tokenizer.encode_batch(["a", "b c"])])
    _trace(towers.text, (token_ids,), BATCH, folder / "text.onnx")
    towers.tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    (folder / "settings.json").write_text(json.dumps(towers.settings))


def _trace(module: torch.nn.Module, example: tuple[torch.Tensor, ...], shapes: VaryingAxes, to: Path) -> None:
    program: Any = torch.onnx.export(
        module, example, dynamic_shapes=shapes, opset_version=OPSET, verbose=False
    )
    program.save(to, external_data=True)


def _quantise(exact: Path, target: Path) -> None:
    graph = onnx.load(exact, load_external_data=False)
    del graph.graph.value_info[:]  # the quantiser transposes some weights, and trips over their old shapes
    onnx.save(graph, exact)
    # reduce_range keeps processors without VNNI instructions from overflowing.
    quantize_dynamic(
        exact,
        target,
        op_types_to_quantize=["MatMul"],
        per_channel=True,
        reduce_range=True,
        use_external_data_format=True,
        extra_options={"MatMulConstBOnly": True},
    )
    for leftover in target.parent.glob(f"{exact.name}*"):
        leftover.unlink()
