"""Reading WARC and ARC files and mirror folders, whole and damaged."""

import gzip
import os
import zlib
from itertools import accumulate

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulecrawler.archives.entries import PAGE_SIZE, Capture, Problem, Skipped, SkipReason
from rulecrawler.archives.files import Archives
from rulecrawler.archives.list_import import ListPages
from tests.support.archives import arc_records, record, write_files
from tests.support.reading import rule

PAGES = {f"http://example.org/{n}.htm": f"<title>Page {n}</title><p>Text {n}" for n in range(4)}
FORMS = {
    "a.warc": [record(url, text) for url, text in PAGES.items()],
    "a.warc.gz": [record(url, text, gzipped=True) for url, text in PAGES.items()],
    "a.arc": arc_records(PAGES),
    "a.arc.gz": arc_records(PAGES, gzipped=True),
}


def read(folder, name, data):
    return list(Archives([write_files(folder, {name: data}) / name]))


def texts(entries):
    return {entry.page.url: entry.page.text for entry in entries if isinstance(entry, Capture)}


def problems(entries):
    return [entry for entry in entries if isinstance(entry, Problem)]


def whole_before(name, position):
    """The pages whose records end at or before this byte."""
    ends = list(accumulate(map(len, FORMS[name])))[-len(PAGES) :]
    return {url: text for (url, text), end in zip(PAGES.items(), ends, strict=True) if end <= position}


@pytest.mark.parametrize("name", FORMS)
def test_each_form_is_read_under_any_name(tmp_path, name):
    data = b"".join(FORMS[name])
    assert texts(read(tmp_path, name, data)) == texts(read(tmp_path, "download", data)) == PAGES
    assert len(read(tmp_path, name, data)) == len(PAGES)


def test_a_file_that_was_gzipped_as_a_whole_is_read(tmp_path):
    assert texts(read(tmp_path, "a.warc.gz", gzip.compress(b"".join(FORMS["a.warc"])))) == PAGES


@pytest.mark.parametrize("name", FORMS)
def test_a_cut_at_any_byte_keeps_what_came_before_and_is_reported(tmp_path, name, capfd):
    data, ends = b"".join(FORMS[name]), list(accumulate(map(len, FORMS[name])))
    padding = {"a.warc": 4, "a.arc": 1}.get(name, 0)  # the line breaks after a record hold nothing
    for cut in range(len(data)):
        entries = read(tmp_path, name, data[:cut])
        assert whole_before(name, cut).items() <= texts(entries).items() <= PAGES.items(), cut
        assert len(problems(entries)) == (not any(end - padding <= cut <= end for end in ends)), cut
    assert capfd.readouterr() == ("", "")


@given(st.sampled_from(list(FORMS)), st.floats(0, 1, exclude_max=True), st.binary(min_size=1, max_size=8))
def test_damage_keeps_what_came_before_and_loses_no_page_in_silence(tmp_path, name, where, noise):
    data = b"".join(FORMS[name])
    position = int(where * len(data))
    entries = read(tmp_path, name, data[:position] + noise + data[position + len(noise) :])
    assert whole_before(name, position).items() <= texts(entries).items()
    if name.endswith(".gz"):  # the others have no checksum over their headers
        assert texts(entries) == PAGES or (problems(entries) and texts(entries).items() < PAGES.items())


def test_the_place_of_the_damage_is_named(tmp_path):
    first, second, *_ = FORMS["a.warc"]
    place = f"{tmp_path}/a.warc, record 2 at byte {len(first):,} <http://example.org/1.htm>"
    cause = "the file is cut off; the records before it were read"
    assert problems(read(tmp_path, "a.warc", first + second[:-10])) == [(place, cause)]
    entries = read(tmp_path, "a.warc", b"".join(FORMS["a.warc"]).replace(b"Text 1", b"Test 1"))
    assert (problems(entries), len(texts(entries))) == ([(place, "the record is corrupt: its digest is wrong")], 3)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"Content-Length", b"Length"),
        (b"Content-Length: ", b"Content-Length: -"),
        (b"Content-Length: ", b"Content-Length: 1"),
        (b"Content-Length: ", b"Content-Length: 99999"),
        (b"Content-Length: ", b"Content-Length: " + b"9" * 5000),
        (b"WARC-Type", b"Type"),
        (b"WARC-Target-URI", b"\xff\0"),
        (b"WARC/1.0", b"CRAW"),
    ],
    ids=len,
)
def test_a_damaged_header_costs_only_its_record(tmp_path, pack, old, new):
    records = list(FORMS["a.warc"])
    records[1] = records[1].replace(old, new, 1)
    entries = read(tmp_path, "a.warc", b"".join(map(pack, records)))
    assert texts(entries) == {url: text for url, text in PAGES.items() if url != "http://example.org/1.htm"}
    assert f"record 2 at byte {len(pack(records[0]))}" in problems(entries)[0].place


def test_a_corrupt_gzip_member_costs_only_its_record(tmp_path):
    first, second, *rest = FORMS["a.warc.gz"]
    entries = read(tmp_path, "a.warc.gz", first + second[:-20] + b"".join(rest))
    [problem] = problems(entries)
    assert len(texts(entries)) == 3
    assert problem.cause.endswith(f"reading went on at byte {len(first + second) - 20}")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_length_that_counts_the_blank_lines_after_its_record_is_no_damage(tmp_path, pack):
    block = b"software: tests\r\n\r\n\r\n"
    info = b"WARC/1.0\r\nWARC-Type: warcinfo\r\nContent-Length: %d\r\n\r\n%s" % (len(block), block)
    entries = read(tmp_path, "a.warc", b"".join(map(pack, [info, *FORMS["a.warc"]])))
    assert (texts(entries), problems(entries)) == (PAGES, [])


