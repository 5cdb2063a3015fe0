"""The proposer, or region model, OWL-ViT, which finds the boxes that may be things.

To use another, change this folder: its checkpoint, `modules`, `model` and `thresholds`. CONTRIBUTING.md has
the steps after that. Memories notice the new revision by themselves.
"""

from egomem.records import Checkpoint, PinnedFile

_FILES = {
    "config.json": (4_418, "b5934e0d2933194b8a85f93674e577feaa1a1ba2dc1d143b2d5e5305ff7a9d7c"),
    "vocab.json": (1_059_962, "e089ad92ba36837a0d31433e555c8f45fe601ab5c221d4f607ded32d9f7a4349"),
    "merges.txt": (524_619, "9fd691f7c8039210e0fced15865466c65820d09b63988b0174bfe25de299051a"),
    "model.safetensors": (612_983_940, "4dbe0399f0b7d7c8dddf1535a98769cc30743bebc877aea681998c8d984ce52b"),
}
CHECKPOINT = Checkpoint(
    "google/owlvit-base-patch32",
    "cbc355fb364588351c5d51c7f74465e8e7ec6f72",
    tuple(PinnedFile(name, *pin) for name, pin in _FILES.items()),
)
