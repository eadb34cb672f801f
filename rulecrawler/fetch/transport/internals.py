"""Every private name of Scrapy that we use, and no other module may.

They can change in any release, so pyproject.toml bounds Scrapy's version.
"""

from scrapy.utils._compression import _DecompressionMaxSizeExceeded, _unbrotli, _unzstd
from scrapy.utils._download_handlers import check_stop_download, make_response
from scrapy.utils.ssl import _make_ssl_context as context_by_settings

__all__ = ["check_stop_download", "context_by_settings", "decompress", "is_decompression_bomb", "make_response"]


def is_decompression_bomb(error: BaseException) -> bool:
    """Scrapy raises the same public class for this as for any request that a middleware refuses."""
    return isinstance(error.__cause__ or error.__context__, _DecompressionMaxSizeExceeded)


def decompress(data: bytes, coding: str, most: int) -> bytes | None:
    """`coding` is `br` or `zstd`. Returns None if the result has more bytes than `most`."""
    try:
        return (_unbrotli if coding == "br" else _unzstd)(data, max_size=most)
    except _DecompressionMaxSizeExceeded:
        return None
