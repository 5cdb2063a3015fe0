"""Everything that 0.1.0 released, so that a program written against it keeps working.

A later release may add names, keys and optional arguments. Add rows to these tables, and change none.
Nothing here imports an internal module: results that are not exported are reached through `Memory`.
"""

import asyncio
import json
import os
import runpy
import sys
from contextlib import contextmanager
from dataclasses import MISSING, fields
from datetime import date, datetime
from inspect import Parameter, signature
from pathlib import Path
from types import SimpleNamespace

import pytest
from mcp import Client, StdioServerParameters
from PIL import Image

import egomem
from egomem import Memory, Pose, Progress
from tests.conftest import ROOT
from tests.footage import START, scene, write_video

EXPORTED = [
    "Answer",
    "EgomemError",
    "IngestError",
    "IngestReport",
    "InputError",
    "Memory",
    "ModelError",
    "Note",
    "Pose",
    "Progress",
    "Recording",
    "Sighting",
    "StoreError",
]

BASE_OF_ERROR = {
    "EgomemError": Exception,
    "InputError": egomem.EgomemError,
    "ModelError": egomem.EgomemError,
    "StoreError": egomem.EgomemError,
    "IngestError": egomem.InputError,
}

# As in a `def`, less `self` and the types.
SIGNATURES = {
    "Memory.__init__": "path=None, *, model=None, device='auto', progress=None",
    "Memory.ingest": (
        "paths, *, start=None, tz=None, speed=None, gpx=None, poses=None, topics=(), speech=False, "
        "detector=None, quality='balanced', again=False, dry_run=False"
    ),
    "Memory.watch": "folder, *, tz=None, speech=False, detector=None, quality='balanced', settle_s=20",
    "Memory.observe": "frame, *, time=None, pose=None, gps=None, camera='camera'",
    "Memory.follow": "camera, *, quality='balanced'",
    "Memory.ask": (
        "question=None, *, image=None, box=None, after=None, before=None, all=False, near=None, radius=None"
    ),
    "Memory.warm_up": "",
    "Memory.reject": "answer, sighting",
    "Memory.clip": "sighting, path",
    "Memory.timeline": "day=None",
    "Memory.note": "text, *, at=None, importance=5, kind='observation'",
    "Memory.notes": "*, kind=None, after=None, before=None, limit=None",
    "Memory.recall": "question, *, kind=None, limit=5",
    "Memory.teach": "name, photos, *, box=None, place=False",
    "Memory.names": "",
    "Memory.recordings": "",
    "Memory.retime": "recording, *, start=None, shift=None, tz=None",
    "Memory.forget": (
        "recording=None, *, after=None, before=None, older_than=None, note=None, name=None, confirm=None"
    ),
    "Memory.retain": "*, days=None, gigabytes=None",
    "Memory.health": "",
    "Progress.message": "text",
    "Progress.task": "label, total, unit",
    "IngestError.__init__": "report",
    "Recording.is_erased": "offset_s",
    "Recording.kept_around": "at_s, first_s, last_s",
    "Recording.work_s": "offset_s",
    "Recording.elapsed_s": "offset_s",
    "Recording.time_at": "offset_s",
    "Recording.offset_after": "elapsed_s",
}

# In positional order. `...` is a default that is made afresh for each value.
DATACLASSES = {
    "Answer": (
        "status, sightings, coverage, later_guess=None, understood=..., subjects=(), notes=(), caveats=(), "
        "calibrated=True, rejected=0, key=''"
    ),
    "Sighting": (
        "recording_id, source, offset_s, time, start_s, end_s, confidence, box, image, place, gps, pose, "
        "time_is_guess, since, until, on=None, next_to=None, in_hand=False, label=None"
    ),
    "Recording": (
        "id, source, start, start_from, duration_s, size, gps=None, pace=(), parts=(), file_bytes=0, "
        "stored_until_s=None, frames=0, complete=False, erased_s=(), topic=None, run=None, live=False, "
        "passes_s=()"
    ),
    "IngestReport": "added=(), known=(), failures=(), left_out=0, expired=..., notes=0, detections=0",
    "Note": (
        "id, text, time, kind='observation', importance=5, recalled=None, recording_id=None, offset_s=None, "
        "end_s=None"
    ),
    "Pose": "frame, x, y, z, yaw",
}

# The properties of the exported classes, and all that can be read from the other results.
ATTRIBUTES = {
    "memory": "path retention",
    "answer": "thing",
    "recording": "start_is_guess forgotten end stored_until",
    "report": "recordings",
    "coverage": "until pending searched_all has_footage complete",
    "understood": "kind subject which after before place relation taught cannot_answer",
    "subject": "photo box image",
    "taught": "photo box image",
    "timeline": "day episodes notes days",
    "episode": "recording_id source start end start_s end_s place",
    "recalled": "note score relevance recency importance",
    "name": "name kind photos",
    "erasure": "spans notes names",
    "span": "recording first_s last_s frames is_whole",
    "retention": "days gigabytes",
    "health": (
        "path models device recordings pending sources_offline memory_bytes models_bytes free_bytes "
        "retention problems"
    ),
}

