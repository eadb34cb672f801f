"""Gets past what stands before a list without a browser: a session, a disclaimer and a search form."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from rulecrawler.actions.discovery.attempt import Explorer, ProbeResult, changed, headers_of, steps_of, with_steps
from rulecrawler.core.text.display import shortened
from rulecrawler.core.urls.identity import link_identity
from rulecrawler.core.urls.parts import join, without_login
from rulecrawler.core.urls.patterns import is_home_page
from rulecrawler.fetch.errors import HttpError
from rulecrawler.infer.navigation.forms import EntryForm, FormKind, entry_forms_on

MOST_GATES = 3  # one after another
_NOT_FOR_WANT_OF_A_SESSION = (404, 410, 429, 502, 503, 504)
_QUOTED = 40  # characters of a button's label


async def entered(explorer: Explorer, probe_result: ProbeResult) -> ProbeResult:
    """Submits the forms before the list, and returns the last result. A page that shows the list needs no request."""
    for _ in range(MOST_GATES):
        if is_sure(explorer, probe_result) and not _was_sent_elsewhere(probe_result):
            break
        async with aclosing(_ways_on(explorer, probe_result)) as ways:
            further = await anext(ways, None)
        if not further:
            break
        probe_result = further
    return probe_result


def is_sure(explorer: Explorer, probe_result: ProbeResult) -> bool:
    """Whether the list has dates or the user's example. Others may be only a few links beside a disclaimer."""
    draft = explorer.choice.chosen(probe_result.drafts)
    return bool(draft and (explorer.choice.example or any(item.date for item in draft.items)))


def note_on(entry_form: EntryForm) -> str:
    label = shortened(entry_form.label, _QUOTED)
    if entry_form.kind == FormKind.DISCLAIMER:
        return f"accepted the site's disclaimer ('{label}'), as each crawl will; read it, and make sure that you agree"
    return f"submitted the search form ('{label}') with its defaults, as each crawl will"


async def _ways_on(explorer: Explorer, probe_result: ProbeResult) -> AsyncGenerator[ProbeResult]:
    entry_forms = await _plain_forms(explorer, probe_result)
    has_list = bool(explorer.choice.chosen(probe_result.drafts))
    for entry_form in entry_forms:
        if entry_form.kind == FormKind.DISCLAIMER and (further := await _accepting(explorer, probe_result, entry_form)):
            yield further
    was_sent_home = _was_sent_elsewhere(probe_result) and probe_result.page and is_home_page(probe_result.page.url)
    if was_sent_home and (further := await _with_session(explorer, probe_result)):
        yield further
    for entry_form in () if has_list else entry_forms:
        if entry_form.kind == FormKind.SEARCH and (further := await _searching(explorer, probe_result, entry_form)):
            yield further
    if not has_list and not was_sent_home and (further := await _with_session(explorer, probe_result)):
        yield further


async def _plain_forms(explorer: Explorer, probe_result: ProbeResult) -> list[EntryForm]:
    """The page's disclaimers and search forms that need no browser, and that no step has submitted yet."""
    if probe_result.failure or not probe_result.page or probe_result.page.is_plain_text:
        return []
    done = [*steps_of(probe_result.request, "steps_before"), *steps_of(probe_result.request, "steps_after")]
    entry_forms = await explorer.sandboxed(entry_forms_on, probe_result.page)
    return [entry_form for entry_form in entry_forms if not entry_form.needs_script and entry_form.step not in done]


async def _accepting(explorer: Explorer, probe_result: ProbeResult, entry_form: EntryForm) -> ProbeResult | None:
    """Accepts the disclaimer. If the site then redirects to its home page, the list is requested again."""
    request = probe_result.request
    further = await explorer.probe_page(with_steps(request, "steps_after", [entry_form.step]))
    if further.page and not _is_at_its_address(further) and not request.get("post_body"):
        steps = [{"open": _address(probe_result)}, *steps_of(further.request, "steps_after")]
        direct = await explorer.probe_page(changed(with_steps(request, "steps_before", steps), steps_after=[]))
        further = direct if await _is_past(explorer, direct, entry_form) else further
    if not await _is_past(explorer, further, entry_form) or _titles(further) == _titles(probe_result) != set():
        return None
    further.notes = [*probe_result.notes, note_on(entry_form)]
    return further


async def _is_past(explorer: Explorer, probe_result: ProbeResult, entry_form: EntryForm) -> bool:
    if probe_result.failure or not probe_result.page:
        return False
    return entry_form.selector not in (
        other.selector for other in await explorer.sandboxed(entry_forms_on, probe_result.page)
    )


async def _searching(explorer: Explorer, probe_result: ProbeResult, entry_form: EntryForm) -> ProbeResult | None:
    further = await explorer.probe_page(with_steps(probe_result.request, "steps_after", [entry_form.step]))
    further.notes = [*probe_result.notes, note_on(entry_form)]
    if further.has_list or any(other.kind == FormKind.DISCLAIMER for other in await _plain_forms(explorer, further)):
        return further
    return None


async def _with_session(explorer: Explorer, probe_result: ProbeResult) -> ProbeResult | None:
    request, failure = probe_result.request, probe_result.failure
    is_refused = isinstance(failure, HttpError) and failure.page.status not in _NOT_FOR_WANT_OF_A_SESSION
    if (failure and not is_refused) or request.get("steps_before") or is_home_page(_address(probe_result)):
        return None
    was_turned_away = is_refused or _was_sent_elsewhere(probe_result)
    homes = _homes(_address(probe_result))
    tries = [(home, changed(request, steps_before=[{"open": home}])) for home in homes[: 1 + was_turned_away]]
    if was_turned_away and "Referer" not in (headers := headers_of(request)):
        tries.append((homes[0], changed(tries[0][1], headers=headers | {"Referer": homes[0]})))
    for home, tried in tries:
        further = await explorer.probe_page(tried)
        is_let_in = was_turned_away and not further.failure and not _ends_alike(further, probe_result)
        if is_let_in or (further.has_list and not probe_result.has_list):
            further.notes = [*probe_result.notes, f"the list needs a session, so each crawl first opens {home}"]
            return further
    return None


def _homes(url: str) -> list[str]:
    """The site's home page, and that of an application in a folder of its own."""
    folders = url.partition("?")[0].split("/")[3:-1]
    homes = (join(url, path) for path in ("/", *(f"/{folder}/" for folder in folders[:1])))
    return [home for home in homes if home and home != url]


def _address(probe_result: ProbeResult) -> str:
    return without_login(join("about:blank", probe_result.request["crawl_url"]) or "")


def _is_at_its_address(probe_result: ProbeResult) -> bool:
    return bool(probe_result.page and _path(probe_result.page.url) == _path(_address(probe_result)))


def _was_sent_elsewhere(probe_result: ProbeResult) -> bool:
    page = probe_result.page
    return bool(
        page and page.hops and not probe_result.request.get("steps_after") and not _is_at_its_address(probe_result)
    )


def _ends_alike(one: ProbeResult, other: ProbeResult) -> bool:
    return bool(one.page and other.page and _path(one.page.url) == _path(other.page.url))


def _path(url: str) -> str:
    """Without the host, which a site may spell in several ways."""
    return link_identity(url).partition("?")[0].partition("/")[2].rstrip("/").lower()


def _titles(probe_result: ProbeResult) -> set[str]:
    return {item.title for item in probe_result.drafts.lists[0].items} if probe_result.has_list else set()
