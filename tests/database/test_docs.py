"""The manual says what the product does."""

import json
import re
import subprocess
import uuid
from contextlib import closing

import pytest
import typer

from rulecrawler.cli import MODULES, command_line
from rulecrawler.core.errors import Status
from rulecrawler.rules.columns import COLUMNS
from tests.support import gates
from tests.support.docs import blocks, page
from tests.support.postgres import find_programs
from tests.support.product import ROOT, Product
from tests.support.reading import read
from tests.support.web import board

PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))]
RECIPES = {section.partition("\n")[0]: blocks(section) for section in page("docs/recipes.md").split("\n## ")}
GATES = {
    "A login": gates.Login,
    "An ASP.NET pager": gates.Postback,
    "A script's request that needs a token": gates.Scripted,
    "A list that only a browser can get": gates.Signed,
}


def commands_of(group, start=""):
    for name, command in group.commands.items():
        yield from commands_of(command, f"{name} ") if hasattr(command, "commands") else [(start + name, command)]


def test_every_command_and_option_is_in_the_docs():
    rows = [line for line in page("docs/commands.md").splitlines() if line.startswith("| `")]
    for name, command in commands_of(typer.main.get_command(command_line())):
        [row] = [row for row in rows if re.match(rf"\| `{name}\b", row)]
        options = [param.opts[0] for param in command.params if param.opts[0].startswith("-")]
        assert [option for option in options if option not in row] == [], name


def test_each_command_is_found_in_its_module():
    for module, commands in MODULES.items():
        assert sorted(typer.main.get_command(command_line([module])).commands) == sorted(commands)


def test_every_column_and_status_is_in_the_docs():
    assert [column for column in COLUMNS if f"`{column}`" not in page("docs/rules.md")] == []
    assert [status for status in Status if f"`{status}`" not in page("docs/operations.md")] == []


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    assert name == "README.md" or f"({name})" in page("README.md")
    code_with_links = r"`[^`\n]*\]\([^`\n]*\)`"
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(code_with_links, "", page(name))):
        path = (ROOT / name).parent / target if target else ROOT / name
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("title", [title for title, found in RECIPES.items() if len(found) == 2])
def test_a_recipe_reads_its_page(lite, title):
    source, statement = RECIPES[title]
    (lite.folder / "page").write_text(source, encoding="utf-8")
    lite.run("sql", stdin=statement)
    [item] = json.loads(lite.run("test", 1, "--file", "page", "--json").stdout)["items"]
    assert (item["title"], item["delivery_date"]) == ("Term dates", "2024-03-05")
    assert item["url"] in ("https://example.org/7.htm", "https://example.org/7.pdf")


@pytest.mark.parametrize("title", [title for title, found in RECIPES.items() if len(found) == 1])
def test_a_recipe_reaches_its_list(lite, site, request, title):
    [statement] = RECIPES[title]
    if "render" in statement:
        request.getfixturevalue("chromium")
    harbour = GATES[title]().served_by(site)
    lite.env["RULECRAWLER_SECRET_PORT"] = gates.Login.PASSWORD
    lite.run("sql", stdin=statement.replace("https://example.org/", site.url("/")))
    gates.assert_followed(lite, site, harbour)
    gates.assert_followed(lite, site, harbour)


def test_the_other_sql_runs(app):
    changes = re.findall(r"\| `((?:UPDATE|DELETE|SELECT) [^`]*)`", page("docs/recipes.md"))
    examples = blocks(page("docs/rules.md") + page("docs/notifications.md"), "sql")
    app.run("sql", stdin=";\n".join(examples + changes))
    assert (len(changes), app.column("SELECT ignore_params FROM rules")) == (7, ["token"])
    assert app.column("SELECT kind FROM subscriptions ORDER BY id") == ["items", "health"]


