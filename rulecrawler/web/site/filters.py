"""The form that writes a query from a view's fields, and the messages for a query that can't be used."""

import re

from flask import Blueprint, redirect, request
from werkzeug import Response

from rulecrawler.search.syntax import QueryError
from rulecrawler.web.site.i18n import language
from rulecrawler.web.site.params import address, requested_view

_TERMS = {"from": "{}>={}", "to": "{}<={}", "has": '{}:"{}"', "not": '-{}:"{}"'}

routes = Blueprint("filters", __name__)


@routes.get("/filter")
def to_query() -> Response:
    """A parameter such as `from.budget=500k` becomes a term of `q`."""
    view = requested_view()
    terms = [view.q]
    for key, typed in request.args.items():
        how, _, field = key.partition(".")
        if how in _TERMS and field and typed.strip():
            unwanted = r'[\s"]' if how in ("from", "to") else '"'
            terms.append(_TERMS[how].format(field, re.sub(unwanted, "", typed.strip())))
    return redirect(address("/table", view._replace(q=" ".join(filter(None, terms)))), 303)


def explained(error: QueryError) -> str:
    say = language()
    return {
        "field": say("No rule has a number or date field named “{name}”.", name=error.name),
        "sort": say("No rule has a field named “{name}” to sort by.", name=error.name),
        "number": say("“{name}” is no number. Write it as 500000, 500k or 50万.", name=error.name),
        "date": say("“{name}” is no day. Write it as 2027-01-15, today, +14d or -2w.", name=error.name),
        "size": say("A query may have 1,000 characters, 32 terms and 8 levels of brackets."),
    }[error.code]
