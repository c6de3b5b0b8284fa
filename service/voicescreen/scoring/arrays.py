"""The arrays that scoring produces. Each has one row for each recording."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]


@dataclass(slots=True)
class _Sliceable:
    def __getitem__(self, rows: slice) -> Self:
        parts = (getattr(self, each.name) for each in fields(self))
        return type(self)(*(None if part is None else part[rows] for part in parts))


@dataclass(slots=True)
class LimeFit(_Sliceable):
    weights: Floats
    intercept: Floats
    local_prediction: Floats
    r2: Floats


@dataclass(slots=True)
class Scores(_Sliceable):
    values: Floats
    clipped: Floats
    contributions: Floats
    risk: Floats
    risk_low: Floats
    risk_high: Floats
    population_risk: Floats
    reaches_threshold: Flags
    bins: Indices | None
    lime: LimeFit | None


def sigmoid(log_odds: Floats) -> Floats:
    # The cap keeps exp finite; the risk there is 1e-304.
    result: Floats = 1 / (1 + np.exp(np.minimum(-log_odds, 700)))
    return result
