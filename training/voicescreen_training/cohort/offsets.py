"""How far a site's measures lie from those that a model was fitted on."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from voicescreen.common.arrays import Floats, Indices
from voicescreen.model_file import ModelFile
from voicescreen.scoring.drift import Baseline
from voicescreen_training.statistics.speakers import equal_weights

_HALVINGS = 50


@dataclass(frozen=True)
class Reference:
    """What a site is compared with: training speakers of the same kinds, in the same mix."""

    weights: Floats
    """For the site's rows. They add up to 1."""
    baseline: Baseline
    lowest: Floats
    highest: Floats

    @classmethod
    def of(cls, spec: ModelFile, labels: Floats, speakers: Indices) -> Self | None:
        """None for one kind of speaker, where the file does not describe each kind."""
        weights, share = equal_weights(speakers), labels[0]
        if np.ptp(labels):
            share, ill = spec.evidence.prevalence, weights @ labels
            weights *= np.where(labels, share / ill, (1 - share) / (weights.sum() - ill))
        elif not (spec.features[0].patients if share else spec.features[0].healthy):
            return None
        lowest, highest = np.array([(each.minimum, each.maximum) for each in spec.features]).T
        return cls(weights / weights.sum(), Baseline.of(spec, share), lowest, highest)

    def moved_back(self, values: Floats, offsets: Floats) -> Floats:
        """The values as the model scores them, once the offsets are removed."""
        return np.clip(values - offsets, self.lowest, self.highest)

    def offsets(self, values: Floats) -> Floats:
        """What to take from each measure for its mean, after clipping, to be the training one.

        Clipping comes into it so that one wild value cannot move the whole site.
        """

        def excess(offsets: Floats) -> Floats:
            return self.weights @ self.moved_back(values, offsets) - self.baseline.means

        near = np.zeros_like(self.lowest)
        side = np.sign(excess(near))
        far = np.where(side > 0, values.max(0) - self.lowest, values.min(0) - self.highest)
        slack = 1e-12 * (self.highest - self.lowest)
        for _ in range(_HALVINGS):
            middle = (near + far) / 2
            short = excess(middle) * side > slack
            near, far = np.where(short, middle, near), np.where(short, far, middle)
        return near
