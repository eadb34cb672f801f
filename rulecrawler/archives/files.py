"""Walks the paths that the user named: mirror folders, archives, and folders that hold both."""

import datetime as dt
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from rulecrawler.archives import entries, mirror_urls, warc
from rulecrawler.archives.entries import PAGE_SIZE, Capture, Content, Problem, Skipped, SkipReason, shown
from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.core.page import Page, non_text_kind
from rulecrawler.core.urls.parts import join

_HEAD = 4096  # bytes, by which a file is judged before the rest is read
_BACKUP = ".orig"  # wget -K: the page before its links were converted


class Archives:
    """Iterate over it for the entries, as often as needed. The order is always the same."""

    def __init__(self, paths: Iterable[Path], base_url: str | None = None) -> None:
        self.paths = list(paths)
        for path in self.paths:
            try:
                path.stat()
            except OSError as error:
                raise RulecrawlerError(f"{shown(path)}: {error.strerror}") from None
            if not path.is_dir() and not path.is_file():
                raise RulecrawlerError(f"{shown(path)} is neither a file nor a folder")
        self._base = base_url and join(base_url, base_url.partition("?")[0].rstrip("/") + "/")
        if base_url is not None and not self._base:
            raise RulecrawlerError("--base-url must be an address that starts with http:// or https://")

    def __iter__(self) -> Iterator[Content]:
        for path in self.paths:
            yield from _FolderWalk(path, self._base).entries()


class _FolderWalk:
    def __init__(self, given: Path, base_url: str | None) -> None:
        self._given, self._base = given, base_url
        self._top = given if given.is_dir() else given.parent
        self._full_top = Path(os.path.abspath(self._top))  # noqa: PTH100 (a link may be named for the host)
        self._without_address: list[Path] = []  # the first
        self._more_without_address = 0

    def entries(self) -> Iterator[Content]:
        if self._given.is_dir():
            yield from self._folders()
        else:
            yield from self._file(self._given, is_named=True)
        for path in self._without_address:
            others = f" and {self._more_without_address:,} more" if self._more_without_address else ""
            cause = f"no folder is named for a host, so give the address of {shown(self._top)} with --base-url"
            yield Problem(shown(path) + others, cause)

    def _folders(self) -> Iterator[Content]:
        waiting = [self._top]
        while waiting:
            folder, inner = waiting.pop(), []
            try:
                names = sorted(os.listdir(folder))  # noqa: PTH208 (a path for each would fill the memory)
            except OSError as error:
                yield Problem(shown(folder), str(error.strerror))
                continue
            for name in names:
                path = folder / name
                if os.path.islink(path):  # noqa: PTH114 (it raises nothing)
                    yield Skipped(SkipReason.SYMLINK)
                elif os.path.isdir(path):  # noqa: PTH112
                    inner.append(path)
                else:
                    yield from self._file(path)
            waiting += reversed(inner)

    def _file(self, path: Path, is_named: bool = False) -> Iterator[Content]:
        try:
            if not path.is_file():
                yield Skipped(SkipReason.NOT_HTML)
            elif warc.has_archive_name(path) or (is_named and warc.starts_as_archive(path)):
                yield from warc.read_archive(path)
            elif entry := self._saved_page(path):
                is_page = isinstance(entry, Capture) or (isinstance(entry, Skipped) and entry.target)
                yield (
                    Problem(shown(path), "it is no WARC or ARC file and no page") if is_named and not is_page else entry
                )
        except OSError as error:
            yield Problem(shown(path), str(error.strerror))

    def _saved_page(self, path: Path) -> Content | None:
        backup = _backup_of(path)
        declared = entries.type_by_name(path.name) if "?" not in path.name else ""
        if declared.startswith("image/"):
            return Skipped(SkipReason.IMAGE)
        if path.name.endswith(_BACKUP) or path.name.startswith("._"):
            return Skipped(SkipReason.NOT_HTML)
        with (backup or path).open("rb") as file:
            if kind := non_text_kind(head := file.read(_HEAD), declared):
                return entries.not_text(kind)
            if len(body := head + file.read(PAGE_SIZE)) > PAGE_SIZE:
                return Skipped(SkipReason.TOO_LARGE)
        page = Page("", body, headers={"content-type": declared} if declared else {})
        full = self._full_top / path.relative_to(self._top)
        site = (self._base, self._full_top) if self._base else mirror_urls.site_of(full.parent, self._full_top)
        if not site:
            return self._no_address(path, page)
        if backup and backup.stem != path.name:  # which shows that -E added the `.html`
            full = full.with_name(backup.stem)
        page.url = mirror_urls.url_of(site[0], full.relative_to(site[1]), body, lambda n: (path.parent / n).is_file())
        if entries.is_robots(page.url):
            return Skipped(SkipReason.ROBOTS)
        saved_at = dt.datetime.fromtimestamp(path.stat().st_mtime, dt.UTC)
        return entries.unless_redirect(Capture(page, shown(path), saved_at, from_mirror=True))

    def _no_address(self, path: Path, page: Page) -> Skipped | None:
        """Reports a page whose address is unknown. Other files, such as a crawler's logs, are only skipped."""
        if reason := entries.why_not_html(page):
            return Skipped(reason)
        if self._without_address:
            self._more_without_address += 1
        else:
            self._without_address.append(path)
        return None


def _backup_of(path: Path) -> Path | None:
    """Where -E has added `.html`, the backup has `.orig` in its place."""
    for name in (f"{path}{_BACKUP}", f"{path}".removesuffix(".html") + _BACKUP):
        if os.path.isfile(name) and not os.path.islink(name):  # noqa: PTH113, PTH114 (the name may be too long)
            return Path(name)
    return None
