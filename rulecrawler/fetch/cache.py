"""What Scrapy's HTTP cache needs in order to replay a run with steps, and to keep no password."""

from hashlib import sha1

from scrapy import Request, Spider
from scrapy.extensions.httpcache import FilesystemCacheStorage
from scrapy.http import Response
from scrapy.utils.request import RequestFingerprinter


class Fingerprinter(RequestFingerprinter):
    """A run that asks for an address again, after a login or a disclaimer, expects another answer."""

    def fingerprint(self, request: Request) -> bytes:
        if "stands_for" in request.meta:
            return self.fingerprint(request.meta["stands_for"])
        usual = super().fingerprint(request)
        repetition = request.meta.get("repetition")
        return sha1(b"%b %d" % (usual, repetition)).digest() if repetition else usual


class DiscreetStorage(FilesystemCacheStorage):
    """Scrapy's storage writes each request to disk. One that may hold a secret is written as a blank."""

    def store_response(self, spider: Spider, request: Request, response: Response) -> None:
        if request.meta.get("is_confidential"):
            request = Request("about:blank", meta={"stands_for": request})
            response = response.replace(url=request.url)
        super().store_response(spider, request, response)
