"""Export a picture model's towers to ONNX."""

import json
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic

from egomem.models.catalog import Role
from egomem.models.export.smoothing import smooth
from egomem.models.export.towers import Towers, VaryingAxes, load_towers

OPSET = 23  # the first with a fused Attention operator


def export_towers(role: Role, name: str, folder: Path) -> None:
    towers = load_towers(role, name)
    _export_image_in_int8(towers, folder / "image.onnx")
    if towers.text is not None and towers.tokenizer is not None:
        # Text stays in float32: in int8 its vectors drift enough to change answers.
        token_ids = torch.tensor([each.ids for each in towers.tokenizer.encode_batch(["a", "b c"])])
        program = _trace(towers.text, (token_ids,), ({0: "batch"},))
        program.save(folder / "text.onnx", external_data=True)
        towers.tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    (folder / "settings.json").write_text(json.dumps(towers.settings))


def _trace(module: torch.nn.Module, example: tuple[torch.Tensor, ...], shapes: VaryingAxes) -> Any:
    return torch.onnx.export(module, example, dynamic_shapes=shapes, opset_version=OPSET, verbose=False)


def _export_image_in_int8(towers: Towers, target: Path) -> None:
    smooth(towers.image, towers.example)
    program = _trace(towers.image, towers.example, towers.shapes)
    exact = target.with_name("float32.onnx")
    program.save(exact, external_data=True)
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
    for leftover in target.parent.glob("float32.onnx*"):
        leftover.unlink()
