"""Why a download failed, in a user's words."""

import ssl
import zlib
from http import HTTPStatus

from scrapy import exceptions
from scrapy.settings import BaseSettings

from rulecrawler.core.causes import Cause
from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.page import Page
from rulecrawler.core.text.display import one_line
from rulecrawler.extract.page_kind import signature_of
from rulecrawler.fetch.transport.internals import is_decompression_bomb

_CAUSES = {401: Cause.LOGIN_PAGE, 404: Cause.GONE, 410: Cause.GONE}
_TLS_ENDS = (ssl.SSLEOFError, ssl.SSLSyscallError, ssl.SSLZeroReturnError)
_NAME_MISMATCHES = (62, 64)  # OpenSSL's codes, for a host name and an IP address


class HttpError(RunFailure):
    def __init__(self, page: Page) -> None:
        wait = page.headers.get("retry-after")
        detail = f" (Retry-After: {one_line(wait, 40)})" if wait else ""
        phrase = next((f" {known.phrase}" for known in HTTPStatus if known == page.status), "")
        message = f"HTTP error {page.status}{phrase}{detail} from {one_line(page.url, 200)}"
        asks_password = page.status == HTTPStatus.FORBIDDEN and signature_of(page).asks_password
        super().__init__(Status.FETCH_FAILED, message, Cause.LOGIN_PAGE if asks_password else _CAUSES.get(page.status))
        self.page = page


class Unreachable(RunFailure):
    """The host gave no answer."""

    def __init__(self, message: str, worth_retrying: bool = False) -> None:
        super().__init__(Status.FETCH_FAILED, message)
        self.worth_retrying = worth_retrying


class NotTried(Unreachable):
    """The host has failed too often in this crawl."""


class BrokenOff(RunFailure):
    """The host answered, but not to the end."""


class PutOff(RunFailure):
    """The host asked us to wait for longer than a crawl does."""


def explain(error: Exception, host: str, settings: BaseSettings, answered: bool) -> RunFailure:
    """`answered`: the response's headers had arrived."""
    if isinstance(error, RunFailure):
        return error
    if isinstance(error, exceptions.DownloadCancelledError) or is_decompression_bomb(error):
        return too_large(settings)
    if isinstance(error, exceptions.IgnoreRequest):
        return RunFailure(Status.BLOCKED, f"a downloader middleware refused the request: {one_line(error, 200)}")
    if isinstance(error, exceptions.DownloadTimeoutError):
        message = f"download time-out: {host} took over {settings.getfloat('DOWNLOAD_TIMEOUT'):g} s (DOWNLOAD_TIMEOUT)"
        return RunFailure(Status.FETCH_FAILED, message) if answered else Unreachable(message)
    if isinstance(error, exceptions.CannotResolveHostError):
        return Unreachable(f"DNS: the name {host} (or its proxy's) can't be resolved")
    if isinstance(error, exceptions.DownloadConnectionRefusedError):
        return Unreachable(f"connection refused by {host} (or its proxy)", worth_retrying=True)
    if isinstance(cause := error.__cause__, ssl.SSLError) and not isinstance(cause, _TLS_ENDS):
        return RunFailure(Status.FETCH_FAILED, _tls_message(cause, host))
    if isinstance(error, exceptions.ResponseDataLossError | exceptions.DownloadFailedError):
        return BrokenOff(Status.FETCH_FAILED, f"connection to {host} broke off before the page was complete")
    if answered or isinstance(error, zlib.error):
        return RunFailure(Status.FETCH_FAILED, f"the page from {host} can't be decompressed: {one_line(error, 200)}")
    return RunFailure(
        Status.FETCH_FAILED, f"connection to {host} failed: {type(error).__name__}: {one_line(error, 200)}"
    )


def too_large(settings: BaseSettings) -> RunFailure:
    limit = settings.getint("DOWNLOAD_MAXSIZE") / 1e6
    return RunFailure(Status.TOO_LARGE, f"the page is larger than the limit of {limit:g} MB (DOWNLOAD_MAXSIZE)")


def _tls_message(error: ssl.SSLError, host: str) -> str:
    if not isinstance(error, ssl.SSLCertVerificationError):
        return f"TLS with {host} failed: {(error.reason or type(error).__name__).replace('_', ' ').lower()}"
    is_misnamed = error.verify_code in _NAME_MISMATCHES
    cause = (
        "is for another name, or has no subjectAltName" if is_misnamed else f"is not trusted ({error.verify_message})"
    )
    return f"TLS with {host} failed: the certificate {cause}; if you trust the site, set verify_tls to false"
