import subprocess
import sys
from contextlib import suppress
from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from egomem import InputError, Memory
from egomem.learning.neighbours import Neighbours, Rows
from egomem.store import tidy
from egomem.workspace import Workspace
from tests.conftest import ROOT
from tests.docs import run_examples
from tests.footage import START, scene


def play(memory, steps, first_s=0):
    """One episode of (state, action, reward), a second apart."""
    for number, (state, action, reward) in enumerate(steps):
        time, done = START + timedelta(seconds=first_s + number), number == len(steps) - 1
        memory.observe(None, state=[state], action=action, reward=reward, done=done, time=time)


def transitions(memory):
    batch = memory.replay(300, seed=0)
    return sorted(set(zip(*(np.ravel(column).tolist() for column in batch), strict=True)))


def test_replay_joins_steps_within_an_episode_and_draws_uniformly(memory, monkeypatch):
    monkeypatch.setattr(Workspace, "models", lambda *_: pytest.fail("a model was loaded"))
    play(memory, [(0, 1, 0), (1, 0, 2)])
    play(memory, [(5, 1, 0), (6, None, 3)], first_s=10)
    memory.observe(None, state=[9], action=0)
    assert (
        transitions(memory)
        == transitions(Memory())
        == [(0, 1, 0, 1, False), (1, 0, 2, 1, True), (5, 1, 3, 6, True)]
    )
    batch = memory.replay(3000, seed=1)
    assert [str(each.dtype) for each in batch] == ["float32", "int64", "float32", "float32", "bool"]
    assert np.unique(batch.states, return_counts=True)[1].min() > 900
    assert np.array_equal(batch.actions, memory.replay(3000, seed=1).actions)


def test_a_value_is_the_best_return_or_else_the_mean_of_the_nearest(memory):
    assert memory.action_values(state=[0]) == {}
    play(memory, [(0, 0, 0), (1, 0, 0), (4, 1, 1)])
    play(memory, [(0, 0, 0.5)], first_s=10)
    memory.observe(None, state=[0], action=0, reward=9)  # whose episode has not ended
    assert memory.action_values(state=[0]) == pytest.approx({0: 0.99**2, 1: 1})
    assert memory.action_values(state=[0.9], k=1)[0] == pytest.approx(0.99)
    assert Memory().action_values(state=[0.9], k=2)[0] == pytest.approx((0.99 + 0.99**2) / 2)


def test_novelty_follows_the_papers_formula(memory):
    assert memory.novelty(state=[0]) == 1000
    for state in 0, 1, 10:
        memory.observe(None, state=[state])
    # Squared distances 1 and 4 have the mean 2.5, and so become 0.392 and 1.592 less the cluster distance.
    assert memory.novelty(state=[2], k=2) == pytest.approx(
        1 / ((1e-4 / 0.3921 + 1e-4 / 1.5921) ** 0.5 + 0.001)
    )
    # With 0 and 1 the running mean is 1.5. A visit to the very state counts as one.
    assert memory.novelty(state=[1], k=2) == pytest.approx(
        1 / ((1 + 1e-4 / (1 / 1.5 - 0.0079)) ** 0.5 + 0.001)
    )
    for _ in range(70):
        memory.observe(None, state=[1])
    assert memory.novelty(state=[1], k=70) == 0
    memory.observe(None, state=[1], done=True)
    assert memory.novelty(state=[1]) == 1000


def test_steps_with_frames_are_all_kept_and_go_with_their_footage(memory):
    still, other = scene(0, [("red", 0, 1)]), scene(0, [("blue", 0, 1)])
    for number in range(3):
        recording = memory.observe(still, action=number, reward=number, done=number == 2)
    assert recording.frames == 3 and memory.replay(3).states.shape == (3, 768)
    assert (
        memory.action_values(still)
        == memory.action_values(other)
        == pytest.approx({0: 2.9502, 1: 2.98, 2: 2})
    )
    memory.forget(recording.id)
    assert memory.action_values(still) == {}


