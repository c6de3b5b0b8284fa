"""A study's results as flat tables: one row for each input row or speaker."""

import re
from collections.abc import Callable

import numpy as np
import polars as pl

from voicescreen.common.arrays import Flags, Floats
from voicescreen.results import Level, Options
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.study.findings import Findings
from voicescreen.study.run import ResultBlock
from voicescreen.tables.cells import no_text

_NO_RECORDING = "None of this speaker's recordings could be used."
_RESULT_COLUMN = re.compile(
    r"(shap|lime)[_:].+|(risk|retake)(_low|_high)?|borderline|threshold|population_risk"
    r"|outside_training_range|error|model|near_twins"
)


def is_speaker_results(header: list[str]) -> bool:
    """Whether this or an earlier release wrote these columns, and nobody has added any."""
    return header[:4] == ["speaker", "recordings", "rejected", "call"] and all(
        map(_RESULT_COLUMN.fullmatch, header[4:])
    )


class FlatSink:
    """Hands a frame for each block to the receiver for its level."""

    def __init__(
        self,
        model: LoadedModel,
        options: Options,
        receivers: dict[Level, Callable[[pl.DataFrame], object]],
    ) -> None:
        self._model, self._options, self._receivers = model, options, receivers

    def add(self, block: ResultBlock) -> None:
        if block.level in self._receivers:
            self._receivers[block.level](self._frame(block))

    def finish(self, findings: Findings) -> None:
        pass

    def _frame(self, block: ResultBlock) -> pl.DataFrame:
        model, scores, count = self._model, block.scores, len(block.scores.risk)
        unknown = pl.Series(dtype=pl.Float64).clear(count)
        numbers: dict[str, Floats | Flags | pl.Series] = {
            "risk": scores.risk,
            "risk_low": scores.risk_low,
            "risk_high": scores.risk_high,
            "retake_low": unknown if scores.retake_low is None else scores.retake_low,
            "retake_high": unknown if scores.retake_high is None else scores.retake_high,
            "borderline": scores.borderline,
            "threshold": np.full(count, model.spec.threshold),
            "population_risk": scores.population_risk,
        }
        explanations: dict[str, Floats] = {}
        if self._options.with_shap:
            explanations["shap_base_value"] = np.full(count, model.spec.intercept)
            explanations |= self._by_feature("shap", scores.contributions)
        if scores.lime:
            explanations["lime_intercept"] = scores.lime.intercept
            explanations["lime_local_prediction"] = scores.lime.local_prediction
            explanations["lime_r2"] = scores.lime.r2
            explanations |= self._by_feature("lime", scores.lime.weights)
        calls = pl.Series(model.calls).gather(scores.reaches_threshold.astype(np.uint32))
        results = pl.DataFrame(
            {
                "call": calls,
                **numbers,
                "outside_training_range": self._clipped_features(block),
                "error": no_text(count),
                "model": pl.Series([f"{model.name} {model.version}"]).new_from_index(0, count),
                **explanations,
            }
        )
        if not block.usable.all():
            failed = np.flatnonzero(~block.usable)
            places = pl.Series(np.cumsum(block.usable) - 1).scatter(failed, None)
            causes = [each["message"] for each in block.errors] or [_NO_RECORDING] * len(failed)
            error = no_text(len(places)).scatter(failed, causes)
            results = results.select(pl.all().gather(places)).with_columns(error=error)
        labels = block.labels
        if "measures" in labels.columns:
            labels = labels.unnest("measures")
        if block.level == "speakers":
            results = results.with_columns(
                near_twins=pl.lit(pl.Series(block.twins or [None] * len(labels), dtype=pl.String))
            )
        return labels.hstack(results)

    def _by_feature(self, method: str, effects: Floats) -> dict[str, Floats]:
        names = (f"{method}:{feature}" for feature in self._model.features)
        return dict(zip(names, np.ascontiguousarray(effects.T), strict=True))

    def _clipped_features(self, block: ResultBlock) -> pl.Series:
        names: list[str | None] = [None] * len(block.was_clipped)
        for row, place in np.argwhere(block.was_clipped).tolist():
            feature = self._model.features[place]
            names[row] = f"{names[row]} | {feature}" if names[row] else feature
        return pl.Series(names, dtype=pl.String)
