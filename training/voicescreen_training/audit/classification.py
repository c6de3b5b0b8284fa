"""A yes/no label: every learner under record-wise and under speaker-wise splits."""

from collections.abc import Sequence

import numpy as np

from voicescreen.common.arrays import Floats, Indices
from voicescreen.common.parallel import run_parallel
from voicescreen_training.audit.folds import (
    NestedFold,
    nested_folds,
    record_wise,
    require_fittable,
    speaker_wise,
)
from voicescreen_training.audit.learners import MAJORITY, WIDE_FROM, learners
from voicescreen_training.audit.results import Classification, ModelComparison, Rankings, Scores
from voicescreen_training.audit.tuning import HeldOut, fit_fold
from voicescreen_training.cohort import Cohort
from voicescreen_training.statistics.auc import auc
from voicescreen_training.statistics.bootstrap import bootstrap_weights, bootstrapped
from voicescreen_training.statistics.effects import spearman

AGREEING_RANKINGS = 0.7


def compare_protocols(
    cohort: Cohort, *, repeats: int, tuned: bool, seed: int, jobs: int
) -> Classification:
    labels, speakers = cohort.target.astype(np.intp), cohort.speakers
    leaky_folds = nested_folds(record_wise, speakers, labels, repeats, seed, tuned=tuned)
    honest_folds = nested_folds(speaker_wise, speakers, labels, repeats, seed, tuned=tuned)
    folds = leaky_folds + honest_folds
    require_fittable(cohort.values, labels, folds)

    is_hurried = not tuned and len(cohort.features) >= WIDE_FROM
    left_out = [each.name for each in learners(seed) if each.is_costly and is_hurried]
    candidates = [each for each in learners(seed) if each.name not in left_out]
    tasks = [(cohort.values, labels, fold, candidates) for fold in folds]
    answers = run_parallel(fit_fold, tasks, "Fitting models", jobs)

    # The same weights serve both protocols, so the interval is that of a paired difference.
    random = np.random.default_rng(seed)
    weights = bootstrap_weights(int(speakers.max()) + 1, random)
    half = len(leaky_folds)
    leaky, leaky_auc = _measure(labels, speakers, weights, leaky_folds, answers[:half], random)
    honest, honest_auc = _measure(labels, speakers, weights, honest_folds, answers[half:], random)
    models = [
        ModelComparison(
            model=learner.name,
            record_wise=_scores(leaky[index]),
            speaker_wise=_scores(honest[index]),
            optimism=_scores(leaky[index] - honest[index]),
        )
        for index, learner in enumerate(candidates)
    ]
    # The baseline cannot leak, so counting it would only dilute the means.
    learns = np.array([learner.name != MAJORITY for learner in candidates])
    return Classification(
        outer_folds=half,
        tuned=tuned,
        left_out=left_out,
        models=models,
        mean_optimism=_scores((leaky - honest)[learns].mean(axis=0)),
        auc_optimism=bootstrapped((leaky_auc - honest_auc)[learns].mean(axis=0)),
        rankings=_rankings([model for model in models if model.model != MAJORITY]),
    )


def _measure(
    labels: Indices,
    speakers: Indices,
    weights: Floats,
    folds: Sequence[NestedFold],
    answers: Sequence[Sequence[HeldOut]],
    random: np.random.Generator,
) -> tuple[Floats, Floats]:
    """Means over the folds: learners x three metrics, and learners x weightings of the AUC."""
    metrics, aucs = [], []
    for fold, held_out in zip(folds, answers, strict=True):
        truth, row_weights = labels[fold.test], weights[:, speakers[fold.test]]
        weighted = np.array([auc(each.scores, truth, row_weights.T) for each in held_out])
        right = np.array([each.calls == truth for each in held_out])
        balanced = (right[:, truth == 0].mean(axis=1) + right[:, truth == 1].mean(axis=1)) / 2
        metrics.append(np.column_stack([weighted[:, 0], balanced, right.mean(axis=1)]))
        aucs.append(weighted)
    # Folds are reweighted too: with few repeats, the luck of the deal is most of the error.
    fold_weights = bootstrap_weights(len(folds), random)
    mean_aucs = np.einsum("fld,df->ld", aucs, fold_weights) / fold_weights.sum(axis=1)
    return np.mean(metrics, axis=0), mean_aucs


def _scores(metrics: Floats) -> Scores:
    area, balanced_accuracy, accuracy = metrics
    return Scores(auc=area, balanced_accuracy=balanced_accuracy, accuracy=accuracy)


def _rankings(models: Sequence[ModelComparison]) -> Rankings:
    leaky = np.array([model.record_wise.auc for model in models])
    honest = np.array([model.speaker_wise.auc for model in models])
    correlation = spearman(leaky, honest)
    return Rankings(
        spearman=correlation,
        agree=None if correlation is None else correlation >= AGREEING_RANKINGS,
        best_record_wise=models[int(leaky.argmax())].model,
        best_speaker_wise=models[int(honest.argmax())].model,
    )
