"""The rows that a fit may see."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from voicescreen.common.arrays import Floats, Indices
from voicescreen_training.cohort import Cohort
from voicescreen_training.cohort.covariates import levels_of
from voicescreen_training.statistics.speakers import equal_weights, speaker_means

_FEWEST_FOR_CENTILES = 20


@dataclass(frozen=True)
class Sample:
    values: Floats
    labels: Floats
    speakers: Indices
    sites: Indices

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        sites = np.zeros_like(cohort.speakers)
        if cohort.site:
            sites = levels_of(cohort.covariates[cohort.site])[1]
        return cls(cohort.values, cohort.target, cohort.speakers, sites)

    def take(self, rows: Indices) -> Self:
        values, labels = self.values[rows], self.labels[rows]
        return type(self)(values, labels, self.speakers[rows], self.sites[rows])

    @property
    def speaker_labels(self) -> Floats:
        return speaker_means(self.labels, self.speakers)

    def healthy_mean(self, scores: Floats) -> float:
        return float(np.average(scores, weights=self.weights * (self.labels == 0)))

    def healthy_centiles(self, scores: Floats) -> list[float] | None:
        """Of the healthy speakers' mean scores, if they are enough to rank a person among."""
        healthy = speaker_means(scores, self.speakers)[self.speaker_labels == 0]
        if len(healthy) < _FEWEST_FOR_CENTILES:
            return None
        centiles: list[float] = np.percentile(healthy, range(101), method="hazen").round(4).tolist()
        return centiles

    @property
    def distinct_takes(self) -> Indices:
        """A row that was entered twice is no second take."""
        return np.unique(np.column_stack([self.speakers, self.values]), axis=0, return_index=True)[
            1
        ]

    @property
    def weights(self) -> Floats:
        """Each speaker counts equally, and the mean weight is 1."""
        weights = equal_weights(self.speakers)
        return weights / float(weights.mean())
