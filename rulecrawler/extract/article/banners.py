"""Finds a page's consent banners and dialogs."""

import re

from rulecrawler.extract.parse.trees import Element, whole_text

_NAMES_A_BANNER = re.compile(
    r"(?i)cookie|consent|gdpr|dsgvo|rgpd|privacy[-_ ]?(?:banner|notice|bar|popup)|\bcmp|\bcc[-_]|\bccc\b"
    r"|onetrust|didomi|usercentrics|tarteaucitron|klaro|iubenda|truste|osano"
)
_ABOUT_COOKIES = re.compile(
    r"(?i)cookie|куки|çerez|eväste|ciastecz|kolačić|\bsüti|kakor|témoins|クッキー|쿠키|隐私|隱私|privacy|datenschutz"
    r"|(?:on|from) your (?:device|computer)|tracking|personal data"
)
_ACCEPTS = re.compile(
    r"(?i)^(?:i |yes,? i |alle |tout )?(?:ac+e[pt]|accett|aceit|akzept|akcept|agree|allow|zustimm|einverst|j.accepte)"
    r"|^(?:ok|got it|принять|согласен|kabul et|同意\w{0,2}|接受\w{0,4}|동의)\W*$"
)
_MAIN_PART = "descendant-or-self::*[self::main or self::article or @role='main']"
_CONTROL_LENGTH = 40  # characters
_UNNAMED_BANNER_LENGTH = 1500
_UNNAMED_BANNER_LEVELS = 3  # above its button


def banners(tree: Element) -> list[Element]:
    """What holds the page's own heading or its main part is no banner."""
    controls = (control for control in tree.iter("button", "a", "input") if _accepts(control))
    suspects = [*filter(_is_marked_as_banner, tree.iter()), *map(_block_about_cookies, controls)]
    return [suspect for suspect in suspects if suspect is not None and not _holds_the_page(suspect, tree)]


def _is_marked_as_banner(element: Element) -> bool:
    """A name alone is not enough: a council has a consent agenda."""
    if _is_dialog(element):
        return True
    is_named = element.attrib and _NAMES_A_BANNER.search(f"{_names(element)} {element.get('aria-label', '')}")
    if not is_named or element.tag in ("a", "span", "li", "td") or element.xpath("ancestor::article"):
        return False
    return bool(_ABOUT_COOKIES.search(whole_text(element))) or any(map(_accepts, element.iter("button", "a", "input")))


def _is_dialog(element: Element) -> bool:
    is_modal = element.get("aria-modal") == "true"
    return is_modal or element.tag == "dialog" or element.get("role") in ("dialog", "alertdialog")


def _accepts(control: Element) -> bool:
    label = control.get("value", "") if control.tag == "input" else whole_text(control)
    return len(label) <= _CONTROL_LENGTH and bool(_ACCEPTS.search(label))


def _block_about_cookies(control: Element) -> Element | None:
    for block in list(control.iterancestors("div", "section", "form", "aside"))[:_UNNAMED_BANNER_LEVELS]:
        text = whole_text(block)
        if len(text) > _UNNAMED_BANNER_LENGTH:
            break
        if len(text) > 2 * _CONTROL_LENGTH and "cookie" in text.lower():
            return block
    return None


def _holds_the_page(element: Element, tree: Element) -> bool:
    if element.tag in ("html", "body") or element.xpath(_MAIN_PART):
        return True
    headings = element.findall(".//h1")
    if not headings or len(headings) < len(tree.findall(".//h1")):
        return False
    are_a_banners_own = all(_ABOUT_COOKIES.search(whole_text(heading)) for heading in headings)
    return not (are_a_banners_own and element.find(".//button") is not None)


def _names(element: Element) -> str:
    return f"{element.get('class', '')} {element.get('id', '')} {element.get('role', '')}"
