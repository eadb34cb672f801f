"""Guesses at the address of a list's second page, where no link leads there but the page shows how it is made.

Only a fetch can confirm a guess, so none is part of a draft's columns.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from rulecrawler.core.urls.parts import origin_of
from rulecrawler.infer.navigation.pagers import near_the_list
from rulecrawler.infer.ranking.candidate import ListCandidate
from rulecrawler.rules.request.templates import as_literal

Paging = dict[str, Any]  # next_page_url, and first_page and page_step where they aren't 1

MOST_GUESSES = 3
_MARK = "987654321"  # stands for the page's number while an address is resolved
_NUMBER = re.compile(r"(\d{1,9})")
_ADDRESS_IN_ATTRIBUTE = re.compile(r"""(?:^|['"])([^\s'"();]*[/?.][^\s'"();]*\d[^\s'"();]*)(?:$|['"])""")
_STRING = r""""[^"\n]{0,200}"|'[^'\n]{0,200}'"""
_TERM = re.compile(rf"{_STRING}|[\w$.]{{1,40}}|\([^()\n]{{1,40}}\)")
_SUM = re.compile(rf"(?:{_STRING})(?:\s*\+\s*(?:{_TERM.pattern})){{1,10}}")
_TEMPLATE = re.compile(r"`([^`\n<$]{1,200})\$\{[^{}]{1,40}\}([^`\n<$]{0,200})`")
_BEFORE_A_PAGE_NUMBER = re.compile(
    r"(?i)(?:[?&]\w*(?:page|pg|cur)\w*=|[?&](?:p|pn)=|page[/_-]?|(?:index|list)\w*[_-])$"
)
_STEM_AND_TYPE = re.compile(
    r"""\(\s*['"]?\d[^()]{0,40}?['"]([\w-]{1,40})['"]\s*,\s*['"]\.?([sx]?html?|jsp|aspx?|php)['"]"""
)
_PAGE_PARAMETER = re.compile(r"(?i)[?&](?:p|pn|pg|(?:cur(?:rent)?_?)?page_?(?:no|num|number|index)?)=([01])(?=&|$)")
_OFFSET_PARAMETER = re.compile(r"(?i)[?&](?:offset|start|skip|from)=(0)(?=&|$)")
_LONGEST_SCRIPTS = 200_000  # characters


def guessed_paging(candidate: ListCandidate, has_pager: bool) -> list[Paging]:
    """The likeliest first. All are on the page's own origin."""
    analysis = candidate.analysis
    guesses = list(_from_own_address(candidate)) if has_pager or not analysis.is_html else []
    if has_pager:
        scripts = "\n".join(script.text or "" for script in analysis.outline.select("script"))[-_LONGEST_SCRIPTS:]
        guesses = [*_from_numbers(candidate), *_from_calls(scripts), *_from_sums(scripts), *guesses]
    found: list[Paging] = []
    for template, first, step in guesses:
        url = as_literal(analysis.resolve(template.replace("{page}", _MARK))).replace(_MARK, "{page}")
        numbers = {name: value for name, value in (("first_page", first), ("page_step", step)) if value != 1}
        paging = {"next_page_url": url, **numbers}
        if "{page}" in url and origin_of(url) == origin_of(analysis.page.url) and paging not in found:
            found.append(paging)
    return found[:MOST_GUESSES]


_Guess = tuple[str, int, int]  # an address with {page}, its number on the first page, and the step


def _from_numbers(candidate: ListCandidate) -> Iterator[_Guess]:
    """The pager's "2" and "3" hold their addresses: in a plain link, a script call or an option's value."""
    addresses: dict[str, list[str]] = {}
    for element in near_the_list(candidate):
        number = candidate.analysis.outline.text(element) or (element.text or "")
        if (digits := re.fullmatch(r"\D{0,5}([23])\D{0,2}", number.strip())) and element.attrib:
            found = (_ADDRESS_IN_ATTRIBUTE.search(value) for value in element.attrib.values())
            if address := next(filter(None, found), None):
                addresses.setdefault(digits[1], _NUMBER.split(address[1]))
    second, third = addresses.get("2", []), addresses.get("3", [])
    for place in reversed(range(1, len(second), 2)):
        before, after, number = second[:place], second[place + 1 :], int(second[place])
        if not third:
            step = {1: 1, 2: 1}.get(number, number if number == round(candidate.count) else 0)
        else:
            step = int(third[place]) - number if (third[:place], third[place + 1 :]) == (before, after) else 0
        if 0 < step <= number:
            yield "".join([*before, "{page}", *after]), number - step, step
            return


def _from_calls(scripts: str) -> Iterator[_Guess]:
    """A script that draws the pager is told the file's stem and type, as in `pager(9, 0, "index", "html")`."""
    if call := _STEM_AND_TYPE.search(scripts):
        yield from ((f"{call[1]}_{{page}}.{call[2]}", first, 1) for first in (0, 1))


def _from_sums(scripts: str) -> Iterator[_Guess]:
    """A script puts the address together, as in `"list.jsp?p=" + n`."""
    parts = [(found[1], found[2]) for found in islice(_TEMPLATE.finditer(scripts), 100)]
    parts += [_around_last_variable(found[0], scripts) for found in islice(_SUM.finditer(scripts), 100)]
    for before, after in parts:
        start, end = re.split(r"""['"\s]|href=""", before)[-1], re.split(r"""['"\s>\\]""", after)[0]
        if _BEFORE_A_PAGE_NUMBER.search(start):
            yield from ((f"{start}{{page}}{end}", first, 1) for first in (0, 1))


def _around_last_variable(expression: str, scripts: str) -> tuple[str, str]:
    """The text of a sum before and after it. Other variables get the values that the scripts first give them."""
    terms = _TERM.findall(expression)
    variables = [place for place, term in enumerate(terms) if term[0] not in "\"'"]
    if not variables:
        return "", ""

    def value(term: str) -> str:
        given = re.search(rf"(?<![\w.]){re.escape(term)}\s*=\s*({_STRING}|\d+)", scripts)
        return term[1:-1] if term[0] in "\"'" else given[1].strip("\"'") if given else " "

    return "".join(map(value, terms[: variables[-1]])), "".join(map(value, terms[variables[-1] + 1 :]))


def _from_own_address(candidate: ListCandidate) -> Iterator[_Guess]:
    """The page's address says that it is the first, as in `?page=1` or `?offset=0`."""
    url = urlsplit(candidate.analysis.page.url)._replace(fragment="").geturl()
    for parameter, step in ((_PAGE_PARAMETER, 1), (_OFFSET_PARAMETER, candidate.table.count)):
        if found := parameter.search(url):
            yield f"{url[: found.start(1)]}{{page}}{url[found.end(1) :]}", int(found[1]), step
