"""Nested cross-validation of the procedure by speaker and, where asked, by site."""

from dataclasses import dataclass

import numpy as np

from voicescreen.evidence import Estimate, Evidence, SiteEvidence
from voicescreen.parallel import run_parallel
from voicescreen_training.checks import check_sites
from voicescreen_training.cohort import Cohort
from voicescreen_training.covariates import (
    adjusted_auc,
    covariate_evidence,
    describe_covariate,
    levels_of,
)
from voicescreen_training.folds import SMALL_MODELS, Fold, run_fold
from voicescreen_training.metrics import Predictions, Resampler
from voicescreen_training.procedure import Recipe, Sample
from voicescreen_training.splits import speaker_folds


@dataclass(frozen=True)
class Evaluation:
    evidence: Evidence
    folds: list[Fold]
    small_models: dict[int, Estimate]


def sample_of(cohort: Cohort) -> Sample:
    sites = np.zeros_like(cohort.speakers)
    if cohort.site:
        sites = levels_of(cohort.covariates[cohort.site])[1]
    return Sample(cohort.values, cohort.target, cohort.speakers, sites)


def evaluate(cohort: Cohort, recipe: Recipe, jobs: int = -1) -> Evaluation:
    sample = sample_of(cohort)
    covariates = [
        describe_covariate(name, column, cohort.speakers, name == cohort.site)
        for name, column in cohort.covariates.items()
    ]
    sites = levels_of(cohort.covariates[cohort.site])[0] if cohort.site else []
    if sites:
        check_sites(sample, sites, recipe)

    splits = speaker_folds(
        sample.speakers, sample.labels, recipe.folds, recipe.repeats, recipe.seed
    )
    count = len(splits)
    splits += [
        (np.flatnonzero(sample.sites != site), np.flatnonzero(sample.sites == site))
        for site in range(len(sites))
    ]
    tasks = [(sample, *rows, recipe, n, n // recipe.folds) for n, rows in enumerate(splits)]
    results = run_parallel(run_fold, tasks, "Testing on unseen speakers", jobs)
    folds, site_folds = results[:count], results[count:]

    labels = sample.speaker_labels
    resampler = Resampler(labels, recipe.seed)
    speakers = Predictions.joined([fold.speakers for fold in folds])
    thresholds = np.array([fold.threshold for fold in folds])
    evidence = Evidence(
        folds=recipe.folds,
        repeats=recipe.repeats,
        recordings=len(sample.labels),
        patients=int(labels.sum()),
        healthy=int((1 - labels).sum()),
        prevalence=sample.labels.mean(),
        recording=resampler.performance(Predictions.joined([fold.recordings for fold in folds])),
        speaker=resampler.performance(speakers),
        threshold_mean=round(thresholds.mean(), 6),
        threshold_sd=round(thresholds.std(ddof=1), 6),
        covariates=[covariate_evidence(each, speakers, labels, resampler) for each in covariates],
        held_out_sites=[
            SiteEvidence(
                site=site,
                patients=int(fold.speakers.labels.sum()),
                healthy=int((1 - fold.speakers.labels).sum()),
                features=[cohort.features[column] for column in fold.columns],
                speaker=resampler.performance(fold.speakers),
                adjusted=[
                    adjusted_auc(each, fold.speakers, resampler)
                    for each in covariates
                    if each.name != cohort.site
                ],
            )
            for site, fold in zip(sites, site_folds, strict=True)
        ],
    )
    small_models = {
        size: resampler.fold_auc(Predictions.joined([fold.small_models[size] for fold in folds]))
        for size in SMALL_MODELS
    }
    return Evaluation(evidence, folds, small_models)
