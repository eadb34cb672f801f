"""No markup takes more than its share of time or memory, and the next page is read as usual."""

import pytest

from rulecrawler.core.errors import RunFailure
from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.core.process.sandbox import sandboxed
from rulecrawler.extract import extract
from rulecrawler.extract.parse.limits import check_html
from tests.support.reading import LIST, NOW, rule

ROW = "<li><a href=1.htm>Pool closed</a></li>"
ATTRIBUTES = " ".join(f"a{n}" for n in range(2000))


class Noting(Budget):
    is_heavy = False

    def before_heavy_step(self):
        self.is_heavy = True


def is_heavy(source):
    check_html(source, budget := Noting())
    return budget.is_heavy


def read(source):
    return sandboxed(extract, rule(), Page(LIST, source.encode()), NOW)


@pytest.mark.parametrize(
    "source",
    [
        f"<p {ATTRIBUTES}>",
        f"<p x='>' {ATTRIBUTES}>",
        f"<p x='<' {ATTRIBUTES.replace(' ', '/')}>",
        f"<!-- <a href=' --><p {ATTRIBUTES}>",
        "".join(f"<body a{n} b{n} c{n}>" for n in range(500)),
        "<p>" + "".join(f"<font size={n}>" for n in range(1500)) + "<p>x" * 1500,
        "<p>" + "".join(f"<B id={n}>x" for n in range(1500)) + "<p>x" * 1500,
        f"<p><A href={'x' * 200_000}>" + "<p>x" * 1500,
    ],
    ids=range(8),
)
def test_costly_markup_is_known_before_it_is_parsed(source):
    assert is_heavy(source)


def test_an_ordinary_old_page_is_light():
    row = "<tr><td class=x><font color=red><b><a href='1.htm?a=1' target=_blank>Pool closed</a></td></tr>"
    assert not is_heavy(f"<html><body bgcolor=#fff><table>{row * 200}</table>")


def test_markup_that_multiplies_is_too_large():
    fonts = "".join(f"<font size={n}>" for n in range(2500))
    with pytest.raises(RunFailure, match="more memory than the limit") as caught:
        read(f"<ul>{ROW}</ul><p>{fonts}" + "<p>x" * 3000)
    assert caught.value.status == "too_large"
    assert len(read(f"<ul>{ROW * 2000}</ul>").items) >= 1