KEYS = {
    "answer": (
        "status thing understood subjects sightings count later_guess notes caveats rejected calibrated "
        "coverage"
    ),
    "understood": "kind subject which after before place relation taught cannot_answer",
    "coverage": "until complete pending",
    "subject": "photo box image",
    "sighting": (
        "recording_id source offset_s time time_is_guess since until start_s end_s confidence box image "
        "place on next_to in_hand label gps pose"
    ),
    "pose": "frame x y z yaw",
    "recording": "id source topic start end start_from start_is_guess duration_s size gps frames complete",
    "note": "id text time kind importance recording_id offset_s",
    "recalled": "id text time kind importance recording_id offset_s score relevance recency given_importance",
    "timeline": "day episodes notes days",
    "episode": "recording_id source start end start_s end_s place",
    "name": "name kind photos",
    "retention": "days gigabytes",
    "health": (
        "path models device recordings pending sources_offline memory_bytes models_bytes free_bytes "
        "retention problems"
    ),
}

# For each command: the options that take a value, and those that take none.
OPTIONS = {
    "ingest": (
        "--start --tz --speed --gpx --poses --topic --detector --quality --model --device --memory",
        "--dry-run --speech --again --json",
    ),
    "ask": ("--image --box --after --before --near --radius --clip --memory", "--all --open --json"),
    "demo": ("--memory", ""),
    "serve": ("--port --host --memory", "--open"),
    "timeline": ("--memory", "--json"),
    "note": ("--at --importance --kind --memory", "--json"),
    "notes": ("--kind --after --before --limit --memory", "--json"),
    "recall": ("--kind --limit --memory", "--json"),
    "teach": ("--box --memory", "--place --json"),
    "watch": ("--settle --tz --detector --quality --model --device --memory", "--speech"),
    "mcp": ("--memory", ""),
    "list": ("--memory", "--json"),
    "retime": ("--start --shift --tz --memory", "--json"),
    "forget": ("--after --before --older-than --note --name --memory", "--yes -y"),
    "retention": ("--days --gigabytes --memory", "--off"),
    "doctor": ("--memory", "--json"),
}

# Each command line, and where in its JSON each kind of object lies.
JSON_OUTPUTS = {
    "ingest walk.mp4 red.png": {"0": "recording"},
    "list": {"0": "recording"},
    "retime walk.mp4 --shift -1h": {"0": "recording"},
    "ask where is the red square": {
        "": "answer",
        "understood": "understood",
        "coverage": "coverage",
        "sightings.0": "sighting",
        "sightings.0.pose": "pose",
        "notes.0": "note",
    },
    "ask --image red.png": {"": "answer", "subjects.0": "subject"},
    "timeline": {"": "timeline"},
    "timeline 1 July 2024": {"": "timeline", "episodes.0": "episode", "notes.0": "note"},
    "note the drawer sticks": {"": "note"},
    "notes": {"0": "note"},
    "recall red square": {"0": "recalled"},
    "teach lunch red.png red.png": {"0": "name"},
    "doctor": {"": "health", "retention": "retention"},
}

EXIT_STATUSES = {
    "--version": 0,
    "ask red square": 0,
    "ask who took the red square": 1,  # unsure
    "ask green square": 1,  # not seen
    "ask red square --after whenever": 2,
    "ingest missing.mp4": 2,
    "ingest walk.mp4 --quality superb": 2,
    "watch missing": 2,
    "teach": 0,
    "retention --days 9000": 0,
    "forget walk.mp4 --yes": 0,
    "forget --older-than 30d -y": 0,
    "forget missing.mp4 --yes": 2,
    "list --no-such-option": 2,
    "no-such-command": 2,
}

REQUIRED = "required"
TOOLS = {
    "last_seen": {"question": REQUIRED, "after": None, "before": None, "near": None, "radius": None},
    "occurrences": {"question": REQUIRED, "after": None, "before": None},
    "timeline": {"day": None},
    "note": {"text": REQUIRED, "kind": "observation", "importance": 5, "at": None},
    "recall": {"question": None, "kind": None, "limit": 5},
}


@pytest.fixture
def files(tmp_path, monkeypatch):
    """walk.mp4, its poses.csv and red.png, in the working folder."""
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "walk.mp4", 8, [("red", 2, 6)])
    (tmp_path / "poses.csv").write_text("time,x,y\n" + "".join(f"{at},{at},0\n" for at in range(9)))
    Image.fromarray(scene(0, [("red", 0, 0)], moving=False)).save(tmp_path / "red.png")


