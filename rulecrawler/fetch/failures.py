"""Why a download failed, in a user's words."""

import zlib
from collections.abc import Iterator
from http import HTTPStatus

from OpenSSL.SSL import SysCallError
from scrapy import exceptions
from scrapy.settings import BaseSettings
from twisted.internet.error import ConnectError

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.page import Page
from rulecrawler.core.reasons import Cause
from rulecrawler.core.safe import one_line
from rulecrawler.fetch.internals import is_decompression_bomb

_CAUSES = {401: Cause.LOGIN_PAGE, 404: Cause.GONE, 410: Cause.GONE}


class HttpError(RunFailure):
    def __init__(self, page: Page, detail: str = "") -> None:
        phrase = next((f" {known.phrase}" for known in HTTPStatus if known == page.status), "")
        message = f"HTTP error {page.status}{phrase}{detail} from {one_line(page.url, 200)}"
        super().__init__(Status.FETCH_FAILED, message, _CAUSES.get(page.status))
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
        limit = settings.getint("DOWNLOAD_MAXSIZE") / 1e6
        return RunFailure(Status.TOO_LARGE, f"the page is larger than the limit of {limit:g} MB (DOWNLOAD_MAXSIZE)")
    if isinstance(error, exceptions.IgnoreRequest):
        return RunFailure(Status.BLOCKED, f"a downloader middleware refused the request: {one_line(error, 200)}")
    if isinstance(error, exceptions.DownloadTimeoutError):
        message = f"download time-out: {host} took over {settings.getfloat('DOWNLOAD_TIMEOUT'):g} s (DOWNLOAD_TIMEOUT)"
        return RunFailure(Status.FETCH_FAILED, message) if answered else Unreachable(message)
    if isinstance(error, exceptions.CannotResolveHostError):
        return Unreachable(f"DNS: the name {host} (or its proxy's) can't be resolved")
    if isinstance(error, exceptions.DownloadConnectionRefusedError):
        return Unreachable(f"connection refused by {host} (or its proxy)", worth_retrying=True)
    if isinstance(error, ConnectError):
        return Unreachable(f"connection to {host} failed: {one_line(error, 200)}", worth_retrying=True)
    for cause in _causes(error):
        if type(cause).__module__.startswith(("OpenSSL", "service_identity")) and not isinstance(cause, SysCallError):
            return RunFailure(Status.FETCH_FAILED, _tls_message(cause, host))
    if isinstance(error, exceptions.ResponseDataLossError | exceptions.DownloadFailedError):
        return BrokenOff(Status.FETCH_FAILED, f"connection to {host} broke off before the page was complete")
    if answered or isinstance(error, zlib.error):
        return RunFailure(Status.FETCH_FAILED, f"the page from {host} can't be decompressed: {one_line(error, 200)}")
    return RunFailure(
        Status.FETCH_FAILED, f"connection to {host} failed: {type(error).__name__}: {one_line(error, 200)}"
    )


def _tls_message(error: BaseException, host: str) -> str:
    if type(error).__module__.startswith("service_identity"):
        cause = "the certificate is for another name"
    else:
        cause = "; ".join(str(entry[-1]) for entry in error.args[0]) if error.args else type(error).__name__
    advice = "; if you trust the site, set verify_tls to false" if "certificate" in cause else ""
    return f"TLS with {host} failed: {one_line(cause, 200)}{advice}"


def _causes(error: BaseException) -> Iterator[BaseException]:
    yield error
    for inner in (error.__cause__, *(reason.value for reason in getattr(error, "reasons", ()))):
        if inner:
            yield from _causes(inner)
