"""Lays a digest out as text, Markdown or HTML. What comes from a page stays text, and mentions nobody. Pure."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from html import escape
from typing import NamedTuple
from urllib.parse import quote

from rulecrawler.notify.wording import ShownLink, Story

_WHOLE_ROOM = "(?:everyone|here|channel|all|room)"
# The signs that start something live in some chat room, also in one that is sent plain text.
_LIVE = re.compile(
    rf"""(?ix) (?<![a-z0-9])[@＠](?=\S)             # @name, but no mail address
    | @(?={_WHOLE_ROOM}|[^\x00-\x7f])
    | <(?=[@!\#]|/?(?:at|a|img|font|person)\b|users/|[a-z]+:)  # <@123>, <!channel>, <at id=all>, <https://a|b>
    | \](?=\()                                     # [words](address)"""
)
_LIVE_IN_LINK = re.compile(rf"(?i)[\s<>\\]|\](?=\()|@(?={_WHOLE_ROOM}\b)")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>~|]|&(?=#?\w+;)|^[#+-]")
_WEB = ("http://", "https://")


class Content(NamedTuple):
    sections: Mapping[str, Sequence[Story]]  # by name
    messages: Sequence[str] = ()


def defused(text: str) -> str:
    """The text with a zero-width space after each sign that would make a mention or a link of what follows."""
    return _LIVE.sub("\\g<0>\u200b", text)


def _defused_link(url: str) -> str:
    """The same address, in a spelling that is nothing else."""
    return _LIVE_IN_LINK.sub(lambda found: quote(found[0]), url)


def as_plain_mail(content: Content) -> str:
    return _as_lines(content, str, str)


def as_text(content: Content) -> str:
    return _as_lines(content, defused, _defused_link)


def as_simple_html(content: Content) -> str:
    """For chat rooms, which know few tags."""
    return escape(as_text(content), quote=False).replace("\n", "<br/>")


def _as_lines(content: Content, text: Callable[[str], str], address: Callable[[str], str]) -> str:
    def lines_of(story: Story) -> Iterator[str]:
        yield f"- {text(story.link.text)}{_date_of(story)}"
        yield from (f"  {text(detail)}" for detail in story.details)
        yield f"  {address(story.link.url)}"
        for file in story.attachments:
            yield "  + " + f"{text(file.text)} {address(file.url)}".lstrip()

    blocks = [
        "\n".join([text(name), *(line for story in stories for line in lines_of(story))])
        for name, stories in content.sections.items()
    ]
    return "\n\n".join([*blocks, *map(text, content.messages)])


def as_markdown(content: Content) -> str:
    def text(words: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", defused(words))

    def link(one: ShownLink) -> str:
        if not one.url.lower().startswith(_WEB):
            return text(one.text)
        address = _defused_link(one.url).replace("(", "%28").replace(")", "%29")
        return f"[{text(one.text or one.url)}]({address})"

    def lines_of(story: Story) -> Iterator[str]:
        yield f"- {link(story.link)}{_date_of(story)}"
        yield from (f"  - {line}" for line in [*map(text, story.details), *map(link, story.attachments)])

    blocks = [
        "\n".join([f"**{text(name)}**", *(line for story in stories for line in lines_of(story))])
        for name, stories in content.sections.items()
    ]
    return "\n\n".join([*blocks, *map(text, content.messages)])


def as_mail(content: Content) -> str:
    """Styles stand inline, since mail programs drop style sheets."""

    def link(one: ShownLink) -> str:
        words = escape(one.text or one.url)
        return f'<a href="{escape(one.url)}">{words}</a>' if one.url.lower().startswith(_WEB) else words

    def item(story: Story) -> str:
        lines = [*map(escape, story.details), *(f"📎 {link(file)}" for file in story.attachments)]
        below = "".join(f'<div style="font-size:14px">{line}</div>' for line in lines)
        date = f'<span style="color:#666">{_date_of(story)}</span>' if story.date else ""
        return f'<li dir="auto" style="margin:0 0 10px">{link(story.link)}{date}{below}</li>'

    blocks = [
        f'<h2 style="font-size:17px;margin:20px 0 8px">{escape(name)}</h2>'
        f'<ul style="margin:0;padding-left:20px">{"".join(map(item, stories))}</ul>'
        for name, stories in content.sections.items()
    ]
    blocks += [f"<p>{escape(message)}</p>" for message in content.messages]
    body = "\n".join(blocks)
    return f'<!DOCTYPE html>\n<html><body style="font:15px/1.4 sans-serif;max-width:44em">\n{body}\n</body></html>'


def _date_of(story: Story) -> str:
    return f" ({story.date})" if story.date else ""


STYLES: dict[str, Callable[[Content], str]] = {
    "text": as_text,
    "markdown": as_markdown,
    "html": as_simple_html,
    "mail": as_mail,
    "plain mail": as_plain_mail,
}
