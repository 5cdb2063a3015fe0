"""A program's steps, beside those that are stored.

A commit takes longer than a fast control loop's step. So steps count at once for this program, and are
committed when their episode ends, every few seconds, and when the program does.
"""

import secrets
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from numbers import Integral
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np

from egomem.errors import EgomemError, InputError
from egomem.ingest import Privacy
from egomem.learning.episodes import Episodes
from egomem.learning.novelty import Novelty
from egomem.records import MAX_STATE, Floats, RecordingRow, Step, Transitions
from egomem.sources.base import new_id
from egomem.store import Reader, Store, tidy_when_due

COMMIT_EVERY_S = 5.0
MAX_STATE_DIMS, MAX_SAMPLE = 2**16, 10**6


def checked_state(state: Any) -> Floats:
    if (vector := _as_vector(state)) is None:
        raise InputError(
            f"Give the state as 1 to {MAX_STATE_DIMS} finite numbers within ±{MAX_STATE:g}, such as a "
            "NumPy array."
        )
    return vector


def checked_step(state: Floats, action: Any, reward: Any, done: Any) -> Step:
    """One that is not placed in an episode or a recording yet."""
    gain = _as_vector(0 if reward is None else reward)
    if gain is None or len(gain) != 1:
        raise InputError(f"Give the reward as one finite number within ±{MAX_STATE:g}.")
    return Step(state, _checked_action(action), float(np.asarray(reward or 0, float).item()), bool(done))


def _checked_action(action: Any) -> int | tuple[float, ...] | None:
    if action is None:
        return None
    if (vector := _as_vector(action)) is None:
        raise InputError(
            f"The action is {str(action)[:40]!r}. Give a whole number, such as its place in your list of "
            "actions, or a vector."
        )
    chosen = np.asarray(action)
    return int(chosen) if chosen.dtype.kind in "iub" and chosen.ndim == 0 else tuple(vector.tolist())


def _as_vector(numbers: Any) -> Floats | None:
    with suppress(TypeError, ValueError, OverflowError), np.errstate(over="ignore"):
        vector = np.asarray(numbers, np.float32).ravel() + np.float32(0)  # a copy, and without minus zero
        if 0 < len(vector) <= MAX_STATE_DIMS and (np.abs(vector) <= MAX_STATE).all():
            return vector
    return None


