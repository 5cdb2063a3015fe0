"""Write the graphs of the two picture models, and their vectors for egomem's own texts.

    pip install -e ".[graphs]"
    python -m tools.export_graphs [--vectors-only]

Run it after changing a model, and with --vectors-only after changing a word list. It needs 5 GB of memory.
New graphs have slightly different scales, so score them as docs/measurements.md describes.
"""

import argparse
import json
import shutil
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from unittest.mock import patch

import onnx
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from egomem import Progress, search
from egomem.models import catalog
from egomem.models.bundle import Models
from egomem.models.cache import model_folder
from egomem.models.download import download
from egomem.models.regions import modules as owl
from egomem.models.regions.model import GRID, PATCH_PX, tokenizer_in
from egomem.models.runtime import token_ids
from egomem.models.scene import modules as open_clip
from egomem.models.scene.siglip import Weights, open_clip_weights
from tools.int8 import Scales, attention_in_steps, calibrate, drawn_pictures

OPSET = 23  # the first with a fused Attention operator
WEIGHTS_FILE = "model.safetensors"
TEXTS = ["a", "b c"]

_linear, _attention = nn.functional.linear, nn.functional.scaled_dot_product_attention


class _FromCheckpoint(nn.Module):
    """A tower that takes the checkpoint's tensors as inputs, so that the graph holds none of them."""

    def __init__(
        self,
        tower: nn.Module,
        names: list[str],
        translate: Callable[[Weights], Weights],
        scales: list[Scales],
    ) -> None:
        super().__init__()
        self.tower, self._names, self._translate, self._scales = tower, names, translate, scales

    def forward(self, inputs: tuple[Tensor, ...], tensors: tuple[Tensor, ...]) -> Tensor:
        weights = self._translate(dict(zip(self._names, tensors, strict=True)))
        scales = iter(self._scales)
        linear = (lambda *arguments: next(scales).linear(*arguments)) if self._scales else _as_gemm
        attention = attention_in_steps if self._scales else _attention
        with patch.multiple(nn.functional, linear=linear, scaled_dot_product_attention=attention):
            return torch.func.functional_call(
                self.tower, {f"model.{name}": each for name, each in weights.items()}, inputs
            )


def _as_gemm(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Gemm reads a weight as it lies in the file. MatMul would need a transposed copy."""
    return _linear(inputs.flatten(0, -2), weight, bias).unflatten(0, inputs.shape[:-1])


def export(
    name: str,
    file: str,
    tower: nn.Module,
    example: tuple[Tensor, ...],
    varying_axes: tuple[dict[int, str], ...],
    translate: Callable[[Weights], Weights] = dict,
) -> None:
    """An image tower is calibrated on the example, and then takes one picture at a time."""
    scales = calibrate(tower, example) if file == "image.onnx" else []
    example = (example[0][:1], *example[1:]) if scales else example
    tensors = load_file(model_folder(name) / WEIGHTS_FILE)
    program = torch.onnx.export(
        _FromCheckpoint(tower, list(tensors), translate, scales).eval(),
        (example, tuple(tensors.values())),
        dynamic_shapes=(varying_axes, ({},) * len(tensors)),
        input_names=[*(f"input{number}" for number in range(len(example))), *tensors],
        opset_version=OPSET,
        verbose=False,
    )
    model = program.model_proto
    _point_into(model_folder(name) / WEIGHTS_FILE, model.graph)
    _strip_notes(model.graph)
    catalog.GRAPHS[name].mkdir(exist_ok=True)
    (catalog.GRAPHS[name] / file).write_bytes(model.SerializeToString())


def _point_into(weights: Path, graph: onnx.GraphProto) -> None:
    """Turn the inputs that are tensors of that file into references to their bytes."""
    with weights.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        start = file.tell()
    used = {name for node in graph.node for name in node.input}
    for each in [each for each in graph.input if each.name in header]:
        graph.input.remove(each)
        if each.name in used:
            begin, end = header[each.name]["data_offsets"]
            tensor = graph.initializer.add(
                name=each.name,
                dims=header[each.name]["shape"],
                data_type=each.type.tensor_type.elem_type,
                data_location=onnx.TensorProto.EXTERNAL,
            )
            for key, value in {
                "location": weights.name,
                "offset": start + begin,
                "length": end - begin,
            }.items():
                tensor.external_data.add(key=key, value=str(value))


def _strip_notes(graph: onnx.GraphProto) -> None:
    """They are most of its size, and name the files of the computer that made it."""
    for each in graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer:
        each.ClearField("metadata_props")
        each.ClearField("doc_string")


def export_scene_model(name: str) -> None:
    loaded = open_clip.load_open_clip(name, Progress())
    model, side = loaded.model, loaded.settings.size_px
    means, ids = torch.zeros(2, model.visual.trunk.embed_dim), torch.from_numpy(loaded.token_ids(TEXTS))
    export(
        name,
        "image.onnx",
        open_clip.ImageModule(model),
        (drawn_pictures(side, side),),
        ({},),
        open_clip_weights,
    )
    export(name, "head.onnx", open_clip.HeadModule(model), (means,), ({0: "boxes"},), open_clip_weights)
    export(name, "text.onnx", open_clip.TextModule(model), (ids,), ({0: "texts"},), open_clip_weights)
    (catalog.GRAPHS[name] / "settings.json").write_text(json.dumps(asdict(loaded.settings)) + "\n")


def export_region_model(name: str) -> None:
    model, rows = owl.load_owl(model_folder(name)), GRID // 2
    patches = drawn_pictures(rows * PATCH_PX, GRID * PATCH_PX).unfold(2, PATCH_PX, PATCH_PX)
    patches = patches.unfold(3, PATCH_PX, PATCH_PX).permute(0, 2, 3, 4, 5, 1).flatten(3).flatten(1, 2)
    ids = torch.from_numpy(token_ids(tokenizer_in(model_folder(name)), TEXTS))
    export(
        name,
        "image.onnx",
        owl.ImageModule(model),
        (patches, torch.arange(rows * GRID)),
        ({1: "tokens"}, {0: "tokens"}),
    )
    export(name, "text.onnx", owl.TextModule(model), (ids,), ({0: "texts"},))


def export_vectors() -> None:
    """They are those that warming up computes."""
    for name, shipped in catalog.GRAPHS.items():
        for old in *shipped.glob("vectors-*"), *model_folder(name).glob("vectors-*"):
            old.unlink()
    search.warm_up(Models(catalog.default_names(), Progress()))
    for name, shipped in catalog.GRAPHS.items():
        for new in model_folder(name).glob("vectors-*"):
            shutil.move(new, shipped)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vectors-only", action="store_true")
    if not parser.parse_args().vectors_only:
        download({model_folder(name): catalog.CHECKPOINTS[name] for name in catalog.GRAPHS}, Progress())
        export_scene_model(catalog.DEFAULT_SCENE)
        export_region_model(catalog.REGIONS)
    export_vectors()


if __name__ == "__main__":
    main()
