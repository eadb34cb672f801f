"""The console's words in the request's language, and the ways in which its templates show values."""

import datetime as dt

from flask import Flask, current_app

from rulecrawler.core.causes import Reason
from rulecrawler.core.i18n import translations
from rulecrawler.core.text.display import masked_address, one_line
from rulecrawler.rules.columns import COLUMNS
from rulecrawler.tracking.health.messages import advice, explain
from rulecrawler.tracking.health.status import Verdict
from rulecrawler.web.site.params import language_code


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
    """As a label, which has no full stop."""
    return t(COLUMNS[column].help).rstrip(".。")


def cause_of(verdict: Verdict) -> tuple[str, str]:
    """Why the rule needs a person, in plain words, and then what its run reported."""
    if not verdict.why:
        return one_line(verdict.reason or ""), ""
    facts = dict(verdict.why.facts)
    detail = one_line(facts.pop("message", ""))
    say = translations(language_code(), "reasons").gettext
    words = one_line(explain(Reason(verdict.why.cause, facts), say, current_app.config["ZONE"]))
    return words[:1].upper() + words[1:], detail


def advice_for(verdict: Verdict) -> str:
    return advice(verdict.why, translations(language_code(), "reasons").gettext) if verdict.why else ""


def moment(time: dt.datetime) -> str:
    return f"{time.astimezone(current_app.config['ZONE']):%Y-%m-%d %H:%M}"
