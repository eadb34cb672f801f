"""Judges whether a value of a request is a secret, by its name, its looks and its place in an address."""

import re
from collections.abc import Callable
from enum import IntEnum
from urllib.parse import unquote

MASK = "***"


class Secrecy(IntEnum):
    NONE = 0
    POSSIBLE = 1  # kept off screens and out of files
    SECRET = 2  # also masked wherever a page repeats it, and sent only to the rule's origin
    LOGIN = 3  # also makes the rule private


# Gets a value as it is written, with its secrecy, and returns what is to stand in its place.
Replace = Callable[[str, Secrecy], str]

PLACEHOLDER = re.compile(r"\{page\}|\{(?:today|kept|secret):[^{}]*\}")
_BLANK = re.compile(rf"{PLACEHOLDER.pattern}|\{{\}}|\*\*\*")

_PASSWORD = re.compile(
    r"(?i)passw|passe\b|passphrase|passcode|pwd|kennwort|wachtwoord|contrase|senha|parol|l[oö]senord|salasana"
    r"|has[lł]o\b|heslo|jelsz|mima|密码|密碼|口令|пароль|パスワード|비밀번호"
    r"|(?<![a-z])(?:(?:user)?(?:pass|pw)|psw|pin|otp|mdp|clave)(?![a-z])"
)
_TOKEN = re.compile(r"(?i)token|secret|api.?key|access.?key|jwt|credential|authoriz|sess(?:ion)?_?id|auth(?![a-z])")
SECRET_WORD = re.compile(
    r"(?i)token|secret|pass|pwd|key|sig|auth|sess|jwt|cred|ticket|access|login"
    r"|(?<![a-z])(?:pw|pin|otp|code|sid)(?![a-z])"
)
_SEARCH = re.compile(r"(?i).*(?:key_?words?|search|query|such|term|title|author)|(?:q|kw|wd)\Z")
_PLACE = re.compile(
    r"(?i)(?:id|no|num|number|type|cat|category|class|board|table|channel|column|section|menu|view|page|lang|year|date"
    r"|size|limit|offset|sort|order|status|method|action)s?\Z"
)
_USER = re.compile(r"(?i)(?:\w*[_.$-])?(?:user|usr|uname|benutzer|e.?mail)(?:_?name)?")
_PLAIN_VALUE = re.compile(r"[0-9]{1,6}|[a-z]{1,8}|[A-Z]{1,4}|[^!-~]+")
_LIKE_A_TOKEN = re.compile(r"(?=.*[a-z])(?=.*[A-Z])(?=.*[0-9])[!-~]+\Z|[!-~]{41,}\Z")
_OPAQUE = re.compile(r"(?=.*[A-Za-z])(?=.*[0-9])[!-~]{12,}|[!-~]{20,}")
_ASSIGNMENT = re.compile(r"""(\w{1,40})["'\\]*\s*[=:]""")

# A password may hold a / ? or # that its owner did not escape.
LOGIN = re.compile(r"(?i)(?<=://)(?<!xpath://)(?:[^/?#\s]*|[^/?#\s:@]+:(?!\d+[/?#]\S*[/=]\w*@)\S*?)(?<![\[(/])@")
PARAMETER = re.compile(r"(?<=[?&])([^=&#?]*=)?([^&#]*)")
_ENCODED_QUERY = re.compile(r"(?i)(%(?:25)*3F)([^/?#]+)")
_SESSION_IN_PATH = re.compile(r"(;[\w.-]+=)([^/?#;]+)")
_TOKEN_IN_PATH = re.compile(
    r"(?<![:/])/((?=[\w-]*\d)(?:(?=[\w-]*[a-z])(?=[\w-]*[A-Z])\w[\w-]{11,}|[\da-f-]{32,}))", re.A
)
_BEFORE_A_TOKEN = re.compile(r"(?i)/(?:private|secret|token|key|auth|feeds?|rss|ical|hooks?)[\w-]*\Z")
_SHORTEST_PATH_TOKEN = 20  # characters, unless the folder before it announces one


