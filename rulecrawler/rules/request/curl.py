"""Turns a curl command, as a browser copies it, into a rule's columns. Nothing is run, and no error quotes a value."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from rulecrawler.core.i18n import Phrase
from rulecrawler.core.text.display import remember_secret
from rulecrawler.core.urls.parts import basic_login, for_url, join

_PIECE = re.compile(
    r"""(?P<continuation>\\[ \t]*\n)
      | (?P<blank>[ \t\n\xa0]+)
      | \\(?P<escaped>.)
      | '(?P<single>[^']*)'
      | \$'(?P<ansi>(?:[^'\\]|\\.)*+)'
      | \$?"(?P<double>(?:[^"\\]|\\.)*+)"
      | (?P<operator>[;&|<>()`]|\$[({\w])
      | (?P<plain>[^ \t\n\xa0\\'"$;&|<>()`]+|\$)""",
    re.S | re.X,
)
_IN_DOUBLE_QUOTES = re.compile(r"""\\\n|\\([$`"\\])|(`|\$[({A-Za-z_])""")
_ANSI_ESCAPE = re.compile(rb"\\(?:([0-7]{1,3})|x([\da-fA-F]{1,2})|(u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8})|c(.)|(.))", re.S)
_SURROGATE_PAIR = re.compile(r"(?i)\\\\|(\\ud[89ab][\da-f]{2}\\ud[c-f][\da-f]{2})")  # as Firefox writes an emoji
_ANSI_LETTERS = dict(zip(b"abeEfnrtv\\'\"?", b"\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))
_FOR_WINDOWS = Phrase('it is quoted for Windows; in the browser, choose "Copy as cURL (bash)"')
LONGEST_COMMAND = 1_000_000  # characters

_SHORT = {
    "A": "user-agent", "b": "cookie", "d": "data", "e": "referer", "F": "form", "G": "get", "H": "header",
    "k": "insecure", "m": "max-time", "o": "output", "u": "user", "x": "proxy", "X": "request",
}  # fmt: skip
_IDLE_LETTERS = "fgiLsSvN046#"
_DATA = ("data", "data-ascii", "data-binary", "data-raw", "data-urlencode", "json")
_AS_HEADER = {"user-agent": "User-Agent", "referer": "Referer"}
_IDLE_WITH_VALUE = ("max-time", "connect-timeout", "output", "retry", "max-redirs")
_WITH_VALUE = (*_DATA, *_AS_HEADER, *_IDLE_WITH_VALUE, "cookie", "header", "user", "proxy", "request", "url")
_WITHOUT_VALUE = re.compile(
    r"get|insecure|compressed|location|globoff|silent|show-error|verbose|include|fail|path-as-is|http[\d.]+|ipv[46]"
)
# They describe one connection, or would make the site answer "not modified" for ever.
_LEFT_OUT = re.compile(r"(?i)accept-encoding|connection|content-length|host|te|priority|range|if-.*|:.*")
_PUBLIC_HEADER = re.compile(r"(?i)accept.*|content-type|origin|referer|user-agent|sec-.*|x-requested-with")
_LIKE_A_TOKEN = re.compile(r"(?=[^\s;&=,\"]*\d)[^\s;&=,\"]{8,}|[^\s;&=,\"]{16,}")


def shell_words(command: str) -> list[str]:
    """Raises ValueError for an open quote, and for whatever only a shell could work out."""
    text = command.removeprefix("\ufeff").strip().removesuffix(";").replace("\\\r\n", "\\\n")
    words, is_in_word, place = list[list[str]](), False, 0
    while place < len(text):
        piece = _PIECE.match(text, place)
        if not piece:
            raise ValueError(
                Phrase("it ends in a backslash") if text[place] == "\\" else Phrase("a quote is not closed")
            )
        place = piece.end()
        if piece.lastgroup == "double" and piece[0] == '"{"' and text.startswith('"', place):  # as in "{""a"":1}"
            raise ValueError(_FOR_WINDOWS)
        if piece.lastgroup == "blank":
            is_in_word = False
        elif piece.lastgroup != "continuation":
            if not is_in_word:
                words.append([])
            words[-1].append(_text_of(piece))
            is_in_word = True
    return ["".join(pieces) for pieces in words]


def _text_of(piece: re.Match[str]) -> str:
    kind = piece.lastgroup or ""
    if kind == "operator":
        raise _needs_a_shell(Phrase("an unquoted {0}", piece[0][0]))
    if kind == "double":
        return _IN_DOUBLE_QUOTES.sub(_unescaped_in_double_quotes, piece[kind])
    return _ansi_c(piece[kind]) if kind == "ansi" else piece[kind]


def _unescaped_in_double_quotes(found: re.Match[str]) -> str:
    if found[2]:
        raise _needs_a_shell(Phrase("{0} in double quotes", found[2][0]))
    return found[1] or ""


def _ansi_c(quoted: str) -> str:
    """What `$'...'` holds. Its escapes make bytes, which Firefox means as Latin-1 where they are no UTF-8."""
    try:
        joined = _SURROGATE_PAIR.sub(lambda pair: json.loads(f'"{pair[0]}"') if pair[1] else pair[0], quoted)
        data = _ANSI_ESCAPE.sub(_ansi_bytes, joined.encode(errors="surrogateescape"))
    except (ValueError, OverflowError):
        raise ValueError(Phrase("an escape in $'...' names no character")) from None
    text = data.decode(errors="surrogateescape")
    return re.sub("[\udc80-\udcff]", lambda stray: chr(ord(stray[0]) - 0xDC00), text)


def _ansi_bytes(escape: re.Match[bytes]) -> bytes:
    octal, hexadecimal, code_point, control, letter = escape.groups()
    if octal or hexadecimal:
        return bytes([int(octal, 8) % 256 if octal else int(hexadecimal, 16)])
    if code_point:
        return chr(int(code_point[1:], 16)).encode()
    if control:
        return bytes([control[0] % 32])
    return bytes([_ANSI_LETTERS[letter[0]]]) if letter[0] in _ANSI_LETTERS else escape[0]


def curl_request(command: str, more_headers: Mapping[str, str] | None = None) -> dict[str, Any]:
    """Raises ValueError. From now on, messages mask the command's cookies and tokens."""
    request = _Request()
    for option, value in _options(_arguments(command)):
        request.take(option, value)
    request.headers |= {name.title(): value for name, value in (more_headers or {}).items()}
    for name, value in request.headers.items():
        for token in () if _PUBLIC_HEADER.fullmatch(name) else _LIKE_A_TOKEN.findall(value):
            remember_secret(token)
            remember_secret(unquote(token))
    return request.columns()


def _arguments(command: str) -> list[str]:
    if len(command) > LONGEST_COMMAND:
        raise ValueError(Phrase("it is longer than the limit of {0:,} characters", LONGEST_COMMAND))
    if re.match(r'\s*curl(?:\.exe)? (?:--url )?\^"', command) or re.search(r'" [\^`]\r?\n', command):
        raise ValueError(_FOR_WINDOWS)
    program, *arguments = shell_words(command.strip().removeprefix("$ ")) or [""]
    if program not in ("curl", "curl.exe"):
        raise ValueError(Phrase("it must start with curl"))
    return arguments


def _options(arguments: list[str]) -> Iterator[tuple[str, str]]:
    """Each by its long name, with its value. An address is the option `url`."""
    rest = arguments[::-1]
    while rest:
        word = rest.pop()
        if not word.startswith("-"):
            yield "url", word
            continue
        for option, value in _options_in(word):
            if option not in _WITH_VALUE and not _WITHOUT_VALUE.fullmatch(option):
                named = f"the option --{option}" if re.fullmatch(r"[a-z-]{1,25}", option) else "one of its options"
                raise ValueError(Phrase("a rule has nothing like {0}", named))
            if option in _WITH_VALUE and value is None and not rest:
                raise ValueError(Phrase("--{0} has no value", option))
            yield option, rest.pop() if option in _WITH_VALUE and value is None else value or ""


def _options_in(word: str) -> Iterator[tuple[str, str | None]]:
    """A word may hold several short options, and the last one's value, as `-sXPOST` does."""
    if word.startswith("--"):
        option, equals, value = word[2:].partition("=")
        yield option, value if equals else None
        return
    for place, letter in enumerate(word[1:], 2):
        if letter in _SHORT and _SHORT[letter] in _WITH_VALUE:
            yield _SHORT[letter], word[place:] or None
            return
        if letter in _SHORT:
            yield _SHORT[letter], None
        elif letter not in _IDLE_LETTERS:
            raise ValueError(Phrase("a rule has nothing like the option -{0}", letter))


class _Request:
    def __init__(self) -> None:
        self.headers: dict[str, str] = {}
        self._urls: list[str] = []
        self._data: list[str] = []
        self._others: dict[str, str] = {}

    def take(self, option: str, value: str) -> None:
        if option == "url":
            self._urls.append(value)
        elif option in _DATA:
            self._take_data(option, value)
        elif option == "header":
            self._take_header(value)
        elif option == "cookie":
            if value and "=" not in value:
                raise ValueError(Phrase("--cookie names a file; give the cookies themselves"))
            self._take_header(f"Cookie: {value}")
        elif option == "user":
            remember_secret(value.partition(":")[2])
            self.headers["Authorization"] = basic_login(value.encode(errors="replace"))
        elif option in _AS_HEADER:
            self.headers[_AS_HEADER[option]] = value
        else:
            self._others[option] = value

    def _take_data(self, option: str, value: str) -> None:
        if value.startswith("@") and option != "data-raw":
            raise ValueError(Phrase("--{0} names a file; give the data itself", option))
        if option == "data-urlencode":
            name, equals, text = value.partition("=") if "=" in value else ("", "", value)
            value = name + equals * bool(name) + for_url(text)
        if option == "json":
            self.headers = dict.fromkeys(("Content-Type", "Accept"), "application/json") | self.headers
        self._data.append(value)

    def _take_header(self, line: str) -> None:
        name, colon, value = line.partition(":")
        if not colon and not name.endswith(";"):  # `Name;` is one with no value
            raise ValueError(Phrase("a header is not written as 'NAME: VALUE'"))
        name, value = name.strip().title(), value.strip()
        if name == "Cookie" and value and name in self.headers:
            value = f"{self.headers[name]}; {value}"
        if name and value and not _LEFT_OUT.fullmatch(name):
            self.headers[name] = value

    def columns(self) -> dict[str, Any]:
        url, body = self._url(), "&".join(self._data)
        method = self._others.get("request", "POST" if self._data and "get" not in self._others else "GET").upper()
        if method not in ("GET", "POST"):
            raise ValueError(Phrase("a rule can send only GET and POST"))
        if "get" in self._others and body:
            url, body = f"{url}{'&' if '?' in url else '?'}{body}", ""
        if method == "GET" and body:
            raise ValueError(Phrase("a rule can't send data with GET"))
        columns = {
            "crawl_url": url,
            "post_body": body or empty_body(self.headers.get("Content-Type")) if method == "POST" else None,
            "headers": json.dumps(self.headers, ensure_ascii=False) if self.headers else None,
            "proxy": self._others.get("proxy"),
            "verify_tls": False if "insecure" in self._others else None,
        }
        return {name: value for name, value in columns.items() if value is not None}

    def _url(self) -> str:
        if len(self._urls) != 1:
            raise ValueError(Phrase("it has more than one address") if self._urls else Phrase("it has no address"))
        url = re.sub(r"\\([\[\]{}])", r"\1", self._urls[0])  # browsers escape what curl would take for a range
        url = url if "://" in url else f"http://{url}"
        if not join("about:blank", url):
            raise ValueError(Phrase("its address is not one of http or https"))
        return url


def empty_body(content_type: str | None) -> str:
    """A `post_body` that says nothing, since an empty one would make the request a GET."""
    return "{}" if "json" in (content_type or "") else "&"


def _needs_a_shell(what: str) -> ValueError:
    return ValueError(
        Phrase("it is never given to a shell, so it can't have {0}; put such text in single quotes", what)
    )
