"""A study's results as flat tables: one row for each input row or speaker."""

from collections.abc import Callable

import numpy as np
import polars as pl

from voicescreen.common.arrays import Flags, Floats
from voicescreen.results import Level, Options
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.study.findings import Findings
from voicescreen.study.run import ResultBlock
from voicescreen.tables.cells import no_text

Receiver = Callable[[pl.DataFrame], object]

_NO_RECORDING = "None of this speaker's recordings could be used."


class FlatSink:
    """Hands a frame for each block to the receiver for its level."""

    def __init__(
        self, model: LoadedModel, options: Options, receivers: dict[Level, Receiver]
    ) -> None:
        self._model, self._options, self._receivers = model, options, receivers

    def add(self, block: ResultBlock) -> None:
        if block.level in self._receivers:
            self._receivers[block.level](self.frame(block))

    def finish(self, findings: Findings) -> None:
        pass

    def frame(self, block: ResultBlock) -> pl.DataFrame:
        labels, model = block.labels, self._model
        if "measures" in labels.columns:
            labels = labels.unnest("measures")
        results, explanations = self._results(block), self._explanations(block)
        errors = no_text(len(labels))
        if not block.usable.all():
            failed = np.flatnonzero(~block.usable)
            places = pl.Series(np.cumsum(block.usable) - 1).scatter(failed, None)
            results, explanations = (
                [each.gather(places) for each in part] for part in (results, explanations)
            )
            causes = [each["message"] for each in block.errors] or [_NO_RECORDING] * len(failed)
            errors = errors.scatter(failed, causes)
        remarks = {"error": errors}
        if block.level == "speakers":
            remarks["near_twins"] = pl.Series(block.twins or [None] * len(labels), dtype=pl.String)
        about = {"model": f"{model.name} {model.version}", "notice": model.writer.notice}
        remarks |= {name: _repeated(text, len(labels)) for name, text in about.items()}
        said = (column.alias(name) for name, column in remarks.items())
        return pl.DataFrame([*labels, *block.own, *results, *said, *explanations])

    def _results(self, block: ResultBlock) -> list[pl.Series]:
        model, scores, count = self._model, block.scores, len(block.scores.risk)
        unknown = pl.Series(dtype=pl.Float64).clear(count)
        calls, reasons = zip(*model.rulings, strict=True)
        percentile = scores.healthy_percentile
        columns: dict[str, Floats | Flags | pl.Series] = {
            "call": pl.Series(calls).gather(scores.rulings),
            "no_call_reason": pl.Series(reasons, dtype=pl.String).gather(scores.rulings),
            "risk": scores.risk,
            "risk_low": scores.risk_low,
            "risk_high": scores.risk_high,
            "retake_low": unknown if scores.retake_low is None else scores.retake_low,
            "retake_high": unknown if scores.retake_high is None else scores.retake_high,
            "borderline": scores.borderline,
            "threshold": np.full(count, model.spec.threshold),
            "healthy_percentile": unknown if percentile is None else percentile,
            "prevalence": np.full(count, self._options.prevalence),
            "population_risk": scores.population_risk,
            "outside_training_range": self._clipped_features(block),
        }
        return [pl.Series(name, column) for name, column in columns.items()]

    def _explanations(self, block: ResultBlock) -> list[pl.Series]:
        scores, columns = block.scores, dict[str, Floats]()
        if self._options.with_shap:
            columns["shap_base_value"] = np.full(len(scores.risk), self._model.spec.intercept)
            columns |= self._by_feature("shap", scores.contributions)
        if scores.lime:
            columns["lime_intercept"] = scores.lime.intercept
            columns["lime_local_prediction"] = scores.lime.local_prediction
            columns["lime_r2"] = scores.lime.r2
            columns |= self._by_feature("lime", scores.lime.weights)
        return [pl.Series(name, column) for name, column in columns.items()]

    def _by_feature(self, method: str, effects: Floats) -> dict[str, Floats]:
        names = (f"{method}:{feature}" for feature in self._model.features)
        return dict(zip(names, np.ascontiguousarray(effects.T), strict=True))

    def _clipped_features(self, block: ResultBlock) -> pl.Series:
        names: list[str | None] = [None] * len(block.was_clipped)
        for row, place in np.argwhere(block.was_clipped).tolist():
            feature = self._model.features[place]
            names[row] = f"{names[row]} | {feature}" if names[row] else feature
        return pl.Series(names, dtype=pl.String)


def _repeated(text: str, count: int) -> pl.Series:
    return pl.Series([text]).new_from_index(0, count)
