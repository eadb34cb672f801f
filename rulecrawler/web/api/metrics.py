"""`/metrics` for Prometheus, and `/healthz`."""

import datetime as dt
from collections.abc import Iterator

from flask import Blueprint, Response, current_app
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from rulecrawler.store.queries.entries import snapshot
from rulecrawler.store.rules.health import Figures, figures
from rulecrawler.tracking.health.status import WORST_FIRST
from rulecrawler.web.site.params import reading

routes = Blueprint("monitoring", __name__)

_STATEMENT_SECONDS = 10


class _Gauges(Collector):
    """No rule has a label of its own, so there are as many series for a million rules as for one."""

    def __init__(self, found: Figures) -> None:
        self._found = found

    def collect(self) -> Iterator[GaugeMetricFamily]:
        found = self._found
        rules = GaugeMetricFamily("rulecrawler_rules", "Rules, by health.", labels=["health"])
        for health in WORST_FIRST:
            rules.add_metric([health], found.rules.get(health, 0))
        yield rules
        yield GaugeMetricFamily("rulecrawler_items", "Items that are not hidden.", found.items)
        yield GaugeMetricFamily("rulecrawler_announcements_waiting", "Not yet sent.", found.waiting_alerts)
        yield GaugeMetricFamily("rulecrawler_subscriptions_failing", "By their last try.", found.failing_subscriptions)
        if found.last_run_at:
            age = dt.datetime.now(dt.UTC) - found.last_run_at
            yield GaugeMetricFamily("rulecrawler_last_run_age_seconds", "Since any rule ran.", age.total_seconds())


@routes.get("/metrics")
def metrics() -> Response:
    with reading() as session:
        gauges = _Gauges(figures(session))
    return Response(generate_latest(gauges), content_type=CONTENT_TYPE_PLAIN_0_0_4)


@routes.get("/healthz")
def healthz() -> Response:
    with snapshot(current_app.config["DATABASE"], _STATEMENT_SECONDS):
        return Response("ok\n", mimetype="text/plain")
