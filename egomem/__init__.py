"""A private, local episodic memory for wearable and robot cameras. Start from `Memory`."""

from egomem.errors import EgomemError, IngestError, InputError, ModelError, StoreError
from egomem.memory import Memory
from egomem.records import Answer, IngestReport, Note, Pose, Recording, Sighting
from egomem.system.progress import Progress

__all__ = [
    "Answer",
    "EgomemError",
    "IngestError",
    "IngestReport",
    "InputError",
    "Memory",
    "ModelError",
    "Note",
    "Pose",
    "Progress",
    "Recording",
    "Sighting",
    "StoreError",
]