def secrecy(name: str, value: str, is_in_login: bool = False) -> Secrecy:
    """`is_in_login`: it is sent beside a user's name or typed into a form, so that any plain word may be a password."""
    text = _BLANK.sub("", value).strip()
    if not text:
        return Secrecy.NONE
    if _PASSWORD.search(name) or any(map(_PASSWORD.search, _ASSIGNMENT.findall(text))):
        return Secrecy.LOGIN
    if _TOKEN.search(name):
        return Secrecy.SECRET
    if _SEARCH.match(name):
        return Secrecy.POSSIBLE if _LIKE_A_TOKEN.match(text) and not _ASSIGNMENT.search(text) else Secrecy.NONE
    if SECRET_WORD.search(name):
        return Secrecy.SECRET if _OPAQUE.fullmatch(text) else Secrecy.POSSIBLE
    if _PLACE.search(name) or _USER.fullmatch(name):
        return Secrecy.POSSIBLE if _LIKE_A_TOKEN.match(text) else Secrecy.NONE
    if _LIKE_A_TOKEN.match(text) and _OPAQUE.fullmatch(text) and text.isalnum():
        return Secrecy.SECRET
    return Secrecy.NONE if _PLAIN_VALUE.fullmatch(text) and not is_in_login else Secrecy.POSSIBLE


def replaced(value: str, level: Secrecy, replace: Replace) -> str:
    """Passes the text between a secret value's placeholders through `replace`."""
    if not level:
        return value
    pieces = re.split(f"({_BLANK.pattern})", value)
    return "".join(replace(piece, level) if piece and not place % 2 else piece for place, piece in enumerate(pieces))


def replace_in_address(url: str, replace: Replace, every_value: bool = False) -> str:
    """Replaces the secrets in an absolute or relative address. With `every_value`, all values of its query."""

    def login(found: re.Match[str]) -> str:
        user, colon, password = re.sub(r"(?<=\{secret):", "\0", found[0][:-1]).partition(":")
        user, password = user.replace("\0", ":"), password.replace("\0", ":")
        if not password:
            return f"{replaced(user, Secrecy.LOGIN, replace)}{colon}@"
        return f"{user}:{replaced(password, Secrecy.LOGIN, replace)}@"

    def parameter(found: re.Match[str]) -> str:
        name, value = found.groups("")
        if "%" in name and _ENCODED_QUERY.search(name):  # a whole address stands in the name's place
            return replaced(found[0], Secrecy.POSSIBLE, replace)
        level = secrecy(unquote(name.removesuffix("=")), unquote(value))
        return name + replaced(value, max(level, Secrecy(every_value)), replace)

    def folder(found: re.Match[str]) -> str:
        if _BEFORE_A_TOKEN.search(found.string, 0, found.start()):
            return "/" + replace(found[1], Secrecy.SECRET)
        is_long = len(found[1]) >= _SHORTEST_PATH_TOKEN and (found[1].isalnum() or found[1].islower())
        return "/" + replace(found[1], Secrecy.POSSIBLE) if is_long and not every_value else found[0]

    def after_a_sign(found: re.Match[str]) -> str:
        return found[1] + replaced(found[2], Secrecy.POSSIBLE, replace)

    signed_in = LOGIN.search(url)
    start = signed_in.end() if signed_in and "/" not in url[: signed_in.start() - 2] else 0
    path, query, fragment = re.findall(r"(?s)\A([^?#]*)([^#]*)(.*)", url[start:])[0]
    path = _TOKEN_IN_PATH.sub(folder, _SESSION_IN_PATH.sub(after_a_sign, _ENCODED_QUERY.sub(after_a_sign, path)))
    if re.match(r"#[\w-]+=", fragment):  # as OAuth hands over a token
        fragment = "#" + PARAMETER.sub(parameter, "?" + fragment[1:])[1:]
    else:
        fragment = PARAMETER.sub(parameter, fragment)
    return LOGIN.sub(login, url[:start]) + path + PARAMETER.sub(parameter, query) + fragment
