"""Rules for choosing measures. Call them on training rows only."""

import numpy as np
from scipy.stats import rankdata

from voicescreen.scoring.arrays import Flags, Floats, Indices

COLLINEAR = 0.98


def speaker_means(values: Floats, speakers: Indices) -> Floats:
    """The mean row of each speaker present, in the order of their codes."""
    order = np.argsort(speakers, kind="stable")
    _, starts, counts = np.unique(speakers[order], return_index=True, return_counts=True)
    means: Floats = (np.add.reduceat(values[order], starts).T / counts).T
    return means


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


def column_auc(values: Floats, labels: Floats) -> Floats:
    """For each column, the chance that a patient's value is above a healthy one's."""
    patients = labels == 1
    count, others = patients.sum(), (~patients).sum()
    mean_rank = rankdata(values, axis=0)[patients].mean(axis=0)
    auc: Floats = (mean_rank - (count + 1) / 2) / others
    return auc


def cohens_d(values: Floats, labels: Floats, speakers: Indices) -> Floats:
    """On speaker means; positive where patients are higher.

    The two classes' variances count equally, so the figure does not depend on the prevalence.
    """
    means, patients = speaker_means(values, speakers), speaker_means(labels, speakers) >= 0.5
    groups = means[patients], means[~patients]
    spread = np.sqrt(sum(group.var(axis=0, ddof=min(len(group) - 1, 1)) for group in groups) / 2)
    spread = np.maximum(spread, 1e-9 * means.std(axis=0) + 1e-300)
    effect: Floats = (groups[0].mean(axis=0) - groups[1].mean(axis=0)) / spread
    return effect


def effect_sizes(values: Floats, labels: Floats, speakers: Indices) -> tuple[Floats, Floats]:
    """Cohen's d and AUC of each column, on speaker means. AUC is below 0.5 where d is negative."""
    patients = (speaker_means(labels, speakers) >= 0.5).astype(float)
    return cohens_d(values, labels, speakers), column_auc(speaker_means(values, speakers), patients)


def reverses_between_sites(
    values: Floats, labels: Floats, speakers: Indices, sites: Indices
) -> Flags:
    """Columns that are higher in patients at one site and lower at another."""
    signs = np.array(
        [
            np.sign(cohens_d(values[rows], labels[rows], speakers[rows]))
            for rows in (sites == site for site in np.unique(sites))
            if np.ptp(labels[rows]) > 0
        ]
    ).reshape(-1, values.shape[1])
    return np.asarray((signs > 0).any(axis=0) & (signs < 0).any(axis=0))


def separation(values: Floats, labels: Floats) -> Floats:
    """Each column's AUC in whichever direction is the better one: from 0.5 to 1."""
    auc = column_auc(values, labels)
    return np.maximum(auc, 1 - auc)
