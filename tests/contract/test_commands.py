"""The released commands, with their arguments, options, JSON and exit statuses."""

import json
from itertools import zip_longest

import pytest
from typer.main import get_command

from egomem.cli.app import app  # internal, but only the parser knows the defaults
from egomem.web.pairing import Devices  # internal, but `pair` needs a running server
from tests.contract.keys import missing_keys
from tests.ego4d.formats import question, write

# For each command: its arguments, the options that take a value, and those that take none.
# `[ARGUMENT]` is optional, `...` may be repeated, `=` gives a default, and `!` marks a required option.
# "" is the program itself.
COMMANDS = {
    "": ("", "--memory", "--version --install-completion --show-completion"),
    "ingest": (
        "PATH...",
        "--start --tz --speed --gpx --poses --up --topic... --detector --quality --model --device=auto "
        "--memory",
        "--local-header --dry-run --speech --again --json",
    ),
    "ask": (
        "[QUESTION]...",
        "--image... --box --after --before --near --radius --clip --explain --recording --limit --kind "
        "--memory",
        "--all --open --verbose --json",
    ),
    "pick": ("NUMBER|none", "--memory", "--json"),
    "corrections": ("", "--memory", "--json"),
    "undo": ("[ID]", "--memory", "--json"),
    "demo": ("", "--memory", ""),
    "things": ("", "--place --after --before --memory", "--handled --json"),
    "show": ("NUMBER", "--memory", "--open --json"),
    "upgrade": ("", "--memory", ""),
    "serve": ("", "--port --host --watch... --settle=20 --cert --key --memory", "--paired-only --open"),
    "timeline": ("[DAY]...", "--memory", "--json"),
    "note": ("TEXT...", "--at --importance=5 --kind=observation --memory", "--json"),
    "notes": ("", "--kind --after --before --limit=20 --memory", "--json"),
    "recall": ("QUESTION...", "--kind --limit=5 --memory", "--json"),
    "teach": ("[NAME] [PHOTO]...", "--at --recording --box --memory", "--place --json"),
    "confirm": ("OBJECT_ID", "--as --memory", "--replace --add --json"),
    "reject": ("OBJECT_ID", "--memory", "--undo"),
    "watch": (
        "SOURCE",
        "--settle=20 --tz --detector --quality --model --device=auto --memory",
        "--local-header --speech",
    ),
    "mcp": ("", "--memory", "--allow-corrections"),
    "ego4d": ("TASK ANNOTATIONS CLIPS", "--out! --labels --memory", "--json"),
    "export": ("FOLDER", "--per-class --memory", "--json"),
    "pair": ("[NAME]", "--memory", "--read-only"),
    "devices": ("", "--memory", "--json"),
    "unpair": ("NAME", "--memory", ""),
    "settings": ("", "--memory", ""),
    "service install": ("", "--watch... --host --port --cert --key --memory", ""),
    "service uninstall": ("", "", ""),
    "exclude": ("", "--place... --time... --margin --memory", "--faces --no-faces --off"),
    "pause": ("[LENGTH]", "--memory", ""),
    "resume": ("", "--memory", ""),
    "forget": ("[RECORDING]", "--after --before --older-than --note --name --kind --memory", "--yes -y"),
    "retention": ("", "--days --gigabytes --thin-after --memory", "--off"),
    "list": ("", "--memory", "--json"),
    "retime": ("RECORDING", "--start --shift --tz --memory", "--json"),
    "backup": ("FILE", "--memory", ""),
    "restore": ("FILE", "--memory", ""),
    "doctor": ("", "--memory", "--repair --discard --json"),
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
    "ask red square --limit 3": {"sightings.0": "tracked", "sightings.0.track.0": "track_point"},
    "ask my red square and the red box": {"also.0": "answer"},
    "ask --image red.png": {"": "answer", "subjects.0": "subject"},
    "timeline": {"": "timeline"},
    "timeline 1 July 2024": {"": "timeline", "episodes.0": "episode", "notes.0": "note"},
    "note the drawer sticks": {"": "note"},
    "notes": {"0": "note"},
    "recall red square": {"0": "recalled"},
    "teach lunch red.png red.png": {"0": "name"},
    "things": {"0": "thing", "0.pose": "pose"},
    "doctor": {"": "health", "retention": "retention"},
}


# The same, for what only the `eventful` memory has.
EVENTFUL_JSON_OUTPUTS = {
    "timeline 2 July 2024": {"gaps.0": "gap", "digest": "digest", "digest.places.0": "place"},
    "export set": {"": "exported"},
    "corrections": {"0": "correction"},
    "undo": {"": "correction"},
}

