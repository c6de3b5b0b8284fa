"""Where a person's other takes would score."""

from voicescreen.common.arrays import Floats


def retake_reach(spread: float, takes: float | Floats) -> float | Floats:
    """Half the interval's width in log-odds, around the mean of this many takes.

    The next take varies about the person's true mean, and so does the mean of those so far.
    """
    return spread * (1 + 1 / takes) ** 0.5
