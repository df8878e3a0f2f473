"""For those who run the server: a health check, and Prometheus metrics."""

from collections.abc import Iterator

from flask import Blueprint, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from referee_server.db import now
from referee_server.http.context import access, db, site
from referee_server.services.operations.health import Health, health

blueprint = Blueprint("operations", __name__)


@blueprint.get("/healthz")
def healthz() -> dict[str, str]:
    now(db())
    return {"status": "ok"}


class _Collector:
    def __init__(self, found: Health) -> None:
        self._found = found

    def collect(self) -> Iterator[Metric]:
        found = self._found
        queue = GaugeMetricFamily(
            "referee_matches", "Unfinished matches.", labels=["kind", "state"]
        )
        for kind, state, count in found.queue:
            queue.add_metric([kind, state], count)
        yield queue
        seen = GaugeMetricFamily(
            "referee_worker_silence_seconds", "Since each was last seen.", labels=["name", "role"]
        )
        for worker in found.workers:
            seen.add_metric([worker.name, worker.role], found.moment - worker.seen_at)
        yield seen
        yield GaugeMetricFamily("referee_workers", "Workers that can play.", found.fit_workers)
        yield CounterMetricFamily("referee_games", "Games played.", found.games)
        yield GaugeMetricFamily(
            "referee_database_bytes", "The database's size.", found.database_bytes
        )
        yield GaugeMetricFamily(
            "referee_free_bytes", "Free space at the data folder.", found.free_bytes
        )


@blueprint.get("/metrics")
def metrics() -> Response:
    access().organiser()
    return Response(
        generate_latest(_Collector(health(db(), site().settings))), content_type=CONTENT_TYPE_LATEST
    )
