"""A small web that keeps publishing, and the proof that none of it was lost or doubled."""

import time

from tests.support.hooks import Hook
from tests.support.product import wait_until
from tests.support.web import Reply, board


class World:
    """Twelve boards on four hosts, crawled once, and a subscription to them all."""

    def __init__(self, app, new_site):
        self.app, self.hook, self.published, self.pause = app, Hook(new_site()), 0, 0
        self.sites = [new_site() for _ in range(4)]
        self.boards = {(site, f"/{n}"): [] for site in self.sites for n in range(3)}
        for site, path in self.boards:
            site[path] = lambda request, key=(site, path): self._answer(request, self.boards[key])
            app.add_rule(site.url(path))
        app.insert("subscriptions", target=self.hook.target)
        self.publish()
        app.crawl()

    def _answer(self, request, numbers):
        time.sleep(self.pause)
        tag = str(len(numbers))
        return (
            Reply("", 304)
            if request.headers.get("if-none-match") == tag
            else Reply(board(*numbers), 200, {"ETag": tag})
        )

    def publish(self):
        for numbers in self.boards.values():
            numbers.insert(0, self.published)
            self.published += 1
        for site in self.sites:
            site.log.clear()

    def requests(self):
        return sum(len(site.asked()) for site in self.sites)

    def check_next_run_completes_it(self, repeats_allowed=False):
        self.pause = 0
        wait_until(lambda: "busy" not in self.app.crawl().stdout)
        self.check_complete(repeats_allowed)

    def check_complete(self, repeats_allowed=False):
        assert self.app.titles() == sorted(f"Notice {n}" for n in range(self.published))
        assert self.app.column("SELECT sum(items_new) FROM crawl_runs") == [self.published]
        heard = sorted(set(self.hook.numbers())) if repeats_allowed else self.hook.numbers()
        assert heard == list(range(len(self.boards), self.published))
