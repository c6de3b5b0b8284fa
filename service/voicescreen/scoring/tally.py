"""Counts and sums of what was screened."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from voicescreen.audio.quality import REFUSAL_FIELDS
from voicescreen.common.arrays import Floats, true_cells
from voicescreen.errors import Problem
from voicescreen.results import Call
from voicescreen.scoring.scorer import Scorer
from voicescreen.scoring.scores import Scores


@dataclass
class Tally:
    model: str
    calls: dict[Call, int] = field(default_factory=dict)
    borderline: int = 0
    refusals: dict[str, int] = field(default_factory=dict)
    """How many rows or recordings could not be used, by code."""
    sums: Floats | float = 0.0
    """Of each clipped measure."""
    outside_range: int = 0
    outside_by_feature: dict[str, int] = field(default_factory=dict)

    def add_scores(
        self, scorer: Scorer, scores: Scores, problems: Mapping[int, list[Problem]]
    ) -> None:
        # The two usual rulings are always counted, so that a count of 0 is known.
        for place, count in enumerate(np.bincount(scores.rulings, minlength=2).tolist()):
            if count or place < 2:
                call = scorer.rulings[place].call
                self.calls[call] = self.calls.get(call, 0) + count
        self.borderline += int(np.count_nonzero(scores.borderline))
        for first, *_ in problems.values():  # a code in a table's own column is the user's text
            code = "refused_before" if first.field in REFUSAL_FIELDS else first.code
            self.refusals[code] = self.refusals.get(code, 0) + 1
        self.sums += np.add.reduce(scores.clipped)
        clipped = true_cells(scores.was_clipped)
        self.outside_range += len({row for row, _ in clipped})
        for _, place in clipped:
            feature = scorer.features[place]
            self.outside_by_feature[feature] = self.outside_by_feature.get(feature, 0) + 1

    @property
    def rejected(self) -> int:
        return sum(self.refusals.values())

    @property
    def outcome(self) -> str:
        """The calls in words, as in "3 referred, 2 cleared"."""
        words = {"refer": "referred", "clear": "cleared"}
        counts = sorted(self.calls.items(), reverse=True)
        return ", ".join(f"{count:,} {words.get(call, call)}" for call, count in counts)
