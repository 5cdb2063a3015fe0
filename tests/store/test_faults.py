"""A fault at a seeded step of an ingest, a migration, a forget or the retention rule.

No committed row may be lost without being named, and no forgotten one may come back.
EGOMEM_FAULT_ROUNDS=200 runs that many rounds. Each 16 cover every job with every fault.
"""

import os
import random
import shutil
import signal
import threading
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import count

import lance
import pytest

from egomem import EgomemError, Memory, StoreError
from egomem.ingest import pipeline
from egomem.store import Store, erasing, tidying
from egomem.workspace import Workspace
from tests.footage import write_video
from tests.forking import context
from tests.standin import sentence_vector, standin_models

resource = pytest.importorskip("resource", reason="these tests use POSIX signals and limits")

JOBS = {"ingest": 54, "migration": 120, "forget": 60, "retention": 120}  # each opens a table this often
FAULTS = "kill", "truncate", "delete", "full disk"
ROUNDS = int(os.environ.get("EGOMEM_FAULT_ROUNDS", 8))
TODAY = datetime.now(UTC).replace(microsecond=0)
DAYS_AGO = {"old": 20, "middle": 5, "new": 1}
COLOUR_OF = {"old": "red", "middle": "green", "new": "blue"}


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    """A card of three videos, and a memory of the older two and of some notes."""
    folder = tmp_path_factory.mktemp("faults")
    starts = {name: TODAY - timedelta(days=days) for name, days in DAYS_AGO.items()}
    for name, start in starts.items():
        squares, tags = [(COLOUR_OF[name], 2, 10)], {"creation_time": start.isoformat()}
        write_video(folder / f"card/{name}.mp4", 14, squares, size=(160, 90), tags=tags)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Workspace, "models", standin_models)
        patch.setattr(Workspace, "embed_sentence", sentence_vector)
        patch.setattr(pipeline, "BATCH_FRAMES", 5)
        patch.setattr(pipeline, "MAX_COMMIT_FRAMES", 5)
        memory = Memory(folder / "memory")
        for name in "old", "middle":
            memory.ingest(folder / f"card/{name}.mp4")
            memory.note(f"a note from the {name} day", at=starts[name])
        memory.recall("note")
    return folder


def strike(fault, folder, dice):
    if fault == "kill":  # a little later, so that it lands inside Lance too
        threading.Timer(dice.uniform(0, 0.01), os.kill, (os.getpid(), signal.SIGKILL)).start()
    elif fault == "full disk":
        resource.setrlimit(resource.RLIMIT_FSIZE, (dice.choice([0, 500, 3000, 8000]),) * 2)
    else:
        files = sorted(path for path in folder.rglob("*") if path.is_file() and path.parent.name != "locks")
        # Most files are of old versions, so the newest are hit more often.
        newest = sorted(files, key=lambda path: path.stat().st_mtime_ns)[-15:]
        victim = dice.choice(
            dice.choice([newest, files, [path for path in files if path.suffix == ".lance"]])
        )
        if fault == "delete":
            victim.unlink()
        else:
            os.truncate(victim, dice.randrange(victim.stat().st_size + 1) * 9 // 10)


def work(job, fault, seed, folder, card, events):
    """In a process of its own. It reports each commit and each confirmed erasure."""
    dice, steps = random.Random(seed), count()
    fatal_step = dice.randrange(JOBS[job])
    open_table, append, hide = Store.open_table, Store.append, erasing._hide

    def opening(store, name):
        if next(steps) == fatal_step:
            events.send(("struck", None))
            strike(fault, folder, dice)
        return open_table(store, name)

    def appending(store, recording, batch, *change):
        stored = append(store, recording, batch, *change)
        events.send(("committed", [(recording.id, each.offset_s) for each in batch.keyframes]))
        return stored

    def hiding(store, plan):
        events.send(("erased", plan))
        hide(store, plan)

    Store.open_table, Store.append, erasing._hide = opening, appending, hiding
    Workspace.models, Workspace.embed_sentence = standin_models, sentence_vector
    pipeline.BATCH_FRAMES, pipeline.MAX_COMMIT_FRAMES, tidying.MAX_SMALL_FILES = 3, 3, 8
    memory = Memory(folder)
    with suppress(EgomemError):
        if job == "migration":
            memory.ask("red square")
        elif job == "forget":
            memory.forget(before=memory.recordings()[1].time_at(5))
        else:
            memory.retain(days=10 if job == "retention" else None)
            memory.ingest(card)


def struck(job, fault, seed, folder, card):
    events, sender = context.Pipe(duplex=False)
    process = context.Process(target=work, args=(job, fault, seed, folder, card, sender))
    process.start()
    sender.close()
    received = []
    with suppress(EOFError, OSError):
        while True:
            received.append(events.recv())
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL)  # anything else is a traceback
    return received


def rows(folder, name, *columns):
    table = lance.dataset(folder / f"tables/{name}.lance").to_table(list(columns))
    return list(zip(*table.to_pydict().values(), strict=True))


def committed_frames(folder):
    until_s = dict(rows(folder, "recordings", "id", "stored_until_s"))
    frames = rows(folder, "frames", "recording_id", "offset_s")
    assert len(frames) == len(set(frames))
    return {(of, at_s) for of, at_s in frames if until_s.get(of) is not None and at_s <= until_s[of]}


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_nothing_is_lost_unnamed_and_nothing_forgotten_returns(memory, filled, format1, seed):
    job, fault = list(JOBS)[seed % 4], FAULTS[(seed + seed // 4) % 4]
    folder = format1 if job == "migration" else shutil.copytree(filled / "memory", memory.path)
    memory, card = Memory(folder), filled / "card"
    frames = committed_frames(folder)
    told = {
        name: rows(folder, name, key)
        for name, key in (("notes", "id"), ("names", "key"), ("rejections", "key"))
    }

    events = struck(job, fault, seed, folder, card)
    assert ("struck", None) in events
    frames |= {frame for kind, batch in events if kind == "committed" for frame in batch}
    plans = [plan for kind, plan in events if kind == "erased"]
    spans = [span for plan in plans for span in plan.spans]
    forgotten = {
        (of, at_s)
        for of, at_s in frames
        for each, first_s, last_s in spans
        if of == each and first_s <= at_s <= last_s
    }
    forgotten_notes = {(each,) for plan in plans for each in plan.note_ids}

    if job != "migration":
        with suppress(StoreError):
            assert memory.ask("green square").status == "seen"
        with suppress(StoreError):
            assert (memory.ask("red square").status == "seen") == (not forgotten)

    health = memory.health(repair=True)
    said = "\n".join(health.repairs)
    assert health.problems == (), said
    left = committed_frames(folder)
    assert not left & forgotten and not forgotten_notes & set(rows(folder, "notes", "id"))
    sources = {each.id: each.source for each in memory.recordings()}
    for recording_id in {of for of, _ in frames - forgotten - left}:
        assert f"frames of {sources.get(recording_id, 'unknown recordings')}." in said
    for name, before in told.items():
        if lance.dataset(folder / f"tables/{name}.lance").count_rows() < len(set(before) - forgotten_notes):
            assert f"table of {name} was mended. Lost" in said

    if job == "migration":
        with suppress(StoreError):  # every recording may be lost
            memory.ask("red square")
    else:
        memory.retain()
        memory.ingest(card)
        assert frames - forgotten <= committed_frames(folder) and not committed_frames(folder) & forgotten
        assert memory.ask("blue square").sightings[0].offset_s == 10
    assert memory.health().problems == ()
