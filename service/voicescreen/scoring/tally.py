"""Counts of what was screened, which hold nothing about any one recording."""

from collections import Counter
from dataclasses import dataclass, field

from voicescreen.scoring.arrays import Scores


@dataclass
class Tally:
    referred: int = 0
    cleared: int = 0
    rejected: int = 0
    outside_range: int = 0
    outside_by_feature: Counter[str] = field(default_factory=Counter)

    def add_scores(self, scores: Scores, features: list[str], rejected: int) -> None:
        referred = sum(scores.refer.tolist())
        self.referred += referred
        self.cleared += len(scores.refer) - referred
        self.rejected += rejected
        rows, places = (scores.values != scores.clipped).nonzero()
        if len(rows):
            self.outside_range += len(set(rows.tolist()))
            self.outside_by_feature.update(features[place] for place in places.tolist())
