"""Have the system run `egomem serve` from login on: as a systemd user unit, or as a launchd agent."""

import os
import platform
import plistlib
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_config_path

from egomem.errors import InputError, first_line
from egomem.system.access import full_disk_access
from egomem.system.settings import settings_path

RESTART_AFTER_S = 30
PATIENCE_S = 60
STARTS, START_AGAIN_S = 60, 0.5  # launchd kills a job that has not ended after 20 s
_UNIT, _LABEL = "egomem.service", "local.egomem"
# A service does not inherit the shell's variables. These name folders, and none holds a secret.
_FOLDER_VARIABLES = "EGOMEM_MEMORY", "EGOMEM_MODELS", "HF_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"

Command = list[str]


@dataclass(frozen=True)
class Manager:
    """What differs between systemd and launchd."""

    file: Path
    contents: Callable[[Command, dict[str, str]], bytes]
    start: list[Command]
    stop: list[Command]
    log: str  # the command that shows it
    advice: str = ""


@dataclass(frozen=True)
class Refusal:
    cause: str
    commands: list[str]  # that are left for the user to run


def system_manager() -> Manager:
    if platform.system() == "Linux":
        systemctl = ["systemctl", "--user"]
        return Manager(
            user_config_path("systemd") / "user" / _UNIT,
            _unit,
            start=[
                [*systemctl, "daemon-reload"],
                [*systemctl, "enable", _UNIT],
                [*systemctl, "restart", _UNIT],
            ],
            stop=[[*systemctl, "disable", _UNIT], [*systemctl, "stop", _UNIT]],
            log=f"journalctl --user -u {_UNIT}",
        )
    if platform.system() == "Darwin":
        file, domain = Path.home() / "Library/LaunchAgents" / f"{_LABEL}.plist", f"gui/{os.getuid()}"
        return Manager(
            file,
            _agent,
            start=[["launchctl", "bootstrap", domain, str(file)]],
            stop=[["launchctl", "bootout", f"{domain}/{_LABEL}"]],
            log=shlex.join(["tail", str(_agent_log())]),
            advice=f"macOS lets a service read no card and no private folder by itself. {full_disk_access()}",
        )
    raise InputError(
        "A service needs Linux or macOS. On Windows, have the Task Scheduler run `egomem serve "
        "--paired-only` at login, and clear its setting that stops a task after 3 days."
    )


def install(manager: Manager, options: Sequence[str]) -> Refusal | None:
    """Write the file and start the service, in place of an earlier one. `options` are those of `serve`."""
    # -P keeps a folder named egomem in the user's home from being taken for the program.
    command = [sys.executable, "-P", "-m", "egomem", "serve", "--paired-only", *options]
    folders = {name: Path(os.environ[name]) for name in _FOLDER_VARIABLES if os.environ.get(name)}
    folders["EGOMEM_SETTINGS"] = settings_path()
    variables = {name: str(path.expanduser().absolute()) for name, path in folders.items()}
    contents = manager.contents(command, variables)
    try:
        if manager.file.exists():
            _run(manager.stop)  # which fails if it was not running
        manager.file.parent.mkdir(parents=True, exist_ok=True)
        manager.file.write_bytes(contents)
    except OSError as error:
        raise InputError(f"{manager.file}: cannot write it ({error.strerror}). Check its folder.") from error
    # launchd refuses a job, with error 5, until the one that it replaces has ended.
    for _ in range(STARTS):
        if (refusal := _run(manager.start)) is None or "failed: 5" not in refusal.cause:
            break
        time.sleep(START_AGAIN_S)
    return refusal


def uninstall(manager: Manager) -> Refusal | None:
    refusal = _run(manager.stop)
    try:
        manager.file.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{manager.file}: cannot remove it ({error.strerror}). Check its folder.") from error
    return refusal


def _run(commands: list[Command]) -> Refusal | None:
    for number, command in enumerate(commands):
        try:
            subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE_S, check=True
            )
        except (OSError, subprocess.SubprocessError) as error:
            said = (getattr(error, "stderr", None) or b"").decode(errors="replace").strip()
            cause = said.partition("\n")[0] or first_line(error)
            return Refusal(cause, [shlex.join(each) for each in commands[number:]])
    return None


def _unit(command: Command, variables: dict[str, str]) -> bytes:
    # systemd takes any argument, but no program whose path has a quote or a backslash.
    is_plain = re.fullmatch(r"[^'\"\\\x00-\x1f\x7f]*", command[0])
    program, *arguments = command if is_plain else ["/bin/sh", "-c", 'exec "$0" "$@"', *command]
    words = [f":{program}", *arguments]  # the colon keeps systemd from expanding $NAME
    lines = [
        "[Unit]",
        "Description=egomem, the memory of your camera",
        "",
        "[Service]",
        f"ExecStart={' '.join(map(_quoted, words))}",
        *(f"Environment={_quoted(f'{name}={value}')}" for name, value in variables.items()),
        "Restart=on-failure",
        f"RestartSec={RESTART_AFTER_S}",
        "",
        "[Install]",
        "WantedBy=default.target",
    ]
    return "".join(f"{line}\n" for line in lines).encode()


def _quoted(word: str) -> str:
    """As systemd reads a word: in quotes, with C's escapes, and with % doubled."""
    letters = (each if each.isprintable() and each not in '"\\' else _escaped(each) for each in word)
    return '"' + "".join(letters).replace("%", "%%") + '"'


def _escaped(letter: str) -> str:
    return "".join(f"\\x{byte:02x}" for byte in os.fsencode(letter))


def _agent(command: Command, variables: dict[str, str]) -> bytes:
    agent = {
        "Label": _LABEL,
        "ProgramArguments": command,
        "EnvironmentVariables": variables,
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "ThrottleInterval": RESTART_AFTER_S,
        "ProcessType": "Interactive",  # or launchd throttles the answers
        "StandardOutPath": str(_agent_log()),
        "StandardErrorPath": str(_agent_log()),
    }
    with suppress(ValueError):
        return plistlib.dumps(agent)
    raise InputError(
        f"launchd takes no control character in a path. Rename it: {[*command, *variables.values()]}"
    )


def _agent_log() -> Path:
    return Path.home() / "Library/Logs/egomem.log"
