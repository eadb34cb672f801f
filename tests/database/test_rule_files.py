"""`rules export` and `rules apply`."""

import json
import re

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from rulecrawler.actions.rule_files.yaml_file import json_schema, read_rules, write_rules
from rulecrawler.rules.secrets import secrecy_of
from tests.support.docs import blocks, page
from tests.support.web import board

URL = "http://town.test/list"
TOWN = f"- slug: town\n  app_name: Town\n  crawl_url: {URL}\n  item_selector: li\n"


def apply(app, text, *options, status=0):
    (app.folder / "rules.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return app.run("rules", "apply", "rules.yaml", *options, status=status)


def everything(app):
    return [app.sql(f"SELECT * FROM {table} ORDER BY id") for table in ("rules", "rule_history")]


def test_an_export_is_stable_fits_the_schema_and_applies_to_no_effect(app):
    app.add_rule(URL, app_name="no", info_area="2024", max_pages=3, fields='{"room":"b"}', area_begin="<ul>\r\n")
    app.add_rule(URL, app_name="no", info_area="2024", steps_after='[{"click": "#go"}]', item_regex="(")
    app.add_rule(URL, app_name="物理学院", enabled=False)
    text = app.run("rules", "export").stdout
    before = everything(app)
    assert app.column("SELECT slug FROM rules ORDER BY id") == ["no-2024", "no-2024-2", "物理学院"]
    assert ("max_pages: 10" in text, "app_name: 'no'" in text) == (False, True)
    jsonschema.validate(YAML(typ="safe").load(text), json_schema())
    assert "3 rules read: no difference" in apply(app, text).stdout
    assert (app.run("rules", "export").stdout, everything(app)) == (text, before)


def test_a_changed_rule_keeps_its_id_items_and_health(lite, site):
    site["/list"] = board(2, 1)
    rule, other = lite.add_rule(site.url(), notes="old"), lite.add_rule(site.url(), app_name="Other")
    lite.crawl()
    text = TOWN.replace(URL, site.url()).replace("Town", "Site") + "  max_pages: 2\n"
    before = everything(lite)
    assert "notes: 'old' -> None" in apply(lite, text, "--prune", "--dry-run").stdout
    assert everything(lite) == before
    outcomes = [(one["rule_id"], one["outcome"]) for one in json.loads(apply(lite, text, "--prune", "--json").stdout)]
    assert outcomes == [(rule, "changed"), (other, "disabled")]
    assert (lite.health(rule), "0 new items" in lite.crawl().stdout) == (("ok", None), True)


def test_secrets_become_placeholders_and_are_not_erased(lite):
    secrets = {"headers": '{"Cookie": "s=hunter2"}', "proxy": "http://u:hunter2@p.test", "post_body": "pw=hunter2"}
    lite.add_rule(f"{URL}?cat=3&token=hunter2", **secrets)
    done = lite.run("rules", "export")
    assert ("hunter2" in done.stdout + done.stderr, done.stdout.count("{secret:SITE_")) == (False, 4)
    assert ("?cat=3&token={secret:SITE_CRAWL_URL" in done.stdout, "SITE_PROXY" in done.stderr) == (True, True)
    assert "hunter2" not in apply(lite, re.sub("  proxy: .*\n", "  proxy: null\n", done.stdout)).stdout
    [row] = lite.sql("SELECT crawl_url, headers, post_body, proxy FROM rules")
    assert ["hunter2" in (value or "") for value in row] == [True, True, True, False]


@pytest.mark.parametrize(
    ("name", "value", "is_secret"),
    [
        ("headers", '{"Referer": "http://a.test/", "Authorization": "Bearer {secret:KEY}"}', False),
        ("headers", '{"X-Own": "abc"}', True),
        ("post_body", "page={page}&keyword2=&word=招标", False),
        ("post_body", '{"page": {page}, "apiKey": "abc"}', True),
        ("steps_before", '[{"click": "#in", "fill": {"user": "ann", "password": "{secret:PW}"}}]', False),
        ("steps_before", '[{"click": "#in", "fill": {"password": "abc"}}]', True),
        ("proxy", "http://ann:{secret:PW}@p.test:3128", False),
        ("crawl_url", "http://a.test/?m={today:%Y-%m}&p={page}", False),
        ("crawl_url", "http://ann:abc@a.test/", True),
    ],
)
def test_what_counts_as_a_secret(name, value, is_secret):
    assert bool(secrecy_of(name, value)) == is_secret


def test_a_file_as_people_save_it(lite):
    text = "\ufeff# Ours\n\n---\n" + TOWN.replace("Town", "no") + "  info_area: 007\n  enabled: No\n\n\n"
    apply(lite, text.replace("\n", "\r\n"))
    assert lite.sql("SELECT app_name, info_area, enabled FROM rules") == [("no", "007", False)]


@pytest.mark.parametrize(
    ("second", "words"),
    [
        ("  max_page: 3\n", "line 9, max_page: a rule has no such column; did you mean max_pages?"),
        ("  max_pages: many\n", "line 9, max_pages: it must be a whole number"),
        ("  title_regex: (\n", "line 9, title_regex: a ( is never closed"),
        ("  title_regex: [a-z]\n", "line 9, title_regex: it must be a single value"),
        ("  item_selector: tr\n", "line 9, item_selector: it is given twice"),
        ("  headers: {Cookie: hunter2\n", "this is not YAML"),
        (TOWN, "line 9, slug: the rule at rules.yaml, line 1 has the same"),
        ("- app_name: A\n", "line 9, slug: each rule needs one"),
    ],
)
def test_an_error_names_file_line_and_key_and_nothing_is_changed(lite, second, words):
    said = apply(lite, TOWN + TOWN.replace("slug: town", "slug: other") + second, status=1).stderr
    assert ("rules.yaml, " in said, words in said, "hunter2" in said) == (True, True, False), said
    assert everything(lite) == [[], []]


def test_an_empty_file_prunes_nothing(lite):
    assert "would disable them all" in apply(lite, "", "--prune", status=1).stderr


TEXTS = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), min_size=1) | st.sampled_from(
    ["no", "null", "~", "1e3", "0o7", "2024-01-01", " a", "a: b", "#x", "true", "'", "-", "=", "<<"]
)


