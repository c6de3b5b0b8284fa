"""The threshold, from patients' out-of-fold scores."""

import math

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, ndtr

from voicescreen.common.arrays import Floats, Indices
from voicescreen_training.statistics.speakers import equal_weights

_KERNEL_WIDTH = 0.7  # standard deviations, times patients ** -0.2


def patients_needed(sensitivity: float) -> int:
    """With fewer, even missing none of them would not vouch for the next patient."""
    return max(math.ceil(1 / (1 - sensitivity) - 1 - 1e-9), 3)


def choose_threshold(log_odds: Floats, speakers: Indices, sensitivity: float) -> float:
    """The risk above which `sensitivity` of the patients' smoothed scores lie.

    Smoothing lets every patient near the lower end have a say, not the hardest one alone. It also
    widens the scores a little, which is the margin that a small cohort needs.
    """
    weights = equal_weights(speakers)
    spread = math.sqrt(np.cov(log_odds, aweights=weights, ddof=0))
    width = max(_KERNEL_WIDTH * spread * weights.sum() ** -0.2, 1e-6)

    def excess(cut: float) -> float:
        return float(np.average(ndtr((log_odds - cut) / width), weights=weights)) - sensitivity

    cut = brentq(excess, log_odds.min() - 10 * width, log_odds.max() + 10 * width)
    return float(np.clip(expit(cut), 1e-12, 1 - 1e-12))