@pytest.mark.parametrize("data", [b"hello\n", b"\x1f\x8bnonsense", b"x" * 3_000_000, b"a b c d e\n" * 9], ids=len)
def test_something_else_under_an_archives_name_is_reported(tmp_path, data):
    [entry] = read(tmp_path, "a.warc", data)
    assert entry.place == f"{tmp_path}/a.warc, record 1 at byte 0"


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(
    ("coding", "compress"), [("gzip", gzip.compress), ("deflate", zlib.compress), ("br", brotli.compress)]
)
def test_compressed_answers_are_read_up_to_the_limit(tmp_path, coding, compress, chunked, capfd):
    def entry(body):
        body = b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body) if chunked else body
        headers = {"Content-Encoding": coding} | ({"Transfer-Encoding": "Chunked"} if chunked else {})
        [found] = read(tmp_path, "a.warc", record("http://example.org/", body, headers=headers))
        return found

    assert entry(compress(b"<p>Hello")).page.body == b"<p>Hello"
    assert entry(b"<p>Saved after decoding").page.body == b"<p>Saved after decoding"
    assert entry(compress(b"<p>" + b" " * PAGE_SIZE)) == Skipped(SkipReason.TOO_LARGE)
    data = compress(b"<p>" + b" ".join(b"%d" % n**3 for n in range(20_000)))
    damaged = b"\xff" * 50 + data if coding == "br" else data[:-900] + b"\xff" * 50 + data[-850:]  # br has no checksum
    assert "can't be decompressed" in entry(damaged).cause
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("name", "url"),
    [
        ("example.org/index.html", "http://example.org/"),
        ("jobs/2014.04/mirror/example.org/a b/v1.2/x.htm", "http://example.org/a%20b/v1.2/x.htm"),
        ("example.org/www.example.com/x.htm", "http://www.example.com/x.htm"),
        ("example.org/to/example.com/x.htm", "http://example.org/to/example.com/x.htm"),
        ("https/example.org/x.htm", "https://example.org/x.htm"),
        ("127.0.0.1:8080/x.htm", "http://127.0.0.1:8080/x.htm"),
        ("example.org+8080/show.asp@id=3", "http://example.org:8080/show.asp?id=3"),
        ("example.org/show.php?id=3&a=b.html", "http://example.org/show.php?id=3&a=b"),
        ("example.org/show.php.html", "http://example.org/show.php"),
        ("example.org/index.html?page=2", "http://example.org/?page=2"),
        ("example.org/noticeid=3.jsp", "http://example.org/notice.jsp?id=3"),
        ("example.org/indexcat=3.html", "http://example.org/?cat=3"),
        ("example.org/c#.htm", "http://example.org/c%23.htm"),
        ("example.org/通知.htm", "http://example.org/%E9%80%9A%E7%9F%A5.htm"),
        (os.fsdecode("example.org/公告/1.htm".encode("gbk")), "http://example.org/%B9%AB%B8%E6/1.htm"),
    ],
)
def test_a_mirrors_path_gives_the_address_back(tmp_path, name, url):
    assert list(texts(Archives([write_files(tmp_path, {name: "<p>Hello"})]))) == [url]


def test_a_part_of_a_mirror_keeps_its_addresses(tmp_path):
    write_files(tmp_path, {"example.org/a/b.htm": "<p>Hello"})
    for part in ("example.org", "example.org/a", "example.org/a/b.htm", "example.org/a/../a"):
        assert list(texts(Archives([tmp_path / part]))) == ["http://example.org/a/b.htm"]


def test_no_link_is_followed_and_no_pipe_opened(tmp_path):
    write_files(tmp_path, {"outside/secret.htm": "<p>Secret", "example.org/a.htm": "<p>Hello"})
    folder = tmp_path / "example.org"
    for name, target in {"b.htm": "../outside/secret.htm", "a.htm.orig": "../outside/secret.htm", "up": ".."}.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.htm")
    entries = list(Archives([folder]))
    assert (texts(entries), entries.count(Skipped(SkipReason.SYMLINK))) == ({"http://example.org/a.htm": "<p>Hello"}, 3)


@pytest.mark.parametrize(
    ("crawl_url", "lists", "others"),
    [
        ("/news/list.htm", "/news/list.htm /news/list_2.htm /news/list/2.htm", "/news/7.htm /jobs/list.htm"),
        ("/news/", "/news/ /news/index.html /news/index_2.html /news/page/3/ /news/?page=2", "/news/7.htm /news/7"),
        ("/l.php?cat=3", "/l.php?page=2&cat=3", "/l.php?cat=4 /l.php /l.php?cat=3&id=9"),
        ("/l.php?cat=3&n={page}", "/l.php?n=12&cat=3", "/l.php?n=12&cat=4"),
        ("/{today:%Y/%m}/list.htm", "/2011/03/list.htm", "/2011/03/7.htm"),
        ("/news/{page}", "/news/1 /news/12", "/news/road-works /news/12/photo.htm"),
        ("/news/{today:%Y}/", "/news/2011/", "/news/2011/road-works/ /news/about/"),
    ],
)
def test_which_addresses_are_a_rules_list_pages(crawl_url, lists, others):
    pages = ListPages(rule(crawl_url=f"https://example.org{crawl_url}"))
    assert [path for path in f"{lists} {others}".split() if f"http://example.org{path}" in pages] == lists.split()
