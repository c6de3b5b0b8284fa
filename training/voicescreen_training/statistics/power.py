"""How many speakers it takes for an interval to exclude a bound, if a given figure is the truth."""

import math

import numpy as np
from scipy import stats

from voicescreen.evidence import TAIL

POWER = 0.8
MOST_SPEAKERS = 2000
"""Given in place of any larger number."""


def speakers_for_share(true: float, bound: float, power: float = POWER) -> int:
    """By the exact binomial test, which Clopper and Pearson's interval inverts."""
    if true < bound:
        true, bound = 1 - true, 1 - bound
    sizes = np.arange(1, MOST_SPEAKERS)
    chances = stats.binom.sf(stats.binom.isf(TAIL, sizes, bound), sizes, true)
    # Power rises like a saw's teeth, so this is the size from which it stays high enough.
    return int(np.max(sizes[chances < power], initial=0)) + 1


def speakers_for_auc(true: float, bound: float, inflation: float = 1) -> int:
    """Of each kind. With n of each, an AUC's variance is close to 2 A (1 - A) / 3 n."""
    at_bound, at_truth = (math.sqrt(2 * each * (1 - each) / 3) for each in (bound, true))
    reach = stats.norm.isf(TAIL) * at_bound + stats.norm.ppf(POWER) * at_truth
    return min(math.ceil(inflation * (reach / max(abs(true - bound), 1e-9)) ** 2), MOST_SPEAKERS)
