"""Text that is fit to show or to store: no secrets, and nothing that steers a terminal or upsets a database."""

import re

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_USERINFO = re.compile(r"(?<=://)[^/?#\s]*@")
_SECRET_PARAMETER = re.compile(
    r"(?i)(?<=[?&;])([\w.-]{0,40}(?:token|secret|passw(?:or)?d|pwd|pass|key|signature|sig|sign|auth|sess(?:ion)?_?id)=)"
    r"[^&#\s'\">]+"
)


def printable(text: str) -> str:
    """Without control characters and lone surrogates; line breaks and tabs stay."""
    return text if text.isprintable() else _UNPRINTABLE.sub("", text)


def redacted(text: str) -> str:
    """With the passwords and tokens of every URL in it masked."""
    return _SECRET_PARAMETER.sub(r"\1***", _USERINFO.sub("***@", text))


def one_line(text: object, limit: int = 1000) -> str:
    """For messages: redacted, printable, on one line and of bounded length."""
    line = " ".join(printable(redacted(str(text))).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def inert_cell(text: str) -> str:
    """With an apostrophe in front of what a spreadsheet would run as a formula."""
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@＝＋－＠")) or text.startswith(("\t", "\r")) else text
