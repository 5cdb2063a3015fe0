"""Everything egomem raises on purpose. Each message names the cause and the way out."""

from egomem.records import IngestReport


class EgomemError(Exception):
    """The base of all errors that are safe to show to a user as they are."""


class InputError(EgomemError):
    """A file, question or option that cannot be used."""


class ModelError(EgomemError):
    """A model that cannot be fetched, prepared or run."""


class StoreError(EgomemError):
    """A memory that cannot be opened, read or written."""


class IngestError(InputError):
    """Some files could not be ingested. `report` says what happened to each."""

    def __init__(self, report: IngestReport) -> None:
        super().__init__("\n".join(report.failures))
        self.report = report


def first_line(error: BaseException) -> str:
    """What another library's error says, short enough to stand inside a message."""
    return str(error).strip().partition("\n")[0][:200] or type(error).__name__
