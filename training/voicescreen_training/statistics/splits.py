"""Splits that never put a speaker on both sides."""

import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold

from voicescreen.common.arrays import Floats, Indices
from voicescreen_training.statistics.speakers import speaker_means

Split = tuple[Indices, Indices]


def speaker_folds(
    speakers: Indices, labels: Floats, folds: int, repeats: int, seed: int
) -> list[Split]:
    """Training and held-out rows for each fold of each repeat, stratified by speakers' labels."""
    _, codes = np.unique(speakers, return_inverse=True)
    majority = speaker_means(labels, codes) >= 0.5
    splitter = RepeatedStratifiedKFold(n_splits=folds, n_repeats=repeats, random_state=seed)
    held_out = (np.isin(codes, test) for _, test in splitter.split(majority, majority))
    return [(np.flatnonzero(~rows), np.flatnonzero(rows)) for rows in held_out]
