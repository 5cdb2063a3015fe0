"""How egomem starts quickly.

The libraries for video, models and dates take from a tenth of a second to several to import, and a command
needs few of them. So a slow module is named at the top of the file that uses it, and imported on first use:

    if TYPE_CHECKING:
        from egomem import ingest
    else:
        ingest = lazy_import("egomem.ingest")

No import stands inside a function, which `make lint` checks.
"""

from importlib import import_module
from typing import Any


class _LazyModule:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        # Unlike importlib's LazyLoader before Python 3.12, this is safe when two threads come at once.
        return getattr(import_module(self._name), attribute)


def lazy_import(name: str) -> Any:
    return _LazyModule(name)
