"""The Bayesian bootstrap (Rubin, 1981), which reweights whole speakers.

Unlike resampling, it never gives one zero weight, so no fold loses a class.
"""

import numpy as np

from voicescreen.common.arrays import Floats
from voicescreen.evidence import TAIL, Estimate

DRAWS = 1000


def bootstrap_weights(units: int, random: np.random.Generator, draws: int = DRAWS) -> Floats:
    """Shaped (1 + draws, units). The first row is the table as it is."""
    return np.vstack([np.ones(units), random.exponential(size=(draws, units))])


def class_bootstrap_weights(labels: Floats, random: np.random.Generator, draws: int) -> Floats:
    """Shaped (draws, units). Each class keeps its weight, since the prevalence is given."""
    drawn = bootstrap_weights(len(labels), random, draws)[1:]
    for label in np.unique(labels):
        drawn[:, labels == label] /= drawn[:, labels == label].mean(axis=1, keepdims=True)
    return drawn


def bootstrapped(under_weights: Floats) -> Estimate:
    """Summarise a statistic that was computed under each row of `bootstrap_weights`."""
    low, high = np.quantile(under_weights[1:], [TAIL, 1 - TAIL])
    return Estimate(value=under_weights[0], low=low, high=high)
