"""Scores in the shape of `results.Verdict`, as plain data that is ready to serialise.

Building validated objects would cost more than the scoring, so only the Python interface does.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from voicescreen.common.arrays import Floats, true_cells
from voicescreen.results import Level, Options
from voicescreen.scoring.population import meaning_of_calls
from voicescreen.scoring.rulings import OTHER_LANGUAGE
from voicescreen.scoring.scorer import Scorer
from voicescreen.scoring.scores import Scores
from voicescreen.scoring.wording import Summariser, clipping_warning, conditions, notice_of

Answer = dict[str, Any]
_UNKNOWN = dict.fromkeys(("ppv", "npv", "ppv_interval", "npv_interval", "thousand"))


def _about(scorer: Scorer, level: Literal["recording", "speaker"]) -> Answer:
    spec, quoted = scorer.spec, scorer.spec.quoted(level)
    at_home, is_own = getattr(spec.evidence, level), spec.has_met_patients
    slope, intercept = at_home.calibration_slope, at_home.calibration_intercept
    return {
        "name": scorer.name,
        "version": scorer.version,
        "language": spec.language,
        "prevalence": round(spec.evidence.prevalence, 4),
        "calibration_slope": round(slope.value, 2) if slope and is_own else None,
        "calibration_intercept": round(intercept.value, 2) if intercept and is_own else None,
        "sensitivity": round(quoted.sensitivity.value, 4) if quoted.sensitivity else None,
        "specificity": round(quoted.specificity.value, 4),
        "tested_on": quoted.tested_on,
        "notice": notice_of(spec),
    }


class AnswerWriter:
    def __init__(self, scorer: Scorer) -> None:
        spec = scorer.spec
        self._scorer = scorer
        self._summariser = Summariser(spec, scorer.inputs.used, scorer.stability)
        self._conditions = [conditions(feature) for feature in spec.features]
        self._families = list(dict.fromkeys(feature.family for feature in spec.features))
        self._membership = np.array(
            [[f.family == family for f in spec.features] for family in self._families], float
        )
        self.notice = notice_of(spec)
        self.about = {
            "recordings": _about(scorer, "recording"),
            "speakers": _about(scorer, "speaker"),
        }
        self.meanings = lru_cache(maxsize=256)(self._meanings)

    def _meanings(self, prevalence: float) -> tuple[Answer, Answer, Answer]:
        """What it tells of a population: a call on several takes, one on one take, and no call."""
        spec, evidence = self._scorer.spec, self._scorer.spec.evidence
        tested = evidence.patients, evidence.healthy
        if not spec.has_met_patients:
            return _UNKNOWN, _UNKNOWN, _UNKNOWN
        # A call that is withheld tells nothing, so it leaves the prevalence as it is.
        withheld = _UNKNOWN | {"ppv": prevalence, "npv": 1 - prevalence}
        several, one = (
            meaning_of_calls(each.sensitivity, each.specificity, *tested, prevalence)
            for each in (evidence.most_external("speaker"), evidence.most_external("recording"))
        )
        return (several, one, withheld) if self._scorer.makes_calls else (withheld,) * 3

    def write(
        self,
        scores: Scores,
        options: Options,
        identities: list[Answer],
        level: Level = "recordings",
    ) -> list[Answer]:
        """Complete each of `identities`, which say whose answer they are, and return them."""
        threshold, about = self._scorer.spec.threshold, self.about
        prevalence, rulings = options.prevalence, self._scorer.rulings
        meanings = self.meanings(prevalence)
        contributions, orders = scores.contributions.tolist(), _strongest(scores.contributions)
        summary = self._summariser.summary
        absent = [None] * len(identities)
        retakes: Iterable[tuple[float, float] | None] = absent
        if scores.retake_low is not None and scores.retake_high is not None:
            retakes = zip(scores.retake_low.tolist(), scores.retake_high.tolist(), strict=True)
        for (
            answer,
            ruling,
            borderline,
            percentile,
            risk,
            refits,
            retake,
            at_prevalence,
            parts,
            order,
            shap,
            lime,
        ) in zip(
            identities,
            scores.rulings.tolist(),
            scores.borderline.tolist(),
            absent if scores.healthy_percentile is None else scores.healthy_percentile.tolist(),
            scores.risk.tolist(),
            zip(scores.risk_low.tolist(), scores.risk_high.tolist(), strict=True),
            retakes,
            scores.population_risk.tolist(),
            contributions,
            orders,
            self._shap(scores, contributions, orders) if options.with_shap else absent,
            self._lime(scores) if options.with_lime else absent,
            strict=True,
        ):
            call, reason = rulings[ruling]
            is_one_take = level == "recordings" or answer["recordings"] == 1
            meaning = meanings[is_one_take if ruling < OTHER_LANGUAGE else -1]
            answer |= {
                "call": call,
                "no_call_reason": reason,
                "risk": risk,
                "risk_interval": refits,
                "retake_interval": retake,
                "borderline": borderline,
                "threshold": threshold,
                "healthy_percentile": percentile,
                "population": {"prevalence": prevalence, "risk": at_prevalence, **meaning},
                "summary": summary(ruling, borderline, is_one_take, parts, order),
                "shap": shap,
                "lime": lime,
                "warnings": [],
                "model": about["recordings" if is_one_take else "speakers"],
            }
        for row, place in true_cells(scores.was_clipped):
            feature = self._scorer.spec.features[place]
            value = scores.values[row, place] if level == "recordings" else None
            identities[row]["warnings"].append(clipping_warning(feature, value))
        return identities

    def _shap(
        self, scores: Scores, contributions: list[list[float]], orders: list[list[int]]
    ) -> list[Answer]:
        names, stability = self._scorer.features, self._scorer.stability
        base_value = self._scorer.spec.intercept
        families = np.matvec(self._membership, scores.contributions).tolist()
        return [
            {
                "unit": "log-odds",
                "base_value": base_value,
                "contributions": [
                    {
                        "feature": names[j],
                        "value": values[j],
                        "contribution": parts[j],
                        "stability": stability[j],
                    }
                    for j in order
                ],
                "families": dict(zip(self._families, sums, strict=True)),
            }
            for values, parts, order, sums in zip(
                scores.values.tolist(), contributions, orders, families, strict=True
            )
        ]

    def _lime(self, scores: Scores) -> list[Answer]:
        names, named_bins, lime = self._scorer.features, self._conditions, scores.lime
        assert lime is not None
        assert scores.bins is not None
        return [
            {
                "unit": "probability",
                "intercept": intercept,
                "local_prediction": prediction,
                "r2": r2,
                "weights": [
                    {"feature": names[j], "condition": named_bins[j][bins[j]], "weight": weights[j]}
                    for j in order
                ],
            }
            for intercept, prediction, r2, weights, bins, order in zip(
                lime.intercept.tolist(),
                lime.local_prediction.tolist(),
                lime.r2.tolist(),
                lime.weights.tolist(),
                scores.bins.tolist(),
                _strongest(lime.weights),
                strict=True,
            )
        ]


def _strongest(effects: Floats) -> list[list[int]]:
    order: list[list[int]] = (-np.abs(effects)).argsort(kind="stable").tolist()
    return order
