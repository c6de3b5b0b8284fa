"""Rules for choosing measures. Call them on training rows only."""

import numpy as np

from voicescreen.common.arrays import Flags, Floats, Indices
from voicescreen.errors import InputError
from voicescreen_training.fitting.sample import Sample
from voicescreen_training.statistics.effects import cohens_d

COLLINEAR = 0.98


def select(train: Sample, keep: int | None) -> Indices:
    columns = drop_collinear(train.values)
    if not len(columns):
        raise InputError(
            "No measure varies among some training speakers. Add speakers or measures."
        )
    reverses = reverses_between_sites(train)[columns]
    # Where every measure reverses there is nothing better to prefer; the evidence will show it.
    columns = columns if reverses.all() else columns[~reverses]
    if keep is None:
        return columns
    strength = np.abs(cohens_d(train.values[:, columns], train.labels, train.speakers))
    return np.sort(columns[np.argsort(-strength, kind="stable")[:keep]])


def leaders(values: Floats, limit: float) -> Indices:
    """For each column, the first leader that it correlates with above `limit`, or else itself."""
    related = np.abs(np.atleast_2d(np.corrcoef(values, rowvar=False))) > limit
    leader = np.full(values.shape[1], -1)
    for column in range(values.shape[1]):
        if leader[column] < 0:
            leader[related[column] & (leader < 0)] = column
    return leader


def drop_collinear(values: Floats) -> Indices:
    """Columns that vary, less those that repeat an earlier one that was kept."""
    varying = np.flatnonzero(np.ptp(values, axis=0) > 0)
    if not len(varying):
        return varying
    return varying[np.unique(leaders(values[:, varying], COLLINEAR))]


def reverses_between_sites(sample: Sample) -> Flags:
    """Columns that are higher in patients at one site and lower at another."""
    if not np.ptp(sample.sites):
        return np.zeros(sample.values.shape[1], bool)
    sites = (sample.take(np.flatnonzero(sample.sites == site)) for site in np.unique(sample.sites))
    signs = np.array(
        [np.sign(cohens_d(at.values, at.labels, at.speakers)) for at in sites if np.ptp(at.labels)]
    ).reshape(-1, sample.values.shape[1])
    return np.asarray((signs > 0).any(axis=0) & (signs < 0).any(axis=0))
