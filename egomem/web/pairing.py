"""The devices that may open a memory's page. A code that works once becomes a device's lasting secret.

The list is a file in the config folder, with hashes only. The server reads it for each request, so that a
change from another process holds at once.
"""

import hashlib
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import chain, count
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import AwareDatetime, TypeAdapter, ValidationError

from egomem.errors import InputError
from egomem.system.files import write_durably
from egomem.system.settings import settings_path

CODE_MINUTES = 10
MAX_NAME_CHARS = 100
_CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # none looks like another; twelve of them are 59 bits


@dataclass(frozen=True)
class Device:
    name: str
    read_only: bool
    digest: str  # of its code, and once it is paired of its secret
    since: AwareDatetime  # when that was made
    is_paired: bool = False

    def to_dict(self) -> dict[str, Any]:
        paired = self.since.isoformat(timespec="seconds") if self.is_paired else None
        return {"name": self.name, "read_only": self.read_only, "paired": paired}


_LIST = TypeAdapter(list[Device])


class Devices:
    def __init__(self, memory_folder: Path) -> None:
        self.key = hashlib.sha256(os.fsencode(memory_folder.resolve())).hexdigest()[:16]
        self.folder = settings_path().parent / "pairing" / self.key
        self._file = self.folder / "devices.json"

    def listed(self) -> list[Device]:
        """The paired ones, and those whose code still works."""
        try:
            devices = _LIST.validate_json(self._file.read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            raise InputError(
                f"{self._file}: cannot read the paired devices ({error.strerror}). Check its permissions."
            ) from error
        except ValidationError as error:
            raise InputError(
                f"{self._file}: the list of paired devices is damaged. Delete it, and pair them again."
            ) from error
        oldest = datetime.now(UTC) - timedelta(minutes=CODE_MINUTES)
        return [each for each in devices if each.is_paired or each.since > oldest]

    def invite(self, name: str | None = None, *, read_only: bool = False) -> tuple[str, str]:
        """The device's name and its code. An earlier code for that name stops working."""
        if name is not None and not (name.strip() and name.isprintable() and len(name) <= MAX_NAME_CHARS):
            raise InputError(
                f"A device's name is one line of 1 to {MAX_NAME_CHARS} characters. Give another."
            )
        code = "-".join("".join(secrets.choice(_CODE_LETTERS) for _ in range(4)) for _ in range(3))
        with self._changing() as devices:
            name = name.strip() if name else _free_name(devices)
            if earlier := _named(devices, name):
                if earlier.is_paired:
                    raise InputError(
                        f'"{earlier.name}" is paired already. Give another name, or first run: egomem unpair'
                    )
                devices.remove(earlier)
            devices.append(Device(name, read_only, _digest(_plain(code)), datetime.now(UTC)))
        return name, code

    def is_invited(self, code: str) -> bool:
        return _holding(self.listed(), _plain(code), is_paired=False) is not None

    def pair(self, code: str) -> str | None:
        """The new device's secret, if the code works."""
        if not self.is_invited(code):  # so that a wrong code writes nothing
            return None
        secret = secrets.token_urlsafe(32)
        with self._changing() as devices:
            if not (invited := _holding(devices, _plain(code), is_paired=False)):
                return None
            devices.remove(invited)
            devices.append(replace(invited, digest=_digest(secret), since=datetime.now(UTC), is_paired=True))
        return secret

    def with_secret(self, secret: str) -> Device | None:
        return _holding(self.listed(), secret, is_paired=True)

    def unpair(self, name: str) -> Device:
        with self._changing() as devices:
            if not (device := _named(devices, name.strip())):
                raise InputError(f'No device is called "{name}". To list them: egomem devices')
            devices.remove(device)
        return device

    def make_folder(self) -> None:
        for folder in self.folder.parents[1], self.folder.parent, self.folder:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    @contextmanager
    def _changing(self) -> Iterator[list[Device]]:
        try:
            self.make_folder()
            with FileLock(self._file.with_suffix(".lock")):
                yield (devices := self.listed())
                write_durably(self._file, _LIST.dump_json(devices, indent=2))
        except OSError as error:
            raise InputError(
                f"{self._file}: cannot write the paired devices ({error.strerror}). Check its folder and "
                "its disk. Deleting the file unpairs them all."
            ) from error


def _plain(code: str) -> str:
    """However it was typed, or from the whole address that it was in."""
    return "".join(filter(str.isalnum, code.rpartition("=")[2])).upper()


def _digest(secret: str) -> str:
    """The secrets are random, and a code is short-lived, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _holding(devices: list[Device], secret: str, *, is_paired: bool) -> Device | None:
    digest = _digest(secret)
    return next((each for each in devices if (each.digest, each.is_paired) == (digest, is_paired)), None)


def _named(devices: list[Device], name: str) -> Device | None:
    return next((each for each in devices if each.name.casefold() == name.casefold()), None)


def _free_name(devices: list[Device]) -> str:
    names = chain(["phone"], (f"phone-{number}" for number in count(2)))
    return next(name for name in names if not _named(devices, name))