def test_forgetting_retention_and_backup_cover_steps(memory, tmp_path):
    play(memory, [(0, 0, 0), (1, 0, 123.456), (2, 0, 0), (3, 0, 1)])
    Memory().forget(after=START + timedelta(seconds=0.5), before=START + timedelta(seconds=1.5))
    assert transitions(memory) == [(2, 0, 0, 3, False), (3, 0, 1, 3, True)]
    assert memory.action_values(state=[0], k=1) == {0: 0.99}
    assert not any(
        np.float64(123.456).tobytes() in path.read_bytes()
        for path in memory.path.rglob("*.lance")
        if path.is_file()
    )
    memory.backup(tmp_path / "backup.zip")
    Memory(tmp_path / "copy").restore(tmp_path / "backup.zip")
    assert transitions(Memory(tmp_path / "copy")) == transitions(memory) and memory.health().problems == ()
    memory.retain(days=1)
    Memory().observe(None, state=[7], action=1, done=True)
    assert transitions(memory) == [(7, 1, 0, 7, True)]


def test_a_pause_keeps_steps_out(memory):
    memory.pause()
    memory.observe(None, state=[7], action=1, done=True)
    assert Memory().action_values(state=[7]) == {}


def test_a_released_memory_takes_steps(memory, format1):
    play(Memory(format1), [(0, [0.5, -1], 1)])
    assert Memory(format1).replay(1).actions.tolist() == [[0.5, -1]]


def test_the_steps_of_an_open_episode_are_stored_when_the_program_ends(memory):
    program = "from egomem import Memory\nm = Memory()\nfor at in 0, 1: m.observe(None, state=[at], action=0)"
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True)
    assert transitions(memory) == [(0, 0, 0, 1, False)]


@pytest.mark.parametrize(
    "wrong",
    [
        {"state": [1, 2]},
        {"state": [np.nan]},
        {"state": "here"},
        {"state": None},
        {"action": "left"},
        {"action": [1.0, 2.0]},
        {"reward": np.inf},
    ],
)
def test_a_wrong_step_is_refused_and_changes_nothing(memory, wrong):
    memory.observe(None, state=[0], action=0)
    with pytest.raises(InputError):
        memory.observe(None, **{"state": [1], "action": 0} | wrong)
    memory.observe(None, state=[1], done=True)
    assert transitions(memory) == [(0, 0, 0, 1, True)]


@given(st.integers(1, 600), st.sampled_from([1, 8, 200]), st.integers(1, 20))
def test_the_nearest_are_those_of_a_full_search(count, dims, k):
    random, vectors = np.random.default_rng(count), Rows(np.float32, dims)
    neighbours, query = Neighbours(vectors), (1000 + random.standard_normal(dims)).astype(np.float32)
    for row in range(count):
        vectors.add(1000 + random.standard_normal(dims))
        neighbours.add(row)
    expected = np.sort(((vectors.values - query) ** 2).sum(axis=1))[:k]
    assert neighbours.nearest(query, k)[1] == pytest.approx(expected, rel=1e-4)


def test_the_manuals_example(tmp_path):
    assert run_examples("robots.md", "python", tmp_path, only=2).strip() == "{1: 0.99}"


@pytest.mark.parametrize(
    "other", [{"state": [1, 2, 3, 4], "action": 0}, {"state": [1, 2], "action": [0.5, 1]}]
)
def test_two_programs_cannot_mix_kinds_of_step(memory, other):
    second = Memory()
    memory.observe(None, state=[5, 6], action=1)
    second.observe(None, **other, done=True)
    with pytest.raises(InputError, match="another memory"):
        memory.observe(None, state=[7, 8], action=1, done=True)
    with suppress(InputError):
        memory._work.commit_steps()
    assert Memory().replay(9).states.tolist() == [other["state"]] * 9


def test_a_repair_does_not_multiply_transitions(memory):
    for number in range(6):
        memory.observe(None, state=[number], action=1, done=True)
    tidy(memory._store)
    for path in memory.path.glob("tables/steps.lance/_versions/*"):
        path.write_bytes(b"")
    memory.health(repair=True)
    reader = Memory()
    for number in range(6, 9):
        drawn = [sorted(reader.replay(number, seed=seed).states.ravel()) for seed in range(5)]
        assert drawn == [list(range(number))] * 5
        Memory().observe(None, state=[number], action=1, done=True)


def test_a_huge_state_is_refused_and_spoils_no_novelty(memory):
    memory.observe(None, state=[0, 0], action=0)
    with pytest.raises(InputError, match="within"):
        memory.novelty(state=[1e30, 0])
    assert np.isfinite(memory.novelty(state=[1e15, -1e15])) and np.isfinite(memory.novelty(state=[1, 0]))


def test_an_action_in_words_is_blamed_on_the_action(memory):
    with pytest.raises(InputError, match="The action is 'left'"):
        memory.observe(None, state=[0], action="left")
