import ipaddress
import ssl
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from egomem import InputError
from egomem.web.address import Address
from egomem.web.certificate import read_certificate
from tests.serving import browser_at, command, serving

PEM = serialization.Encoding.PEM


def write_certificate(stem, days=1, passphrase=None):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=egomem test")
    names = [
        *map(x509.DNSName, ["Home.example", "*.lan.example"]),
        x509.IPAddress(ipaddress.ip_address("127.0.0.1")),
    ]
    builder = x509.CertificateBuilder(
        name, name, key.public_key(), 1, now - timedelta(9), now + timedelta(days)
    )
    certificate = builder.add_extension(x509.SubjectAlternativeName(names), False).sign(key, hashes.SHA256())
    locked = serialization.BestAvailableEncryption(passphrase) if passphrase else serialization.NoEncryption()
    stem.with_suffix(".crt").write_bytes(certificate.public_bytes(PEM))
    stem.with_suffix(".key").write_bytes(key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, locked))
    return stem.with_suffix(".crt"), stem.with_suffix(".key")


def test_https_has_secure_cookies_and_answers_to_the_certificates_names_only(memory, tmp_path):
    cert, key = write_certificate(tmp_path / "home")
    trusting = ssl.create_default_context(cafile=cert)
    with serving(memory, certificate=read_certificate(cert, key)) as site:
        port, owner = site.address.port, browser_at(site.url, verify=trusting)
        phone = browser_at(command("pair").stdout.strip(), verify=trusting)
        assert site.url.startswith("https://127.0.0.1:")
        assert [each.secure for client in (owner, phone) for each in client.cookies.jar] == [True, True]
        for host, origin, status in (
            (f"127.0.0.1:{port}", "https", 200),
            (f"127.0.0.1:{port}", "http", 403),
            (f"home.example:{port}", "https", 200),
            (f"pi.lan.example:{port}", "https", 200),
            (f"a.pi.lan.example:{port}", "https", 403),
            (f"stranger.example:{port}", "https", 403),
            ("home.example", "https", 403),
        ):
            response = phone.get("/api/status", headers={"host": host, "origin": f"{origin}://{host}"})
            assert response.status_code == status, (host, origin)


@pytest.mark.parametrize(
    ("host", "names", "shown"),
    [
        ("0.0.0.0", ["*.lan.example", "localhost", "home.example"], "home.example"),
        ("192.0.2.7", ["home.example", "192.0.2.7"], "192.0.2.7"),
        ("127.0.0.1", ["home.example", "localhost"], "localhost"),
        ("::1", ["home.example"], "[::1]"),
    ],
)
def test_the_printed_address_has_a_name_that_the_certificate_covers(host, names, shown):
    assert Address(host, host, 8765, names).url() == f"https://{shown}:8765/"


def test_bad_files_are_explained(tmp_path):
    cert, key = write_certificate(tmp_path / "home")
    (tmp_path / "cut.key").write_bytes(key.read_bytes()[:80])
    for files, message in (
        ((cert, None), "both --cert and --key"),
        ((tmp_path / "none.crt", key), r"none\.crt: cannot read it"),
        ((cert, tmp_path), "cannot read it"),
        ((key, cert), r"home\.key: this is not a certificate"),
        ((cert, cert), r"home\.crt: this is not a key"),
        ((cert, tmp_path / "cut.key"), r"cut\.key: this key does not work"),
        ((cert, write_certificate(tmp_path / "other")[1]), r"other\.key: .*mismatch"),
        (write_certificate(tmp_path / "locked", passphrase=b"secret"), r"locked\.key: .*passphrase"),
    ):
        with pytest.raises(InputError, match=message):
            read_certificate(*files)


def test_one_file_may_hold_both_and_an_expired_one_is_a_problem(tmp_path):
    both = tmp_path / "both.pem"
    parts = reversed(write_certificate(tmp_path / "old", days=-1))
    both.write_text("".join(each.read_text() for each in parts), newline="\r\n")
    (problem,) = read_certificate(both, both).problems()
    assert "expired" in problem


def test_a_host_can_pair_over_http_after_https(memory, tmp_path):
    """A browser lets no page of HTTP replace a cookie that is `Secure`, so the two need other names."""
    cert, key = write_certificate(tmp_path / "home")
    with serving(memory, certificate=read_certificate(cert, key)):
        secure = browser_at(command("pair").stdout.strip(), verify=ssl.create_default_context(cafile=cert))
    with serving(memory):
        plain = browser_at(command("pair").stdout.strip())
        assert plain.get("/api/status").is_success and set(secure.cookies).isdisjoint(plain.cookies)
