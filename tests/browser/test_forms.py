"""A form is submitted as Chromium submits it. The forms are generated from a seed, misnested ones among them."""

import random

from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.expressions.selectors import compile_selector
from rulecrawler.extract.navigation.clicks import click

CONTROLS = [
    *("<input name={n} value='a b'>", "<input type=hidden name={n} value=考>", "<input name={n} disabled value=x>"),
    *("<input type=checkbox name={n}>", "<input type=checkbox name={n} checked>", "<input value=nameless>"),
    *("<input type=radio name=r value={n} checked>", "<input type=submit name={n} value=other>"),
    *("<textarea name={n}>\none\ntwo</textarea>", "<select name={n}><option> one </option><option value=2></select>"),
    "<select name={n} multiple><option selected>a<option>b<option selected disabled>c</select>",
    *("<fieldset disabled><input name={n} value=off></fieldset>", "<input form=elsewhere name={n} value=y>"),
]
LAYOUTS = [
    "<form {form}>{a}{b}{go}</form>{c}",
    "<table><form {form}><tr><td>{a}<tr><td>{b}{go}</td></tr></form></table>{c}",
    "<div><form {form}>{a}</div><div>{b}{go}</div></form>{c}",
    "<form {form}>{a}<form action=/inner>{b}{go}</form>{c}</form>",
]


def test_generated_forms_send_what_chromium_sends(site, new_page):
    rng, page = random.Random(0), new_page()
    site["/sent"], site["/favicon.ico"] = "Done", b""
    for _ in range(40):
        parts = {p: "".join(rng.choice(CONTROLS).format(n=f"{p}{n}") for n in range(3)) for p in "abc"}
        form = rng.choice(LAYOUTS).format(
            form="method=post action=/sent", go="<button id=go name=go>Go</button>", **parts
        )
        site["/form"] = source = f"<!doctype html><meta charset=utf-8>{form}"
        page.goto(site.url("/form"))
        with page.expect_navigation():
            page.evaluate("document.getElementById('go').click()")
        ours = click(compile_selector("steps_after", "#go"), Page(site.url("/form"), source.encode()), {}, Budget())
        assert ours.body == site.asked("/sent")[-1].body, form
