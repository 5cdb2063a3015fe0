"""Where a server listens, the address that leads there, and how another process learns it."""

import ipaddress
import json
import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass

import ifaddr
from filelock import FileLock, Timeout

from egomem.errors import InputError
from egomem.web.pairing import Devices

USUAL_PORT = 8765
_OWN_NAMES = "localhost", "127.0.0.1", "::1"


@dataclass(frozen=True)
class Address:
    host: str  # as the user gave it
    bound: str  # as the socket has it
    port: int
    certified: list[str] | None = None  # with HTTPS, the certificate's names

    @property
    def scheme(self) -> str:
        return "http" if self.certified is None else "https"

    @property
    def is_public(self) -> bool:
        return not ipaddress.ip_address(self.bound).is_loopback

    def url(self, secret: str | None = None) -> str:
        name = self._shown_name()
        query = f"?token={secret}" if secret else ""
        return f"{self.scheme}://{f'[{name}]' if ':' in name else name}:{self.port}/{query}"

    def answers_to(self, name: str) -> bool:
        return name in ("localhost", self.host.lower()) or self._is_certified(name)

    def _is_certified(self, name: str) -> bool:
        wildcard = f"*.{name.partition('.')[2]}"
        return any(each in (name, wildcard) for each in self.certified or ())

    def _shown_name(self) -> str:
        """A browser warns of any name that is not in the certificate."""
        name = _own_address() if ipaddress.ip_address(self.bound).is_unspecified else self.host
        if self._is_certified(name.lower()):
            return name
        exact = (each for each in self.certified or () if "*" not in each)
        return next((each for each in exact if (each in _OWN_NAMES) != self.is_public), name)


def listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if port is None:
        with suppress(OSError, TypeError):
            return socket.create_server((host, USUAL_PORT), family=family)
    try:
        return socket.create_server((host, port or 0), family=family)
    except (OSError, TypeError) as error:  # the second for a name that cannot be one
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port or 0} ({cause}). Give another --port or --host."
        ) from error


@contextmanager
def announced(address: Address, devices: Devices) -> Iterator[None]:
    """The note counts while it is locked. The system releases the lock of a process that is killed."""
    note = devices.folder / f"server-{os.getpid()}-{address.port}.json"
    with ExitStack() as serving:
        with suppress(OSError):  # the page works without a config folder, and `pair` says what is wrong
            devices.make_folder()
            serving.enter_context(FileLock(note.with_suffix(".lock")))
            note.write_text(json.dumps(asdict(address)), encoding="utf-8")
        running(devices)  # which clears away the notes of earlier servers
        yield


def running(devices: Devices) -> list[Address]:
    """The servers of a memory, with those that a phone can reach first."""
    found = []
    for note in sorted(devices.folder.glob("server-*.json")):
        with suppress(OSError, ValueError, TypeError):  # a server is starting or ending just now
            try:
                with FileLock(note.with_suffix(".lock"), timeout=0):
                    note.unlink()
                note.with_suffix(".lock").unlink()
            except Timeout:
                found.append(Address(**json.loads(note.read_bytes())))
    return sorted(found, key=lambda each: not each.is_public)


def _own_address() -> str:
    """This computer's address on its network."""
    found = (each.ip for adapter in ifaddr.get_adapters() for each in adapter.ips)
    usable = [each for each in found if isinstance(each, str) and not each.startswith(("127.", "169.254."))]
    # Home networks use the first range, and containers' bridges the last.
    usable.sort(key=lambda each: (not each.startswith("192.168."), each.startswith("172.")))
    return usable[0] if usable else "127.0.0.1"
