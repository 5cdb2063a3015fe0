"""The command that shows the settings."""

import json
import re
from dataclasses import asdict, replace
from typing import Any

from egomem.cli import options
from egomem.cli.console import say
from egomem.system.settings import load_settings, settings_path


def settings(memory: options.Folder = None) -> None:
    """Show where the settings file is, and the values in force."""
    loaded = load_settings()
    explain = loaded.explain and re.sub(r"//[^/]*@", "//***@", loaded.explain)  # a password
    in_force = replace(loaded, memory=options.open_memory(memory).path, explain=explain)
    say(f"# {settings_path()}{'' if settings_path().exists() else ' (not there yet)'}")
    values = asdict(in_force)
    values["exclude"]["times"] = loaded.exclude.written_times
    _show_table(values)


def _show_table(values: dict[str, Any]) -> None:
    for key, value in values.items():
        if isinstance(value, dict):
            say()
            say(f"[{key}]")
            _show_table(value)
        elif value is None:
            say(f"# {key} is not set")
        else:
            say(f"{key} = {json.dumps(value, default=str, ensure_ascii=False)}")
