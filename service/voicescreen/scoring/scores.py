"""The arrays that scoring produces. Each has one row for each recording."""

from dataclasses import dataclass, fields
from typing import Self

from voicescreen.common.arrays import Flags, Floats, Indices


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
    was_clipped: Flags
    contributions: Floats
    risk: Floats
    risk_low: Floats
    risk_high: Floats
    retake_low: Floats | None
    retake_high: Floats | None
    population_risk: Floats
    healthy_percentile: Floats | None
    rulings: Indices
    """Places among the scorer's `rulings`."""
    borderline: Flags
    bins: Indices | None
    lime: LimeFit | None
