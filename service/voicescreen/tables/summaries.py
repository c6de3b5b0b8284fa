"""Rows of totals and averages, which a spreadsheet puts among its recordings.

A row is one if it holds the mean, sum, minimum or maximum of two or more rows above it, to more
digits than chance could give. A word such as "Average" only says where to look.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from voicescreen.common.arrays import Flags, Floats, Indices

_WORDS = (
    r"(?i)\b(averages?|avg|means?|median|(sub)?total[es]?|sum|std\w*|sd|overall|min(imum)?|"
    r"max(imum)?|mittelwert|durchschnitt|summe|moyenne|media|promedio|gemiddelde)\b"
)
_CLOSING_ROWS, _MOST_WORDED_ROWS, _PROBES = 8, 500, 3
_NEARLY = 0.005  # of the value, as with three significant digits
_DIGITS_OF_PROOF = 7
_STEPS = 10.0 ** -np.arange(10)[:, None]
_NO_ROWS = np.array([[0], [0], [np.nan], [np.nan]])  # their count, sum, minimum and maximum
_OWN, _SINCE, _ALL = range(3)  # the sets of rows above
_WAYS = (np.add, np.add, np.fmin, np.fmax)


def worded_rows(captions: Iterable[pl.Series]) -> list[int]:
    filled = (each for each in captions if each.count())  # of which most end in a digit throughout
    named = (e for e in filled if e.str.tail(1).cast(pl.UInt8, strict=False).count() < e.count())
    return sorted({row for each in named for row in each.str.contains(_WORDS).arg_true()})


class SummaryFinder:
    """Keeps, from block to block, the figures of the last speaker's rows, of those since a summary,
    and of all. Empty cells are left out of them, as in a spreadsheet.

    Each is kept with and without the worded rows, which may be a median or a speaker named Max.
    """

    def __init__(self, width: int) -> None:
        self._above = np.tile(_NO_ROWS, (2, 3, 1, width))
        self._speaker: object = None
        self._has_any, self._follows_one = False, np.zeros(2, bool)

    @np.errstate(all="ignore")
    def find(self, cells: Floats, speakers: pl.Series, worded: list[int]) -> Flags:
        """Only likely rows are checked until one is a summary. From there on, every row is."""
        known, found, above = np.abs(cells) < 1e100, np.zeros(len(cells), bool), self._above
        cells, terms = (cells if known.all() else np.where(known, cells, e) for e in (np.nan, 0))
        sources, runs = (known, terms, cells, cells), speakers.rle_id().to_numpy()
        starts = np.append(0, runs.searchsorted(runs))  # of the run that the row before is in
        rows = [row + n for row in worded[:_MOST_WORDED_ROWS] for n in (0, 1)]
        rows += [*range(len(cells))[-_CLOSING_ROWS:], len(cells)]
        rows += [edge := int(runs.searchsorted(1)), edge - 1]  # its run may span two blocks
        probes = [each.T[:_PROBES] for each in sources]
        rows += _likely(probes, starts[1:], above[0, _ALL, :, :_PROBES, None])
        stops, named, row, group = np.union1d(rows, starts[rows]), {*worded}, 0, 0
        while row < len(cells):
            if (proved := _sums_up(cells[row], above)).any():
                span = slice(max(proved[0] * [starts[row], group, 0]), row)  # a copy is none
                found[row] = not (terms[span] == terms[row]).all(axis=1)[~found[span]].any()
            self._has_any |= found[row]
            end = row + 1 if self._has_any else stops[stops.searchsorted(row, "right")]
            if not found[row]:
                sets = above[: 1 if row in named else 2]
                follows_one = self._follows_one[: len(sets)]
                sets[follows_one, _SINCE], group = _NO_ROWS, row if follows_one[0] else group
                if starts[row + 1] == row and (row or speakers[0] != self._speaker):
                    sets[:, _OWN] = _NO_ROWS
                for n, (way, source) in enumerate(zip(_WAYS, sources, strict=True)):
                    way(sets[:, :, n], way.reduce(source[row:end]), out=sets[:, :, n])
                follows_one[:] = False
            self._follows_one |= found[row]
            row = end
        self._speaker = speakers.last()
        return found


def _likely(sources: list[NDArray[Any]], starts: Indices, before: Floats) -> Iterator[int]:
    """The rows whose first cells are near a figure of their run so far, or of all rows above."""
    running = [way.accumulate(each, 1, float) for way, each in zip(_WAYS, sources, strict=True)]
    of_all = [way(own, earlier) for way, own, earlier in zip(_WAYS, running, before, strict=True)]
    of_run = [running[n] - (running[n] - sources[n]).take(starts, 1) for n in range(2)]
    # Complex numbers are ordered by their real part first, so each run starts anew.
    turned, rows = 1j * sources[-1], sources[-1][:, 1:]
    of_run.append(np.fmin.accumulate(turned - starts, 1).imag)
    of_run.append(np.fmax.accumulate(turned + starts, 1).imag)
    slack = _NEARLY * np.abs(rows)
    for count, total, *ends in (of_run, of_all):
        for figure in (total, total / count, *ends):  # one at a time, so that memory is reused
            near = (np.abs(rows - figure[:, :-1]) <= slack).all(axis=0) & (count[0, :-1] > 1)
            yield from (np.flatnonzero(near) + 1).tolist()


def _sums_up(row: Floats, above: Floats) -> Flags:
    ticks = row / _STEPS  # `steps` has the last digit that each value was written to
    steps = np.where(np.abs(ticks - ticks.round()) < 1e-6, _STEPS, _STEPS[-1]).max(axis=0)
    figures = above.transpose(2, 0, 1, 3).copy()
    figures[0] = figures[1] / figures[0]
    digits = np.log10(np.fmax((figures[3] - figures[2]) / steps, 1)) * np.isfinite(row)
    agreeing = np.vecdot(np.abs(row - figures) <= 0.51 * steps + 1e-12 * np.abs(row), digits)
    return np.asarray(agreeing.max(axis=0) >= np.maximum(0.75 * digits.sum(-1), _DIGITS_OF_PROOF))
