"""Speakers, not recordings, are the independent units."""

import numpy as np

from voicescreen.common.arrays import Floats, Indices


def speaker_means(values: Floats, speakers: Indices) -> Floats:
    """The mean row of each speaker present, in the order of their codes."""
    order = np.argsort(speakers, kind="stable")
    _, starts, counts = np.unique(speakers[order], return_index=True, return_counts=True)
    means: Floats = (np.add.reduceat(values[order], starts).T / counts).T
    return means


def equal_weights(speakers: Indices) -> Floats:
    """A weight for each row, such that each speaker's rows add up to 1."""
    return 1 / np.bincount(speakers)[speakers]


def deviations(values: Floats, speakers: Indices) -> Floats:
    """Each row less its speaker's mean."""
    _, first_rows, codes = np.unique(speakers, return_index=True, return_inverse=True)
    # Shifting first leaves exact zeros for a constant speaker; rounding dust would be ranked.
    shifted = values - values[first_rows][codes]
    return np.asarray(shifted - speaker_means(shifted, codes)[codes])