class Experience:
    """`retain` applies the retention rule when that is due, and `close_cameras` stores their last frames."""

    def __init__(self, store: Store, retain: Callable[[], None], close_cameras: Callable[[], object]) -> None:
        self._store, self._retain = store, retain
        self._lock, self._novelty = threading.RLock(), Novelty()
        self._episodes: Episodes | None = None
        self._erasures, self._version = -1, 0  # of the store, when it was last read
        self._own: set[int] = set()  # episodes
        self._next: dict[str, tuple[int, int]] = {}  # by camera: the episode, and its next step's number
        self._recordings: dict[str, RecordingRow] = {}  # by camera, for steps without a frame
        self._waiting: list[Step] = []
        self._committed_at = monotonic()
        weakref.finalize(self, _commit_at_exit, store, self._waiting, close_cameras)

    def add(
        self, step: Step, camera: str, time: datetime, remember: Callable[[], RecordingRow] | None
    ) -> RecordingRow:
        """`remember` stores the step's frame, if it has one."""
        with self._lock:
            episodes = self._caught_up() or Episodes(len(step.state))
            episodes.check(step.state, step.action)
            recording = remember() if remember else self._frameless(camera, time)
            episode, number = self._next.pop(camera, (secrets.randbits(63), 0))
            since_start_s = round(time.timestamp() - recording.start.timestamp(), 6)
            offset_s = recording.duration_s if remember else since_start_s
            step = replace(step, episode=episode, number=number, recording_id=recording.id, offset_s=offset_s)
            episodes.add(step)
            self._episodes = episodes
            self._own.add(episode)
            self._waiting.append(step)
            if not step.done:
                self._next[camera] = episode, number + 1
            if step.done or remember or monotonic() - self._committed_at > COMMIT_EVERY_S:
                self.commit()
                self._retain()
            return recording

    def replay(self, count: int, seed: int | None) -> Transitions:
        _check_count("n", count)
        with self._lock:
            episodes = self._caught_up()
            if (sample := episodes.sample(count, seed) if episodes else None) is None:
                raise InputError("The memory has no transitions yet. Observe some steps with an action.")
            return sample

    def action_values(self, state: Floats, k: int) -> dict[int, float]:
        _check_count("k", k)
        with self._lock:
            return episodes.action_values(state, k) if (episodes := self._caught_up()) else {}

    def novelty(self, state: Floats, k: int, camera: str) -> float:
        _check_count("k", k)
        with self._lock:
            episodes, (episode, _) = self._caught_up(), self._next.get(camera, (-1, 0))
            distances = episodes.nearest_in(episode, state, k) if episodes else np.empty(0, np.float32)
            return self._novelty.bonus(distances)

    def commit(self) -> None:
        with self._lock:
            if self._waiting:
                with self._store.writing():
                    if not _fit_the_stored(self._store, self._waiting):
                        self._waiting.clear()
                        self._erasures = -1  # so that all is read anew
                        raise InputError(
                            "Another program has just stored states or actions of another size, so this "
                            "one's last steps were not stored. Use another memory for them."
                        )
                    was_current = self._store.latest_version("steps") == self._version
                    _commit(self._store, self._waiting)
                    if was_current:  # so that its own steps are not read back
                        self._version = self._store.latest_version("steps")
            self._committed_at = monotonic()

    def _caught_up(self) -> Episodes | None:
        """With other programs' steps, and without what has been forgotten."""
        if self._store.erasures() != self._erasures or self._store.erasing.exists():
            self._store.migrate()
            self.commit()
            self._episodes, self._version, self._erasures = None, 0, self._store.erasures()
            self._own.clear()
            self._recordings.clear()
        if (version := self._store.latest_version("steps")) != self._version or not version:
            self._version, steps = self._store.read(lambda reader: reader.steps(after_version=self._version))
            for step in (each for each in steps if each.episode not in self._own):
                self._episodes = self._episodes or Episodes(len(step.state))
                if self._episodes.fits(step):  # two programs may each have stored their own kind
                    self._episodes.add(step)
        return self._episodes

    def _frameless(self, camera: str, time: datetime) -> RecordingRow:
        """A recording gives the steps a clock, by which they are forgotten as footage is."""
        if camera not in self._recordings or time < self._recordings[camera].start:
            source = Path("steps:" + camera.replace("/", "_"))
            recording = RecordingRow(new_id(), source, time, "live", 0.0, (0, 0), complete=True, live=True)
            self._recordings[camera] = replace(recording, ingested=datetime.now(UTC))
            self._store.put(self._recordings[camera])
        return self._recordings[camera]


def _commit(store: Store, waiting: list[Step]) -> None:
    """A step waits for as long as its frame does, which an exclusion of places may hold back."""
    privacy = Privacy.of(store)
    with store.writing():
        recordings, kept, later = store.stored({step.recording_id for step in waiting}), [], []
        for step in waiting:
            recording = recordings.get(step.recording_id)
            if not recording or recording.is_erased(step.offset_s):
                continue
            if privacy.excludes(recording.time_at(step.offset_s)):
                continue
            if any(recording.size) and (not recording.frames or step.offset_s > recording.stored.last_s):
                later.append(step)
            else:
                kept.append(step)
        store.add_steps(kept)
        waiting[:] = later
        tidy_when_due(store, "steps")


def _commit_at_exit(store: Store, waiting: list[Step], close_cameras: Callable[[], object]) -> None:
    close_cameras()
    if waiting and store.stamp():  # the folder may have been a temporary one
        with suppress(EgomemError), store.writing():
            if _fit_the_stored(store, waiting):
                _commit(store, waiting)


def _fit_the_stored(store: Store, steps: list[Step]) -> bool:
    """Two programs may have begun at once, each with an empty memory before it."""
    known = Reader(store).first_steps()
    shapes = {np.shape(each.action) for each in (*known, *steps) if each.action is not None}
    return len(shapes) <= 1 and all(len(each.state) == len(steps[0].state) for each in known)


def _check_count(name: str, count: int) -> None:
    if not isinstance(count, Integral) or not 1 <= count <= MAX_SAMPLE:
        raise InputError(f"{name} is {count!r}. Give a whole number from 1 to {MAX_SAMPLE}.")