@pytest.fixture
def filled(memory, files):
    memory.ingest("walk.mp4", poses="poses.csv")
    memory.note("the red square is on the shelf", at=START)
    return memory


@pytest.fixture
def run(memory, monkeypatch, capsys):
    """Runs `python -m egomem` in this process, which is quicker, with the stand-in models."""

    def run(line):
        monkeypatch.setattr(sys, "argv", ["egomem", *line.split()])
        with pytest.raises(SystemExit) as ended:
            runpy.run_module("egomem", run_name="__main__")
        stdout, stderr = capsys.readouterr()
        return SimpleNamespace(status=ended.value.code or 0, stdout=stdout, stderr=stderr)

    return run


def written(name, default):
    return name if default is Parameter.empty else f"{name}={default!r}"


def missing_keys(value, kind):
    return set(KEYS[kind].split()) - value.keys()


def test_the_exported_names_remain():
    assert set(EXPORTED) <= set(egomem.__all__)
    assert [name for name in EXPORTED if not isinstance(getattr(egomem, name), type)] == []


@pytest.mark.parametrize(("name", "base"), BASE_OF_ERROR.items())
def test_an_error_is_still_caught_as_its_base(name, base):
    assert issubclass(getattr(egomem, name), base)


@pytest.mark.parametrize(("method", "released"), SIGNATURES.items(), ids=list(SIGNATURES))
def test_a_method_still_takes_its_arguments(method, released):
    owner, name = method.split(".")
    _, *parameters = signature(getattr(getattr(egomem, owner), name)).parameters.values()
    by_position, _, by_keyword = released.partition("*")
    by_position = [each for each in by_position.split(", ") if each]
    by_keyword = [each for each in by_keyword.split(", ") if each]

    def of_kind(kind):
        return [written(each.name, each.default) for each in parameters if each.kind == kind]

    # A required argument may become optional.
    now_by_position = [
        now if "=" in then else now.partition("=")[0]
        for now, then in zip(of_kind(Parameter.POSITIONAL_OR_KEYWORD), by_position, strict=False)
    ]
    assert now_by_position == by_position
    assert [each for each in of_kind(Parameter.KEYWORD_ONLY) if each in by_keyword] == by_keyword
    assert {each.name for each in parameters if each.default is Parameter.empty} <= set(by_position)


@pytest.mark.parametrize(("name", "released"), DATACLASSES.items(), ids=list(DATACLASSES))
def test_a_dataclass_keeps_its_fields_in_order(name, released):
    def as_written(field):
        if field.default_factory is not MISSING:
            return f"{field.name}=..."
        return field.name if field.default is MISSING else written(field.name, field.default)

    then = released.split(", ")
    all_fields = fields(getattr(egomem, name))
    assert [as_written(each) for each in all_fields if not each.kw_only][: len(then)] == then
    assert {as_written(each) for each in all_fields if "=" not in as_written(each)} <= set(then)


def test_results_keep_their_types_attributes_and_keys(filled):
    answer = filled.ask("where is the red square")
    timeline = filled.timeline("2024-07-01")
    results = {
        "memory": filled,
        "answer": answer,
        "sighting": answer.sightings[0],
        "coverage": answer.coverage,
        "understood": answer.understood,
        "subject": filled.ask(image="red.png").subjects[0],
        "timeline": timeline,
        "episode": timeline.episodes[0],
        "recording": filled.recordings()[0],
        "report": filled.ingest("walk.mp4"),
        "note": filled.notes()[0],
        "recalled": filled.recall("shelf")[0],
        "taught": filled.teach("lunch", "red.png")[0],
        "name": filled.names()[0],
        "retention": filled.retention,
        "health": filled.health(),
        "erasure": filled.forget("walk.mp4"),
    }
    results["span"] = results["erasure"].spans[0]

    for kind, names in ATTRIBUTES.items():
        assert [name for name in names.split() if not hasattr(results[kind], name)] == [], kind
    for kind in KEYS.keys() - {"coverage", "pose", "retention"}:  # which have no to_dict
        assert not missing_keys(json.loads(json.dumps(results[kind].to_dict())), kind), kind
    sighting = results["sighting"]
    for value, expected in [
        (answer, egomem.Answer),
        (sighting, egomem.Sighting),
        (sighting.pose, Pose),
        (sighting.time, datetime),
        (sighting.source, Path),
        (sighting.image, Path),
        (timeline.day, date),
        (filled.path, Path),
        (results["recording"], egomem.Recording),
        (results["report"], egomem.IngestReport),
        (results["recalled"].note, egomem.Note),
    ]:
        assert isinstance(value, expected)


