"""The certificate authorities that are trusted: the environment's, else the system's, else certifi's."""

import os
import ssl
from functools import cache
from pathlib import Path

from rulecrawler.fetch.transport.internals import SYSTEM_BUNDLES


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
