"""A user of the console, and a board with the things that people click on."""

import re

from werkzeug.security import generate_password_hash

from tests.support.website import Website

NAME, PASSWORD = "alex", "correct horse battery staple"
_QUICK_HASH = generate_password_hash(PASSWORD, "scrypt:1024:8:1")

WORKS = [
    "Dredging of the inner basin",
    "Repairs to the roof of the ferry terminal",
    "Supply of twelve mooring buoys",
    "Painting of the north lighthouse",
    "Survey of the old breakwater",
    "New lighting for the container yard",
]
BUYERS = ["Harbour Office", "Ferry Company", "Pilots", "Lights Board", "Engineers", "Cargo Terminal"]
STORIES = ["Regatta returns in August", "A new pilot boat is named", "Open day at the dry dock"]
_REDESIGN = {"table": "section", "tr": "div", "td": "span", "th": "b"}


def add_user(app):
    app.insert("console_users", name=NAME, password_hash=_QUICK_HASH)


def serve_console(app, *options):
    add_user(app)
    return Website(app, "serve", "--admin", "--port", 0, "-s", "DOWNLOAD_DELAY=0", *options)


def tenders(head=""):
    """A table with two links and two dates in each row, and a second list beside it."""
    rows = "".join(
        f'<tr><td><a href="/tender/{n}"><b>{work}</b></a></td><td class="buyer">{buyer}</td>'
        f'<td class="published">2024-03-{20 - n}</td><td class="closes">2024-05-{10 + 3 * n % 7}</td>'
        f'<td><a class="file" href="/files/{n}.zip"><i>ZIP</i></a></td></tr>'
        for n, (work, buyer) in enumerate(zip(WORKS, BUYERS, strict=True))
    )
    stories = "".join(f'<li><a href="/story/{n}">{story}</a></li>' for n, story in enumerate(STORIES))
    return f"""<!doctype html><html><head><title>Tenders - Port of Example</title>{head}</head><body>
        <h1>Tenders</h1><p id="intro">All current tenders.</p>
        <table class="tenders">
        <tr><th>Work</th><th>Buyer</th><th>Published</th><th>Closes</th><th></th></tr>{rows}</table>
        <div class="stories"><h2>Stories</h2><ul>{stories}</ul></div></body></html>"""


def redesigned_tenders():
    """The same rows, with no table."""
    return re.sub(r"<(/?)(table|tr|td|th)\b", lambda tag: f"<{tag[1]}{_REDESIGN[tag[2]]}", tenders())


def press(page, name):
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name, exact=True)).first.click()


def paste(page, url):
    page.locator("#url").fill(url)
    page.keyboard.press("Enter")
