"""Prometheus metrics. Labels come from routes and models, never from a request."""

import os
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from voicescreen.scoring.tally import Tally

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class Metrics:
    def __init__(self) -> None:
        registry = self._registry = CollectorRegistry()

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(name, meaning, labels, namespace="voicescreen", registry=registry)

        seconds = Histogram(
            "voicescreen_request_seconds",
            "Time to answer a request.",
            ["route"],
            buckets=_BUCKETS,
            registry=registry,
        )
        # Looking a label up costs more than counting, so each is looked up once.
        self._seconds = cache(seconds.labels)
        self._requests = cache(counter("requests", "Requests answered.", "route", "status").labels)
        self._calls = cache(counter("calls", "Recordings screened.", "model", "call").labels)
        self._rejected = cache(counter("rejected", "Rows that could not be used.", "model").labels)
        self._outside = cache(
            counter(
                "outside_range", "Recordings with any input out of training range.", "model"
            ).labels
        )
        self._clipped = cache(
            counter("clipped", "Inputs outside their training range.", "model", "feature").labels
        )

    def count_request(self, route: str, status: int, seconds: float) -> None:
        self._requests(route, status).inc()
        self._seconds(route).observe(seconds)

    def count_screened(self, tally: Tally) -> None:
        model = tally.model
        for counter, count in (
            *((self._calls(model, call), count) for call, count in tally.calls.items()),
            (self._rejected(model), tally.rejected),
            (self._outside(model), tally.outside_range),
        ):
            if count:
                counter.inc(count)
        for feature, count in tally.outside_by_feature.items():
            self._clipped(model, feature).inc(count)

    def render(self) -> bytes:
        if SHARED_FOLDER not in os.environ:
            return generate_latest(self._registry)
        every_worker = CollectorRegistry()
        MultiProcessCollector(every_worker)  # type: ignore[no-untyped-call]
        return generate_latest(every_worker)
