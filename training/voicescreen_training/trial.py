"""What `fit`, `adapt` and `validate` share: a model, and its scores for speakers it never heard."""

from dataclasses import dataclass

from voicescreen.common.arrays import Indices
from voicescreen.evidence import CovariateEvidence
from voicescreen.model_file import ModelFile
from voicescreen_training.cohort import Cohort
from voicescreen_training.cohort.covariates import covariates_of
from voicescreen_training.evidence.covariates import covariate_evidence
from voicescreen_training.fitting.folds import from_covariate_alone
from voicescreen_training.fitting.procedure import Recipe
from voicescreen_training.statistics.predictions import Predictions


@dataclass(frozen=True)
class Trial:
    cohort: Cohort
    spec: ModelFile
    held_out: Predictions
    rows: Indices
    """The cohort's row for each prediction."""


def judge_covariates(
    cohort: Cohort, recordings: Predictions, recipe: Recipe
) -> list[CovariateEvidence]:
    """Of each covariate that varies between speakers."""
    speakers, labels = recordings.per_speaker(), cohort.speaker_labels
    return [
        covariate_evidence(each, speakers, from_covariate_alone(each, labels, recipe))
        for each in covariates_of(cohort)
        if each.varies
    ]
