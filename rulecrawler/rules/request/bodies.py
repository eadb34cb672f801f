"""Finds the secrets in a request's body: a form, JSON, GraphQL, XML or multipart."""

import re
from urllib.parse import unquote_plus

from rulecrawler.core.text.secrecy import PLACEHOLDER, Replace, Secrecy, replaced, secrecy

_NAMES_A_USER = re.compile(
    r"(?i)user(?!.?agent)|log.?[io]n|sign.?in|account|e.?mail|benutzer|utilisateur|usuario|用户|账号"
)
_FORM = re.compile(r"(?:^|(?<=&))(?P<name>[^=&]*)=(?P<value>[^&]*)")
_MULTIPART = re.compile(r'\bname="(?P<name>[^"]*)".*\n(?:[^\r\n]+\r?\n)*\r?\n(?P<value>(?s:.*?))(?=\r?\n--)')
_XML = re.compile(r"<(?P<name>[^<>/!?][^<>]*)>\s*(?:<!\[CDATA\[)?(?P<value>[^<>]+?)(?:\]\]>)?\s*(?=</)")
_ATTRIBUTE = re.compile(r"""\s(?!xmlns|name=|version=|encoding=)(?P<name>[\w:.-]+)=(["'])(?P<value>[^<>]*?)\2""")
_JSON = re.compile(rf'"(?P<text>(?:\\.|[^"\\])*)"|{PLACEHOLDER.pattern}|(?P<word>[\w$.+-]+)')
_QUOTED_IN_JSON = re.compile(r'(?P<name>\w+)(?:\\")?\s*:\s*\\"(?P<value>.*?)\\"')
_COLON = re.compile(r"\s*:")


def replace_in_body(body: str, replace: Replace) -> str:
    """All else stays as it is written. A body of no known form may be a secret as a whole."""
    is_login = bool(_NAMES_A_USER.search(body))

    def judged(name: str, value: str, text: str) -> str:
        # Words with spaces between them are a search, unless their name says otherwise.
        level = secrecy(name, text, is_login)
        is_search = not is_login and level == Secrecy.POSSIBLE and " " in text.strip()
        return value if is_search else replaced(value, level, replace)

    def pairs(pattern: re.Pattern[str], text: str) -> str:
        def pair(found: re.Match[str]) -> str:
            name, value = found["name"], found["value"]
            plain = (unquote_plus(name), unquote_plus(value)) if pattern is _FORM else (name, value)
            start, end = (place - found.start() for place in found.span("value"))
            return found[0][:start] + judged(plain[0], value, plain[1]) + found[0][end:]

        return pattern.sub(pair, text)

    key = ""

    def token(found: re.Match[str]) -> str:
        nonlocal key
        text = found["text"] or found["word"] or ""
        if _COLON.match(body, found.end()):
            key = text
        elif _QUOTED_IN_JSON.search(text):  # GraphQL, or JSON within JSON
            return pairs(_QUOTED_IN_JSON, found[0])
        elif found["text"]:
            return f'"{judged(key, text, text)}"'
        elif text.isdecimal() and secrecy(key, text) >= Secrecy.SECRET:
            return judged(key, text, text)
        return found[0]

    start = body.lstrip()
    if start.startswith("--"):
        return pairs(_MULTIPART, body)
    if start.startswith("<"):
        return pairs(_ATTRIBUTE, pairs(_XML, body))
    if re.match(r"(?:(?:query|mutation)\b[^=&{]*)?[{\[]", PLACEHOLDER.sub("1", start)):
        return _JSON.sub(token, body)
    return pairs(_FORM, body) if "=" in body else judged("", body, body) if body.strip("& ") else body
