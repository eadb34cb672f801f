"""Targets as people have them: in plain fields, or as the address that a service shows."""

import re
from collections.abc import Mapping
from email.utils import getaddresses
from urllib.parse import parse_qsl, quote, unquote, urlencode

FIELDS = ("to", "server", "port", "user", "password", "sender", "bot_token", "chat", "signing_key")
_WEB = re.compile(r"http(s?)://([^?#]*)\??([^#]*)")
_MAIL_LOGIN = re.compile(r"(mailtos?://[^:/?]+:)(?!\d+[/?])(.+?)(@[\w.-]+(?::\d+)?(?:[/?].*)?)")
_SMTP_IN_THE_CLEAR = "25"


def target_from(service: str, address: str, fields: Mapping[str, str]) -> str:
    """The target that a form describes. It is empty if nothing was typed."""
    if service == "mail":
        return _mail_target(fields) if any(fields[name] for name in ("to", "server", "user", "password")) else ""
    if service == "telegram":
        return f"tgram://{fields['bot_token']}/{fields['chat']}" if fields["bot_token"] or fields["chat"] else ""
    if service == "ntfy" and (web := _WEB.match(address)):
        return f"ntfy{web[1]}://{web[2]}" + (f"?{web[3]}" if web[3] else "")
    if service == "dingtalk" and address and fields["signing_key"]:
        return f"{address}&secret={quote(fields['signing_key'], safe='')}"
    return address


def _mail_target(fields: Mapping[str, str]) -> str:
    """A password is never sent in the clear."""
    user, password = _quoted(fields["user"]), _quoted(fields["password"])
    scheme = "mailto" if fields["port"] == _SMTP_IN_THE_CLEAR and not password else "mailtos"
    sender = fields["sender"] or (fields["user"] if "@" in fields["user"] else fields["to"].partition(",")[0])
    options = urlencode({"to": fields["to"], "from": sender, "smtp": fields["server"]}, quote_via=quote, safe="@,")
    login = f"{user}:{password}@" if user else ""
    return f"{scheme}://{login}{fields['server']}:{fields['port'] or 587}?{options}"


def _quoted(value: str) -> str:
    """A `{secret:NAME}` stays a placeholder."""
    return quote(value, safe="{:}" if value.startswith("{secret:") else "")


def with_quoted_password(target: str) -> str:
    """A mail password may be typed with its # / ? and @."""
    found = _MAIL_LOGIN.fullmatch(target)
    return f"{found[1]}{quote(found[2], safe='%')}{found[3]}" if found else target


def as_json_webhook(address: str) -> str | None:
    """A web address as Apprise's target, in which `-name` is a parameter of the address itself."""
    if not (web := _WEB.match(address)):
        return None
    own = urlencode([(f"-{name}", value) for name, value in parse_qsl(web[3])], quote_via=quote)
    return f"json{web[1]}://{web[2]}" + (f"?{own}" if own else "")


def recipient_of(target: str) -> str:
    """What tells it from others and is no secret: mail addresses, a Telegram chat, or a site's domain."""
    scheme, _, rest = with_quoted_password(target.strip()).partition("://")
    place, _, query = rest.partition("?")
    if scheme in ("mailto", "mailtos"):
        lists = [value for name, value in parse_qsl(query) if name == "to"] + list(map(unquote, place.split("/")[1:]))
        return ", ".join(address for _, address in getaddresses(lists) if "@" in address)
    if scheme == "tgram":
        return ", ".join(re.findall(r"/(@\w+|-?\d+)(?=/|$)", place))
    host = re.fullmatch(r"(?:[\w-]+\.)*([\w-]+\.[a-z]+)(?::\d+)?(?:/[^@]*)?", place)
    return host[1] if host and scheme in ("http", "https", "json", "jsons", "ntfy", "ntfys") else ""
