"""How strongly one measure goes with the label, or with another."""

import numpy as np
from scipy.stats import spearmanr

from voicescreen.common.arrays import Floats, Indices
from voicescreen_training.statistics.auc import auc
from voicescreen_training.statistics.speakers import speaker_means


def spearman(first: Floats, second: Floats) -> float | None:
    """Rank correlation, or None where either side is constant."""
    if np.ptp(first) == 0 or np.ptp(second) == 0:
        return None
    return float(spearmanr(first, second).statistic)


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
    return cohens_d(values, labels, speakers), auc(speaker_means(values, speakers), patients)
