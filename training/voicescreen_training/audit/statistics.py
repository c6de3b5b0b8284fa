"""Small statistics that several parts of the audit share."""

import numpy as np
from scipy.stats import spearmanr

from voicescreen.scoring.arrays import Floats, Indices
from voicescreen_training.audit.results import Estimate

Split = tuple[Indices, Indices]

DRAWS = 1000


def spearman(first: Floats, second: Floats) -> float | None:
    """Rank correlation, or None where either side is constant."""
    if np.ptp(first) == 0 or np.ptp(second) == 0:
        return None
    return float(spearmanr(first, second).statistic)


def bootstrap_weights(units: int, random: np.random.Generator) -> Floats:
    """Weights of a Bayesian bootstrap, (1 + DRAWS) x units. The first row is the table as it is.

    Unlike resampling, it never gives a subject zero weight, so no fold loses a class.
    """
    draws = random.exponential(size=(DRAWS, units))
    return np.vstack([np.ones(units), draws])


def estimate(under_weights: Floats) -> Estimate:
    """Summarise a statistic that was computed under each row of `bootstrap_weights`."""
    low, high = np.quantile(under_weights[1:], [0.025, 0.975])
    return Estimate(value=under_weights[0], low=low, high=high)


def weighted_auc(labels: Indices, scores: Floats, weights: Floats) -> Floats:
    """ROC AUC under each row of `weights` (draws x rows). Ties count half."""
    positives, negatives = np.flatnonzero(labels == 1), np.flatnonzero(labels == 0)
    negatives = negatives[np.argsort(scores[negatives])]
    weight_below = np.pad(np.cumsum(weights[:, negatives], axis=1), ((0, 0), (1, 0)))
    beaten = np.searchsorted(scores[negatives], scores[positives], side="left")
    beaten_or_tied = np.searchsorted(scores[negatives], scores[positives], side="right")
    wins = weights[:, positives] * (weight_below[:, beaten] + weight_below[:, beaten_or_tied]) / 2
    pairs = weights[:, positives].sum(axis=1) * weight_below[:, -1]
    return np.asarray(wins.sum(axis=1) / pairs)
