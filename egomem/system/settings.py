"""The user's settings, in one TOML file. docs/reference.md describes it. Flags and arguments win over it."""

import json
import os
import re
import tomllib
from dataclasses import dataclass, field
from datetime import time
from pathlib import Path
from typing import Annotated, Any

from platformdirs import user_config_path
from pydantic import BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError, with_config

from egomem.errors import InputError
from egomem.system.files import write_durably
from egomem.system.lazy import lazy_import

tomlkit = lazy_import("tomlkit")

MAX_BYTES = 10**6
MAX_MARGIN_S = 60
MAX_PORT = 65535
_CLOCK = r"\s*([01]?\d|2[0-3]|24(?![:.](?!00)))(?:[:.]([0-5]\d))?\s*"


def _hours(text: object) -> tuple[time, time]:
    if not (found := re.fullmatch(rf"{_CLOCK}(?:-|\N{{EN DASH}}|to){_CLOCK}", str(text))):
        raise ValueError(f"{text!r} is not a time of day from and to, such as '22:00-07:00'")
    first_hour, first_minute, last_hour, last_minute = (int(each or 0) for each in found.groups())
    return time(first_hour % 24, first_minute), time(last_hour % 24, last_minute)


def _path(text: object) -> Path:
    if not isinstance(text, str) or re.search(r"^\s*$|[\x00-\x1f]", text):  # as "D:\new" has, once it is read
        raise ValueError(f"{text!r} is not a path. A Windows path needs single quotes")
    return settings_path().parent / os.path.expanduser(text)  # noqa: PTH111, which raises for an unknown user


_Path = Annotated[Path, BeforeValidator(_path)]
_Hours = Annotated[tuple[time, time], BeforeValidator(_hours)]
_ONE_OR_MORE = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class Exclusions:
    """What an ingest does not store."""

    places: Annotated[tuple[str, ...], _ONE_OR_MORE] = ()
    margin_s: Annotated[int, Field(strict=True, ge=0, le=MAX_MARGIN_S)] = 10  # before and after a stay there
    times: Annotated[tuple[_Hours, ...], _ONE_OR_MORE] = ()  # of each day
    faces: Annotated[bool, Field(strict=True)] = False  # which are blurred

    @property
    def written_times(self) -> list[str]:
        return [f"{first:%H:%M}-{last:%H:%M}" for first, last in self.times]


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class Settings:
    memory: _Path | None = None
    watch: Annotated[tuple[_Path, ...], _ONE_OR_MORE] = ()
    zone: str | None = None
    quality: str = "balanced"
    explain: str | None = None
    host: Annotated[str, Field(min_length=1)] = "127.0.0.1"  # an empty one would open the page to the network
    port: Annotated[int, Field(strict=True, ge=0, le=MAX_PORT)] | None = None
    cert: _Path | None = None
    key: _Path | None = None
    exclude: Exclusions = field(default_factory=Exclusions)


_SETTINGS = TypeAdapter(Settings)


def settings_path() -> Path:
    usual = user_config_path("egomem", appauthor=False) / "settings.toml"
    return Path(os.environ.get("EGOMEM_SETTINGS") or usual).expanduser().absolute()


def load_settings() -> Settings:
    """A mistake is an error, since a misspelt exclusion would otherwise store what it should keep out."""
    text = _text()
    try:
        return _SETTINGS.validate_python(tomllib.loads(text))
    except ValidationError as error:
        raise _mistake(_cause(error)) from error
    except (ValueError, RecursionError) as error:
        hint = ". A Windows path needs single quotes" if "\\" in text else ""
        raise _mistake(f"{error}{hint}") from error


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
    path = settings_path().resolve()
    try:
        settings = _SETTINGS.validate_python(document.unwrap())
        write_durably(path, tomlkit.dumps(document).encode())
    except ValidationError as error:
        raise InputError(f"{_cause(error)}. No setting was changed.") from error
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


def _cause(error: ValidationError) -> str:
    first = error.errors()[0]
    key = ".".join(part for part in first["loc"] if isinstance(part, str))
    if first["type"] == "unexpected_keyword_argument":
        return f"there is no setting {key!r}"
    return f"{key}: {first['msg'].removeprefix('Value error, ')}"


def _mistake(cause: str) -> InputError:
    return InputError(f"{settings_path()}: {cause}. Correct the settings in that file.")
