"""What a robot did, and what it can learn from."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from egomem.records.as_json import Record
from egomem.records.footage import Floats

MAX_STATE = 1e15  # so that a squared distance fits into a float32


@dataclass(frozen=True)
class Step:
    state: Floats
    action: int | tuple[float, ...] | None  # taken from that state
    reward: float  # for that action
    done: bool
    episode: int = 0
    number: int = 0  # within its episode
    recording_id: str = ""
    offset_s: float = 0.0


class Transitions(NamedTuple):
    """Five arrays with a row for each."""

    states: Floats
    actions: NDArray[Any]
    rewards: Floats
    next_states: Floats
    dones: NDArray[np.bool_]


@dataclass(frozen=True)
class Exported(Record):
    folder: Path
    names: tuple[str, ...]  # of the classes, in the order of their numbers
    train: int  # pictures
    val: int
