"""Gets past what stands before a list without a browser: a session, a disclaimer and a search form."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from rulecrawler.actions.discovery.attempt import Explorer, Sighting, changed, headers_of, steps_of, with_steps
from rulecrawler.core.text.display import shortened
from rulecrawler.core.urls.identity import link_identity
from rulecrawler.core.urls.parts import join, without_login
from rulecrawler.fetch.errors import HttpError
from rulecrawler.infer.discovery.rendered_rows import is_home_page
from rulecrawler.infer.navigation.forms import Gate, GateKind, gates_on

MOST_GATES = 3  # one after another
_NOT_FOR_WANT_OF_A_SESSION = (404, 410, 429, 502, 503, 504)
_QUOTED = 40  # characters of a button's label


async def entered(explorer: Explorer, sighting: Sighting) -> Sighting:
    """The sighting that got furthest. A page with a list that looks like notices costs no request."""
    for _ in range(MOST_GATES):
        if is_sure(explorer, sighting) and not _was_sent_elsewhere(sighting):
            break
        async with aclosing(_ways_on(explorer, sighting)) as ways:
            further = await anext(ways, None)
        if not further:
            break
        sighting = further
    return sighting


def is_sure(explorer: Explorer, sighting: Sighting) -> bool:
    """An undated list may be only a few links beside a disclaimer, or beside the place for the real one."""
    draft = explorer.aim.chosen(sighting.drafts)
    return bool(draft and (explorer.aim.example or any(item.date for item in draft.items)))


def note_on(gate: Gate) -> str:
    label = shortened(gate.label, _QUOTED)
    if gate.kind == GateKind.DISCLAIMER:
        return f"accepted the site's disclaimer ('{label}'), as each crawl will; read it, and make sure that you agree"
    return f"submitted the search form ('{label}') with its defaults, as each crawl will"


async def _ways_on(explorer: Explorer, sighting: Sighting) -> AsyncGenerator[Sighting]:
    gates = await _plain_gates(explorer, sighting)
    has_list = bool(explorer.aim.chosen(sighting.drafts))
    for gate in gates:
        if gate.kind == GateKind.DISCLAIMER and (further := await _accepting(explorer, sighting, gate)):
            yield further
    was_sent_home = _was_sent_elsewhere(sighting) and sighting.page and is_home_page(sighting.page.url)
    if was_sent_home and (further := await _with_session(explorer, sighting)):
        yield further
    for gate in () if has_list else gates:
        if gate.kind == GateKind.SEARCH and (further := await _searching(explorer, sighting, gate)):
            yield further
    if not has_list and not was_sent_home and (further := await _with_session(explorer, sighting)):
        yield further


async def _plain_gates(explorer: Explorer, sighting: Sighting) -> list[Gate]:
    """No control is clicked twice."""
    if sighting.failure or not sighting.page or sighting.page.is_plain_text:
        return []
    done = [*steps_of(sighting.request, "steps_before"), *steps_of(sighting.request, "steps_after")]
    gates = await explorer.think(gates_on, sighting.page)
    return [gate for gate in gates if not gate.needs_script and gate.step not in done]


async def _accepting(explorer: Explorer, sighting: Sighting, gate: Gate) -> Sighting | None:
    """A site may send us on to its home page rather than to the list, which is then asked for afterwards."""
    request = sighting.request
    further = await explorer.sight(with_steps(request, "steps_after", [gate.step]))
    if further.page and not _is_at_its_address(further) and not request.get("post_body"):
        steps = [{"open": _address(sighting)}, *steps_of(further.request, "steps_after")]
        direct = await explorer.sight(changed(with_steps(request, "steps_before", steps), steps_after=[]))
        further = direct if await _is_past(explorer, direct, gate) else further
    if not await _is_past(explorer, further, gate) or _titles(further) == _titles(sighting) != set():
        return None
    further.notes = [*sighting.notes, note_on(gate)]
    return further


async def _is_past(explorer: Explorer, sighting: Sighting, gate: Gate) -> bool:
    if sighting.failure or not sighting.page:
        return False
    return gate.selector not in (other.selector for other in await explorer.think(gates_on, sighting.page))


async def _searching(explorer: Explorer, sighting: Sighting, gate: Gate) -> Sighting | None:
    further = await explorer.sight(with_steps(sighting.request, "steps_after", [gate.step]))
    further.notes = [*sighting.notes, note_on(gate)]
    if further.has_list or any(other.kind == GateKind.DISCLAIMER for other in await _plain_gates(explorer, further)):
        return further
    return None


async def _with_session(explorer: Explorer, sighting: Sighting) -> Sighting | None:
    request, failure = sighting.request, sighting.failure
    is_refused = isinstance(failure, HttpError) and failure.page.status not in _NOT_FOR_WANT_OF_A_SESSION
    if (failure and not is_refused) or request.get("steps_before") or is_home_page(_address(sighting)):
        return None
    was_turned_away = is_refused or _was_sent_elsewhere(sighting)
    homes = _homes(_address(sighting))
    tries = [(home, changed(request, steps_before=[{"open": home}])) for home in homes[: 1 + was_turned_away]]
    if was_turned_away and "Referer" not in (headers := headers_of(request)):
        tries.append((homes[0], changed(tries[0][1], headers=headers | {"Referer": homes[0]})))
    for home, tried in tries:
        further = await explorer.sight(tried)
        is_let_in = was_turned_away and not further.failure and not _ends_alike(further, sighting)
        if is_let_in or (further.has_list and not sighting.has_list):
            further.notes = [*sighting.notes, f"the list needs a session, so each crawl first opens {home}"]
            return further
    return None


def _homes(url: str) -> list[str]:
    """The site's home page, and that of an application in a folder of its own."""
    folders = url.partition("?")[0].split("/")[3:-1]
    homes = (join(url, path) for path in ("/", *(f"/{folder}/" for folder in folders[:1])))
    return [home for home in homes if home and home != url]


def _address(sighting: Sighting) -> str:
    return without_login(join("about:blank", sighting.request["crawl_url"]) or "")


def _is_at_its_address(sighting: Sighting) -> bool:
    return bool(sighting.page and _path(sighting.page.url) == _path(_address(sighting)))


def _was_sent_elsewhere(sighting: Sighting) -> bool:
    page = sighting.page
    return bool(page and page.hops and not sighting.request.get("steps_after") and not _is_at_its_address(sighting))


def _ends_alike(one: Sighting, other: Sighting) -> bool:
    return bool(one.page and other.page and _path(one.page.url) == _path(other.page.url))


def _path(url: str) -> str:
    """Without the host, which a site may spell in several ways."""
    return link_identity(url).partition("?")[0].partition("/")[2].rstrip("/").lower()


def _titles(sighting: Sighting) -> set[str]:
    return {item.title for item in sighting.drafts.lists[0].items} if sighting.has_list else set()
