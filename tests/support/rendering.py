"""Pages that a script fills in, and a crawl that renders them."""


def scripted(script, more=""):
    """An empty list. In the script, `row(n)` is the markup of a notice, and `show(n)` makes it the list's only row."""
    tools = "const row = n => `<li><a href=/item/${n}>Notice ${n}</a>`, show = n => list.innerHTML = row(n)"
    return f"<ul id=list></ul>{more}<script>{tools}; {script}</script>"


def crawl(app, rules, *options):
    """`rules` has the columns of each by its name. Gives the status and the titles of each."""
    ids = {name: app.add_rule(**columns, render=True) for name, columns in rules.items()}
    app.crawl(*options, status=None)
    titles = "SELECT title FROM title_and_url t JOIN listings ON item_id = t.id WHERE listings.rule_id = :id"
    return {name: (app.last_run(rule)[0], sorted(app.column(titles, id=rule))) for name, rule in ids.items()}
