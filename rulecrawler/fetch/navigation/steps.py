"""Does a rule's steps in a tab, plain or rendered, and tells a refused login from other failures."""

import datetime as dt
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from rulecrawler.core.causes import Cause
from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.page import Page
from rulecrawler.core.process.sandbox import sandboxed_async
from rulecrawler.core.text.display import counted, one_line, remember_secret
from rulecrawler.core.urls.parts import for_url, join
from rulecrawler.expressions.selectors import Selector
from rulecrawler.extract.navigation.step_values import has_match, password_fields, seems_logged_in, value_to_keep
from rulecrawler.fetch.errors import HttpError
from rulecrawler.fetch.navigation.tab import Tab
from rulecrawler.fetch.session import FetchRequest
from rulecrawler.rules.request.steps import ClickStep, FillValue, KeepStep, OpenStep, RuleStep, WaitStep
from rulecrawler.rules.request.templates import filled, is_one_value, names_in

_UNWELCOME = (401, 403)
_WRONG_PASSWORD = (*_UNWELCOME, 400, 422)  # as answers to the login itself


class LoginRefused(RunFailure):
    """Its cause makes the rule back off at once, so that the account is not locked."""

    def __init__(self, login: RuleStep, sign: str) -> None:
        super().__init__(Status.FETCH_FAILED, f"{login.name} failed: the login was refused: {sign}", Cause.LOGIN_PAGE)


class DoneStep(NamedTuple):
    """A step and what came of it, in words that hold no secret."""

    column: str
    number: int
    action: str
    outcome: str


class Stepper:
    def __init__(self, tab: Tab) -> None:
        self.done: list[DoneStep] = []
        self.login: RuleStep | None = None  # the last step that sent a password or another secret
        self._tab, self._values = tab, tab.session.values
        self._logins: set[tuple[str, int]] = set()
        self._moment = dt.datetime.now(dt.UTC)

    async def do(self, steps: Sequence[RuleStep], moment: dt.datetime, is_repeat: bool = False) -> None:
        """Raises RunFailure, which names the step. A repeat leaves out a login, and a click whose control has gone."""
        self._moment = moment.astimezone(self._tab.session.source.timezone)
        for step in steps:
            try:
                if is_repeat and await self._is_passed(step):
                    continue
                outcome = await self._do(step)
            except RunFailure as failure:
                raise self._named(step, failure) from None
            self.done.append(DoneStep(step.column, step.number, step.action, one_line(outcome)))

    def as_refusal(self, failure: RunFailure, statuses: Sequence[int] = _UNWELCOME) -> RunFailure:
        """The failure, as a LoginRefused if it is a refused login."""
        if self.login and isinstance(failure, HttpError) and failure.page.status in statuses:
            return LoginRefused(self.login, failure.message)
        return failure

    def _named(self, step: RuleStep, failure: RunFailure) -> RunFailure:
        """The failure keeps its class, by which a crawl knows a host that is down or asks us to wait."""
        failure = self.as_refusal(failure, _WRONG_PASSWORD if step is self.login else _UNWELCOME)
        if isinstance(failure, LoginRefused):
            return failure
        if failure.cause == Cause.GONE:  # a step's page is gone, and not the list
            failure = RunFailure(failure.status, failure.message)
        failure.message = f"{step.name} failed: {failure.message}"
        return failure

    async def _is_passed(self, step: RuleStep) -> bool:
        if (step.column, step.number) in self._logins:
            return True
        return isinstance(step, ClickStep) and not await sandboxed_async(
            has_match, step.selector, await self._tab.read()
        )

    async def _do(self, step: RuleStep) -> str:
        if isinstance(step, OpenStep):
            return await self._open(step)
        if isinstance(step, ClickStep):
            return await self._click(step)
        if isinstance(step, KeepStep):
            return await self._keep(step)
        assert isinstance(step, WaitStep)
        await self._page_with(step.selector)
        return "it is there"

    async def _open(self, step: OpenStep) -> str:
        if is_one_value(step.url) and self.done:  # a link that a page gave
            base = (await self._tab.read()).url
        else:
            base = self._tab.session.source.address(1, self._moment, self._values).url
        url = join(base, filled(step.url, self._values, for_url, self._moment))
        if not url:
            raise RunFailure(Status.FETCH_FAILED, "the value is no http(s) address")
        is_login = self._note_login(step, _holds_secret(step) and not is_one_value(step.url))
        await self._tab.open(FetchRequest(url, is_login=is_login))
        return _arrival(await self._tab.read())

    async def _click(self, step: ClickStep) -> str:
        before = await self._page_with(step.selector)
        fill = {name: self._filled(value) for name, value in step.fill.items()}
        passwords = password_fields(before) & fill.keys()
        for name in passwords:
            remember_secret(str(fill[name]))
        is_login = self._note_login(step, bool(passwords) or _holds_secret(step))
        await self._tab.click(step.selector, fill, is_login)

        async def is_accepted(page: Page) -> bool:
            # A form on some other page may be one that the whole site shows. The list itself will tell.
            is_elsewhere = page.hops and page.url.partition("?")[0] != before.url.partition("?")[0]
            return bool(is_elsewhere) or not passwords & password_fields(page) or seems_logged_in(page)

        after = await self._tab.read(is_accepted if passwords else None, is_patient=False)
        if passwords and not await is_accepted(after):
            raise LoginRefused(step, "the page asks for the password again")
        return (f"filled {', '.join(fill)}; " if fill else "") + _arrival(after)

    async def _keep(self, step: KeepStep) -> str:
        find = partial(sandboxed_async, value_to_keep, step.selector, step.pattern)
        page = await self._tab.read(find)
        value = await find(page)
        if not value:
            raise self._lack("there is no such value", page)
        self._values.kept[step.kept_as] = value
        return f"kept {counted(len(value), 'character')}"  # most are tokens

    async def _page_with(self, selector: Selector) -> Page:
        is_there = partial(sandboxed_async, has_match, selector)
        page = await self._tab.read(is_there)
        if not await is_there(page):
            raise self._lack("the selector matches nothing", page)
        return page

    def _lack(self, what: str, page: Page) -> RunFailure:
        if self.login and password_fields(page):
            return LoginRefused(self.login, f"{one_line(page.url, 200)} asks for a password")
        return RunFailure(Status.FETCH_FAILED, f"{what} in {one_line(page.url, 200)} ({page.summary})")

    def _note_login(self, step: RuleStep, is_login: bool) -> bool:
        if is_login:
            self.login = step
            self._logins.add((step.column, step.number))
        return is_login

    def _filled(self, value: FillValue) -> FillValue:
        fill = partial(filled, values=self._values, moment=self._moment)
        if isinstance(value, bool):
            return value
        return fill(value) if isinstance(value, str) else tuple(map(fill, value))


def _holds_secret(step: RuleStep) -> bool:
    return any(names_in(template, "secret") for template in step.templates)


def _arrival(page: Page) -> str:
    return f"at {page.url} ({page.summary})"
