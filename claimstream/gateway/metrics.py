"""The whole installation's metrics, for Prometheus. Only `clients` differs between gateways."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import get_args

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import HistogramMetricFamily, Metric
from prometheus_client.utils import floatToGoString

from claimstream.gateway.dependencies import Service
from claimstream.memory.evidence import feeds
from claimstream.memory.postgres import locks
from claimstream.memory.work import backlog, dead_letters, metrics, rate_limits
from claimstream.schemas.desk import Health
from claimstream.schemas.verdicts import Label
from claimstream.streams.topology import TOPICS, TOPOLOGY
from claimstream.telemetry.logs import BUCKETS, Totals

router = APIRouter()


@dataclass
class _Snapshot:
    metrics: list[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.metrics

    def add(
        self, name: str, meaning: str, label: str, values: Mapping[str, float], kind: str = "gauge"
    ) -> None:
        metric = Metric(f"claimstream_{name}", meaning, kind)
        sample_name = f"{metric.name}_total" if kind == "counter" else metric.name
        for key, value in values.items():
            labels = _labels(key) if label == "topic" else {label: key}
            metric.add_sample(sample_name, labels, value)
        self.metrics.append(metric)


@router.get("/metrics", response_class=PlainTextResponse)
async def get_metrics(request: Request, context: Service) -> Response:
    async with context.database.transaction() as connection:
        totals = await metrics.totals(connection)
        heard = await metrics.of_topics(connection, list(TOPICS))
        workers = await locks.workers(connection, [stage.name for stage in TOPOLOGY])
        waiting = (await backlog.measure(connection)).model_dump()
        tokens = await rate_limits.tokens_today(connection)
        health = Counter(feed.health for feed in await feeds.subscribed(connection))
        letters = await dead_letters.counts(connection)
    found = _Snapshot([_latency(totals)])
    lags = {topic: heartbeat.waiting for topic, heartbeat in heard.items()}
    found.add("lag", "Messages that wait for a stage.", "topic", lags)
    found.add("workers", "Processes that run a stage.", "stage", workers)
    kinds = {kind: waiting[kind] for kind in ("documents", "articles", "claims", "revisits")}
    found.add("backlog", "Work that is accepted and not finished.", "kind", kinds)
    shed = {
        kind: sum(amount for (name, _), amount in totals.items() if name == counter)
        for kind, counter in (("claims", backlog.SHED_CLAIMS), ("articles", backlog.SHED_ARTICLES))
    }
    found.add("shed", "Feeds' work that was given up unchecked.", "kind", shed, "counter")
    verdicts = {label: totals.get(("verdicts", label), 0) for label in get_args(Label)}
    found.add("verdicts", "Revisions published.", "verdict", verdicts, "counter")
    found.add("llm_tokens_today", "Tokens used or set aside today.", "model", tokens)
    by_health = {state: health[state] for state in get_args(Health)}
    found.add("feeds", "Subscriptions.", "health", by_health)
    found.add("dead_letters", "Messages that could not be processed.", "stage", letters)
    clients = {"websocket": request.app.state.hub.clients}
    found.add("clients", "Those who follow this gateway's stream.", "transport", clients)
    return Response(generate_latest(found), media_type=CONTENT_TYPE_LATEST)


def _latency(totals: Totals) -> Metric:
    metric = HistogramMetricFamily(
        "claimstream_stage_seconds", "Time to handle a batch.", labels=["stage", "lane"]
    )
    for topic in TOPICS:
        counts = accumulate(totals.get((f"batches within {bound}", topic), 0) for bound in BUCKETS)
        buckets = list(zip(map(floatToGoString, BUCKETS), counts, strict=True))
        metric.add_metric(list(_labels(topic).values()), buckets, totals.get(("seconds", topic), 0))
    return metric


def _labels(topic: str) -> dict[str, str]:
    return {"stage": TOPICS[topic].name, "lane": topic.rpartition(".")[2]}
