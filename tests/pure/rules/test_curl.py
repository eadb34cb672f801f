"""`add --curl`: bash's quoting, and curl's options."""

import json
import shlex
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulecrawler.core.text import display
from rulecrawler.core.text.display import one_line
from rulecrawler.rules.request.curl import curl_request, shell_words
from rulecrawler.rules.request.source import source_of

TEXTS = st.text(
    st.sampled_from("'\"\\$`!;&|(){}# \t\né通😀") | st.characters(codec="utf-8", min_codepoint=1), max_size=8
)
URL = "https://site.test/api/list?cat=3"


@pytest.fixture(autouse=True)
def _nothing_stays_concealed(monkeypatch):
    monkeypatch.setattr(display, "_spellings", set())


def in_single_quotes(text):
    return "'" + text.replace("'", "'\\''") + "'"


def in_double_quotes(text):
    return '"' + "".join(f"\\{c}" if c in '$`"\\' else c for c in text).replace("\r", "\"$'\\r'\"") + '"'


def as_chrome_does(text):
    named = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "!": "\\u0021"}
    return "$'" + "".join(named.get(c, c) for c in text) + "'"


def in_hexadecimal(text):
    return "$'" + "".join(f"\\x{byte:02x}" for byte in text.encode()) + "'"


def in_octal(text):
    return "$'" + "".join(f"\\{byte:03o}" for byte in text.encode()) + "'"


QUOTINGS = st.sampled_from([in_single_quotes, in_double_quotes, as_chrome_does, in_hexadecimal, in_octal])
PIECES = st.tuples(TEXTS.filter(lambda text: "\\\r" not in text), QUOTINGS)
WORDS = st.lists(st.lists(PIECES, min_size=1, max_size=3), min_size=1, max_size=4)
GAPS = st.sampled_from([" ", "\t ", " \\\n  "])


def written(words, gap):
    return gap.join("".join(quoted(text) for text, quoted in word) for word in words)


@given(WORDS, GAPS)
def test_any_word_comes_back_from_any_quoting(words, gap):
    assert shell_words(written(words, gap)) == ["".join(text for text, _ in word) for word in words]


@settings(max_examples=40)
@given(WORDS, GAPS)
def test_the_words_are_those_that_bash_makes(words, gap):
    command = written(words, gap)
    printed = subprocess.check_output(["bash", "-c", f"printf '%s\\0' {command}"], env={"LC_ALL": "C.UTF-8"})
    assert shell_words(command) == printed.decode().split("\0")[:-1]


@given(st.lists(st.sampled_from(["-H", "-d", "-b", "-X", "-u", "-G", "--url", URL, "$'", "'", '"', "\\"]) | TEXTS))
def test_any_text_gives_a_request_or_a_plain_error(words):
    try:
        assert curl_request(" ".join(["curl", *words]))["crawl_url"]
    except ValueError as error:
        assert type(error) is ValueError


@given(TEXTS.filter(lambda text: text and "\\\r" not in text))
def test_a_body_arrives_as_it_is(body):
    assert curl_request(f"curl {shlex.quote(URL)} --data-raw {shlex.quote(body)}")["post_body"] == body


@pytest.mark.parametrize("line_end", ["\n", "\r\n", " \n"])
def test_a_command_as_chrome_copies_it(line_end):
    lines = [
        r"curl 'https://site.test/api?f\[cat\]=3'",
        "-H 'accept: application/json'",
        "-H 'accept-encoding: gzip, zstd'",
        "-H 'if-none-match: W/\"5\"'",
        "-H 'x-empty;'",
        "-b 'sid=1; theme=dark'",
        r"""--data-raw $'{"q":"it\'s\u0021"}'""",
        "--compressed --insecure",
    ]
    request = curl_request(f" \\{line_end}  ".join(lines) + line_end, {"x-more": "1"})
    source = source_of(request)
    assert (source.crawl_url, source.post_body) == ("https://site.test/api?f[cat]=3", '{"q":"it\'s!"}')
    assert source.headers == {"Accept": "application/json", "Cookie": "sid=1; theme=dark", "X-More": "1"}
    assert not source.verify_tls


@pytest.mark.parametrize(
    ("options", "columns"),
    [
        ("-sSLXPOST -da=1 -d b=2", {"post_body": "a=1&b=2"}),
        ("-X POST", {"post_body": "&"}),
        ("-G --data-urlencode 'q=a b'", {"crawl_url": f"{URL}&q=a%20b"}),
        (r"--data-binary $'caf\xe9 \ud83d\ude00'", {"post_body": "café 😀"}),
        ("-u ann:pw", {"headers": json.dumps({"Authorization": "Basic YW5uOnB3"})}),
        ("-b a=1 -H 'Cookie: b=2' -A Me", {"headers": json.dumps({"Cookie": "a=1; b=2", "User-Agent": "Me"})}),
        ("-x proxy.test:3128 -m 5 -o out ;", {"proxy": "proxy.test:3128"}),
    ],
)
def test_options(options, columns):
    assert curl_request(f"curl '{URL}' {options}") == {"crawl_url": URL} | columns


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("wget SECRET", "start with curl"),
        ("curl -H 'A: SECRET'", "no address"),
        ("curl http://a.test SECRET", "more than one address"),
        ("curl file:///SECRET", "http or https"),
        ("curl http://a.test -H 'A: SECRET", "quote is not closed"),
        ("curl http://a.test -H SECRET", "NAME: VALUE"),
        ("curl http://a.test -H", "--header has no value"),
        ("curl http://a.test -d @SECRET", "names a file"),
        ("curl http://a.test -b SECRET", "names a file"),
        ("curl http://a.test -X DELETE", "only GET and POST"),
        ("curl http://a.test -F a=SECRET", "--form"),
        ("curl http://a.test --SECRET", "one of its options"),
        ("curl http://a.test; echo SECRET", "never given to a shell"),
        ('curl http://a.test -H "A: $(echo SECRET)"', "never given to a shell"),
        ("curl http://a.test -d $SECRET", "never given to a shell"),
        ('curl ^"http://a.test^" ^\n -b ^"a=SECRET^"', "Copy as cURL \\(bash\\)"),
        ("curl " + "SECRET" * 200_000, "limit"),
    ],
    ids=lambda value: value[:40],
)
def test_an_error_names_its_cause_and_quotes_nothing(command, cause):
    with pytest.raises(ValueError, match=cause) as caught:
        curl_request(command)
    assert "SECRET" not in str(caught.value)


def test_cookies_and_tokens_are_masked_wherever_a_site_repeats_them():
    curl_request(f"curl '{URL}' -b 'sid=a1b2%2Fc3d4; theme=dark' -H 'Authorization: Bearer eyJh.9xQ.k7'")
    assert one_line("no session a1b2/c3d4 for eyJh.9xQ.k7 in the dark") == "no session *** for *** in the dark"
