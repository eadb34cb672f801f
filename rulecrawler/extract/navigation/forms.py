"""What a browser sends for a form: its fields with their defaults, in the page's own encoding."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, pairwise
from typing import NamedTuple
from urllib.parse import urlencode

from w3lib.encoding import resolve_encoding

from rulecrawler.core.urls.identity import digest
from rulecrawler.core.urls.parts import join
from rulecrawler.extract.parse.trees import Element
from rulecrawler.rules.request.steps import Fill, FillValue

_CONTROLS = ("input", "select", "textarea", "button")
_BUTTONS = ("submit", "image", "reset", "button")
_OWNER, FILLED = "data-owner", "data-filled"
_FORM_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|noscript|template)\b.*?(?:</\1|\Z)|<(?P<area>textarea)\b.*?(?:</textarea|\Z)"
    r"|<(?P<name>form|input|select|button)(?=[\s/>])|(?P<closes></form\b)",
    re.I | re.S,
)
_LINE_BREAK = re.compile(r"\r\n?|\n")

Pairs = list[tuple[str, str]]


class CannotClick(ValueError):
    """The page doesn't allow what was asked for. The message never quotes a value, which may be a password."""


class Target(NamedTuple):
    """The request that a click makes."""

    url: str
    body: bytes | None = None  # of a POST
    content_type: str | None = None


def kind_of(control: Element) -> str:
    """A control's type, with HTML's defaults: `text`, `submit`, `select`..."""
    default = {"input": "text", "button": "submit"}.get(control.tag)
    return (control.get("type") or default).strip().lower() if default else control.tag


def is_disabled(control: Element) -> bool:
    around = (control, *control.iterancestors())
    return control.get("disabled") is not None or any(
        group.tag in ("fieldset", "optgroup")
        and group.get("disabled") is not None
        and inner is not group.find("legend")
        for inner, group in pairwise(around)
    )


def with_owners(source: str) -> str:
    """Marks each form and control with the form that is open at its place in the source.

    A browser goes by that, so a form that opens in one cell and closes in another owns the fields in between.
    """
    number, is_open = 0, False

    def marked(tag: re.Match[str]) -> str:
        nonlocal number, is_open
        if tag["closes"]:
            is_open = False
        if not (name := tag["name"] or tag["area"]):
            return tag[0]
        if name.lower() == "form" and not is_open:
            number, is_open = number + 1, True
        return f'<{name} {_OWNER}="{number if is_open else ""}"{tag[0][len(name) + 1 :]}'

    return _FORM_MARKUP.sub(marked, source)


def form_of(control: Element) -> Element | None:
    if (form_id := control.get("form")) is not None:
        return next(iter(control.xpath("//form[@id = $id]", id=form_id)), None)
    owners = control.xpath(f"//form[@{_OWNER} = $number]", number=control.get(_OWNER) or "none")
    return next(chain(owners, control.iterancestors("form")), None)


def fields_of(form: Element) -> list[Element]:
    """The controls that belong to the form, in the page's order. A browser with scripts has none in `noscript`."""
    controls = form.getroottree().iter(*_CONTROLS)
    return [one for one in controls if form_of(one) is form and next(one.iterancestors("noscript"), None) is None]


def is_called(field: Element, name: str) -> bool:
    """A field that only a script reads may have no name, and goes by its id."""
    return name == (field.get("name") or field.get("id"))


def fill_in(fields: Sequence[Element], fill: Fill) -> None:
    """Sets or chooses values in the tree, as a person would on the page. Raises CannotClick."""
    for name, value in fill.items():
        named = [field for field in fields if is_called(field, name) and kind_of(field) not in _BUTTONS]
        if not named:
            raise CannotClick(f"the form has no field named '{name}'")
        boxes = [field for field in named if kind_of(field) in ("checkbox", "radio")]
        if boxes:
            _choose(name, boxes, "checked", value)
        elif options := list(named[0].iter("option")):
            _choose(name, options, "selected", value)
        elif isinstance(value, str):
            named[0].set(FILLED, value.encode("unicode_escape").decode())  # lxml refuses some characters
        else:
            raise CannotClick(f"the field '{name}' takes a text")


def _choose(name: str, choices: list[Element], mark: str, value: FillValue) -> None:
    """A choice is named by its value or by its label. True takes the first, and False none."""
    chosen = choices[:1] if value is True else []
    for wanted in () if isinstance(value, bool) else [value] if isinstance(value, str) else value:
        matching = [choice for choice in choices if _value_of(choice) == wanted]
        matching = matching or [choice for choice in choices if _label_of(choice) == wanted]
        if not matching:
            offered = ", ".join(_value_of(choice) for choice in choices[:10])
            raise CannotClick(f"the field '{name}' has no such choice; it offers: {offered}")
        chosen.append(matching[0])
    for choice in choices:
        choice.attrib.pop(mark, None)
    for choice in chosen:
        choice.set(mark, "")


