"""The area under the ROC curve: the share of patient-healthy pairs that are ranked rightly."""

import numpy as np
from scipy.stats import rankdata

from voicescreen.common.arrays import Floats, Indices


def auc(scores: Floats, labels: Floats | Indices, weights: Floats | None = None) -> Floats:
    """One AUC for each column of `scores`, or of `weights`. Ties count half.

    Both have one entry, or one row, for each label.
    """
    scores = scores.reshape(len(labels), -1)
    weights = np.ones((len(labels), 1)) if weights is None else weights.reshape(len(labels), -1)
    ill = labels == 1
    healthy_in_order = np.take_along_axis(weights * ~ill[:, None], scores.argsort(axis=0), 0)
    healthy_below = np.cumulative_sum(healthy_in_order, axis=0, include_initial=True)
    beaten, beaten_or_tied = (
        np.take_along_axis(healthy_below, ranks[ill].astype(np.intp), 0)
        for ranks in (rankdata(scores, "min", axis=0) - 1, rankdata(scores, "max", axis=0))
    )
    won = (weights[ill] * (beaten + beaten_or_tied)).sum(axis=0) / 2
    return np.asarray(won / (weights[ill].sum(axis=0) * healthy_below[-1]))


def separation(values: Floats, labels: Floats) -> Floats:
    """Each column's AUC in whichever direction is the better one: from 0.5 to 1."""
    upwards = auc(values, labels)
    return np.maximum(upwards, 1 - upwards)
