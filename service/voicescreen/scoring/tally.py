"""Counts and sums of what was screened."""

from dataclasses import dataclass, field

import numpy as np

from voicescreen.common.arrays import Floats
from voicescreen.results import Call
from voicescreen.scoring.scorer import Scorer
from voicescreen.scoring.scores import Scores


@dataclass
class Tally:
    model: str
    calls: dict[Call, int] = field(default_factory=dict)
    rejected: int = 0
    sums: Floats | float = 0.0
    """Of each clipped measure."""
    outside_range: int = 0
    outside_by_feature: dict[str, int] = field(default_factory=dict)

    def add_scores(self, scorer: Scorer, scores: Scores, rejected: int) -> None:
        # The two usual rulings are always counted, so that a count of 0 is known.
        for place, count in enumerate(np.bincount(scores.rulings, minlength=2).tolist()):
            if count or place < 2:
                call = scorer.rulings[place].call
                self.calls[call] = self.calls.get(call, 0) + count
        self.rejected += rejected
        self.sums += np.add.reduce(scores.clipped)
        rows, places = scores.was_clipped.nonzero()
        if len(rows):
            self.outside_range += len(set(rows.tolist()))
            for place in places.tolist():
                feature = scorer.features[place]
                self.outside_by_feature[feature] = self.outside_by_feature.get(feature, 0) + 1

    @property
    def outcome(self) -> str:
        """The calls in words, as in "3 referred, 2 cleared"."""
        words = {"refer": "referred", "clear": "cleared"}
        counts = sorted(self.calls.items(), reverse=True)
        return ", ".join(f"{count:,} {words.get(call, call)}" for call, count in counts)
