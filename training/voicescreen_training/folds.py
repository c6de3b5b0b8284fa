"""One run of the procedure, judged on speakers that it never heard."""

from dataclasses import dataclass

import numpy as np

from voicescreen.scoring.arrays import Floats, Indices, sigmoid
from voicescreen_training.metrics import Predictions
from voicescreen_training.procedure import Recipe, Sample, fit_model, fit_procedure, select
from voicescreen_training.selection import cohens_d, column_auc, speaker_means

SMALL_MODELS = (1, 2)
_SHUFFLES = 10


@dataclass(frozen=True)
class Fold:
    """Arrays over measures cover every candidate, and hold 0 for one that was not selected."""

    held_out: Indices
    columns: Indices
    threshold: float
    recordings: Predictions
    speakers: Predictions
    contributions: Floats
    """SHAP values of the held-out recordings. Kept in the first repeat alone, to save memory."""
    shap_importance: Floats
    permutation_importance: Floats
    auc_alone: Floats
    """Speaker AUC of each measure, in the direction that the training speakers suggest."""
    small_models: dict[int, Predictions]


def run_fold(
    sample: Sample, train_rows: Indices, held_out: Indices, recipe: Recipe, fold: int, repeat: int
) -> Fold:
    train, test = sample.take(train_rows), sample.take(held_out)
    fitted = fit_procedure(train, recipe)
    model, log_odds = fitted.pipeline[-1], fitted.log_odds(test.values)

    def predictions(speakers: Indices, labels: Floats, scores: Floats) -> Predictions:
        risks = sigmoid(scores)
        folds, repeats = np.full(len(risks), fold), np.full(len(risks), repeat)
        return Predictions(speakers, labels, risks, risks >= fitted.threshold, folds, repeats)

    def by_speaker(scores: Floats) -> Predictions:
        means = speaker_means(scores, test.speakers)
        return predictions(np.unique(test.speakers), test.speaker_labels, means)

    contributions = np.zeros_like(test.values)
    contributions[:, fitted.columns] = fitted.standardised(test.values) * model.coef_[0]
    direction = np.sign(cohens_d(train.values, train.labels, train.speakers))
    return Fold(
        held_out=held_out,
        columns=fitted.columns,
        threshold=fitted.threshold,
        recordings=predictions(test.speakers, test.labels, log_odds),
        speakers=by_speaker(log_odds),
        contributions=contributions[: None if repeat == 0 else 0].copy(),
        shap_importance=np.abs(contributions).mean(axis=0),
        permutation_importance=_auc_lost(log_odds, contributions, test.labels, recipe.seed + fold),
        auc_alone=column_auc(
            speaker_means(test.values, test.speakers) * direction, test.speaker_labels
        ),
        small_models={
            size: by_speaker(fit_model(train, select(train, size), model.C).log_odds(test.values))
            for size in SMALL_MODELS
        },
    )


def _auc_lost(log_odds: Floats, contributions: Floats, labels: Floats, seed: int) -> Floats:
    """Permutation importance. In a linear model, shuffling a measure shuffles its contribution."""
    random = np.random.default_rng(seed)
    shuffled = [
        column_auc(log_odds[:, None] + (random.permutation(contributions) - contributions), labels)
        for _ in range(_SHUFFLES)
    ]
    lost: Floats = column_auc(log_odds, labels) - np.mean(shuffled, axis=0)
    return lost