def test_the_other_methods_return_what_they_did(filled, tmp_path):
    answer = filled.ask("red square")
    assert filled.clip(answer.sightings[0], tmp_path / "clip.mp4") == tmp_path / "clip.mp4"
    filled.reject(answer, answer.sightings[0])
    assert filled.ask("red square").rejected == 1
    filled.reject(answer, None)
    assert filled.ask("red square").status == "seen"
    assert [type(each) for each in filled.retime("walk.mp4", shift="1h")] == [egomem.Recording]
    assert isinstance(filled.observe(scene(0)), egomem.Recording)
    assert isinstance(filled.note("the drawer sticks"), egomem.Note)
    assert not filled.forget("walk.mp4", confirm=lambda erasure: False)


def test_a_partly_failed_ingest_carries_its_report(memory, files):
    with pytest.raises(egomem.IngestError) as raised:
        memory.ingest(["walk.mp4", "missing.mp4"])
    assert (len(raised.value.report.added), len(raised.value.report.failures)) == (1, 1)


def test_a_subclass_of_progress_is_told_and_the_library_prints_nothing(memory, files, capsys):
    units, amounts, messages = [], [], []

    class Listening(Progress):
        def message(self, text):
            messages.append(text)

        @contextmanager
        def task(self, label, total, unit):
            units.append(unit)
            yield amounts.append

    listening = Memory(memory.path, progress=Listening())
    listening.ingest("walk.mp4")
    listening.ingest("walk.mp4", poses="poses.csv")  # too late for poses, which it says
    assert "seconds" in units
    assert set(units) <= {"bytes", "seconds", "steps"}
    assert amounts and messages
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("command", OPTIONS)
def test_a_command_still_takes_its_options(run, command):
    """With --help first, the line is parsed and nothing runs."""
    with_value, without_value = (each.split() for each in OPTIONS[command])
    for option in with_value:
        assert run(f"{command} --help {option} 1").status == 0, option
        assert run(f"{command} --help {option}").status == 2, option
    for option in without_value:
        assert run(f"{command} --help {option}").status == 0, option


def test_the_memory_may_be_named_before_the_command_or_after_it(run, files):
    assert run("--memory elsewhere note the drawer sticks").status == 0
    assert len(json.loads(run("notes --json --memory elsewhere").stdout)) == 1
    assert json.loads(run("notes --json").stdout) == []


@pytest.mark.parametrize("quality", ["fast", "balanced", "thorough"])
def test_each_quality_runs(run, files, quality):
    assert run(f"ingest walk.mp4 --quality {quality}").status == 0
    assert json.loads(run("ask red square --json").stdout)["status"] == "seen"


@pytest.mark.parametrize("line", JSON_OUTPUTS)
def test_json_keeps_its_keys(run, filled, line):
    result = run(f"{line} --json")
    assert result.status == 0
    for path, kind in JSON_OUTPUTS[line].items():
        value = json.loads(result.stdout)
        for step in filter(None, path.split(".")):
            value = value[int(step) if step.isdigit() else step]
        assert not missing_keys(value, kind), path


@pytest.mark.parametrize(("line", "status"), EXIT_STATUSES.items())
def test_exit_statuses_follow_grep(run, filled, line, status):
    result = run(line)
    assert result.status == status
    if status == 2:
        assert result.stderr and not result.stdout
    else:
        assert result.stdout


def test_an_ingest_in_which_a_file_fails_does_the_rest_and_exits_with_2(run, files):
    result = run("ingest walk.mp4 missing.mp4 --json")
    assert (result.status, len(json.loads(result.stdout))) == (2, 1)


def test_the_mcp_tools_keep_their_arguments_and_keys(filled):
    async def talk():
        server = StdioServerParameters(
            command=sys.executable, args=["-m", "tests.standin", "mcp"], cwd=ROOT, env=dict(os.environ)
        )
        calls = {
            "last_seen": {"question": "red square", "near": [6, 0], "radius": 3},
            "occurrences": {"question": "red square"},
            "timeline": {"day": "2024-07-01"},
            "note": {"text": "the drawer sticks"},
            "recall": {"question": "drawer"},
        }
        async with Client(server) as client:
            schemas = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
            results = {name: await client.call_tool(name, arguments) for name, arguments in calls.items()}
        return schemas, {name: result.structured_content for name, result in results.items()}

    schemas, results = asyncio.run(talk())
    for tool, released in TOOLS.items():
        defaults = {name: each.get("default", REQUIRED) for name, each in schemas[tool]["properties"].items()}
        assert defaults.items() >= released.items(), tool
        assert set(schemas[tool].get("required", ())) <= released.keys(), tool
    assert not missing_keys(results["last_seen"], "answer")
    assert not missing_keys(results["occurrences"], "answer")
    assert not missing_keys(results["timeline"], "timeline")
    assert not missing_keys(results["note"], "note")
    assert not missing_keys(results["recall"]["notes"][0], "recalled")
