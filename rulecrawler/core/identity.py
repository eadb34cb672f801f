"""When two links lead to the same item.

Identities are stored. Changing what goes into one makes known items new again, so that needs a migration.
"""

import re
from hashlib import blake2b

# Names such as `sessionid` may also number a parliament's sittings, so they count only with a long value.
_NOISE = re.compile(
    r"(?i)(?:utm_\w*|[fg]b?clid|dclid|gbraid|wbraid|gclsrc|msclkid|yclid|twclid|ttclid|igshid|mc_[ce]id|_ga|_gl"
    r"|jsessionid|phpsessid|aspsessionid\w*|asp\.net_sessionid|cfid|cftoken|oscsid|zenid)(?:=|\Z)"
    r"|(?:sess(?:ion)?_?id|session)=.{16}"
)
_SESSION_IN_PATH = re.compile(r"(?i);(?:jsessionid|phpsessid|sessionid)=[^/;]*|/\((?:[a-z]\([\w-]+\))+\)(?=/)")
_ESCAPE = re.compile(r"%[0-9a-f]{2}", re.I)


def link_identity(url: str, ignored: frozenset[str] = frozenset(), list_url: str = "") -> str:
    """What is left of a resolved link without the parts that don't identify an item."""
    address, _, fragment = url.partition("#")
    path, _, query = address.partition("://")[2].partition("?")
    if ";" in path or "(" in path:
        path = _SESSION_IN_PATH.sub("", path)
    kept = query and [
        p for p in query.split("&") if p and not _NOISE.match(p) and p.partition("=")[0].lower() not in ignored
    ]
    identity = f"{path}?{'&'.join(sorted(kept, key=str.lower))}" if kept else path
    if "%" in identity:
        identity = _ESCAPE.sub(lambda m: m[0].upper(), identity)
    if fragment and (fragment[0] in "/!" or identity == link_identity(list_url.partition("#")[0], ignored)):
        return f"{identity}#{fragment}"
    return identity


def digest(text: str) -> str:
    return blake2b(text.encode("utf-8", "surrogatepass"), digest_size=16).hexdigest()


def url_identity(url: str) -> str:
    """The identity that a rule with default settings gives this link."""
    return digest(link_identity(url))
