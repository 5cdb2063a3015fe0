"""The graphs that ship with egomem. They hold no weights, and read those from the downloaded checkpoint.

tools/export_graphs.py writes them. An image tower's graph also holds the scales of its int8 weights, and the
steps that make them: a product, a quotient and a rounding, which give the same bits on every processor.
"""

import hashlib
from pathlib import Path
from typing import Any

from egomem.system.lazy import lazy_import

onnxruntime = lazy_import("onnxruntime")

FILLED_BYTES = 100_000_000  # about what an image tower takes in int8


def filled_path(graph: Path, folder: Path) -> Path:
    """It is named for the graph, so that a new graph is filled anew."""
    return folder / f"image-{hashlib.sha256(graph.read_bytes()).hexdigest()[:10]}.onnx"


def fill(graph: Path, folder: Path) -> None:
    """Save the graph with its int8 weights worked out. At this level nothing depends on the processor."""
    for earlier in folder.glob("image-*.onnx"):
        earlier.unlink()
    options = session_options(folder)
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(filled_path(graph, folder))
    open_session(graph, options)


def session_options(weights_folder: Path) -> Any:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", str(weights_folder)
    )
    # Spinning threads of one idle model would take the cores from the next, and from the decoder.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return options


def open_session(graph: Path, options: Any) -> Any:
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
