"""The limit of tabular LIME for a logistic model, without sampling.

lime draws each feature independently and its kernel factorises, so a weight is
E[risk | the feature is in the recording's bin] − E[risk | it is not]. The log-odds s is a sum of
independent terms, and

    sigmoid(s) = ½ + ∫ sin(ts) / sinh(πt) dt        sigmoid′(s) = ∫ t·cos(ts) / sinh(πt) dt

over t > 0, so each expectation is a short sum over products of characteristic functions.
Background: Garreau and von Luxburg, "Looking Deeper into Tabular LIME" (2020).
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from voicescreen.common.arrays import Floats, Indices
from voicescreen.model_file import Bin, Feature
from voicescreen.scoring.scores import LimeFit

Waves = NDArray[np.complex128]

BINS = 4
_KERNEL_WIDTH = 0.75  # times √d: lime's default
_LAST_NODE = 5.5  # the integrands have fallen below 1e-6 here
_PERIOD_MARGIN = 16  # the midpoint rule repeats in s; its echo is at most exp(−margin)
_TAIL = 7  # standard deviations that hold all of a normal's mass
_PANEL = np.polynomial.legendre.leggauss(24)
_GROUP = 4  # features whose products are tabulated together, 4⁴ entries a group


class ExactLime:
    def __init__(self, features: Sequence[Feature], intercept: float) -> None:
        count = len(features)
        nodes, step = _quadrature_nodes(features, intercept)
        frequency = np.zeros((count, BINS))
        inside = np.zeros((count, BINS, len(nodes)), complex)
        for j, feature in enumerate(features):
            for b, (low, high) in enumerate(pairwise(feature.edges)):
                frequency[j, b] = feature.bins[b].count
                inside[j, b] = _characteristic(feature, feature.bins[b], low, high, nodes)
        frequency /= frequency.sum(axis=1, keepdims=True)

        others = frequency[:, None, :] * (1 - np.eye(BINS))
        rest = others.sum(axis=2)
        outside = others @ inside / np.where(rest > 0, rest, 1)[..., None]
        kappa = math.exp(-1 / (2 * _KERNEL_WIDTH**2 * count))
        share = frequency / (frequency + kappa * rest)
        mixed = share[..., None] * inside + (1 - share[..., None]) * outside
        # The product holds this same factor, so dividing by it loses nothing unless it is 0.
        mixed[np.abs(mixed) < 1e-30] = 1e-30
        varies = (frequency > 0) & (rest > 0)
        contrast = (inside - outside) / mixed * varies[..., None]

        kernel = step / np.sinh(np.pi * nodes) * np.exp(1j * nodes * intercept)
        # Im(product × column), summed over nodes, is in turn: each weight, E[risk] − ½, E[risk′].
        columns = np.vstack([contrast.reshape(count * BINS, -1), np.ones_like(nodes), 1j * nodes])
        columns *= kernel
        self._readout = np.stack([columns.imag, columns.real], axis=2).reshape(len(columns), -1)
        self._products, self._digits = _group_products(np.asarray(mixed, complex))
        self._group_starts = np.arange(self._digits.shape[1]) * float(BINS**_GROUP)
        self._starts = np.arange(count) * BINS
        self._share = share.ravel()
        self._variance = self._share * (1 - self._share)
        self._has_empty_bins = any(not each.count for f in features for each in f.bins)

    def explain(self, bins: Indices, risk: Floats) -> LimeFit:
        """Explain recordings, given the quartile bin of each of their features."""
        entries = (np.vecmat(bins, self._digits) + self._group_starts).astype(np.intp)
        product = np.multiply.reduce(self._products.take(entries.T, axis=0))
        sums = np.matvec(self._readout, product.view(np.float64))
        cells = bins + self._starts
        weights = sums.take(cells + np.arange(0, sums.size, sums.shape[1])[:, None])
        mean = sums[:, -2] + 0.5
        variance = mean - sums[:, -1] - mean * mean  # sigmoid² = sigmoid − sigmoid′

        share = self._share.take(cells)
        intercept = mean - np.vecdot(share, weights)
        explained = np.vecdot(self._variance.take(cells), weights * weights)
        r2 = np.minimum(explained / np.maximum(variance, 1e-12), 1)
        if self._has_empty_bins:
            # No sample falls in an empty bin, so lime's ridge fits it to the recording alone.
            empty = share == 0
            residual = risk - intercept - weights.sum(axis=1)
            weights += empty * (residual / (1 + empty.sum(axis=1)))[:, None]
        return LimeFit(weights, intercept, intercept + np.add.reduce(weights, 1), r2)


def _quadrature_nodes(features: Sequence[Feature], intercept: float) -> tuple[Floats, float]:
    """Midpoints, close enough together for every log-odds that the model can reach."""
    ends = np.array(
        [[f.slope * (end - f.mean) for end in (f.minimum, f.maximum)] for f in features]
    )
    reach = max(abs(intercept + ends.min(axis=1).sum()), abs(intercept + ends.max(axis=1).sum()))
    step = 2 * math.pi / (reach + _PERIOD_MARGIN)
    return np.arange(step / 2, _LAST_NODE, step, dtype=np.float64), step


def _characteristic(feature: Feature, stats: Bin, low: float, high: float, nodes: Floats) -> Waves:
    """E[exp(i·t·contribution)] for lime's truncated normal in one bin, at each node t."""
    centre = np.exp(1j * nodes * feature.slope * (stats.mean - feature.mean))
    if stats.std == 0 or low == high:
        return centre
    start = max((low - stats.mean) / stats.std, -_TAIL)
    stop = min((high - stats.mean) / stats.std, _TAIL)
    rate = nodes * feature.slope * stats.std
    panels = 1 + int((stop - start) * (abs(rate[-1]) + 2) / 20)
    fractions = (np.arange(panels)[:, None] + (_PANEL[0] + 1) / 2).ravel() / panels
    points = start + (stop - start) * fractions
    density = np.tile(_PANEL[1], panels) * np.exp(-(points**2) / 2)
    waves = np.exp(1j * np.outer(rate, points)) @ density / density.sum()
    return np.asarray(centre * waves, complex)


def _group_products(mixed: Waves) -> tuple[Waves, Floats]:
    """Multiply small groups of features in advance, for every combination of their bins.

    Also returns the matrix that turns a row's bins into its entry in each group's table.
    """
    count, _, nodes = mixed.shape
    groups = math.ceil(count / _GROUP)
    products = np.ones((groups, BINS**_GROUP, nodes), complex)
    digits = np.zeros((count, groups))
    for j in range(count):
        group, place = divmod(j, _GROUP)
        digits[j, group] = BINS**place
        products[group] *= mixed[j, np.arange(BINS**_GROUP) // BINS**place % BINS]
    return products.reshape(-1, nodes), digits
