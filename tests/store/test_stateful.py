"""Every writing command, in any order, with kills and damaged files, against a model of what should be there.

Nothing may be lost unless a repair names it, and nothing that was forgotten may come back.
EGOMEM_SEQUENCES=500 runs that many sequences.
"""

import os
import shutil
import tempfile
from collections import Counter
from contextlib import contextmanager, suppress
from datetime import timedelta
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test
from PIL import Image

from egomem import InputError, Memory
from egomem.ingest import pipeline
from egomem.store import Folder, erasing, tidying
from egomem.system import files
from egomem.system.settings import change_settings
from tests.footage import START, scene, write_video

SECONDS = 6
VIDEOS = {"red": START, "blue": START + timedelta(days=1)}
NAMES = {"red": "GX010001.MP4", "blue": "GX010002.MP4"}
EXCLUDED = {("frame", "blue", second) for second in range(3, SECONDS)}  # its clock passes 10:01 there
VIDEOS["blue"] += timedelta(seconds=57)

videos = st.sampled_from(sorted(VIDEOS))
numbers = st.integers(0, 999)
kills = st.none() | st.integers(0, 12) | st.integers(0, 90)
harms = st.none() | st.tuples(st.sampled_from(["delete", "truncate", "change an id"]), numbers, kills)
faults = {"kill": kills, "harm": harms}


class Killed(BaseException):
    pass


@contextmanager
def killed_at(step):
    """From that opening of a table or replacing of a file on, each fails. Yields a list that says so."""
    steps, struck = count(), []

    def dying(function):
        def call(*arguments):
            if step is not None and next(steps) >= step:
                struck.append(True)
                raise Killed
            return function(*arguments)

        return call

    with pytest.MonkeyPatch.context() as patch, suppress(Killed):
        patch.setattr(Folder, "open_table", dying(Folder.open_table))
        patch.setattr(files, "move_over", dying(files.move_over))
        yield struck


def name_of(recording):
    return {name[2:8]: video for video, name in NAMES.items()}.get(
        recording.source.stem[2:], recording.source.stem
    )


def frames_of(video, first=0, last=SECONDS - 1):
    return {("frame", video, second) for second in range(first, last + 1)}


