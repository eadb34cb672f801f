"""The TLS of a connection: one context for all connections on the same terms, and the check of the host's name."""

from collections.abc import Callable
from typing import Any

from OpenSSL import SSL
from service_identity import CertificateError, VerificationError
from service_identity.cryptography import verify_certificate_hostname, verify_certificate_ip_address
from twisted.internet.abstract import isIPAddress, isIPv6Address
from twisted.python.failure import Failure

from rulecrawler.fetch.transport.internals import ClientTLSOptions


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
