"""Cross-validation: the whole procedure, run without the speakers or the site that it scores."""

from dataclasses import dataclass, replace

import numpy as np

from voicescreen.common.arrays import Floats, Indices
from voicescreen.common.parallel import run_parallel
from voicescreen_training.cohort.covariates import Covariate
from voicescreen_training.fitting.procedure import (
    Recipe,
    fit_model,
    fit_procedure,
    logistic,
)
from voicescreen_training.fitting.sample import Sample
from voicescreen_training.fitting.selection import select
from voicescreen_training.statistics.auc import auc
from voicescreen_training.statistics.effects import cohens_d
from voicescreen_training.statistics.predictions import Predictions
from voicescreen_training.statistics.speakers import speaker_means
from voicescreen_training.statistics.splits import speaker_folds

SMALL_MODELS = (1, 2)
_SHUFFLES = 10


@dataclass(frozen=True)
class Fold:
    """Arrays over measures cover every candidate, and hold 0 for one that was not selected."""

    held_out: Indices
    columns: Indices
    recordings: Predictions
    small_models: dict[int, Predictions]
    contributions: Floats
    """SHAP values of the held-out recordings. Kept in the first repeat alone, to save memory."""
    shap_importance: Floats
    permutation_importance: Floats
    auc_alone: Floats
    """Speaker AUC of each measure, in the direction that the training speakers suggest."""


def cross_validate(
    sample: Sample, recipe: Recipe, sites: int = 0, jobs: int = -1
) -> tuple[list[Fold], list[Fold]]:
    """The folds of speakers, and one fold for each of this many sites."""
    splits = speaker_folds(
        sample.speakers, sample.labels, recipe.folds, recipe.repeats, recipe.seed
    )
    count = len(splits)
    splits += [
        (np.flatnonzero(sample.sites != site), np.flatnonzero(sample.sites == site))
        for site in range(sites)
    ]
    tasks = [(sample, *rows, recipe, n, n // recipe.folds) for n, rows in enumerate(splits)]
    folds = run_parallel(run_fold, tasks, "Testing on unseen speakers", jobs)
    return folds[:count], folds[count:]


def run_fold(
    sample: Sample, train_rows: Indices, held_out: Indices, recipe: Recipe, fold: int, repeat: int
) -> Fold:
    train, test = sample.take(train_rows), sample.take(held_out)
    fitted = fit_procedure(train, recipe)
    model = fitted.pipeline[-1]
    recordings = Predictions.of_model(
        test.speakers,
        test.labels,
        fitted.log_odds(test.values),
        fitted.threshold,
        fitted.retake_spread,
        fold=fold,
        repeat=repeat,
        ranked_by_peers=repeat < recipe.repeats,  # the later folds each hold out a whole site
    )
    contributions = np.zeros_like(test.values)
    contributions[:, fitted.columns] = fitted.standardised(test.values) * model.coef_[0]
    direction = np.sign(cohens_d(train.values, train.labels, train.speakers))
    small_models = {size: fit_model(train, select(train, size), model.C) for size in SMALL_MODELS}
    return Fold(
        held_out=held_out,
        columns=fitted.columns,
        recordings=recordings,
        small_models={
            size: replace(recordings, log_odds=small.log_odds(test.values))
            for size, small in small_models.items()
        },
        contributions=contributions[: None if repeat == 0 else 0].copy(),
        shap_importance=np.average(np.abs(contributions), axis=0, weights=test.weights),
        permutation_importance=_auc_lost(recordings, contributions, recipe.seed + fold),
        auc_alone=auc(speaker_means(test.values, test.speakers) * direction, test.speaker_labels),
    )


def from_covariate_alone(
    covariate: Covariate, speaker_labels: Floats, recipe: Recipe
) -> Predictions | None:
    """What the covariate predicts for unseen speakers. None if too few have a value."""
    speakers = np.flatnonzero(covariate.known)
    labels, design = speaker_labels[speakers], covariate.design[speakers]
    if min(labels.sum(), (1 - labels).sum()) < recipe.folds:
        return None
    splits = speaker_folds(speakers, labels, recipe.folds, recipe.repeats, recipe.seed)
    return Predictions.joined(
        [
            Predictions.of_model(
                speakers[unseen],
                labels[unseen],
                logistic(1.0).fit(design[known], labels[known]).decision_function(design[unseen]),
                fold=number,
                repeat=number // recipe.folds,
                ranked_by_peers=True,
            )
            for number, (known, unseen) in enumerate(splits)
        ]
    )


def _auc_lost(held_out: Predictions, contributions: Floats, seed: int) -> Floats:
    """Permutation importance. In a linear model, shuffling a measure shuffles its contribution."""
    random, judged = np.random.default_rng(seed), (held_out.labels, held_out.weights)
    shuffled = [
        auc(
            held_out.log_odds[:, None] + (random.permutation(contributions) - contributions),
            *judged,
        )
        for _ in range(_SHUFFLES)
    ]
    lost: Floats = auc(held_out.log_odds, *judged) - np.mean(shuffled, axis=0)
    return lost
