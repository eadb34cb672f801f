"""Splits one command into words as bash would. Nothing is run or expanded, and no error quotes the text."""

import json
import re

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
_NEEDS_A_SHELL = "it is never given to a shell, so it can't have {}; put such text in single quotes"


def shell_words(command: str) -> list[str]:
    """Raises ValueError for an open quote, and for whatever only a shell could work out."""
    text = command.removeprefix("\ufeff").strip().removesuffix(";").replace("\\\r\n", "\\\n")
    words, is_in_word, place = list[str](), False, 0
    while place < len(text):
        piece = _PIECE.match(text, place)
        if not piece:
            raise ValueError("it ends in a backslash" if text[place] == "\\" else "a quote is not closed")
        place = piece.end()
        if piece.lastgroup == "blank":
            is_in_word = False
        elif piece.lastgroup != "continuation":
            if not is_in_word:
                words.append("")
            words[-1] += _text_of(piece)
            is_in_word = True
    return words


def _text_of(piece: re.Match[str]) -> str:
    kind = piece.lastgroup or ""
    if kind == "operator":
        raise ValueError(_NEEDS_A_SHELL.format(f"an unquoted {piece[0][0]}"))
    if kind == "double":
        return _IN_DOUBLE_QUOTES.sub(_unescaped_in_double_quotes, piece[kind])
    return _ansi_c(piece[kind]) if kind == "ansi" else piece[kind]


def _unescaped_in_double_quotes(found: re.Match[str]) -> str:
    if found[2]:
        raise ValueError(_NEEDS_A_SHELL.format(f"{found[2][0]} in double quotes"))
    return found[1] or ""


def _ansi_c(quoted: str) -> str:
    """What `$'...'` holds. Its escapes make bytes, which Firefox means as Latin-1 where they are no UTF-8."""
    try:
        joined = _SURROGATE_PAIR.sub(lambda pair: json.loads(f'"{pair[0]}"') if pair[1] else pair[0], quoted)
        data = _ANSI_ESCAPE.sub(_ansi_bytes, joined.encode(errors="surrogateescape"))
    except (ValueError, OverflowError):
        raise ValueError("an escape in $'...' names no character") from None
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
