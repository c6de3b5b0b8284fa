"""How far measures have shifted from training. The service and `validate` both ask here."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np

from voicescreen.common.arrays import Flags, Floats
from voicescreen.model_file import ModelFile

FEWEST_RECORDINGS = 100
NOTABLE_SHIFT = 0.5  # standard deviations
_FALSE_ALARMS = 0.01  # for all the measures together
_TAKES = 3  # recordings that are taken to share a speaker, since the service knows no speakers


@dataclass(frozen=True)
class Baseline:
    """The training speakers' measures, were a given share of those speakers patients."""

    means: Floats
    stds: Floats
    uncertainty: Floats
    """The variance of each mean, since the training speakers were few."""
    scale: Floats

    @classmethod
    def of(cls, spec: ModelFile, patient_share: float) -> Self:
        """A file that does not describe each class gives the whole training cohort."""
        kinds = [(each.healthy or each, each.patients or each) for each in spec.features]
        means, stds = np.array([[(e.mean, e.std) for e in pair] for pair in kinds]).T
        mix = np.array([1 - patient_share, patient_share])
        counts = np.maximum([spec.evidence.healthy, spec.evidence.patients], 1)
        variance = mix @ stds**2 + mix.prod() * (means[1] - means[0]) ** 2
        scale = np.array([each.std for each in spec.features])
        return cls(mix @ means, np.sqrt(variance), mix**2 / counts @ stds**2, scale)

    def shifts(self, means: Floats, variance: Floats, luck: float) -> tuple[Floats, Floats, Flags]:
        """Shifts, their errors, and which are notable and more than `luck` errors."""
        shifts = (means - self.means) / self.scale
        errors = np.sqrt(variance + self.uncertainty) / self.scale
        return shifts, errors, np.abs(shifts) >= np.maximum(NOTABLE_SHIFT, luck * errors)

    def drift(self, means: Floats, recordings: int) -> tuple[Floats, Flags]:
        """Of the mean of some recordings' clipped measures."""
        luck = NormalDist().inv_cdf(1 - _FALSE_ALARMS / 2 / len(means))
        return self.shifts(means, self.scale**2 * _TAKES / recordings, luck)[::2]
