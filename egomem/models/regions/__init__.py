"""The proposer, or region model, OWL-ViT, which finds the boxes that may be things.

To use another, change this folder: its checkpoint, `export`, `model` and `thresholds`. Then fit
calibration.json again with benchmarks/calibrate.py. Memories notice the new revision by themselves.
"""

from egomem.records import Checkpoint

CHECKPOINT = Checkpoint(
    "google/owlvit-base-patch32",
    "cbc355fb364588351c5d51c7f74465e8e7ec6f72",
    ("config.json", "vocab.json", "merges.txt", "tokenizer_config.json", "model.safetensors"),
    615,
    "4dbe0399f0b7d7c8dddf1535a98769cc30743bebc877aea681998c8d984ce52b",
)
