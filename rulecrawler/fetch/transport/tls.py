"""TLS contexts, the trusted certificate authorities, and the check of the host name."""

import os
import ssl
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from OpenSSL import SSL
from service_identity import CertificateError, VerificationError
from service_identity.cryptography import verify_certificate_hostname, verify_certificate_ip_address
from twisted.internet.abstract import isIPAddress, isIPv6Address
from twisted.python.failure import Failure

from rulecrawler.fetch.transport.internals import SYSTEM_BUNDLES, ClientTLSOptions


@cache
def trusted_roots() -> tuple[str | None, str | None]:
    """A file of certificates and a folder of them, of which one at least is there."""
    files, folders = [os.environ.get("SSL_CERT_FILE")], [os.environ.get("SSL_CERT_DIR")]
    if not any(files + folders):
        pythons = ssl.get_default_verify_paths()
        files, folders = [*SYSTEM_BUNDLES, pythons.cafile], [pythons.capath]
    file = next((name for name in files if name and Path(name).is_file() and Path(name).stat().st_size), None)
    folder = next((name for name in folders if name and _holds_certificates(name)), None)
    if file or folder:
        return file, folder
    import certifi

    return certifi.where(), None


def _holds_certificates(folders: str) -> bool:
    """OpenSSL finds a certificate by its hash, as in `5ad8a5d6.0`."""
    return any(any(Path(folder).glob("*.0")) for folder in folders.split(os.pathsep))


class TlsClient(ClientTLSOptions):
    """Twisted's own check lets a certificate with no names pass for any host, and logs a traceback."""

    def __init__(self, context: SSL.Context, host: str, verify: bool) -> None:
        self._context, self._host, self._verify = context, host.strip("[]").rstrip("."), verify

    def clientConnectionForTLS(self, tlsProtocol: Any) -> SSL.Connection:
        connection = SSL.Connection(self._context)
        is_address = isIPAddress(self._host) or isIPv6Address(self._host)
        if not is_address:
            connection.set_tlsext_host_name(self._host.encode("ascii"))
        if self._verify:
            check_name = verify_certificate_ip_address if is_address else verify_certificate_hostname
            connection.set_verify(SSL.VERIFY_PEER, self._checker(check_name, tlsProtocol))
        return connection

    def _checker(self, check_name: Callable[[Any, str], None], protocol: Any) -> Callable[..., bool]:
        waiting = [protocol]  # emptied after the check, so that the connection doesn't keep its protocol alive

        def check(_connection: SSL.Connection, certificate: Any, _error: int, depth: int, is_trusted: int) -> bool:
            if depth or not is_trusted:
                return bool(is_trusted)
            protocols, waiting[:] = list(waiting), []
            try:
                check_name(certificate.to_cryptography(), self._host)
            except (CertificateError, VerificationError):
                for one in protocols:
                    one.failVerification(Failure())
                return False
            return True

        return check
