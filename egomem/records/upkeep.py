"""A memory's settings, and the reports of what changes it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from egomem.records.as_json import Record
from egomem.records.footage import RecordingRow, Span
from egomem.records.words import Note


@dataclass(frozen=True)
class ModelNames:
    """The models that filled a memory. Vectors of different models or revisions cannot be compared."""

    scene: str
    regions: str
    notes: str
    scene_revision: str = ""  # formats 1 to 3 recorded none
    regions_revision: str = ""

    @staticmethod
    def in_stamp(stamp: dict[str, Any]) -> "ModelNames":
        """Formats 1 to 3 also named a model that is used no more."""
        named = {role: name for role, name in dict(stamp["models"]).items() if role != "identity"}
        return ModelNames(**named)


@dataclass(frozen=True)
class PinnedFile:
    name: str
    size_bytes: int
    sha256: str


@dataclass(frozen=True)
class Checkpoint:
    """Files on Hugging Face, pinned so that a name in a memory always means the same weights."""

    repo: str
    revision: str
    files: tuple[PinnedFile, ...]


@dataclass(frozen=True)
class Retention:
    """How much to keep. With nothing set, everything."""

    days: float | None = None
    gigabytes: float | None = None
    thin_after_days: float | None = None


@dataclass(frozen=True)
class Erasure:
    """What forgetting takes away."""

    spans: tuple[Span, ...] = ()
    notes: tuple[Note, ...] = ()
    names: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.spans or self.notes or self.names)


@dataclass(frozen=True)
class Health(Record):
    """What `egomem doctor` reports."""

    path: Path
    models: dict[str, bool]  # each one's name, and whether it is ready for use offline
    device: str
    recordings: int
    pending: int
    sources_offline: int
    memory_bytes: int
    models_bytes: int
    free_bytes: int
    retention: Retention
    problems: tuple[str, ...]
    repairs: tuple[str, ...] = ()  # what a repair has just done, and what it found to be lost


@dataclass(frozen=True)
class IngestReport:
    """What one call of `Memory.ingest` did."""

    added: tuple[RecordingRow, ...] = ()
    known: tuple[RecordingRow, ...] = ()  # already in the memory
    failures: tuple[str, ...] = ()  # one message per file
    left_out: int = 0  # recordings that the user has forgotten
    expired: Erasure = field(default_factory=Erasure)  # by the retention rule
    notes: int = 0  # made from speech
    detections: int = 0
    thinned: int = 0  # recordings, by the retention rule

    @property
    def recordings(self) -> list[RecordingRow]:
        by_id = {recording.id: recording for recording in self.known + self.added}
        return sorted(by_id.values(), key=lambda recording: recording.start)
