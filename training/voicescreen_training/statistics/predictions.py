"""What passes from whatever makes predictions to whatever judges them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from voicescreen.common.arrays import Flags, Floats, Indices, sigmoid
from voicescreen_training.statistics.speakers import equal_weights, speaker_means


@dataclass(frozen=True)
class Predictions:
    """One entry for each recording, or speaker, that each model scored without having heard it."""

    speakers: Indices
    labels: Floats
    log_odds: Floats
    thresholds: Floats
    retake_spreads: Floats
    """NaN where the model has none."""
    folds: Indices
    """Which model. Scores are compared only within a fold, or pooled within a repeat."""
    repeats: Indices
    ranked_by_peers: Flags
    """Whether the model learnt its ranking from the other speakers here."""

    @classmethod
    def of_model(
        cls,
        speakers: Indices,
        labels: Floats,
        log_odds: Floats,
        threshold: float = 0.5,
        retake_spread: float | None = None,
        *,
        fold: int = 0,
        repeat: int = 0,
        ranked_by_peers: bool = False,
    ) -> Self:
        """From one model, wherever it was fitted."""
        spread = np.nan if retake_spread is None else retake_spread
        thresholds, spreads = np.full(len(labels), threshold), np.full(len(labels), spread)
        folds, repeats = np.full(len(labels), fold), np.full(len(labels), repeat)
        by_peers = np.full(len(labels), ranked_by_peers)
        return cls(speakers, labels, log_odds, thresholds, spreads, folds, repeats, by_peers)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    @property
    def risks(self) -> Floats:
        return sigmoid(self.log_odds)

    @property
    def referred(self) -> Flags:
        return self.risks >= self.thresholds

    @property
    def weights(self) -> Floats:
        return equal_weights(self.speakers)

    @property
    def sittings(self) -> Indices:
        """A code for each speaker in each fold."""
        keys = self.folds * (self.speakers.max() + 1) + self.speakers
        return np.unique(keys, return_inverse=True)[1]

    def count(self, label: int) -> int:
        """How many speakers have this label."""
        return len(np.unique(self.speakers[self.labels == label]))

    def where(self, rows: Flags | Indices) -> Self:
        return type(self)(*(getattr(self, each.name)[rows] for each in fields(self)))

    def split(self, groups: Indices) -> Iterator[Self]:
        order = np.argsort(groups, kind="stable")
        return map(self.where, np.split(order, np.flatnonzero(np.diff(groups[order])) + 1))

    def per_speaker(self) -> Self:
        """A speaker's score is the mean log-odds of their recordings, as in the service."""
        sittings = self.sittings
        firsts = self.where(np.unique(sittings, return_index=True)[1])
        return replace(firsts, log_odds=speaker_means(self.log_odds, sittings))