EXIT_STATUSES = {
    "--version": 0,
    "ask red square": 0,
    "ask who took the red square": 1,  # unsure
    "ask green square": 1,  # not seen
    "ask my red square and my green square": 1,  # one of them is not seen
    "ask red square --verbose --recording walk.mp4 --kind object": 0,
    "ask red square --after whenever": 2,
    "pick 1": 2,  # nothing was asked in the terminal
    "corrections": 0,
    "undo": 2,  # there is nothing to undo
    "teach --place den --recording walk.mp4 --at 0:03": 0,
    "ingest missing.mp4": 2,
    "ingest walk.mp4 --quality superb": 2,
    "watch missing": 2,
    "teach": 0,
    "retention --days 9000": 0,
    "retention --thin-after 9000": 0,
    "things": 0,
    "confirm 0000": 2,
    "reject 0000": 2,
    "export set": 2,  # nothing is taught
    "pair": 2,  # no server runs
    "devices": 0,
    "unpair phone": 2,
    "exclude --time 22:00-07:00 --margin 5 --no-faces": 0,
    "pause 30m": 0,
    "resume": 0,
    "backup backup.zip": 0,
    "restore missing.zip": 2,
    "doctor --repair": 0,
    "doctor --discard": 0,
    "forget walk.mp4 --yes": 0,
    "forget --older-than 30d -y": 0,
    "forget missing.mp4 --yes": 2,
    "list --no-such-option": 2,
    "no-such-command": 2,
}


def parameters_of(line, kind):
    command = get_command(app)
    for word in line.split():
        command = command.commands[word]
    return [each for each in command.params if each.param_type_name == kind]


def assert_keys(result, kinds):
    assert result.status == 0
    for path, kind in kinds.items():
        value = json.loads(result.stdout)
        for step in filter(None, path.split(".")):
            value = value[int(step) if step.isdigit() else step]
        assert not missing_keys(value, kind), path


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_still_takes_its_arguments(command):
    released = COMMANDS[command][0].split()
    for then, now in zip_longest(released, parameters_of(command, "argument")):
        if then is None:
            assert not now.required, now.name
            continue
        assert now is not None, then
        assert then.strip("[].") == now.metavar.strip("[].")
        if then.startswith("["):
            assert (now.required, now.default) == (False, None), then
        if then.endswith("..."):
            assert now.nargs == -1, then


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_still_takes_its_options(command):
    _, with_value, without_value = (each.split() for each in COMMANDS[command])
    parameters = parameters_of(command, "option")
    options = {name: each for each in parameters for name in each.opts + each.secondary_opts}
    assert [each.name for each in parameters if each.required and f"{each.opts[0]}!" not in with_value] == []
    for released in with_value:
        name, _, default = released.rstrip(".!").partition("=")
        option = options[name]
        assert (option.is_flag, option.nargs) == (False, 1), name
        assert str(option.default) == (default or "None"), name
        if released.endswith("..."):
            assert option.multiple, name
    for name in without_value:
        assert options[name].is_flag, name
        assert not options[name].default, name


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
    assert_keys(run(f"{line} --json"), JSON_OUTPUTS[line])


@pytest.mark.parametrize("line", EVENTFUL_JSON_OUTPUTS)
def test_the_json_of_an_eventful_memory_keeps_its_keys(run, eventful, line):
    assert_keys(run(f"{line} --json"), EVENTFUL_JSON_OUTPUTS[line])


def test_the_json_of_a_confirmed_name_keeps_its_keys(run, filled):
    object_id = filled.ask("red square").sightings[0].object_id
    assert_keys(run(f"confirm {object_id} --as lunch --json"), {"": "name"})


def test_the_json_of_a_pick_keeps_its_keys(run, filled):
    run("ask red square")
    assert_keys(run("pick 1 --json"), {"": "answer"})
    assert run("pick none").status == 1


def test_the_json_of_an_ego4d_run_keeps_its_keys(run, files, tmp_path):
    write(tmp_path / "nlq.json", {"walk": {"language_queries": [question("red square", 2, 6)]}})
    assert_keys(run("ego4d nlq nlq.json . --out out/nlq.json --json"), {"": "ego4d"})


def test_the_json_of_a_device_keeps_its_keys(run, memory):
    Devices(memory.path).invite("phone")
    assert_keys(run("devices --json"), {"0": "device"})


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
