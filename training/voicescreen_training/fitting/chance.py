"""Ojala and Garriga's (2010) permutation test: would shuffled labels be learnt as well as these?

Thousands of runs of the whole procedure would take hours. So a ridge regression on speakers' means
stands in for it, for the true labels and the shuffled ones alike, which keeps the test exact.
"""

import numpy as np
from scipy.stats import rankdata

from voicescreen.common.arrays import Flags, Floats, Indices
from voicescreen_training.fitting.procedure import Recipe
from voicescreen_training.fitting.sample import Sample
from voicescreen_training.fitting.selection import drop_collinear
from voicescreen_training.statistics.speakers import deviations, speaker_means

SHUFFLES = 999
_SPEAKERS_DEALT = 600  # a small cohort is dealt into folds more often, to even out the deal's luck
_STEPS = 4


def chance_p(sample: Sample, recipe: Recipe, seed: int = 0) -> float:
    """The p-value of the AUC on unseen speakers or, if there are several, at unseen sites.

    The fit's own seed is not used, so that trying seeds cannot change the verdict.
    """
    random, means = np.random.default_rng(seed), speaker_means(sample.values, sample.speakers)
    sites = speaker_means(sample.sites.astype(float), sample.speakers).astype(np.intp)
    labels = np.tile(sample.speaker_labels[:, None], 1 + SHUFFLES)
    for site in np.unique(sites):
        labels[sites == site, 1:] = random.permuted(labels[sites == site, 1:], axis=0)
    # Folds that ignore the labels suit every shuffle alike.
    folds, repeats = np.arange(len(sites)) % recipe.folds, max(_SPEAKERS_DEALT // len(sites), 1)
    deals = [sites] if np.ptp(sites) else [random.permutation(folds) for _ in range(repeats)]
    won, pairs = np.zeros((2, 1 + SHUFFLES))
    for unseen in (deal == fold for deal in deals for fold in np.unique(deal)):
        known = means[~unseen][:, columns := drop_collinear(means[~unseen])]
        scaled = (means[:, columns] - known.mean(axis=0)) / known.std(axis=0)
        chosen = _chosen(scaled[~unseen], labels[~unseen], sites[~unseen], recipe.keep)
        scores = scaled[unseen] @ _ridge(scaled[~unseen], labels[~unseen], chosen)
        ill = labels[unseen].sum(axis=0)
        won += (rankdata(scores, axis=0) * labels[unseen]).sum(axis=0) - ill * (ill + 1) / 2
        pairs += ill * (unseen.sum() - ill)
    aucs = won / np.maximum(pairs, 1)
    return float(np.mean(aucs >= aucs[0]))


def _chosen(known: Floats, labels: Floats, sites: Indices, keep: int | None) -> Flags:
    """The measures that `select` would keep under each column of labels."""
    centred = deviations(labels, sites)
    pulls = np.array([known[sites == e].T @ centred[sites == e] for e in np.unique(sites)])
    steady = ~((pulls > 1e-9).any(axis=0) & (pulls < -1e-9).any(axis=0))
    steady |= ~steady.any(axis=0)
    if keep is not None:
        strength = np.where(steady, np.abs(known.T @ labels), -1)
        steady &= rankdata(-strength, "ordinal", axis=0) <= keep
    return np.asarray(steady)


def _ridge(known: Floats, labels: Floats, chosen: Flags) -> Floats:
    """By conjugate gradients, for all columns at once. The penalty is the number of measures."""
    left = step = (known.T @ labels) * chosen
    weights, size = np.zeros_like(left), (left**2).sum(axis=0) + 1e-300
    for _ in range(_STEPS):
        change = np.linalg.multi_dot([known.T, known, step]) * chosen + chosen.sum(axis=0) * step
        length = size / ((step * change).sum(axis=0) + 1e-300)
        weights, left = weights + length * step, left - length * change
        size, before = (left**2).sum(axis=0) + 1e-300, size
        step = left + size / before * step
    return weights
