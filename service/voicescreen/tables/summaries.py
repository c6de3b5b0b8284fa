"""Rows of totals and averages, which a spreadsheet puts among its recordings.

A row is one if it holds the mean, sum, minimum or maximum of two or more rows above it, to more
digits than chance could give. A word such as "Average" only says where to look.
"""

from collections.abc import Iterable

import numpy as np
import polars as pl

from voicescreen.common.arrays import Flags, Floats, Indices

_WORDS = (
    r"(?i)\b(averages?|avg|means?|median|(sub)?total[es]?|sum|std\w*|sd|overall|min(imum)?|"
    r"max(imum)?|mittelwert|durchschnitt|summe|moyenne|media|promedio|gemiddelde)\b"
)
_CLOSING_ROWS, _MOST_WORDED_ROWS = 8, 500
_NEARLY = 0.005  # of the value, as with three significant digits
_DIGITS_OF_PROOF = 7
_STEPS = 10.0 ** -np.arange(10)[:, None]
_NO_ROWS = np.array([[0], [0], [np.nan], [np.nan]])  # their count, sum, minimum and maximum
_OWN, _SINCE = 0, 1  # of the three sets of rows above
_WAYS = (np.add, np.add, np.fmin, np.fmax)


def worded_rows(captions: Iterable[pl.Series]) -> list[int]:
    named = (e for e in captions if e.count() and not e.str.contains(r"[0-9]$").all())
    return sorted({row for each in named for row in each.str.contains(_WORDS).arg_true()})


class SummaryFinder:
    """Keeps, from block to block, the figures of the last speaker's rows, of those since a summary,
    and of all. Empty cells are left out of them, as in a spreadsheet.
    """

    def __init__(self, width: int) -> None:
        self._above = np.tile(_NO_ROWS, (3, 1, width))
        self._speaker: object = None

    @np.errstate(all="ignore")
    def find(self, cells: Floats, speakers: pl.Series, worded: list[int]) -> Flags:
        known, found, above = np.abs(cells) < 1e100, np.zeros(len(cells), bool), self._above
        cells, terms = (cells if known.all() else np.where(known, cells, e) for e in (np.nan, 0))
        runs = speakers.rle_id().to_numpy()
        starts = np.append(0, runs.searchsorted(runs))  # of the run that the row before is in
        rows = {*worded[:_MOST_WORDED_ROWS], *_likely(terms.T[:3], starts[:-1])}
        rows |= {edge := int(runs.searchsorted(1)), edge - 1}  # its run may span two blocks
        cuts = np.unique([0, starts[-1], *rows, *starts[[*rows]], *(row + 1 for row in rows)])
        cuts = cuts[(cuts >= 0) & (cuts < len(cells))]
        sources = zip(_WAYS, (known, terms, cells, cells), strict=True)
        parts = np.stack([way.reduceat(each, cuts, 0, float) for way, each in sources], axis=1)
        for row, part in zip(cuts.tolist(), parts, strict=True):
            if row in rows and (proved := _sums_up(cells[row], above)).any():
                span = slice(starts[row] * proved[_OWN], row)  # a mere copy of one of these is none
                found[row] = not (terms[span] == terms[row]).all(axis=1)[~found[span]].any()
            if found[row]:
                above[_SINCE] = _NO_ROWS
                continue
            if starts[row + 1] == row and (row or speakers[0] != self._speaker):
                above[_OWN] = _NO_ROWS
            for figure, way in enumerate(_WAYS):
                way(above[:, figure], part[figure], out=above[:, figure])
        self._speaker = speakers.last()
        return found


def _likely(probe: Floats, starts: Indices) -> list[int]:
    """Few rows need a close look: the closing ones, and those near their speaker's mean."""
    sums, places = np.cumulative_sum(probe, axis=1, include_initial=True), np.arange(len(starts))
    means = (sums[:, :-1] - sums.take(starts, axis=1)) / (places - starts)
    near = (np.abs(probe - means) <= _NEARLY * np.abs(means)).all(axis=0) & (places > starts + 1)
    near[1:] &= (probe[:, 1:] != probe[:, :-1]).any(axis=0)
    return [*places[near], *places[-_CLOSING_ROWS:]]


def _sums_up(row: Floats, above: Floats) -> Flags:
    ticks = row / _STEPS  # `steps` has the last digit that each value was written to
    steps = np.where(np.abs(ticks - ticks.round()) < 1e-6, _STEPS, _STEPS[-1]).max(axis=0)
    figures = above.swapaxes(0, 1).copy()
    figures[0] = figures[1] / figures[0]
    digits = np.log10(np.fmax((figures[3] - figures[2]) / steps, 1)) * np.isfinite(row)
    agreeing = np.vecdot(np.abs(row - figures) <= 0.51 * steps + 1e-12 * np.abs(row), digits)
    return np.asarray(agreeing.max(axis=0) >= np.maximum(0.75 * digits.sum(1), _DIGITS_OF_PROOF))
