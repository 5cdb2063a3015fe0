"""With a home of the test's own, and a PATH on which the only service managers are mocks."""

import codecs
import os
import platform
import plistlib
import re
import subprocess
import sys

import pytest

from egomem import InputError
from egomem.system.settings import settings_path
from tests.serving import command

MOCK = """#!/bin/sh
echo "${0##*/}" "$@" >> "$HOME/calls"
[ -z "$REFUSAL" ] || { echo "$REFUSAL" >&2; exit 1; }
"""
ODD_NAME = 'Zoë\'s "card" 100%h $HOME ; a\\b <&>'


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    for name in "systemctl", "launchctl":
        (mock := tmp_path / "bin" / name).write_text(MOCK)
        mock.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / ".config"))
    monkeypatch.setenv("EGOMEM_EXPLAIN_KEY", "a-secret")
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def unit(home):
    return home / ".config/systemd/user/egomem.service"


def calls(home):
    return (home / "calls").read_text().splitlines()


def words_of(unit, key):
    """As systemd reads them."""
    lines = "".join(line for line in unit.read_text().split("\n") if line.startswith(f"{key}="))
    assert "%" not in lines.replace("%%", "")
    quoted = re.findall(r'"([^"]*)"', lines.replace("%%", "%"))
    return [os.fsdecode(codecs.escape_decode(each.encode())[0]) for each in quoted]


def test_a_unit_is_written_started_and_removed(home, unit):
    folders = ODD_NAME, "two\nlines", os.fsdecode(b"caf\xe9")
    result = command("service", "install", *(f"--watch={each}" for each in folders), "--port", 9000)
    flags = [*(f"--watch={home / each}" for each in folders), "--port=9000"]
    assert words_of(unit, "ExecStart") == [
        f":{sys.executable}",
        "-P",
        "-m",
        "egomem",
        "serve",
        "--paired-only",
        *flags,
    ]
    assert {f"EGOMEM_SETTINGS={settings_path()}", f"EGOMEM_MEMORY={home}/memory"} <= {
        *words_of(unit, "Environment")
    }
    assert "a-secret" not in unit.read_text() and "is started" in result.stdout
    command("service", "uninstall")
    assert not unit.exists()
    verbs = (
        "daemon-reload",
        *(f"{each} egomem.service" for each in ("enable", "restart", "disable", "stop")),
    )
    assert calls(home) == [f"systemctl --user {each}" for each in verbs]
    assert "No service is installed" in command("service", "uninstall").stdout


def test_an_agent_is_written_replaced_and_removed(home, monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    file, domain = home / "Library/LaunchAgents/local.egomem.plist", f"gui/{os.getuid()}"
    assert "watches no folder" in command("service", "install").stderr
    command("--memory", ODD_NAME, "service", "install")
    agent = plistlib.loads(file.read_bytes())
    assert agent["ProgramArguments"][-3:] == ["serve", "--paired-only", f"--memory={home / ODD_NAME}"]
    assert agent["RunAtLoad"] and "a-secret" not in file.read_text()
    with pytest.raises(InputError, match="control character"):
        command("service", "install", "--watch", "bell\a")
    command("service", "uninstall")
    assert not file.exists()
    assert (
        calls(home)
        == [f"launchctl bootstrap {domain} {file}", f"launchctl bootout {domain}/local.egomem"] * 2
    )


def test_a_manager_that_refuses_or_is_missing_leaves_the_commands_to_the_user(home, unit, monkeypatch):
    monkeypatch.setenv("REFUSAL", "Failed to connect to bus")
    result = command("service", "install")
    assert "Failed to connect to bus" in result.stderr and "systemctl --user enable egomem" in result.stderr
    assert unit.exists() and "is started" not in result.stdout
    (home / "bin/systemctl").unlink()
    assert "systemctl --user stop egomem" in command("service", "uninstall").stderr
    assert not unit.exists()


def test_nothing_is_installed_that_could_not_run(home, unit, monkeypatch):
    with pytest.raises(InputError, match=r"none\.pem: cannot read"):
        command("service", "install", "--cert", "none.pem", "--key", "none.pem")
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    with pytest.raises(InputError, match="Linux or macOS"):
        command("service", "install")
    assert not unit.exists() and not (home / "calls").exists()


def test_launchd_is_given_time_to_end_the_old_job_and_the_user_hears_of_disk_access(home, monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    (home / "bin/launchctl").write_text(
        '#!/bin/sh\n[ -e "$HOME/ended" ] && exit\n: > "$HOME/ended"\n'
        'echo "Bootstrap failed: 5: Input/output error" >&2; exit 5\n'
    )
    result = command("service", "install")
    assert "is started" in result.stdout
    assert "Full Disk Access" in result.stderr and os.path.realpath(sys.executable) in result.stderr


def test_a_python_whose_path_has_an_apostrophe_is_started_through_a_shell(home, unit, monkeypatch):
    (python := home / "Zoë's python").write_text('#!/bin/sh\necho "$@"')
    python.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(python))
    command("service", "install")
    program, *arguments = words_of(unit, "ExecStart")
    assert program == ":/bin/sh"
    assert (
        subprocess.check_output([program[1:], *arguments], text=True) == "-P -m egomem serve --paired-only\n"
    )


def test_on_windows_the_advice_names_the_limit_of_three_days(monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    with pytest.raises(InputError, match="after 3 days"):
        command("service", "install")
