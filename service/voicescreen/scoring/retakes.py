"""Where a person's other takes would score."""

from statistics import NormalDist

from voicescreen.common.arrays import Floats
from voicescreen.evidence import TAIL

BORDERLINE_REACH = NormalDist().inv_cdf(0.2) / NormalDist().inv_cdf(TAIL)
"""A retake has over a 20% chance to cross a threshold that lies within this share of its reach."""


def retake_reach(spread: float, takes: float | Floats) -> float | Floats:
    """Half the interval's width in log-odds, around the mean of this many takes.

    The next take varies about the person's true mean, and so does the mean of those so far.
    """
    return spread * (1 + 1 / takes) ** 0.5