def _label_of(choice: Element) -> str:
    return " ".join("".join(choice.itertext()).split())


def _value_of(choice: Element) -> str:
    return choice.get("value", _label_of(choice) if choice.tag == "option" else "on")


def values_of(field: Element) -> list[str]:
    """What a field holds now. A box that is not ticked holds nothing, and so does a button."""
    kind = kind_of(field)
    if (filled := field.get(FILLED)) is not None:
        return [filled.encode().decode("unicode_escape")]
    if kind in ("checkbox", "radio"):
        return [_value_of(field)] if field.get("checked") is not None else []
    if kind == "select":
        usable = [option for option in field.iter("option") if not is_disabled(option)]
        selected = [option for option in field.iter("option") if option.get("selected") is not None]
        if field.get("multiple") is None:
            selected = selected[-1:] or (usable[:1] if field.get("size", "") in ("", "0", "1") else [])
        return [_value_of(option) for option in selected if not is_disabled(option)]
    if kind == "textarea":
        return [field.text or ""]
    value = "" if kind == "file" else field.get("value", "")
    return [] if kind in _BUTTONS else [value if kind == "hidden" else _LINE_BREAK.sub("", value)]


def _entries(fields: Sequence[Element], button: Element | None) -> Iterator[tuple[str, str]]:
    chosen = {one.get("name"): one for one in fields if kind_of(one) == "radio" and one.get("checked") is not None}
    for field in fields:
        name = field.get("name")
        if field is button and kind_of(field) == "image":
            yield from ((f"{name}.{axis}" if name else axis, "1") for axis in "xy")
        elif not name or (kind_of(field) == "radio" and chosen.get(name) is not field):
            continue
        elif button is not None and field is button:
            yield name, button.get("value", "Submit" if button.tag == "input" else "")
        elif not is_disabled(field):
            yield from ((name, _LINE_BREAK.sub("\r\n", value)) for value in values_of(field))


class Submission:
    """A form on its way, by a click on `button` or else by a script."""

    def __init__(self, form: Element, button: Element | None, fill: Fill) -> None:
        self._form, self._button = form, button
        fields = fields_of(form)
        fill_in(fields, fill)
        self._pairs = list(_entries(fields, button))

    def set_by_script(self, values: Mapping[str, str]) -> None:
        others = [pair for pair in self._pairs if pair[0] not in values]
        self._pairs = [*values.items(), *others]

    def target(self, page_url: str, base: str, page_encoding: str) -> Target:
        """Raises CannotClick."""
        action = self._attribute("action")
        url = join(base, action) if action else page_url
        if not url:
            raise CannotClick("the form's action is no http(s) address")
        encoding = self._encoding(page_encoding)
        query = urlencode(self._pairs, encoding=encoding, errors="xmlcharrefreplace")
        if self._attribute("method").lower() != "post":
            return Target(f"{re.split('[?#]', url)[0]}?{query}")
        if self._attribute("enctype").lower() == "multipart/form-data":
            return _multipart(url, self._pairs, encoding)
        return Target(url, query.encode(), "application/x-www-form-urlencoded")

    def _attribute(self, name: str) -> str:
        """The form's, unless the button overrides it."""
        own = None if self._button is None else self._button.get(f"form{name}")
        return (self._form.get(name, "") if own is None else own).strip()

    def _encoding(self, page_encoding: str) -> str:
        labels = self._form.get("accept-charset", "").replace(",", " ").split()
        return output_encoding(next(filter(resolve_encoding, labels), page_encoding))


def output_encoding(label: str) -> str:
    """The encoding in which a browser writes forms and queries, for a page in this one."""
    encoding = resolve_encoding(label) or "utf-8"
    return "utf-8" if encoding.startswith(("utf", "replacement")) else encoding


def _multipart(url: str, pairs: Pairs, encoding: str) -> Target:
    boundary = f"----{digest(repr(pairs))}"  # no value holds it, and the HTTP cache sees the same request again
    parts = [
        f'--{boundary}\r\nContent-Disposition: form-data; name="{_quotable(name)}"\r\n\r\n{value}\r\n'
        for name, value in pairs
    ]
    body = "".join([*parts, f"--{boundary}--\r\n"]).encode(encoding, "xmlcharrefreplace")
    return Target(url, body, f"multipart/form-data; boundary={boundary}")


def _quotable(name: str) -> str:
    return name.replace('"', "%22").replace("\r", "%0D").replace("\n", "%0A")
