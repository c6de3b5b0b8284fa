"""Array types, and moving between probabilities and log-odds."""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]


def sigmoid(log_odds: Floats) -> Floats:
    # The cap keeps exp finite; the risk there is 1e-304.
    result: Floats = 1 / (1 + np.exp(np.minimum(-log_odds, 700)))
    return result


def true_cells(flags: Flags) -> list[tuple[int, int]]:
    """Rows and columns, as `np.argwhere` gives them, but many times as fast where they are few."""
    return [divmod(place, flags.shape[1]) for place in flags.ravel().nonzero()[0].tolist()]


def logit(probability: float) -> float:
    return math.log(probability / (1 - probability))


def significant_digits(value: float) -> int:
    """How many digits it takes to write. Two values with many are not equal by chance."""
    return len(f"{abs(value):.14e}".partition("e")[0].replace(".", "").rstrip("0"))
