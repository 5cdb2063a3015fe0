"""The released keys of the settings file, with their defaults, and the variables that name its folders."""

import tomllib

import pytest

# `{folder}` stands for the test's own.
EVERY_KEY = """
memory = '{folder}/elsewhere'
watch = ['{folder}/card', '{folder}/sync']
zone = "Europe/Berlin"
quality = "fast"
explain = "http://localhost:11434/v1#llava"
host = "0.0.0.0"
port = 9000
cert = '{folder}/home.crt'
key = '{folder}/home.key'

[exclude]
places = ["bathroom"]
margin_s = 20
times = ["22:00-07:00"]
faces = true
"""

DEFAULTS = """
watch = []
quality = "balanced"
host = "127.0.0.1"

[exclude]
places = []
margin_s = 10
times = []
faces = false
"""
UNSET_BY_DEFAULT = {"zone", "explain", "port", "cert", "key"}


@pytest.fixture
def settings_file(tmp_path, monkeypatch):
    monkeypatch.setenv("EGOMEM_SETTINGS", str(tmp_path / "named.toml"))
    return tmp_path / "named.toml"


def flattened(text):
    values = tomllib.loads(text)
    exclude = values.pop("exclude")
    return values | {f"exclude.{key}": value for key, value in exclude.items()}


def test_every_key_is_still_read(run, settings_file, tmp_path, monkeypatch):
    monkeypatch.delenv("EGOMEM_MEMORY")
    text = EVERY_KEY.format(folder=tmp_path)
    settings_file.write_text(text)
    assert flattened(run("settings").stdout).items() >= flattened(text).items()


def test_the_defaults_remain(run):
    in_force = flattened(run("settings").stdout)
    assert in_force.items() >= flattened(DEFAULTS).items()
    assert not in_force.keys() & UNSET_BY_DEFAULT


def test_a_variable_names_the_memory_and_wins_over_the_file(run, settings_file, tmp_path, monkeypatch):
    settings_file.write_text("memory = 'elsewhere'")
    monkeypatch.setenv("EGOMEM_MEMORY", str(tmp_path / "named"))
    assert flattened(run("settings").stdout)["memory"] == str(tmp_path / "named")


def test_a_variable_names_the_folder_of_models(memory, tmp_path, monkeypatch):
    (tmp_path / "models").mkdir()
    (tmp_path / "models/weights").write_bytes(bytes(1234))
    monkeypatch.setenv("EGOMEM_MODELS", str(tmp_path / "models"))
    assert memory.health().models_bytes == 1234
