"""Use the time in which the server has nothing to do, so that the next question is answered sooner."""

import threading
from contextlib import suppress

from egomem.errors import EgomemError
from egomem.memory import Memory, workspace_of
from egomem.records import Recording
from egomem.system.threads import return_freed_memory
from egomem.web.activity import Activity

QUIET_S = 30.0  # for which the footage must not have changed, since a search goes by all of it


def work_while_idle(memory: Memory, activity: Activity, stopping: threading.Event) -> None:
    done: list[Recording] = []
    footage: list[Recording] = []
    with suppress(EgomemError):  # the first question will say what is wrong
        if footage := _footage(memory):
            memory.warm_up()
    while not stopping.wait(QUIET_S):
        with suppress(EgomemError):
            before, footage = footage, _footage(memory)
            if footage and footage == before and footage != done and activity.is_idle:
                done = footage  # also after a failure, which trying again would only repeat
                if not _judged_ahead(memory, activity, stopping):
                    done = []


def _judged_ahead(memory: Memory, activity: Activity, stopping: threading.Event) -> bool:
    """False if there was something else to do before the end."""
    is_finished = all(activity.is_idle and not stopping.is_set() for _ in workspace_of(memory).judge_ahead())
    return_freed_memory()
    return is_finished


def _footage(memory: Memory) -> list[Recording]:
    return [each for each in memory.recordings() if each.frames]
