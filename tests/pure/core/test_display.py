import string
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulecrawler.core.text.display import masked_address, one_line, public_link, redacted
from rulecrawler.rules.secrets import Secrets

SECRET = "Xk4opensesame9"
NAMES = st.text(string.ascii_letters + "_-.[]", min_size=1, max_size=12)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("404 from http://h/a?jwt=a.b.c&cat=3.", "404 from http://h/a?jwt=***&cat=***."),
        ("(at 'https://me:p@ss@h/a?x=1#top')", "(at 'https://***@h/a?x=***#top')"),
        ("<GET http://h/?bare> failed", "<GET http://h/?***> failed"),
        ("Location: /in?next=%2Fa%3Fpw%3Dx", "Location: /in?next=***"),
        ("http://h/in/%2Fa%3Fpw%3Dx/go", "http://h/in/%2Fa%3F***/go"),
        ("http://h/in;jsessionid=A1#/go?pw=x", "http://h/in;jsessionid=***#/go?pw=***"),
        ("http://h/?p={page}&k={secret:KEY}&q=", "http://h/?p={page}&k={secret:KEY}&q="),
        ("postgresql://me:pw@h/db", "postgresql://***@h/db"),
    ],
)
def test_a_message_masks_every_value(text, shown):
    assert redacted(text) == shown


@pytest.mark.parametrize(
    "expression",
    [
        "xpath://ul[@class='news']/li",
        "xpath://@href",
        "xpath://a[contains(@href,'http://h')][@title]",
        'a[href*="view.php?key=1"]',
        r"view\.php\?token=(\w+)",
    ],
)
def test_an_expression_is_left_alone(expression):
    assert redacted(f"'{expression}' matches no row") == f"'{expression}' matches no row"
    assert masked_address(expression) == expression


@given(NAMES, st.sampled_from(["?next={}", "?{}", "/{}", "?a=1&b={}#c", "#/go?to={}"]), st.integers(0, 3))
def test_no_name_and_no_redirect_lets_a_secret_through(name, place, encodings):
    echo = f"/list?{name}={SECRET}"
    for _ in range(encodings):
        echo = quote(echo, safe="")
    url = "http://h/login" + place.format(echo)
    assert SECRET not in one_line(f"403 from {url}.") + masked_address(url)
    assert redacted(redacted(url)) == redacted(url)


def test_an_address_to_copy_keeps_what_is_harmless():
    harmless = "http://h/list?urltype=tree.TreeTempUrl&wbtreeid=1021&m=news&bbsId=BBS_000012&p={page}"
    assert masked_address(harmless) == harmless
    assert masked_address(f"http://me:pw@h/?pw=1234&x={SECRET}&cat=3") == "http://***@h/?pw=***&x=***&cat=3"


@given(NAMES)
def test_a_link_made_from_the_lists_address_drops_its_secrets(name):
    address = f"http://h/list?cat=3&{name}={SECRET}"
    assert public_link(f"{address}#n1", address) == "http://h/list?cat=3#n1"


def test_other_links_stay_whole():
    address = "http://h/list?token=abc"
    assert public_link(f"{address}#n1", f"{address}#top") == "http://h/list#n1"
    for link in ("http://h/list?id=7", "http://h/view?key=Ab3dE6gH9", "http://h/list#n1"):
        assert public_link(link, address) == link


def test_a_secret_that_a_site_repeats_is_masked():
    message = f"403 from http://h/denied/{SECRET} (page 'Bad key {SECRET}', 3 kB)"
    shown = Secrets({"crawl_url": f"http://h/list?page=3&k={SECRET}"}).masked_message(message)
    assert shown == "403 from http://h/denied/*** (page 'Bad key ***', 3 kB)"
