"""The command that shows the settings."""

import re
from dataclasses import asdict, replace
from datetime import time
from pathlib import Path
from typing import Any

from egomem.cli import options
from egomem.cli.console import say
from egomem.lazy import lazy_import
from egomem.settings import load_settings, settings_path

tomlkit = lazy_import("tomlkit")


def settings(memory: options.Folder = None) -> None:
    """Show where the settings file is, and the values in force."""
    loaded = load_settings()
    explain = loaded.explain and re.sub(r"//[^/]*@", "//***@", loaded.explain)  # a password
    in_force = replace(loaded, memory=options.open_memory(memory).path, explain=explain)
    say(f"# {settings_path()}{'' if settings_path().exists() else ' (not there yet)'}")
    _show_table(asdict(in_force))


def _show_table(values: dict[str, Any]) -> None:
    for key, value in values.items():
        if isinstance(value, dict):
            say(f"\n[{key}]")
            _show_table(value)
        elif value is None:
            say(f"# {key} is not set")
        else:
            say(f"{key} = {tomlkit.item(_as_written(value)).as_string()}")


def _as_written(value: Any) -> Any:
    match value:
        case (time() as first, time() as last):
            return f"{first:%H:%M}-{last:%H:%M}"
        case tuple():
            return list(map(_as_written, value))
        case Path():
            return str(value)
    return value