class Household(RuleBasedStateMachine):
    """An item is a frame, a note, a name, a rejection or a step. `there` holds those that must be there."""

    card = None

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(dir=self.card.parent))
        self.memory, self.serial = Memory(self.folder / "memory"), count()
        self.there, self.forgotten, self.is_excluding = set(), set(), False
        self.ingested, self.copied = set(), set()
        change_settings(zone="UTC")
        change_settings("exclude", times=[])

    def teardown(self):
        shutil.rmtree(self.folder)

    @initialize()
    def fill(self):
        self.ingest("red", False, None, None)
        self.note(None, None)
        self.note(None, None)

    # What a user does

    @rule(video=videos, copy=st.sampled_from(["proxy", "cut off", "upload"]), **faults)
    def ingest_a_copy(self, video, copy, kill, harm):
        """A lesser copy comes before its original. An upload is one that a killed server has left."""
        if video in self.copied or (copy != "upload" and video in self.ingested):
            return
        whole = (self.card / NAMES[video]).read_bytes()
        path, data = {
            "proxy": (
                self.folder / NAMES[video].replace("GX", "GL").replace("MP4", "LRV"),
                self.proxy(video),
            ),
            "cut off": (self.folder / NAMES[video], whole[: len(whole) * 3 // 4]),
            "upload": (self.memory.path / "uploads" / video / "video" / NAMES[video], whole),
        }[copy]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        self.copied.add(video)
        due = frames_of(video) - self.forgotten - (EXCLUDED if self.is_excluding else set())
        self.run(lambda: self.memory.ingest(path), kill, harm, may_add=due)

    def proxy(self, video):
        return (self.card / f"{video}-small.mp4").read_bytes()

    @rule(video=videos, again=st.booleans(), **faults)
    def ingest(self, video, again, kill, harm):
        self.ingested.add(video)
        path = shutil.copy(self.card / NAMES[video], self.folder)
        out = frames_of(video) & EXCLUDED if self.is_excluding else set()
        if again:
            self.forgotten -= frames_of(video)
        due = frames_of(video) - self.forgotten - out
        is_thinned = any(each.is_thinned for each in self.recordings(video))
        is_known = any(each.complete or each.private_s for each in self.recordings(video))
        adds = due if again or not (is_thinned or is_known) else set()
        job = lambda: self.memory.ingest(path, again=again)  # noqa: E731
        self.run(job, kill, harm, adds=adds, may_add=due, removes=out if again else set(), needs_end=True)

    @rule(video=videos, first=st.integers(0, SECONDS - 1), length=st.integers(0, SECONDS), **faults)
    def forget_a_time(self, video, first, length, kill, harm):
        after, before = (VIDEOS[video] + timedelta(seconds=each) for each in (first, first + length + 0.5))
        removes = frames_of(video, first, min(first + length, SECONDS - 1)) & self.there
        self.run(lambda: self.memory.forget(after=after, before=before), kill, harm, removes=removes)

    @rule(video=videos, **faults)
    def forget_a_recording(self, video, kill, harm):
        for recording in self.recordings(video):
            removes = frames_of(video) & self.there
            self.run(lambda id=recording.id: self.memory.forget(id), kill, harm, removes=removes)

    @rule(**faults)
    def note(self, kill, harm):
        text = f"secret number {next(self.serial)}!"
        self.run(lambda: self.memory.note(text), kill, harm, adds={("note", text)})

    @rule(number=numbers, **faults)
    def forget_a_note(self, number, kill, harm):
        if notes := self.memory.notes():
            note = notes[number % len(notes)]
            self.run(lambda: self.memory.forget(note=note.id), kill, harm, removes={("note", note.text)})

    @rule(**faults)
    def teach(self, kill, harm):
        name = f"box{next(self.serial)}"
        self.run(lambda: self.memory.teach(name, self.card / "box.png"), kill, harm, adds={("name", name)})

    @rule(number=numbers, by_undo=st.booleans(), **faults)
    def unteach(self, number, by_undo, kill, harm):
        if told := [each for each in self.memory.corrections() if each.kind == "name"]:
            one = told[number % len(told)]
            job = (
                (lambda: self.memory.undo(one.id)) if by_undo else lambda: self.memory.forget(name=one.words)
            )
            self.run(job, kill, harm, removes={("name", one.words)})

    @rule(**faults)
    def step(self, kill, harm):
        number = next(self.serial)
        job = lambda: self.memory.observe(None, state=[number], action=1, done=True)  # noqa: E731
        self.run(job, kill, harm, adds={("step", number)})

    @rule(**faults)
    def observe(self, kill, harm):
        name = f"camera{next(self.serial)}"
        job = lambda: self.memory.observe(scene(0), camera=name, time=START - timedelta(hours=1))  # noqa: E731
        self.run(job, kill, harm, adds={("frame", f"live:{name}", 0)})

    @rule(is_on=st.booleans())
    def exclude(self, is_on):
        self.is_excluding = is_on
        change_settings("exclude", times=["10:01-10:02"] if is_on else [])

    @rule(video=videos, **faults)
    def retime(self, video, kill, harm):
        for recording in self.recordings(video):
            self.run(lambda id=recording.id: self.memory.retime(id, start=VIDEOS[video]), kill, harm)

    @rule(**faults)
    def thin(self, kill, harm):
        self.memory.retain(thin_after=1)
        of_videos = {each for each in self.there if each[:1] == ("frame",) and each[1] in VIDEOS}
        self.run(self.memory._work.apply_retention, kill, harm, may_remove=of_videos)
        self.memory.retain()

    @rule(**faults)
    def tidy(self, kill, harm):
        self.run(lambda: tidying.tidy(self.memory._store), kill, harm)

    @rule()
    def move_by_a_backup(self):
        self.memory.backup(backup := self.folder / f"{next(self.serial)}.zip")
        self.memory = Memory(backup.with_suffix(""))
        self.run(lambda: self.memory.restore(backup), None, None)

    # What must hold after it

    def run(self, job, kill, harm, *, adds=frozenset(), removes=frozenset(), **allowed):
        hidden, hide = [], erasing._hide
        with killed_at(kill) as struck, pytest.MonkeyPatch.context() as patch:
            patch.setattr(erasing, "_hide", lambda *plan: (hidden.append(True), hide(*plan)))
            job()
        if struck and self.memory._work._experience:
            self.memory._work._experience._waiting.clear()  # they died with their program
        self.memory = Memory(self.memory.path)
        is_confirmed = not struck or (hidden and not allowed.get("needs_end"))
        victim, said = self.harm_and_repair(*harm) if harm else (None, "")
        if is_confirmed and not (victim and victim.name == "erasing"):
            self.forgotten |= removes

        found = self.items()
        assert not found & self.forgotten
        assert found <= self.there | adds | allowed.get("may_add", set()) | self.thinned_away(victim)
        expected = (self.there if struck else self.there | adds) - removes - allowed.get("may_remove", set())
        for kind, *_ in expected - found:
            assert victim and victim.parts[-3:-1] == (f"{kind}s.lance", "data"), (kind, victim, said)
            assert "Lost" in said, said
        self.there = found
        self.memory._work.catch_up()
        assert self.memory.health().problems == ()
        stored = b"".join(path.read_bytes() for path in self.memory.path.rglob("*") if path.is_file())
        for video in (each for each in VIDEOS if frames_of(each) <= self.forgotten and not struck):
            assert not removes & frames_of(video) or not list(
                self.memory.path.glob(f"uploads/{video}/*/*.MP4")
            )
        assert not any(item[1].encode() in stored for item in self.forgotten if item[0] == "note")

    def thinned_away(self, victim):
        """A repair may find frames that a thinning was about to drop. Nobody had them forgotten."""
        return {frame for video in VIDEOS for frame in frames_of(video)} if victim else set()

    def harm_and_repair(self, how, number, kill):
        every = [each for each in self.memory.path.rglob("*") if each.is_file() and "locks" not in each.parts]
        every.sort(key=lambda path: -path.stat().st_mtime_ns)
        data = [each for each in every if each.suffix == ".lance"]
        among = data if how == "change an id" else [every, every[:12], data[:6]][number % 3]
        victim = among[number // 3 % len(among)]
        content = victim.read_bytes()
        if how == "delete":
            victim.unlink()
        elif how == "truncate":
            os.truncate(victim, len(content) * number // 1100)
        for known in self.memory.path.glob("spare/*.arrow") if how == "change an id" else ():
            changed = known.stem[:5] + "0z'"[number % 3] + known.stem[6:]
            victim.write_bytes(victim.read_bytes().replace(known.stem.encode(), changed.encode(), 1))
        said = []
        with killed_at(kill):
            said += Memory(self.memory.path).health(repair=True).repairs
        said += self.memory.health(repair=True).repairs
        return victim, " ".join(said)

    def recordings(self, video):
        return [each for each in self.memory.recordings() if name_of(each) == video]

    def items(self):
        memory = self.memory
        found = [
            ("frame", name_of(each), round(frame.offset_s))
            for each in memory.recordings()
            for frame in (memory._store.frames(each.stored) if each.frames else ())
        ]
        found += [("note", each.text) for each in memory.notes()]
        found += [("name", each.name) for each in memory.names()]
        found += [("step", int(each.state[0])) for each in memory._store.read(lambda r: list(r.steps(0)[1]))]
        twice = [each for each, times in Counter(found).items() if times > 1]
        assert all(each[0] == "frame" and len(self.recordings(each[1])) > 1 for each in twice)
        with suppress(InputError):  # there may be no steps
            assert {("step", int(each)) for each in np.ravel(memory.replay(50).states)} <= set(found)
        return set(found)


def test_nothing_is_lost_unnamed_and_nothing_forgotten_returns(memory, tmp_path, monkeypatch):
    for video, start in VIDEOS.items():
        tags = {"creation_time": start.isoformat()}
        for name, size in (NAMES[video], (160, 90)), (f"{video}-small.mp4", (96, 54)):
            look = {"size": size, "tags": tags, "options": {"movflags": "+faststart"}}
            write_video(tmp_path / "card" / name, SECONDS, [(video, 1, 4)], **look)
    Image.fromarray(scene(0, [("green", 0, 1)])).save(tmp_path / "card/box.png")
    monkeypatch.setattr(Household, "card", tmp_path / "card")
    monkeypatch.setattr(pipeline, "BATCH_FRAMES", 3)
    monkeypatch.setattr(pipeline, "MAX_COMMIT_FRAMES", 3)
    limits = settings(
        max_examples=int(os.environ.get("EGOMEM_SEQUENCES", 4)),
        stateful_step_count=8,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Household, settings=limits)
