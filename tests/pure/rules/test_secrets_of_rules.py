"""`{secret:NAME}`: what it can read, and that its value is masked afterwards."""

import json
from urllib.parse import quote, quote_plus

import pytest

from rulecrawler.core.secrets import with_secrets
from rulecrawler.core.text.display import masked

PASSWORD = 'x7Qz &+"é/'


def test_a_secret_is_escaped_inside_an_address_and_masked_in_every_spelling(monkeypatch):
    monkeypatch.setenv("RULECRAWLER_SECRET_PW", PASSWORD)
    assert with_secrets("json://me:{secret:PW}@h/") == "json://me:x7Qz%20%26%2B%22%C3%A9%2F@h/"
    assert with_secrets("{secret:PW}") == PASSWORD
    for spelling in PASSWORD, quote_plus(PASSWORD), quote(quote(PASSWORD, safe="")), json.dumps(PASSWORD)[1:-1]:
        assert masked(f"<{spelling}>") == "<***>"


@pytest.mark.parametrize(("name", "words"), [("PATH", "RULECRAWLER_SECRET_PATH"), ("a b", "letters"), ("", "letters")])
def test_no_other_variable_is_read(name, words):
    with pytest.raises(ValueError, match=words):
        with_secrets(f"{{secret:{name}}}")
