"""MiniGrid agents that act on `action_values` and `novelty`, against a random one; and a step's time.

    python -m benchmarks.control SCRATCH [--only agents speed]

The observations are pictures. As in Blundell et al., a state is a fixed random projection of the picture.
It writes docs/control.png.
"""

import argparse
import copy
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import gymnasium
import matplotlib.pyplot as plt
import numpy as np
from minigrid.wrappers import RGBImgObsWrapper

from egomem import Memory

SEEDS, ACTIONS, STATE_DIMS = range(5), 3, 32  # turn left, turn right, go forward
EPISODES, EXPLORING = 40, 0.1
WALK_STEPS, TIMED_STATES = 250, 100_000


class World:
    def __init__(self, name: str, seed: int) -> None:
        self.env = RGBImgObsWrapper(gymnasium.make(name), tile_size=4)
        self.random, size = np.random.default_rng(seed), np.prod(self.env.observation_space["image"].shape)
        self._projection = self.random.standard_normal((STATE_DIMS, size), np.float32)

    def state(self, observation: dict) -> np.ndarray:
        return self._projection @ (observation["image"].ravel() / np.float32(255))


def returns(memory: Memory | None, seed: int) -> list[float]:
    """Of each episode. Without a memory the agent is random."""
    world, results = World("MiniGrid-Empty-Random-6x6-v0", seed), []
    for episode in range(EPISODES):
        observation, done = world.env.reset(seed=1000 * seed + episode)[0], False
        while not done:
            state, action = world.state(observation), int(world.random.integers(ACTIONS))
            values = memory.action_values(state=state) if memory else {}
            if len(values) == ACTIONS and any(values.values()) and world.random.random() > EXPLORING:
                action = max(values, key=values.get)
            observation, reward, ended, timed_out, _ = world.env.step(action)
            done = ended or timed_out
            if memory:
                memory.observe(None, state=state, action=action, reward=reward, done=done)
        results.append(reward)
    return results


def visited(memory: Memory | None, seed: int) -> list[int]:
    """The distinct states after each step. The agent looks one step ahead, and takes the most novel."""
    world, seen, counts = World("MiniGrid-FourRooms-v0", seed), set(), []
    observation, grid = world.env.reset(seed=seed)[0], world.env.unwrapped

    def after(action: int) -> np.ndarray:
        before = copy.copy(grid.agent_pos), grid.agent_dir
        state = world.state(world.env.step(action)[0])
        grid.agent_pos, grid.agent_dir = before
        return state

    for _ in range(WALK_STEPS):
        action = int(world.random.integers(ACTIONS))
        if memory:
            action = max(
                world.random.permutation(ACTIONS), key=lambda each: memory.novelty(state=after(each))
            )
            memory.observe(None, state=world.state(observation), action=action)
        observation = world.env.step(action)[0]
        seen.add((tuple(grid.agent_pos), grid.agent_dir))
        counts.append(len(seen))
    return counts


def compare(axes: plt.Axes, run: Callable, agent: str, scratch: Path, last: int) -> None:
    for name in agent, "random":
        with TemporaryDirectory(dir=scratch) as folder:
            curves = np.array(
                [run(Memory(Path(folder, str(seed))) if name == agent else None, seed) for seed in SEEDS]
            )
        axes.plot(curves.mean(axis=0), label=name)
        axes.fill_between(range(curves.shape[1]), curves.min(axis=0), curves.max(axis=0), alpha=0.2)
        ends = curves[:, -last:].mean(axis=1)
        print(f"{run.__name__}, {name}: {ends.mean():.2f} ({ends.min():.2f} to {ends.max():.2f})", flush=True)
    axes.legend()


def speed(scratch: Path, dims: int) -> None:
    random = np.random.default_rng(0)
    with TemporaryDirectory(dir=scratch) as folder:
        memory, seconds = Memory(folder), []
        for step in range(TIMED_STATES + 1000):
            state, began = random.standard_normal(dims, np.float32), time.perf_counter()
            if step >= TIMED_STATES:
                memory.action_values(state=state)
                memory.novelty(state=state)
            memory.observe(None, state=state, action=step % 4, reward=1.0, done=step % 500 == 499)
            seconds.append(time.perf_counter() - began)
    timed_ms = [1e3 * each for each in seconds[TIMED_STATES:]]
    median_ms, mean_ms = statistics.median(timed_ms), statistics.mean(timed_ms)
    print(f"{dims} numbers: median {median_ms:.1f} ms, mean {mean_ms:.1f} ms", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--only", nargs="+", choices=["agents", "speed"], default=["agents", "speed"])
    arguments = parser.parse_args()
    arguments.scratch.mkdir(parents=True, exist_ok=True)
    if "agents" in arguments.only:
        figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.2), layout="constrained")
        compare(left, returns, "action_values", arguments.scratch, last=10)
        compare(right, visited, "novelty", arguments.scratch, last=1)
        left.set(xlabel="episode", ylabel="return", title="To the goal, from a random start")
        right.set(xlabel="step", ylabel="distinct states", title="Through four rooms")
        figure.savefig(Path(__file__).parents[1] / "docs/control.png", dpi=90)
    for dims in (64, 768) if "speed" in arguments.only else ():
        speed(arguments.scratch, dims)


if __name__ == "__main__":
    main()
