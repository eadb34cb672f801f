import pytest

from rulecrawler.core.urls.patterns import is_home_page, is_sent_home, may_follow


@pytest.mark.parametrize("path", ["", "/", "/index.html", "/default.aspx", "/home/", "/main.htm;jsessionid=1"])
def test_a_home_page(path):
    assert (is_home_page(f"http://t.test{path}"), is_sent_home("http://t.test/news", f"http://t.test{path}")) == (1, 1)


@pytest.mark.parametrize("path", ["/news/index.html", "/index.php?id=7", "/homework"])
def test_no_home_page(path):
    assert not is_home_page(f"http://t.test{path}")


def test_a_walk_follows_no_file_and_no_action():
    paths = "/a.PDF /a.zip?v=1 /logo.svg /log-out /user/sign_in /?do=delete /blogs /designs /catalogue /news".split()
    assert [path for path in paths if may_follow(f"http://login.test{path}")] == paths[-4:]