def test_the_listed_forms_of_dates_are_read():
    table = page("docs/rules.md").partition("| form | examples |")[2].partition("\n\n")[0]
    texts = re.findall(r"`([^`]*)`", table.replace("`03/05/2024`", ""))
    days = {text: read(f"<li><a href=1>A</a><i>{text}</i>", date_selector="i").items[0].date for text in texts}
    relative = {"yesterday": "2024-06-14", "3 hours ago": "2024-06-15", "昨天": "2024-06-14", "3天前": "2024-06-12"}
    assert {text: str(day) for text, day in days.items() if str(day) != "2024-03-05"} == relative


def test_moving_from_the_java_program(app, site):
    rows = (
        '<tr><td><img src=i.gif><a href="show/7.htm" target=_blank><u>[教务]考试安排</u></a></td><td>(2012-03-04)</tr>'
    )
    site["/list"] = f"<a href=/>首页</a><table id=list>{rows}</table>".encode("gbk")
    old = {
        "crawlUrl": site.url(),
        "encode": "GBK",
        "areaBegin": "<table id=list>",
        "areaEnd": "</table>",
        "regex": r"<tr>[\s\S]*?</tr>",
        "removeRegex": "<img[^>]*>",
        "titleRegex": "><u>(.)*?</a>",
        "urlRegex": 'href="(.)*?"',
        "dateRegex": r"(19|20)\p{Digit}{2}-\d+-\d+",
        "prefix": site.url("/jwc/"),
        "appName": "大学",
        "infoArea": "",
    }
    app.sql("CREATE TABLE java_rules ({})".format(", ".join(f'"{name}" TEXT' for name in old)))
    app.sql(f"INSERT INTO java_rules VALUES (:{', :'.join(old)})", **old)
    app.run("sql", stdin=blocks(page("docs/moving-from-java.md"), "sql")[0])
    app.crawl()
    stored = app.sql("SELECT app_name, info_area, title, url, CAST(delivery_date AS text) FROM title_and_url")
    assert stored == [("大学", None, "考试安排", site.url("/jwc/show/7.htm"), "2012-03-04")]


def test_the_roles_of_the_operations_page(postgres, tmp_path, site):
    owner, role = f"crawler_{uuid.uuid4().hex}", f"editor_{uuid.uuid4().hex}"
    admin = [find_programs() / "psql", "-q", "-v", "ON_ERROR_STOP=1"]
    create = ["-c", f"CREATE ROLE {owner} LOGIN", "-c", f"CREATE DATABASE {owner} OWNER {owner}"]
    subprocess.run([*admin, *create, postgres.url()], check=True)
    with (
        closing(Product(postgres.url(owner, owner), tmp_path)) as crawler,
        closing(Product(postgres.url(owner, role), tmp_path)) as editor,
    ):
        crawler.run("migrate")
        [grants] = blocks(page("docs/operations.md"), "sql")
        subprocess.run([*admin, "-c", grants.replace("editor", role), postgres.url(owner)], check=True)
        site["/list"] = board(3, 2, 1)
        rule = editor.add_rule(site.url())
        editor.insert("subscriptions", target="json://127.0.0.1:1/", enabled=False)
        crawler.crawl()
        editor.edit_rule(rule, notes="mine")
        editor.sql("UPDATE title_and_url SET hidden = TRUE, title = 'Hidden' WHERE title = 'Notice 1'")
        editor.sql("DELETE FROM title_and_url WHERE title = 'Notice 2'")
        for command in (["status"], ["test", rule], ["history", rule, "--restore", 1]):
            editor.run(*command)
        site["/list"] = site["/other"] = board(4, 3, 2, 1).replace("li>", "p>")
        editor.run("add", site.url("/other"), "--example", "Notice 3")
        editor.sql("UPDATE title_and_url SET title = 'Notice 1' WHERE hidden")
        assert "Proved and saved" in editor.run("repair", rule, "--apply").stdout
        assert "permission denied" in editor.run("sql", stdin="DELETE FROM rule_history", status=1).stderr
        editor.sql("DELETE FROM rules")
        assert crawler.titles() == ["Notice 1", "Notice 3"]
