"""FreshRSS's OPML: feeds, and its scrapers by XPath and by JSON's dotted paths."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from lxml import etree

from rulecrawler.actions.rule_files.file_rule import FiledRule, FileError, new_slug
from rulecrawler.core.errors import RunFailure
from rulecrawler.core.text.display import one_line
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.rule import Rule

Options = dict[str, str]  # an outline's attributes in FreshRSS's namespace; each is removed as it is used

_FEED = {
    "item_selector": "item, entry",
    "date_selector": "xpath:(pubDate|published|date|updated[not(../published)])[1]",
}
_JSON_FEED = {
    "item_selector": "json:items",
    "title_selector": "json:title",
    "url_selector": "json:url || external_url",
    "date_selector": "json:date_published",
}
_PARTS = {"": "item", "Title": "title", "Uri": "url", "Timestamp": "date"}
_PHP_LETTERS = dict(zip("djmnYyFMDlHGhgisAaPOT", "ddmmYyBbaAHHIIMSppzzZ", strict=True))
_XML_PREFIX = re.compile(r"""("[^"]*"|'[^']*')|(?<![\w:-])[\w-]+:(?=[\w*])""")
_CONCATENATED = re.compile(r"""\s*("[^"]*"|'[^']*'|[^&\s][^&]*)""")


def read_opml(file: str, data: bytes, report: Callable[[str], None]) -> list[FiledRule]:
    """Raises FileError. What has no equal here is reported, and the rest is still read."""
    try:
        root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise FileError(file, error.lineno, None, f"this is not OPML: {one_line(error.msg)}") from None
    if root.tag != "opml":
        raise FileError(file, root.sourceline, None, "this is XML, but not OPML")
    rules: dict[str, FiledRule] = {}
    for outline in root.xpath("//outline[@xmlUrl]"):
        place = f"{file}, line {outline.sourceline} ({one_line(_name_of(outline), 60)})"
        options = {etree.QName(name).localname: text for name, text in outline.items() if name[0] == "{" and text}
        try:
            columns = _names(outline) | _reading(outline.get("type", "rss"), options) | dict(_request(options))
            Rule(RuleRow(columns))
        except (ValueError, RunFailure) as error:
            report(f"{place} is left out: {error}")
            continue
        if options:
            report(f"{place}: these have no equal, and are ignored: {', '.join(options)}")
        slug = new_slug(f"{columns['app_name']} {columns.get('info_area', '')}", rules)
        rules[slug] = FiledRule(file, outline.sourceline, {"slug": slug} | columns)
    return list(rules.values())


def _name_of(outline: Any) -> str:
    return (outline.get("text") or outline.get("title") or "").strip()


def _names(outline: Any) -> dict[str, Any]:
    """A category becomes the site, and its feeds the sections."""
    name, category = _name_of(outline) or "Feed", _name_of(outline.getparent())
    names = {"app_name": category, "info_area": name} if category else {"app_name": name}
    return names | {"crawl_url": outline.get("xmlUrl").strip()}


def _reading(kind: str, options: Options) -> dict[str, Any]:
    kind = kind.lower()
    if kind in ("rss", "atom", ""):
        columns: dict[str, Any] = dict(_FEED)
    elif kind == "jsonfeed":
        columns = dict(_JSON_FEED)
    elif kind == "html+xpath":
        columns = _selectors(options, "xPathItem", lambda path: f"xpath:{path}")
    elif kind == "xml+xpath":  # we read XML without its namespaces
        columns = _selectors(options, "xPathItem", lambda path: "xpath:" + _XML_PREFIX.sub(r"\1", path))
    elif kind in ("json+dotnotation", "json+dotpath"):
        columns = {"item_selector": "json:@"} | _selectors(options, "jsonItem", _json_selector)
    else:
        raise ValueError(f"the type '{one_line(kind, 60)}' has no equal here")
    if "cssFullContent" in options:
        columns |= {"fetch_articles": True, "content_selector": options.pop("cssFullContent")}
    return columns


def _selectors(options: Options, stem: str, selector: Callable[[str], str]) -> dict[str, Any]:
    parts = {name: options.pop(stem + ending) for ending, name in _PARTS.items() if stem + ending in options}
    columns = {f"{name}_selector": selector(path.strip()) for name, path in parts.items()}
    php_format = options.get(f"{stem}TimeFormat", "").strip("!|+")
    if php_format and (date_format := _strptime_format(php_format)):
        del options[f"{stem}TimeFormat"]
        columns["date_format"] = date_format
    return columns


def _json_selector(expression: str) -> str:
    """FreshRSS joins paths and quoted texts with `&`."""
    parts = [part.strip() for part in _CONCATENATED.findall(expression)]
    if len(parts) == 1:
        return f"json:{_json_path(parts[0])}"
    texts = (f"`{json.dumps(part[1:-1])}`" if part[0] in "\"'" else f"to_string({_json_path(part)})" for part in parts)
    return f"json:join('', [{', '.join(texts)}])"


def _json_path(dotted: str) -> str:
    steps = re.findall(r"[^.\[\]]+", dotted.removeprefix("$"))
    path = "".join(f"[{step}]" if step.isdecimal() else f".{json.dumps(step, ensure_ascii=False)}" for step in steps)
    return re.sub(r'"([A-Za-z_][A-Za-z0-9_]*)"', r"\1", path).removeprefix(".") or "@"


def _strptime_format(php_format: str) -> str | None:
    """None if it has a letter with no equal. Most such dates are read with no format at all."""
    pieces = []
    for escaped, character in re.findall(r"(\\?)(.)", php_format):
        if escaped or not (character.isascii() and character.isalpha()):
            pieces.append(character.replace("%", "%%"))
        elif character in _PHP_LETTERS:
            pieces.append(f"%{_PHP_LETTERS[character]}")
        else:
            return None
    return "".join(pieces)


def _request(options: Options) -> Iterator[tuple[str, str]]:
    lines = (line.partition(":") for line in options.pop("CURLOPT_HTTPHEADER", "").splitlines())
    headers = {name.strip(): value.strip() for name, colon, value in lines if colon}
    for option, name in (("CURLOPT_COOKIE", "Cookie"), ("CURLOPT_USERAGENT", "User-Agent")):
        if option in options:
            headers[name] = options.pop(option)
    if headers:
        yield "headers", json.dumps(headers, ensure_ascii=False)
    if "CURLOPT_POSTFIELDS" in options:
        options.pop("CURLOPT_POST", None)
        yield "post_body", options.pop("CURLOPT_POSTFIELDS")
    if "CURLOPT_PROXY" in options and options.get("CURLOPT_PROXYTYPE", "0") == "0":  # an HTTP proxy
        options.pop("CURLOPT_PROXYTYPE", None)
        yield "proxy", options.pop("CURLOPT_PROXY")
