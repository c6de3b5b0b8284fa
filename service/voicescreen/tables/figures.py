"""Whether a row holds a statistic of other rows. As in a spreadsheet, empty cells are left out."""

import numpy as np
from numpy.typing import NDArray

from voicescreen.common.arrays import Flags, Floats, Indices

_DIGITS_OF_PROOF = 7
_NEARLY = 0.005  # of the value, as with three significant digits
_QUARTILES = np.linspace(0, 1, 5)[:, None]  # with the minimum, the median and the maximum
_STEPS = 10.0 ** -np.arange(10)[:, None]


def sums_up(row: Floats, cells: Floats, rows: Indices, earlier: Floats) -> bool:
    """To more digits than chance could give. `earlier` has the count and sum of rows now gone."""
    if not len(one := np.flatnonzero(np.isfinite(row))[:1]):
        return False
    # Among many rows, one column rules most out at far less cost.
    may = len(rows) < 100 or _agrees(row[one], cells[rows[:, None], one], earlier[:, one], proof=0)
    return may and _agrees(row, cells[rows], earlier, _DIGITS_OF_PROOF)


def _agrees(row: Floats, rows: Floats, earlier: Floats, proof: int) -> bool:
    count, total = totals(rows)
    ordered, places = np.sort(rows, axis=0), _QUARTILES * (count - 1)
    low, high = (ordered[way(places).astype(int), range(len(row))] for way in (np.floor, np.ceil))
    ranks, squares = low + places % 1 * (high - low), np.nansum((rows - total / count) ** 2, axis=0)
    variances, span = squares / [count, count - 1, count * (count - 1)], ranks[4] - ranks[0]
    count, total = count + earlier[0], total + earlier[1]
    figures = [total, total / count, *ranks, span, ranks[3] - ranks[1], *variances, *variances**0.5]
    ticks = row / _STEPS  # `steps` has the last digit that each value was written to
    steps = np.where(np.abs(ticks - ticks.round()) < 1e-6, _STEPS, _STEPS[-1]).max(axis=0)
    digits = np.log10(np.fmax(span / steps, 1)) * np.isfinite(row)
    agreeing = np.vecdot(np.abs(row - figures) <= 0.51 * steps + 1e-12 * np.abs(row), digits)
    return bool(agreeing.max() >= max(0.75 * digits.sum(), proof))


def totals(rows: Floats) -> Floats:
    return np.array([np.isfinite(rows).sum(axis=0), np.nansum(rows, axis=0)])


def likely(cells: Floats, who: NDArray[np.uint64]) -> Flags:
    """A quick guess for the last rows, whose speakers are given, from three columns.

    Such a row is near a figure of all the rows above it, or near its own speaker's mean.
    """
    every = cells.T[:: max(cells.shape[1] // 3, 1)][:3]
    old, probes = every[:, : -len(who)], np.ascontiguousarray(every[:, -len(who) :])
    terms = np.array([known := np.isfinite(probes), np.where(known, probes, 0)])
    sums, starts = terms.cumsum(axis=2), np.arange(len(who)) * (who != np.roll(who, 1))
    own_count, own_total = sums - (sums - terms).take(np.maximum.accumulate(starts), axis=2)
    count, total = sums + totals(old.T)[..., None]
    figures = [total, total / count, own_total / own_count]
    for way in (np.fmin, np.fmax):
        figures.append(way(way.accumulate(probes, 1), way.reduce(old, 1, initial=np.nan)[:, None]))
    rows = probes[:, 1:]
    slack = min(_NEARLY, 10 ** (-_DIGITS_OF_PROOF / cells.shape[1])) * np.abs(rows)
    near = [(np.abs(rows - each[:, :-1]) <= slack).all(axis=0) for each in figures]
    return np.append(False, np.any(near, axis=0) & (rows != probes[:, :-1]).any(axis=0))
