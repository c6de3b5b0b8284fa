"""Figures from held-out predictions, with intervals from resampling speakers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np

from voicescreen.evidence import Estimate, Performance
from voicescreen.scoring.arrays import Flags, Floats, Indices
from voicescreen_training.splits import speaker_resamples

RESAMPLES = 1000


@dataclass(frozen=True)
class Predictions:
    """One entry for each held-out recording, or speaker, in each fold."""

    speakers: Indices
    labels: Floats
    risks: Floats
    referred: Flags
    folds: Indices
    repeats: Indices

    def where(self, rows: Flags) -> "Predictions":
        return Predictions(*(getattr(self, each.name)[rows] for each in fields(self)))

    def split(self, groups: Indices) -> Iterator["Predictions"]:
        return (self.where(groups == group) for group in np.unique(groups))

    @classmethod
    def joined(cls, parts: Sequence["Predictions"]) -> "Predictions":
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))


class Resampler:
    """Weighs speakers: first each of them once, for the figure itself, then as each resample does.

    The predictions stay fixed, so intervals show the luck of who was recorded, not of refitting.
    """

    def __init__(self, speaker_labels: Floats, seed: int) -> None:
        draws = speaker_resamples(speaker_labels, RESAMPLES, seed)
        self._weights = np.vstack([np.ones(len(speaker_labels)), draws]).T.copy()

    def performance(self, held_out: Predictions) -> Performance:
        labels, referred = held_out.labels, held_out.referred
        everyone = np.ones_like(referred)
        return Performance.model_validate(
            {
                "sensitivity": self.sensitivity(held_out),
                "specificity": self.specificity(held_out),
                "ppv": self._mean(held_out, labels, referred),
                "npv": self._mean(held_out, 1 - labels, ~referred),
                "auc": self.fold_auc(held_out),
                "pooled_auc": self.pooled_auc(held_out, held_out.repeats),
                "brier": self._mean(held_out, (held_out.risks - labels) ** 2, everyone),
                "mean_risk": self._mean(held_out, held_out.risks, everyone),
            }
        )

    def sensitivity(self, held_out: Predictions) -> Estimate | None:
        return self._mean(held_out, held_out.referred.astype(float), held_out.labels == 1)

    def specificity(self, held_out: Predictions) -> Estimate | None:
        return self._mean(held_out, (~held_out.referred).astype(float), held_out.labels == 0)

    def fold_auc(self, held_out: Predictions) -> Estimate:
        won, pairs = np.stack([self._pairs(fold) for fold in held_out.split(held_out.folds)], 1)
        aucs = np.divide(won, pairs, out=np.zeros_like(won), where=pairs > 0)
        estimate = _ratio(aucs.sum(axis=0), 1.0 * (pairs > 0).sum(axis=0))
        assert estimate, "every fold holds both kinds of speaker"
        return estimate

    def pooled_auc(self, held_out: Predictions, groups: Indices) -> Estimate | None:
        """The share of patient-healthy pairs from one group that are ranked rightly."""
        return _ratio(*np.sum([self._pairs(group) for group in held_out.split(groups)], axis=0))

    def _mean(self, held_out: Predictions, values: Floats, among: Flags) -> Estimate | None:
        speakers, size = held_out.speakers[among], len(self._weights)
        totals = np.bincount(speakers, values[among], size) @ self._weights
        return _ratio(totals, np.bincount(speakers, minlength=size) @ self._weights)

    def _pairs(self, group: Predictions) -> Floats:
        """The weight of rightly ranked pairs, with ties as halves, and of all pairs."""
        patients, healthy = group.where(group.labels == 1), group.where(group.labels == 0)
        order = np.argsort(healthy.risks)
        below = np.zeros((len(order) + 1, self._weights.shape[1]))
        np.cumsum(self._weights[healthy.speakers[order]], axis=0, out=below[1:])
        lower = np.searchsorted(healthy.risks[order], patients.risks, "left")
        upper = np.searchsorted(healthy.risks[order], patients.risks, "right")
        weights = self._weights[patients.speakers]
        won = (weights * (below[lower] + below[upper])).sum(axis=0) / 2
        return np.array([won, weights.sum(axis=0) * below[-1]])


def _ratio(top: Floats, bottom: Floats) -> Estimate | None:
    if bottom[0] == 0:
        return None
    ratios = top[bottom > 0] / bottom[bottom > 0]
    low, high = np.percentile(ratios[1:], [2.5, 97.5])
    return Estimate(value=round(ratios[0], 6), low=round(low, 6), high=round(high, 6))
