"""All the figures of a model's file, from the predictions of its cross-validation."""

from collections.abc import Sequence

import numpy as np

from voicescreen.evidence import CovariateEvidence, Evidence, SiteEvidence
from voicescreen_training.cohort.covariates import Covariate
from voicescreen_training.evidence.covariates import adjusted_auc
from voicescreen_training.evidence.performance import performance, retake_coverage
from voicescreen_training.statistics.predictions import Predictions


def summarise(
    recordings: Predictions, covariates: list[CovariateEvidence], sites: list[SiteEvidence]
) -> Evidence:
    patients, healthy = recordings.count(1), recordings.count(0)
    thresholds = np.array([fold.thresholds[0] for fold in recordings.split(recordings.folds)])
    repeats = len(np.unique(recordings.repeats))
    return Evidence(
        folds=len(thresholds) // repeats,
        repeats=repeats,
        recordings=len(recordings.labels) // repeats,
        patients=patients,
        healthy=healthy,
        prevalence=patients / (patients + healthy),
        recording=performance(recordings),
        speaker=performance(recordings.per_speaker()),
        retake_coverage=retake_coverage(recordings),
        threshold_mean=round(thresholds.mean(), 6),
        threshold_sd=round(thresholds.std(ddof=1), 6),
        covariates=covariates,
        held_out_sites=sites,
    )


def site_evidence(
    site: str, features: list[str], recordings: Predictions, covariates: Sequence[Covariate]
) -> SiteEvidence:
    speakers = recordings.per_speaker()
    return SiteEvidence(
        site=site,
        patients=speakers.count(1),
        healthy=speakers.count(0),
        features=features,
        recording=performance(recordings),
        speaker=performance(speakers),
        adjusted=[adjusted_auc(each, speakers) for each in covariates],
    )
