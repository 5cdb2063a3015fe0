"""The user's own certificate for HTTPS, checked before the server starts."""

import ssl
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NoReturn

from cryptography import x509

from egomem.errors import InputError

MAX_BYTES = 10**6


@dataclass(frozen=True)
class Certificate:
    file: Path
    key: Path
    names: list[str]  # host names, wildcards and addresses
    expires: datetime

    def problems(self) -> list[str]:
        """An expired one is no error, since that would stop a service from ingesting too."""
        if self.expires > datetime.now(UTC):
            return []
        return [f"{self.file}: the certificate expired on {self.expires:%Y-%m-%d}. Renew it, and restart."]


def read_certificate(file: Path | None, key: Path | None) -> Certificate | None:
    if file is None and key is None:
        return None
    if file is None or key is None:
        raise InputError("HTTPS needs both --cert and --key. If one file holds both, give it twice.")
    file, key = file.expanduser(), key.expanduser()
    try:
        first = x509.load_pem_x509_certificates(_contents(file))[0]
        names = _names(first)
    except ValueError as error:
        raise InputError(
            f"{file}: this is not a certificate in PEM format. Give the file with BEGIN CERTIFICATE in it."
        ) from error
    _check_key(file, key)
    return Certificate(file, key, names, first.not_valid_after_utc)


def _contents(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES)
    except OSError as error:
        raise InputError(
            f"{path}: cannot read it ({error.strerror}). Check its name and its permissions."
        ) from error


def _names(certificate: x509.Certificate) -> list[str]:
    try:
        listed = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    except x509.ExtensionNotFound:
        common = certificate.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)
        return [str(each.value).lower() for each in common if " " not in str(each.value)]
    names = *listed.get_values_for_type(x509.DNSName), *listed.get_values_for_type(x509.IPAddress)
    return [str(each).lower() for each in names]


def _check_key(file: Path, key: Path) -> None:
    def refuse_passphrase() -> NoReturn:
        raise InputError(
            f"{key}: the key has a passphrase. Give a copy without one: openssl pkey -in KEY -out COPY"
        )

    if b"PRIVATE KEY" not in _contents(key):
        raise InputError(f"{key}: this is not a key in PEM format. Give the file with PRIVATE KEY in it.")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(file, key, refuse_passphrase)
    except ssl.SSLError as error:
        cause = (error.reason or "damaged").replace("_", " ").lower()
        raise InputError(
            f"{key}: this key does not work with {file} ({cause}). Give the two that were made together."
        ) from error
