"""A study's results as flat tables: one row for each input row or speaker."""

import numpy as np
import polars as pl

from voicescreen.common.arrays import Floats, true_cells
from voicescreen.results import Level, Options
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.scoring.scores import Scores
from voicescreen.study.run import ResultBlock, Sink
from voicescreen.tables.cells import no_text
from voicescreen.tables.writer import Append

_AS_SCORED = ("risk", "risk_low", "risk_high", "retake_low", "retake_high", "borderline")


class FlatSink(Sink):
    """Hands a frame for each block to the receiver for its level."""

    def __init__(self, model: LoadedModel, options: Options, receivers: dict[Level, Append]):
        self._model, self._options, self._receivers = model, options, receivers

    def add(self, block: ResultBlock) -> None:
        if block.level in self._receivers:
            self._receivers[block.level](self.frame(block))

    def frame(self, block: ResultBlock) -> pl.DataFrame:
        rows, model, count = block.rows, self._model, len(block.rows.labels)
        labels = rows.labels.unnest("measures") if "measures" in rows.labels else rows.labels
        results, explanations = self._results(block.scores), self._explanations(block.scores)
        remarks = {"error": no_text(count)}
        if failed := sorted(rows.problems):
            places = pl.Series(np.cumsum(rows.usable) - 1).scatter(failed, None)
            results, explanations = (
                [each.gather(places) for each in part] for part in (results, explanations)
            )
            remarks["error"].scatter(failed, [each["message"] for each in rows.errors])
        if block.level == "speakers":
            twins = [*map(block.twins.get, labels["speaker"])] if block.twins else [None] * count
            remarks["near_twins"] = pl.Series(twins, dtype=pl.String)
        about = {"model": f"{model.name} {model.version}", "notice": model.writer.notice}
        for name, text in about.items():
            remarks[name] = pl.Series([text]).new_from_index(0, count)
        said = (column.alias(name) for name, column in remarks.items())
        return pl.DataFrame([*labels, *rows.own, *results, *said, *explanations])

    def _results(self, scores: Scores) -> list[pl.Series]:
        model, count = self._model, len(scores.risk)
        clipped: list[str | None] = [None] * count
        for row, place in true_cells(scores.was_clipped):
            clipped[row] = " | ".join(filter(None, [clipped[row], model.features[place]]))
        calls, reasons = zip(*model.rulings, strict=True)
        columns = {
            "call": pl.Series(calls).gather(scores.rulings),
            "no_call_reason": pl.Series(reasons, dtype=pl.String).gather(scores.rulings),
            **{name: getattr(scores, name) for name in _AS_SCORED},
            "threshold": np.full(count, model.spec.threshold),
            "healthy_percentile": scores.healthy_percentile,
            "prevalence": np.full(count, self._options.prevalence),
            "population_risk": scores.population_risk,
            "outside_training_range": pl.Series(clipped, dtype=pl.String),
        }
        unknown = pl.Series(dtype=pl.Float64).clear(count)
        return [pl.Series(name, unknown if e is None else e) for name, e in columns.items()]

    def _explanations(self, scores: Scores) -> list[pl.Series]:
        columns, names = dict[str, Floats](), self._model.features
        if self._options.with_shap:
            columns["shap_base_value"] = np.full(len(scores.risk), self._model.spec.intercept)
            columns |= zip((f"shap:{name}" for name in names), scores.contributions.T, strict=True)
        if scores.lime:
            columns["lime_intercept"] = scores.lime.intercept
            columns["lime_local_prediction"] = scores.lime.local_prediction
            columns["lime_r2"] = scores.lime.r2
            columns |= zip((f"lime:{name}" for name in names), scores.lime.weights.T, strict=True)
        return [pl.Series(name, column) for name, column in columns.items()]
