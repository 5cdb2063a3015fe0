import json
import re
from dataclasses import fields, replace
from datetime import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from egomem import InputError, Memory
from egomem.system.settings import Exclusions, Settings, change_settings, load_settings, settings_path
from tests.conftest import ROOT
from tests.docs import examples
from tests.serving import command

reusing_the_file = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
NAMES = st.text(st.characters(categories=["L", "M", "N", "P", "S"], exclude_characters="/"), min_size=1)
ENCODINGS = st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
KEYS = st.sampled_from([each.name for each in fields(Settings) + fields(Exclusions)])
VALUES = st.recursive(st.text() | st.integers() | st.booleans() | st.floats(), st.lists, max_leaves=3)


def saved(contents):
    settings_path().parent.mkdir(exist_ok=True)
    settings_path().write_bytes(contents.encode() if isinstance(contents, str) else contents)


def loaded(contents):
    saved(contents)
    return load_settings()


def test_no_file_and_an_empty_one_give_the_defaults():
    assert load_settings() == Settings()
    for encoding in "utf-8", "utf-8-sig", "utf-16":
        assert loaded("".encode(encoding)) == Settings()


@reusing_the_file
@given(NAMES, ENCODINGS, st.sampled_from(["\n", "\r\n"]))
@example("Küche", "utf-8", "\n")
@example("写真", "utf-16", "\r\n")
def test_a_file_reads_the_same_however_it_was_saved(name, encoding, newline):
    folder, place = (json.dumps(each, ensure_ascii=False) for each in (f"/media/{name}", name))
    text = f"watch = [{folder}]\n[exclude]\nplaces = [{place}]\n".replace("\n", newline)
    assert loaded(text.encode(encoding)) == Settings(
        watch=(Path("/media", name),), exclude=Exclusions((name,))
    )


@pytest.mark.parametrize(
    ("place", "encoding"), [("Küche", "cp1252"), ("salle à manger", "cp1252"), ("ванная", "cp1251")]
)
def test_a_code_page_is_not_guessed(place, encoding):
    with pytest.raises(InputError, match="UTF-8"):
        loaded(f"[exclude]\nplaces = ['{place}']".encode(encoding))


@reusing_the_file
@given(
    st.binary()
    | st.builds("{}{} = {}".format, st.sampled_from(["", "[exclude]\n"]), KEYS, VALUES.map(json.dumps))
)
@example("port = " + "9" * 5000)
@example("watch = " + "[" * 5000)
def test_any_file_gives_settings_or_an_error_that_names_it(contents):
    try:
        assert (loaded(contents).port or 0) in range(65536)
    except InputError as error:
        assert str(error).startswith(f"{settings_path()}: ")


@reusing_the_file
@given(st.times(), st.times(), st.sampled_from(["-", " - ", "\N{EN DASH}", " to "]), st.sampled_from(":."))
def test_times_of_day_are_read_as_people_type_them(first, last, dash, colon):
    text = dash.join(f"{each.hour}{colon}{each.minute:02}" for each in (first, last))
    expected = time(first.hour, first.minute), time(last.hour, last.minute)
    assert loaded(f"[exclude]\ntimes = '{text}'").exclude.times == (expected,)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("wach = ['/media']", "no setting 'wach'"),
        ("[exclude]\nport = 1", "no setting 'exclude.port'"),
        ("exclude = ['bathroom']", "exclude: Input should be a dictionary"),
        ("port = '8765'", "port: Input should be a valid integer"),
        ("port = true", "port: Input should be a valid integer"),
        ("port = 70000", "port: Input should be less than or equal to 65535"),
        ("host = ''", "host: String should have at least 1"),  # which would listen to the whole network
        ("watch = ['']", "not a path"),
        ('watch = "C:\\Users\\me"', "single quotes"),
        ('watch = "D:\\footage\\new"', "single quotes"),
        ("[exclude]\ntimes = ['22:00-24:30']", "not a time of day"),
        ("[exclude]\nmargin_s = -1", "margin_s: Input should be greater than or equal to 0"),
        ("#" * (10**6 + 1), "1 MB"),
    ],
    ids=lambda each: each[:24],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(InputError, match=message):
        loaded(text)


def test_paths_start_at_the_file_or_at_home_and_give_way_to_flags(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    found = loaded("memory = '~/mine'\ncert = 'home.crt'")
    assert (found.memory, found.cert) == (tmp_path / "mine", settings_path().with_name("home.crt"))
    assert (Memory(tmp_path / "named").path.name, Memory().path.name) == ("named", "memory")
    monkeypatch.delenv("EGOMEM_MEMORY")
    assert Memory().path == tmp_path / "mine"


@reusing_the_file
@given(st.lists(NAMES), ENCODINGS)
def test_a_change_keeps_the_rest_and_the_comments(places, encoding):
    saved("# für später\r\nport = 1\r\nzone = 'UTC'\r\n[exclude]\r\nfaces = true".encode(encoding))
    change_settings("exclude", places=places)
    changed = change_settings(port=None, host="::1")
    assert (
        changed
        == load_settings()
        == Settings(zone="UTC", host="::1", exclude=Exclusions(tuple(places), faces=True))
    )
    assert "# für später" in settings_path().read_text(encoding="utf-8")


def test_a_refused_change_leaves_the_file_and_a_made_one_keeps_it_private():
    change_settings(port=1)
    with pytest.raises(InputError):
        change_settings(port="one")
    assert (load_settings().port, settings_path().stat().st_mode & 0o777) == (1, 0o600)


@pytest.mark.parametrize("wrong", [("--margin", "61"), ("--time", "noon")])
def test_a_wrong_flag_is_not_blamed_on_the_file(wrong):
    with pytest.raises(InputError, match=r"^exclude\..*No setting was changed"):
        command("exclude", *wrong)
    assert not settings_path().exists()


def test_the_manual_has_every_key_and_the_command_prints_what_is_in_force(tmp_path):
    manual = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    assert {each.name for each in fields(Settings)} <= set(re.findall(r"`\[?(\w+)\]?`", manual))
    (text,) = examples("reference.md", "toml")
    before = loaded(f"{text}\n[exclude]\ntimes = ['22-7']\nplaces = ['Büro']")
    printed = command("settings", "--memory", tmp_path / "named").stdout
    assert printed.startswith(f"# {settings_path()}\n")
    assert loaded(printed) == replace(before, memory=tmp_path / "named")
    saved("explain = 'http://me:secret@localhost:1/v1'")
    assert "secret" not in command("settings").stdout
