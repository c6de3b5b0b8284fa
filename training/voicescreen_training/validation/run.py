"""One whole validation. Scores come from the path that screening uses."""

from dataclasses import dataclass

import numpy as np

from voicescreen.results import Options
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen_training.cohort import Cohort
from voicescreen_training.cohort.checks import check_speakers
from voicescreen_training.cohort.familiar import was_made_from
from voicescreen_training.evidence.performance import performance, shares
from voicescreen_training.evidence.shifts import shifts
from voicescreen_training.fitting.procedure import Recipe
from voicescreen_training.statistics.predictions import Predictions
from voicescreen_training.trial import Trial, judge_covariates
from voicescreen_training.validation.results import (
    CohortFacts,
    Figures,
    Measured,
    Minimums,
    ModelFacts,
    Validation,
)
from voicescreen_training.validation.verdict import judge

_USUAL = Minimums()


@dataclass(frozen=True)
class Validated(Trial):
    result: Validation


def validate_model(model: LoadedModel, cohort: Cohort, minimums: Minimums = _USUAL) -> Validated:
    check_speakers(cohort)
    spec, adapted = model.spec, model.spec.adaptation
    language = spec.language and cohort.language
    scores = model.score(cohort.values, Options(explain="none"))
    log_odds = scores.contributions.sum(axis=1) + spec.intercept
    recordings = Predictions.of_model(
        cohort.speakers, cohort.target, log_odds, spec.threshold, spec.retake_spread
    )
    measured = Measured(
        minimums=minimums,
        recording=_figures(recordings),
        speaker=_figures(recordings.per_speaker()),
        model=ModelFacts(
            name=model.name,
            version=model.version,
            parent=adapted.parent if adapted else None,
            has_met_patients=spec.has_met_patients,
            language=spec.language,
            makes_calls=model.makes_calls and language in (None, spec.language),
            threshold=spec.threshold,
            target_sensitivity=spec.target_sensitivity,
            prevalence=spec.evidence.prevalence,
            recording=spec.quoted("recording"),
            speaker=spec.quoted("speaker"),
        ),
        cohort=CohortFacts(
            source=cohort.source,
            sha256=cohort.sha256,
            label=cohort.label,
            positive=cohort.positive,
            language=language,
            recordings=len(log_odds),
            patients=cohort.patients,
            healthy=cohort.healthy,
            omissions=list(cohort.omissions),
            made_the_model=was_made_from(spec, cohort),
        ),
        covariates=judge_covariates(cohort, recordings, Recipe()),
        shifts=shifts(spec, cohort),
    )
    result = Validation(verdict=judge(measured), **dict(measured))
    return Validated(cohort, spec, recordings, np.arange(len(log_odds)), result)


def _figures(scored: Predictions) -> Figures:
    if not np.ptp(scored.labels):
        return Figures(**shares(scored))
    return Figures.model_validate(performance(scored).model_dump(exclude={"pooled_auc"}))
