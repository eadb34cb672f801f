"""When two links lead to the same item.

Identities are stored. Changing what goes into one makes known items new again, unless they can be matched by
their stored links.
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
# A signed link to a stored file: the parameters that give it away, and all that are made anew with each signature.
_SIGNATURES = [
    ({"x-amz-signature"}, r"x-amz-[\w-]+"),
    ({"x-goog-signature"}, r"x-goog-[\w-]+"),
    ({"x-oss-signature"}, r"x-oss-(?!process)[\w-]+"),
    ({"q-signature", "q-ak"}, r"q-[\w-]+|x-cos-security-token"),
    ({"signature", "awsaccesskeyid"}, r"signature|expires|awsaccesskeyid|x-amz-security-token"),
    ({"signature", "googleaccessid"}, r"signature|expires|googleaccessid"),
    ({"signature", "ossaccesskeyid"}, r"signature|expires|ossaccesskeyid|security-token"),
    ({"signature", "key-pair-id"}, r"signature|expires|key-pair-id|policy|hash-algorithm"),  # CloudFront
    ({"sig", "sv"}, r"sig|s[vsrpeti]|srt|spr|sip|ses|sdd|scid|s[au]oid|sk(?:oid|tid|[tesv])"),  # Azure
]
_ESCAPE = re.compile(r"%[0-9a-f]{2}", re.I)


def link_identity(url: str, ignored: frozenset[str] = frozenset(), list_url: str = "") -> str:
    """What is left of a resolved link without the parts that don't identify an item."""
    address, _, fragment = url.partition("#")
    path, _, query = address.partition("://")[2].partition("?")
    if ";" in path or "(" in path:
        path = _SESSION_IN_PATH.sub("", path)
    kept = _identifying(query, ignored) if query else []
    identity = f"{path}?{'&'.join(sorted(kept, key=str.lower))}" if kept else path
    if "%" in identity:
        identity = _ESCAPE.sub(lambda m: m[0].upper(), identity)
    if fragment and (fragment[0] in "/!" or identity == link_identity(list_url.partition("#")[0], ignored)):
        return f"{identity}#{fragment}"
    return identity


def _identifying(query: str, ignored: frozenset[str]) -> list[str]:
    named = [(parameter.partition("=")[0].lower(), parameter) for parameter in query.split("&") if parameter]
    if "sig" in query.lower():
        ignored |= _of_signature({name for name, _ in named})
    return [parameter for name, parameter in named if name not in ignored and not _NOISE.match(parameter)]


def _of_signature(names: set[str]) -> set[str]:
    """The parameters of a signed link. `se` or `Expires` alone may identify an item, and doesn't count."""
    return {name for marks, parts in _SIGNATURES if marks <= names for name in names if re.fullmatch(parts, name)}


def is_another_part(url: str, other: str) -> bool:
    """Whether both links name a place within their page, and not the same one."""
    ours, theirs = url.partition("#")[2], other.partition("#")[2]
    return bool(ours and theirs) and ours != theirs


def digest(text: str) -> str:
    return blake2b(text.encode("utf-8", "surrogatepass"), digest_size=16).hexdigest()


def url_identity(url: str) -> str:
    """The identity that a rule with default settings gives this link."""
    return digest(link_identity(url))
