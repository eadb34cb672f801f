"""TLS contexts and the trusted certificate authorities."""

import os
import ssl
from functools import cache
from pathlib import Path

from scrapy.settings import BaseSettings

from rulecrawler.fetch.transport.internals import context_by_settings

_SYSTEM_BUNDLES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem")
_LEGACY_SERVER_CONNECT = 0x4  # `ssl` names it from Python 3.12 on


def tls_context(settings: BaseSettings, verify: bool) -> ssl.SSLContext:
    """Accepts the old servers that browsers accept. Making one takes far longer than a handshake, so keep it."""
    context = context_by_settings(settings)
    context.options |= _LEGACY_SERVER_CONNECT
    if settings["DOWNLOADER_CLIENT_TLS_CIPHERS"] in (None, "DEFAULT"):
        context.set_ciphers("DEFAULT:!kDHE")  # old servers prefer these, with keys too short for OpenSSL
    if verify:
        context.check_hostname, context.hostname_checks_common_name = True, False
        context.load_verify_locations(*trusted_roots())
    return context


@cache
def trusted_roots() -> tuple[str | None, str | None]:
    """A file of certificates and a folder of them, of which one at least is there."""
    files, folders = [os.environ.get("SSL_CERT_FILE")], [os.environ.get("SSL_CERT_DIR")]
    if not any(files + folders):
        pythons = ssl.get_default_verify_paths()
        files, folders = [*_SYSTEM_BUNDLES, pythons.cafile], [pythons.capath]
    file = next((name for name in files if name and Path(name).is_file() and Path(name).stat().st_size), None)
    folder = next((name for name in folders if name and _holds_certificates(name)), None)
    if file or folder:
        return file, folder
    import certifi

    return certifi.where(), None


def _holds_certificates(folders: str) -> bool:
    """OpenSSL finds a certificate by its hash, as in `5ad8a5d6.0`."""
    return any(any(Path(folder).glob("*.0")) for folder in folders.split(os.pathsep))
