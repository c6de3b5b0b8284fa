"""The threshold, from the scores of patients or, where there are none, of healthy volunteers."""

import math

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, ndtr

from voicescreen.common.arrays import Floats, Indices
from voicescreen_training.statistics.speakers import equal_weights

_KERNEL_WIDTH = 0.7  # standard deviations, times patients ** -0.2


def speakers_needed(target: float) -> int:
    """For a sensitivity or a specificity. With fewer, even no error would not vouch for it."""
    return max(math.ceil(1 / (1 - target) - 1 - 1e-9), 3)


def choose_threshold(log_odds: Floats, speakers: Indices, referred: float) -> float:
    """The risk above which the share `referred` of these speakers' smoothed scores lie.

    Smoothing lets every speaker near the threshold have a say, not the hardest one alone. It also
    widens the scores a little, which is the margin that a small cohort needs.
    """
    weights = equal_weights(speakers)
    spread = math.sqrt(np.cov(log_odds, aweights=weights, ddof=0))
    width = max(_KERNEL_WIDTH * spread * weights.sum() ** -0.2, 1e-6)

    def excess(cut: float) -> float:
        return float(np.average(ndtr((log_odds - cut) / width), weights=weights)) - referred

    cut = brentq(excess, log_odds.min() - 10 * width, log_odds.max() + 10 * width)
    return float(np.clip(expit(cut), 1e-12, 1 - 1e-12))
