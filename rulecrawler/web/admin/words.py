"""The console's words in the request's language, and the ways in which its templates show values."""

import datetime as dt

from flask import Flask, current_app

from rulecrawler.core.language import translations
from rulecrawler.core.safe import masked_address, one_line
from rulecrawler.rules.columns import COLUMNS
from rulecrawler.tracking.verdict import Verdict
from rulecrawler.tracking.wording import advice
from rulecrawler.web.reader.asking import language_code


def install(app: Flask) -> None:
    app.jinja_env.globals.update(
        t=t, help_of=help_of, cause_of=cause_of, advice_for=advice_for, language_code=language_code
    )
    app.jinja_env.filters.update(moment=moment, one_line=one_line, masked_address=masked_address)


def t(message: str, /, **values: object) -> str:
    """Translates with locales/*/console.po."""
    text = translations(language_code(), "console").gettext(message)
    return text.format(**values) if values else text


def help_of(column: str) -> str:
    return t(COLUMNS[column].help)


def cause_of(verdict: Verdict) -> str:
    """Why the rule needs a person, as a sentence."""
    say = translations(language_code(), "reasons").gettext
    cause = one_line(verdict.explained(say, current_app.config["ZONE"]) or "")
    return cause[:1].upper() + cause[1:]


def advice_for(verdict: Verdict) -> str:
    return advice(verdict.why, translations(language_code(), "reasons").gettext) if verdict.why else ""


def moment(time: dt.datetime) -> str:
    return f"{time.astimezone(current_app.config['ZONE']):%Y-%m-%d %H:%M}"
