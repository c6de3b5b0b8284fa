"""How much one person's score varies from take to take."""

import numpy as np
from scipy import stats

from voicescreen.common.arrays import Floats, Indices
from voicescreen.evidence import TAIL
from voicescreen_training.statistics.speakers import deviations, speaker_means


def retake_spread(log_odds: Floats, speakers: Indices) -> float | None:
    """How far 95% of takes lie from their speaker's true mean; None if nobody has two.

    `log_odds` are out of fold, with a column for each repeat: a model that had heard the takes
    would score them too alike. Student's t allows for a cohort with few repeats.
    """
    takes = np.unique(speakers, return_counts=True)[1]
    squares = speaker_means((deviations(log_odds, speakers) ** 2).mean(axis=1), speakers)
    takes, squares = takes[takes > 1], squares[takes > 1]
    if not len(takes):
        return None
    freedom = len(takes) ** 2 / np.sum(1 / (takes - 1))
    return float(stats.t.isf(TAIL, freedom) * np.sqrt(np.mean(squares * takes / (takes - 1))))
