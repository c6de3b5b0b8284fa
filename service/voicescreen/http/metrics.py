"""Prometheus metrics. Labels come from routes and models, never from a request."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from time import monotonic

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from voicescreen.common.arrays import Floats
from voicescreen.errors import InputError
from voicescreen.scoring.drift import FEWEST_RECORDINGS, Baseline
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.scoring.tally import Tally

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)
_MODEL = ("model", "version")


@dataclass
class _Window:
    """The recordings since drift was last judged."""

    opened: float = 0
    recordings: int = 0
    sums: Floats | float = 0.0


class Metrics:
    def __init__(self, models: Iterable[LoadedModel], patient_share: float) -> None:
        folder = os.environ.get(SHARED_FOLDER)
        if folder is not None and not (os.path.isdir(folder) and os.access(folder, os.W_OK)):  # noqa: PTH112
            raise InputError(
                f"{SHARED_FOLDER} is {folder!r}, which is no folder that can be written to. "
                "Make it one, or unset the variable."
            )
        registry = self._registry = CollectorRegistry()
        self._models = {model.name: model for model in models}
        self._patient_share = patient_share
        self._windows = {name: _Window() for name in self._models}

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(name, meaning, labels, "voicescreen", registry=registry)

        def gauge(name: str, meaning: str, *labels: str) -> Gauge:
            return Gauge(
                name,
                meaning,
                labels,
                "voicescreen",
                registry=registry,
                multiprocess_mode="mostrecent",
            )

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
        self._calls = cache(counter("calls", "Recordings screened.", *_MODEL, "call").labels)
        self._rejected = cache(counter("rejected", "Rows that could not be used.", *_MODEL).labels)
        self._refusals = cache(counter("refusals", "The same, by cause.", *_MODEL, "code").labels)
        self._borderline = cache(counter("borderline", "Borderline calls.", *_MODEL).labels)
        self._outside = cache(
            counter("outside_range", "Recordings with any input clipped.", *_MODEL).labels
        )
        self._clipped = cache(
            counter("clipped", "Inputs that were clipped.", *_MODEL, "feature").labels
        )
        self._shift = cache(
            gauge("shift", "In training standard deviations.", *_MODEL, "feature").labels
        )
        self._drifted = gauge("drifted_measures", "Measures whose shift is past luck.", *_MODEL)

    def count_request(self, route: str, status: int, seconds: float) -> None:
        self._requests(route, status).inc()
        self._seconds(route).observe(seconds)

    def count_screened(self, tally: Tally) -> None:
        name, window = tally.model, self._windows[tally.model]
        version = self._models[name].version
        for call, count in tally.calls.items():
            counter = self._calls(name, version, call)  # which also makes a count of 0 known
            if count:
                counter.inc(count)
                window.recordings += count
        rejected, outside = self._rejected(name, version), self._outside(name, version)
        for code, count in tally.refusals.items():
            rejected.inc(count)
            self._refusals(name, version, code).inc(count)
        if tally.borderline:
            self._borderline(name, version).inc(tally.borderline)
        if tally.outside_range:
            outside.inc(tally.outside_range)
            for feature, count in tally.outside_by_feature.items():
                self._clipped(name, version, feature).inc(count)
        window.sums += tally.sums
        if window.recordings >= FEWEST_RECORDINGS and monotonic() - window.opened > 1:
            self._judge_drift(name)

    def _judge_drift(self, name: str) -> None:
        model, window = self._models[name], self._windows[name]
        self._windows[name] = _Window(monotonic())
        assert not isinstance(window.sums, float)
        baseline = Baseline.of(model.spec, self._patient_share)
        shifts, drifted = baseline.drift(window.sums / window.recordings, window.recordings)
        self._drifted.labels(name, model.version).set(drifted.sum())
        for feature, shift in zip(model.features, shifts.tolist(), strict=True):
            self._shift(name, model.version, feature).set(shift)

    def render(self) -> bytes:
        for name, window in [*self._windows.items()]:
            if window.recordings >= FEWEST_RECORDINGS:
                self._judge_drift(name)
        if SHARED_FOLDER not in os.environ:
            return generate_latest(self._registry)
        every_worker = CollectorRegistry()
        MultiProcessCollector(every_worker)  # type: ignore[no-untyped-call]
        return generate_latest(every_worker)
