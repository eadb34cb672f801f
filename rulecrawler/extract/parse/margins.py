"""Knows a page's menus, side bars and footers by their markup and their headings."""

import re

_MARGIN_TAGS = frozenset({"nav", "aside", "footer", "header", "menu"})
_MARGIN_ROLES = frozenset({"navigation", "complementary", "contentinfo", "banner", "menu", "menubar"})
_MARGIN_NAME = re.compile(
    r"(?i)(?:^|[-_])(?:(?:sub|top|main|left|side|mega)?(?:nav|navi|navbar|navigation|menu)s?|side|sidebar|aside|foot"
    r"|footer|breadcrumbs?|pager|pagination|related|popular|trending|hot(?:news|list)?|rank(?:ing)?|recommend(?:ed)?"
    r"|blogroll|dropdown|friendlinks?|tagcloud)(?:$|[-_\d])"
)
_ASIDE_HEADING = re.compile(
    r"(?i)\W*(?:most (?:read|viewed|popular)|related|popular|trending|see also|you m(?:ay|ight)|more from|top stories"
    r"|recent (?:posts|comments)|(?:quick|useful) links|archives?$|meistgelesen|les plus lus|lo más|популярн"
    r"|热门|热点|相关|推荐|友情链接|.{0,4}排行|関連|人気)"
)
_NAMES_A_LAYOUT = re.compile(r"(?i)(?:^|[-_])(?:has|with|without|no|layout|template|page)[-_]|content.sidebar")
_LONGEST_HEADING = 40  # characters
MARKED = _MARGIN_TAGS | _MARGIN_ROLES


def margin_of(tag: str, role: str | None, names: str = "") -> str | None:
    """The tag, role, id or class that makes an element a margin."""
    if tag in _MARGIN_TAGS or role in _MARGIN_ROLES:
        return tag if tag in _MARGIN_TAGS else role
    for name in names.split():
        if _MARGIN_NAME.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "-", name)) and not _NAMES_A_LAYOUT.search(name):
            return name
    return None


def is_aside_heading(text: str) -> bool:
    """Such as "Most read" or "Related"."""
    return len(text) < _LONGEST_HEADING and bool(_ASIDE_HEADING.match(text))
