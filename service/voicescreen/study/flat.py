"""A study's results as flat tables: one row for each input row or speaker."""

from collections.abc import Callable

import numpy as np
import polars as pl

from voicescreen.results import Level, Options
from voicescreen.scoring.arrays import Floats
from voicescreen.scoring.screener import Screener
from voicescreen.study.run import Part
from voicescreen.tables.cells import no_text

_NO_RECORDING = "None of this speaker's recordings could be used."


class FlatSink:
    """Hands a frame for each part to the receiver for its level."""

    def __init__(
        self,
        screener: Screener,
        options: Options,
        receivers: dict[Level, Callable[[pl.DataFrame], object]],
    ) -> None:
        self._screener, self._options, self._receivers = screener, options, receivers

    def add(self, part: Part) -> None:
        if part.level in self._receivers:
            self._receivers[part.level](self._frame(part))

    def finish(self) -> None:
        pass

    def _frame(self, part: Part) -> pl.DataFrame:
        screener, scores, count = self._screener, part.scores, len(part.scores.risk)
        numbers: dict[str, Floats] = {
            "risk": scores.risk,
            "risk_low": scores.risk_low,
            "risk_high": scores.risk_high,
            "threshold": np.full(count, screener.spec.threshold),
            "population_risk": scores.population_risk,
        }
        explanations: dict[str, Floats] = {}
        if self._options.with_shap:
            explanations["shap_base_value"] = np.full(count, screener.spec.intercept)
            explanations |= self._by_feature("shap", scores.contributions)
        if scores.lime:
            explanations["lime_intercept"] = scores.lime.intercept
            explanations["lime_local_prediction"] = scores.lime.local_prediction
            explanations["lime_r2"] = scores.lime.r2
            explanations |= self._by_feature("lime", scores.lime.weights)
        calls = pl.Series(screener.calls).gather(scores.reaches_threshold.astype(np.uint32))
        results = pl.DataFrame(
            {
                "call": calls,
                **numbers,
                "outside_training_range": self._clipped_features(part),
                "error": no_text(count),
                "model": pl.Series([f"{screener.name} {screener.version}"]).new_from_index(
                    0, count
                ),
                **explanations,
            }
        )
        if not part.usable.all():
            failed = np.flatnonzero(~part.usable)
            places = pl.Series(np.cumsum(part.usable) - 1).scatter(failed, None)
            causes = [each["message"] for each in part.errors] or [_NO_RECORDING] * len(failed)
            error = no_text(len(places)).scatter(failed, causes)
            results = results.select(pl.all().gather(places)).with_columns(error=error)
        labels = part.labels
        if "measures" in labels.columns:
            labels = labels.unnest("measures")
        return labels.hstack(results)

    def _by_feature(self, method: str, effects: Floats) -> dict[str, Floats]:
        names = (f"{method}:{feature}" for feature in self._screener.features)
        return dict(zip(names, np.ascontiguousarray(effects.T), strict=True))

    def _clipped_features(self, part: Part) -> pl.Series:
        names: list[str | None] = [None] * len(part.was_clipped)
        for row, place in np.argwhere(part.was_clipped).tolist():
            feature = self._screener.features[place]
            names[row] = f"{names[row]} | {feature}" if names[row] else feature
        return pl.Series(names, dtype=pl.String)
