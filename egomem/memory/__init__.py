"""`Memory`, the one public object.

>>> memory = Memory("path/to/memory")
>>> memory.ingest("walk.mp4")
>>> memory.ask("where are my keys").to_dict()

The model, video and table libraries take seconds to import, so each method imports the layers it needs.
"""

from egomem.memory.asking import Asking
from egomem.memory.keeping import Keeping
from egomem.memory.remembering import Remembering
from egomem.memory.telling import Telling


class Memory(Remembering, Asking, Telling, Keeping):
    """One memory folder. It is created by the first thing that is stored.

    `path` defaults to `EGOMEM_MEMORY`, then to the user's data folder. `model` names the OpenCLIP scene model
    of a new memory. `device` is where ingest runs the models. Several threads may share one `Memory`.
    """
