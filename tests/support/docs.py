"""The manual's code blocks, so that tests run the very text that users copy."""

import re

from tests.support.product import ROOT


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(text, language=r"\w+"):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)
