"""What the server does before anyone asks: it loads the models, and upgrades an earlier release's footage."""

from contextlib import suppress

from egomem.errors import EgomemError
from egomem.memory import Memory


def get_ready(memory: Memory) -> None:
    with suppress(EgomemError):  # the first question will say what is wrong
        if any(each.frames for each in memory.recordings()):
            memory.warm_up()
            memory.upgrade()
