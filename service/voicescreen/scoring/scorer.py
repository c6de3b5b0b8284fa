"""Risk, interval, call and explanations for any number of rows."""

from functools import cached_property

import numpy as np

from voicescreen.audio.quality import UNCHECKED
from voicescreen.common.arrays import Floats, Indices, logit, sigmoid
from voicescreen.common.languages import agreed_language
from voicescreen.evidence import TAIL
from voicescreen.model_file import ModelFile
from voicescreen.results import Options
from voicescreen.scoring.exact_lime import BINS, ExactLime
from voicescreen.scoring.inputs import Inputs
from voicescreen.scoring.retakes import BORDERLINE_REACH, retake_reach
from voicescreen.scoring.rulings import OTHER_LANGUAGE, UNCHECKED_VOICES, rulings_of
from voicescreen.scoring.scores import Scores


class Scorer:
    def __init__(self, name: str, spec: ModelFile, version: str) -> None:
        self.name, self.spec, self.version = name, spec, version
        self.inputs = Inputs(spec.features, spec.unused, spec.extractor)
        features = spec.features
        self.makes_calls = spec.evidence.beats_chance
        self.rulings = rulings_of(spec)
        self.can_doubt = bool(spec.language or spec.extractor)
        self._centiles = np.array(spec.healthy_centiles or [])
        self._percents = np.linspace(0, 100, len(self._centiles))
        self.features = [feature.name for feature in features]
        self._minimum, self._maximum, self._mean, self._slope, self._std = np.array(
            [(f.minimum, f.maximum, f.mean, f.slope, f.std) for f in features]
        ).T.copy()
        self._quartiles = (
            np.array([f.quartiles + [np.inf] * (BINS - 1 - len(f.quartiles)) for f in features])
            .T[:, None, :]
            .copy()
        )
        # Refits are stored to five digits, so single precision loses nothing and sorts faster.
        self._refit_coefficients = np.array(
            [r.coefficients for r in spec.refits], np.float32, order="F"
        )
        self._refit_intercepts = np.array([r.intercept for r in spec.refits], np.float32)
        self._tail = max(round((len(spec.refits) + 1) * TAIL) - 1, 0)
        self._threshold_log_odds = logit(spec.threshold)
        self._training_log_odds = logit(spec.evidence.prevalence)
        # With the background fixed, a refit pushes the same way when its slope has the same sign.
        agrees = np.sign(self._refit_coefficients) == np.sign(self._slope)
        self.stability: list[float] = agrees.mean(axis=0).round(3).tolist()

    @cached_property
    def _exact_lime(self) -> ExactLime:
        return ExactLime(self.spec.features, self.spec.intercept)

    def doubts(self, options: Options, language: object = None, voices: object = None) -> int:
        """What stands against any call on a recording, given what its own fields say."""
        if not self.can_doubt:
            return 0
        own = self.spec.language
        is_foreign = own is not None and agreed_language(language, options.language) != own
        is_unchecked = isinstance(voices, str) and voices.strip().lower() == UNCHECKED
        return OTHER_LANGUAGE * is_foreign + UNCHECKED_VOICES * is_unchecked

    def score(
        self,
        rows: Floats,
        options: Options,
        takes: Floats | None = None,
        doubts: Indices | None = None,
    ) -> Scores:
        """Score rows that passed `inputs.check`. Columns past the model's features are ignored.

        `takes` says how many recordings each row is the mean of, where that is not one.
        `doubts` has each row's, where the rows have fields of their own.
        """
        values = np.ascontiguousarray(rows[:, : len(self.features)])
        clipped = np.minimum(np.maximum(values, self._minimum), self._maximum)
        centred = clipped - self._mean
        contributions = centred * self._slope
        refits = np.matvec(self._refit_coefficients, (centred / self._std).astype(np.float32))
        refits += self._refit_intercepts
        refits.sort()

        log_odds = np.empty((6, len(values)))
        own = log_odds[0] = np.add.reduce(contributions, 1) + self.spec.intercept
        np.minimum(refits[:, self._tail], own, out=log_odds[1])
        np.maximum(refits[:, -1 - self._tail], own, out=log_odds[2])
        log_odds[3] = own + (logit(options.prevalence) - self._training_log_odds)
        spread = self.spec.retake_spread
        reach = retake_reach(spread or 0, 1.0 if takes is None else takes)
        log_odds[4], log_odds[5] = own - reach, own + reach
        risk, low, high, population_risk, retake_low, retake_high = sigmoid(log_odds)
        near = reach * (BORDERLINE_REACH * self.makes_calls)
        borderline = np.abs(own - self._threshold_log_odds) < near
        rulings, percentile = (risk >= self.spec.threshold).astype(np.intp), None
        if self.can_doubt:
            rulings += self.doubts(options) if doubts is None else doubts
            borderline &= rulings < OTHER_LANGUAGE
        if len(self._centiles):
            percentile = np.interp(own, self._centiles, self._percents).round(1)

        bins = lime = None
        if options.with_lime:
            bins = np.add.reduce(values > self._quartiles, 0, np.uint8).astype(np.intp)
        if options.engine == "library" and len(values):
            from voicescreen.scoring.library import library_lime, library_shap

            if options.with_shap:
                contributions = library_shap(self.spec, clipped)
            if options.with_lime:
                lime = library_lime(self.spec, values)
        elif bins is not None:
            lime = self._exact_lime.explain(bins, risk)
        return Scores(
            values=values,
            clipped=clipped,
            was_clipped=values != clipped,
            contributions=contributions,
            risk=risk,
            risk_low=low,
            risk_high=high,
            retake_low=None if spread is None else retake_low,
            retake_high=None if spread is None else retake_high,
            population_risk=population_risk,
            healthy_percentile=percentile,
            rulings=rulings,
            borderline=borderline,
            bins=bins,
            lime=lime,
        )
