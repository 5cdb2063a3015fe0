"""Steps in working memory: joined into transitions, and into returns when their episode ends."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from egomem.errors import InputError
from egomem.learning.neighbours import Neighbours, Rows
from egomem.learning.values import DISCOUNT, ActionValues
from egomem.records import Floats, Step, Transitions

MAX_NUMBERS = 10**9  # in all states together


@dataclass
class _Episode:
    """Its steps since the last that is missing, as after forgetting."""

    rows: list[int]
    next_number: int
    neighbours: Neighbours
    indexed: int = 0  # of its rows; only novelty needs that done


class Episodes:
    def __init__(self, dims: int) -> None:
        self._states, self._rewards = Rows(np.float32, dims), Rows(np.float64)
        self._actions: list[int | tuple[float, ...] | None] = []
        self._transitions = Rows(np.int64, 3)  # a row, the next, and whether the episode ended
        self._open: dict[int, _Episode] = {}
        self._values: dict[int, ActionValues] = {}
        self._action_shape: tuple[int, ...] | None = None

    def check(self, state: Floats, action: int | tuple[float, ...] | None = None) -> None:
        if len(state) != (dims := self._states.values.shape[1]):
            raise InputError(
                f"The state has {len(state)} numbers, and this memory's have {dims}. Give the same kind "
                "of state each time, or use another memory."
            )
        if action is not None and self._action_shape not in (None, np.shape(action)):
            raise InputError("This action is not of the kind that the memory has. Use another memory for it.")

    def fits(self, step: Step) -> bool:
        with suppress(InputError):
            self.check(step.state, step.action)
            return True
        return False

    def add(self, step: Step) -> None:
        self.check(step.state, step.action)
        if self._states.values.size >= MAX_NUMBERS:
            raise InputError("The states are over the limit of a billion numbers. Forget older ones.")
        row, episode = len(self._states), self._open.get(step.episode)
        if episode is None or episode.next_number != step.number:
            episode = self._open[step.episode] = _Episode([], step.number, Neighbours(self._states))
        self._states.add(step.state)
        self._rewards.add(step.reward)
        self._actions.append(step.action)
        if step.action is not None:
            self._action_shape = np.shape(step.action)
        if episode.rows and self._actions[previous := episode.rows[-1]] is not None:
            is_only_its_end = step.done and step.action is None
            self._transitions.add((previous, row, is_only_its_end))
            if is_only_its_end:
                self._rewards.values[[previous, row]] = self._rewards.values[previous] + step.reward, 0
        episode.rows.append(row)
        episode.next_number += 1
        if step.done:
            if step.action is not None:
                self._transitions.add((row, row, True))
            self._write_returns(self._open.pop(step.episode).rows)

    def _write_returns(self, rows: list[int]) -> None:
        discounted = 0.0
        for row in reversed(rows):
            discounted = self._rewards.values[row] + DISCOUNT * discounted
            if isinstance(action := self._actions[row], int):
                if action not in self._values:
                    self._values[action] = ActionValues(self._states)
                self._values[action].update(row, discounted)

    def sample(self, count: int, seed: int | None) -> Transitions | None:
        """With replacement only if there are fewer."""
        if not (known := len(self._transitions)):
            return None
        chosen = np.random.default_rng(seed).choice(known, count, replace=count > known)
        rows, next_rows, dones = self._transitions.values[chosen].T
        action_type = np.float32 if self._action_shape else np.int64
        actions = np.array([self._actions[row] for row in rows], action_type)
        states, rewards = self._states.values, self._rewards.values[rows].astype(np.float32)
        return Transitions(states[rows], actions, rewards, states[next_rows], dones.astype(bool))

    def action_values(self, state: Floats, k: int) -> dict[int, float]:
        self.check(state)
        return {action: self._values[action].estimate(state, k) for action in sorted(self._values)}

    def nearest_in(self, episode_id: int, state: Floats, k: int) -> Floats:
        """The squared distances to the nearest states of an episode that has not ended."""
        self.check(state)
        if (episode := self._open.get(episode_id)) is None:
            return np.empty(0, np.float32)
        for row in episode.rows[episode.indexed :]:
            episode.neighbours.add(row)
        episode.indexed = len(episode.rows)
        return episode.neighbours.nearest(state, k)[1]
