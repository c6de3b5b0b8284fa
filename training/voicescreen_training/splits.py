"""Splits that never put a speaker on both sides."""

import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold

from voicescreen.scoring.arrays import Floats, Indices
from voicescreen_training.selection import speaker_means


def speaker_folds(
    speakers: Indices, labels: Floats, folds: int, repeats: int, seed: int
) -> list[tuple[Indices, Indices]]:
    """Training and held-out rows for each fold of each repeat, stratified by speakers' labels."""
    _, codes = np.unique(speakers, return_inverse=True)
    majority = speaker_means(labels, codes) >= 0.5
    splitter = RepeatedStratifiedKFold(n_splits=folds, n_repeats=repeats, random_state=seed)
    held_out = (np.isin(codes, test) for _, test in splitter.split(majority, majority))
    return [(np.flatnonzero(~rows), np.flatnonzero(rows)) for rows in held_out]


def speaker_resamples(speaker_labels: Floats, count: int, seed: int) -> Indices:
    """How often each speaker is drawn in each resample. Each class keeps its size."""
    random = np.random.default_rng(seed)
    draws = np.zeros((count, len(speaker_labels)), np.intp)
    for label in (0, 1):
        members = np.flatnonzero(speaker_labels == label)
        size = len(members)
        draws[:, members] = random.multinomial(size, np.full(size, 1 / size), count)
    return draws