@given(TEXTS, st.recursive(TEXTS | st.booleans() | st.integers() | st.none(), lambda s: st.dictionaries(TEXTS, s)))
def test_any_rule_comes_back_as_it_was_written(text, value):
    columns = {"slug": text, "area_begin": text, "fields": json.dumps(value, ensure_ascii=False)}
    assert [rule.columns for rule in read_rules("file", write_rules([columns]))] == [columns]


OPML = """<?xml version="1.0"?><opml xmlns:frss="https://freshrss.org/opml"><body><outline text="Town">
<outline text="Feed" type="rss" xmlUrl="{0}/feed" frss:filtersActionRead="intitle:x"/>
<outline text="Page" type="HTML+XPath" xmlUrl="{0}/page" frss:xPathItem="//li" frss:xPathItemTitle="descendant::b"
  frss:xPathItemUri="a/@href" frss:xPathItemTimestamp="i" frss:xPathItemTimeFormat="d/m/Y" frss:xPathItemAuthor="u"/>
<outline text="Xml" type="XML+XPath" xmlUrl="{0}/xml" frss:xPathItem="//row" frss:xPathItemTitle="dc:name"
  frss:xPathItemUri="@href" frss:xPathItemTimestamp="dc:date"/>
<outline text="Json" type="JSON+DotNotation" xmlUrl="{0}/json" frss:jsonItem="data.0.all-rows" frss:jsonItemTitle="t"
  frss:jsonItemUri="'/n/' &amp; id" frss:jsonItemTimestamp="at[0]" frss:CURLOPT_COOKIE="a=1"/>
<outline text="Mixed" type="HTML+XPath+JSON+DotNotation" xmlUrl="{0}/mixed"/></outline></body></opml>"""


def test_freshrss_scrapers_become_rules_that_read_the_same(lite, site):
    site["/feed"] = (
        "<rss><channel><item><title>A</title><link>/n/1</link><pubDate>Tue, 05 Mar 2024 08:00:00 GMT</pubDate>"
        "</item></channel></rss>"
    )
    site["/page"] = "<ul><li><b>B</b><a href=/n/2>more</a><i>05/03/2024</i></ul>"
    site["/xml"] = '<?xml version="1.0"?><r xmlns:dc="d"><row href="/n/3"><dc:name>C</dc:name><dc:date>2024-03-05'
    site["/json"] = '{"data": [{"all-rows": [{"t": "D", "id": 4, "at": ["2024-03-05"]}]}]}'
    notes = apply(lite, OPML.format(site.origin)).stderr.splitlines()
    assert [note.rpartition(": ")[2] for note in notes[:2]] == ["filtersActionRead", "xPathItemAuthor"]
    assert "(Mixed) is left out" in notes[2]
    lite.crawl()
    stored = lite.sql("SELECT title, url, delivery_date FROM title_and_url ORDER BY title")
    assert stored == [(title, site.url(f"/n/{n}"), "2024-03-05") for n, title in enumerate("ABCD", 1)]
    assert site.asked("/json")[0].headers["cookie"] == "a=1"
    assert "no difference" in apply(lite, OPML.format(site.origin)).stdout


def test_the_manuals_rule_files_apply(lite):
    texts = blocks(page("docs/rule-files.md"), "yaml") + blocks(page("docs/coming-from.md"), "yaml")
    ours = [text for text in texts if "slug:" in text]
    assert ["1 added" in apply(lite, text).stdout for text in ours] == [True, True]


@pytest.mark.parametrize("selector", ["#posted", "div #posted"])
def test_a_selector_that_yaml_takes_for_a_comment_is_refused(lite, selector):
    rule = f"slug: a\napp_name: A\ncrawl_url: http://a.test/\nitem_selector: li\ndate_selector: {selector}\n"
    (lite.folder / "rules.yaml").write_text(rule)
    assert "put the value in quotes" in lite.run("rules", "apply", "rules.yaml", status=1).stderr
