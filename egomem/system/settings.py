"""The user's settings, in one TOML file. docs/reference.md describes it. Flags and arguments win over it."""

import json
import os
import re
import tomllib
from dataclasses import dataclass, field
from datetime import time
from pathlib import Path
from typing import Any

from platformdirs import user_config_path

from egomem.errors import InputError
from egomem.system.files import write_durably
from egomem.system.lazy import lazy_import

tomlkit = lazy_import("tomlkit")

MAX_BYTES = 10**6
MAX_MARGIN_S = 60
MAX_PORT = 65535
_TEXT, _TEXTS = "text in quotes", "a list of texts"
_KINDS: dict[str, Any] = {
    **dict.fromkeys(["memory", "zone", "quality", "explain", "host", "cert", "key"], _TEXT),
    "port": "a whole number",
    "watch": _TEXTS,
    "exclude": {"places": _TEXTS, "times": _TEXTS, "margin_s": "a whole number", "faces": "true or false"},
}
_TYPES: dict[str, Any] = {_TEXT: str, _TEXTS: list, "a whole number": int, "true or false": bool}


@dataclass(frozen=True)
class Exclusions:
    """What an ingest does not store."""

    places: tuple[str, ...] = ()
    margin_s: int = 10  # before and after a stay in one of those
    times: tuple[tuple[time, time], ...] = ()  # of each day
    faces: bool = False  # which are blurred

    @property
    def written_times(self) -> list[str]:
        return [f"{first:%H:%M}-{last:%H:%M}" for first, last in self.times]


@dataclass(frozen=True)
class Settings:
    memory: Path | None = None
    watch: tuple[Path, ...] = ()
    zone: str | None = None
    quality: str = "balanced"
    explain: str | None = None
    host: str = "127.0.0.1"
    port: int | None = None
    cert: Path | None = None
    key: Path | None = None
    exclude: Exclusions = field(default_factory=Exclusions)


def settings_path() -> Path:
    usual = user_config_path("egomem", appauthor=False) / "settings.toml"
    return Path(os.environ.get("EGOMEM_SETTINGS") or usual).expanduser().absolute()


def load_settings() -> Settings:
    """A mistake is an error, since a misspelt exclusion would otherwise store what it should keep out."""
    return _parsed(_text())


def change_settings(table: str | None = None, **values: Any) -> Settings:
    """Set keys of the file, or of one of its tables, and keep the user's comments. None removes a key."""
    load_settings()
    document = tomlkit.parse(_text())
    target = document.setdefault(table, tomlkit.table()) if table else document
    for key, value in values.items():
        if value is None:
            target.pop(key, None)
        else:
            target[key] = value
    settings, path = _parsed(tomlkit.dumps(document)), settings_path().resolve()
    try:
        write_durably(path, tomlkit.dumps(document).encode())
    except OSError as error:
        raise InputError(
            f"{path}: cannot write the settings ({error.strerror}). Check its folder."
        ) from error
    return settings


def _text() -> str:
    try:
        with settings_path().open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise _mistake(f"cannot read it ({error.strerror})") from error
    if len(data) > MAX_BYTES:
        raise _mistake("it is over the limit of 1 MB")
    try:  # so short a file gives too little to guess a code page by, and TOML allows none
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise _mistake("it is not Unicode text, so save it as UTF-8") from error


def _parsed(text: str) -> Settings:
    try:
        values = _checked(tomllib.loads(text), _KINDS)
    except (ValueError, RecursionError) as error:
        hint = ". A Windows path needs single quotes" if "\\" in text else ""
        raise _mistake(f"{error}{hint}") from error
    exclude = values.pop("exclude", {})
    exclude["times"] = tuple(map(_hours, exclude.get("times", ())))
    if not 0 <= exclude.get("margin_s", 0) <= MAX_MARGIN_S:
        raise _mistake(f"margin_s must be from 0 to {MAX_MARGIN_S}")
    if not 0 <= values.get("port", 0) <= MAX_PORT:
        raise _mistake(f"port must be from 0 to {MAX_PORT}")
    if values.get("host") == "":
        raise _mistake("host is empty, which would open the page to the network")
    for key in values.keys() & {"memory", "cert", "key"}:
        values[key] = _path(values[key])
    values["watch"] = tuple(map(_path, values.get("watch", ())))
    return Settings(**values, exclude=Exclusions(**exclude))


def _checked(values: dict[str, Any], kinds: dict[str, Any]) -> dict[str, Any]:
    checked: dict[str, Any] = {}
    for key, value in values.items():
        if (kind := kinds.get(key)) is None:
            raise _mistake(f"there is no setting {key!r} there, only {', '.join(kinds)}")
        if isinstance(kind, dict):
            if not isinstance(value, dict):
                raise _mistake(f"{key} must be a table, under the heading [{key}]")
            checked[key] = _checked(value, kind)
            continue
        value = [value] if kind == _TEXTS and isinstance(value, str) else value
        has_only_texts = not isinstance(value, list) or all(isinstance(each, str) for each in value)
        if type(value) is not _TYPES[kind] or not has_only_texts:
            raise _mistake(f"{key} must be {kind}")
        checked[key] = tuple(value) if kind == _TEXTS else value
    return checked


def _hours(text: str) -> tuple[time, time]:
    clock = r"\s*([01]?\d|2[0-3]|24(?![:.](?!00)))(?:[:.]([0-5]\d))?\s*"
    if not (found := re.fullmatch(rf"{clock}(?:-|\N{{EN DASH}}|to){clock}", text)):
        raise _mistake(f"{text!r} is not a time of day from and to, such as '22:00-07:00'")
    first_hour, first_minute, last_hour, last_minute = (int(each or 0) for each in found.groups())
    return time(first_hour % 24, first_minute), time(last_hour % 24, last_minute)


def _path(text: str) -> Path:
    if not text.strip() or re.search(r"[\x00-\x1f]", text):  # as "D:\new" has, once it is read
        raise _mistake(f"{text!r} is not a path. A Windows path needs single quotes")
    return settings_path().parent / os.path.expanduser(text)  # noqa: PTH111, which raises for an unknown user


def _mistake(cause: str) -> InputError:
    return InputError(f"{settings_path()}: {cause}. Correct the settings in that file.")
