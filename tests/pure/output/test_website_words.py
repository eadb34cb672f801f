"""The website's catalogue of translations."""

import re

from babel.messages.pofile import read_po

from rulecrawler.core.resources import bundled
from tests.support.product import ROOT

SAID = re.compile(r"""\bsay(?:\.counted)?\((?:"([^"]+)"|'([^']+)')""")


def test_every_message_is_translated_with_its_values():
    web = ROOT / "rulecrawler/web"
    sources = [*(web / "site").glob("*.py"), *(web / "feeds").glob("*.py"), *(web / "templates").glob("*.*")]
    said = {"".join(found) for source in sources for found in SAID.findall(source.read_text())}
    with (bundled("locales") / "zh/website.po").open("rb") as catalogue:
        messages = [message for message in read_po(catalogue) if message.id]
    chinese = dict((one.id[0], one.string[0]) if one.pluralizable else (one.id, one.string) for one in messages)
    assert said == set(chinese)
    for english, translated in chinese.items():
        assert translated
        assert set(re.findall("{.*?}", translated)) == set(re.findall("{.*?}", english))
