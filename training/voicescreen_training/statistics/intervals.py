"""95% intervals that hold with few speakers, and when every one of them gets the same call.

Resampling does neither: 24 patients who were all found give 24 found in every resample.
"""

import math

import numpy as np
from scipy import stats
from scipy.optimize import brentq

from voicescreen.common.arrays import Floats
from voicescreen.evidence import CROSS_VALIDATION_INFLATION, TAIL, Estimate

_ERRORS = float(stats.norm.isf(TAIL))


def share_interval(share: float, speakers: float) -> Estimate:
    """Clopper and Pearson's interval, for a share among this many speakers."""
    share = min(round(share, 9), 1)
    hits, misses = share * speakers, (1 - share) * speakers
    return _rounded(
        share,
        stats.beta.ppf(TAIL, hits, misses + 1) if hits else 0,
        stats.beta.isf(TAIL, hits + 1, misses) if misses else 1,
    )


def error_interval(value: float, error: float, freedom: float) -> Estimate:
    """Student's interval around a value with this standard error."""
    reach = stats.t.isf(TAIL, freedom) * error
    return _rounded(value, value - reach, value + reach)


def mean_interval(by_speaker: Floats) -> Estimate:
    """For the mean of a figure that lies between 0 and 1 for each speaker."""
    found = error_interval(by_speaker.mean(), stats.sem(by_speaker), len(by_speaker) - 1)
    return _rounded(found.value, max(found.low, 0), min(found.high, 1))


def auc_interval(
    auc: float, patients: float, healthy: float, pairs: float, *, cross_validated: bool
) -> Estimate:
    """Newcombe's score interval (Statistics in Medicine, 2006; his method 5).

    It holds each AUC from which the measured one lies within 1.96 of that AUC's standard errors.
    """

    def excess(true: float) -> float:
        shared = ((1 - true) / (2 - true) + true / (1 + true)) / 2
        variance = (
            true * (1 - true) * (shared / patients + shared / healthy + (1 - 2 * shared) / pairs)
        )
        variance *= CROSS_VALIDATION_INFLATION if cross_validated else 1
        return abs(auc - true) - _ERRORS * math.sqrt(variance)

    inside = float(np.clip(auc, 1e-9, 1 - 1e-9))
    low, high = (brentq(excess, inside, end) if excess(end) > 0 else end for end in (0, 1))
    return _rounded(auc, low, high)


def _rounded(value: float, low: float, high: float) -> Estimate:
    return Estimate(value=round(value, 6), low=round(low, 6), high=round(high, 6))
