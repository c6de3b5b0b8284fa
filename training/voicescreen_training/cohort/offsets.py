"""How far a site's measures lie from those that a model was fitted on."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from voicescreen.common.arrays import Floats, Indices
from voicescreen.model_file import ModelFile, Moments
from voicescreen_training.statistics.speakers import equal_weights

_HALVINGS = 50


def moments(column: Floats, weights: Floats) -> Moments:
    mean = np.average(column, weights=weights)
    return Moments(mean=mean, std=np.average((column - mean) ** 2, weights=weights) ** 0.5)


@dataclass(frozen=True)
class Reference:
    """What a site is compared with: training speakers of the same kinds, in the same mix."""

    weights: Floats
    """For the site's rows. They add up to 1."""
    means: Floats
    stds: Floats
    lowest: Floats
    highest: Floats
    training_speakers: int

    @classmethod
    def of(cls, spec: ModelFile, labels: Floats, speakers: Indices) -> Self | None:
        """None for one kind of speaker, where the file does not describe each kind."""
        weights, evidence = equal_weights(speakers), spec.evidence
        if np.ptp(labels):
            for label, share in ((0, 1 - evidence.prevalence), (1, evidence.prevalence)):
                weights[labels == label] *= share / weights[labels == label].sum()
            known = [_mixed(spec, place) for place in range(len(spec.features))]
            count = evidence.patients + evidence.healthy
        else:
            kind = "patients" if labels[0] else "healthy"
            known = [getattr(feature, kind) for feature in spec.features]
            count = getattr(evidence, kind)
            if not all(known):
                return None
        means, stds = np.array([(each.mean, each.std) for each in known]).T
        lowest, highest = np.array([(each.minimum, each.maximum) for each in spec.features]).T
        return cls(weights / weights.sum(), means, stds, lowest, highest, count)

    def moved_back(self, values: Floats, offsets: Floats) -> Floats:
        """The values as the model scores them, once the offsets are removed."""
        return np.clip(values - offsets, self.lowest, self.highest)

    def offsets(self, values: Floats) -> Floats:
        """What to take from each measure for its mean, after clipping, to be the training one.

        Clipping comes into it so that one wild value cannot move the whole site.
        """

        def excess(offsets: Floats) -> Floats:
            return self.weights @ self.moved_back(values, offsets) - self.means

        near = np.zeros_like(self.means)
        side = np.sign(excess(near))
        far = np.where(side > 0, values.max(0) - self.lowest, values.min(0) - self.highest)
        slack = 1e-12 * (self.highest - self.lowest)
        for _ in range(_HALVINGS):
            middle = (near + far) / 2
            short = excess(middle) * side > slack
            near, far = np.where(short, middle, near), np.where(short, far, middle)
        return near


def _mixed(spec: ModelFile, place: int) -> Moments:
    feature, share = spec.features[place], spec.evidence.prevalence
    if not (feature.healthy and feature.patients):
        return Moments(mean=feature.mean, std=feature.std)
    gap = feature.patients.mean - feature.healthy.mean
    within = share * feature.patients.std**2 + (1 - share) * feature.healthy.std**2
    return Moments(
        mean=feature.healthy.mean + share * gap, std=(within + share * (1 - share) * gap**2) ** 0.5
    )
