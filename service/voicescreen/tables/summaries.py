"""Rows of totals and averages, which a spreadsheet puts among its recordings.

Arithmetic decides what is one. A caption such as "Median" only says where to look more closely.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from voicescreen.audio.formats import SUFFIXES
from voicescreen.common.arrays import Flags, Floats, Indices
from voicescreen.tables.figures import likely, sums_up, totals

_WORDS = (
    r"(?i)\b(averages?|avg|means?|median|(sub)?total[es]?|sum|std\w*|sd|sem|overall|min(imum)?|"
    r"max(imum)?|range|iqr|count|mittelwert|durchschnitt|summe|moyenne|media|promedio|gemiddelde)\b"
)
_ENDS_IN_A_NUMBER = f"(?i)[0-9]({'|'.join(SUFFIXES)})?$".replace(".", "[.]")
_ENDS_IN_A_WORD = r"(^|[\W_])\p{L}+\W*$|%$"
_MOST_ROWS, _MOST_CELLS, _LAST_ROWS, _CLOSING_ROWS = 100_000, 2_500_000, 1000, 16
_MANY_MISSES, _MOST_MISSES = 200, 1000


def captioned(captions: Iterable[pl.Series], count: int) -> tuple[Flags, Flags]:
    """The rows with a word such as "Average", and all the odd ones.

    An empty cell is odd too and, where ids end in a number as most do, so is any other word.
    """
    worded, odd = np.zeros((2, count), bool)
    for each in filter(pl.Series.count, captions):
        if (numbered := each.str.contains(_ENDS_IN_A_NUMBER)).sum() < count:
            worded |= each.str.contains(_WORDS).fill_null(False).to_numpy()
            unlike = each.str.contains(_ENDS_IN_A_WORD) & ~numbered & numbered.any()
            odd |= (unlike | each.is_null()).to_numpy()
    return worded, worded | odd


class _Rows(NamedTuple):
    cells: Floats
    who: NDArray[np.uint64]
    odd: Flags
    found: Flags

    def hints(self, start: int) -> Flags:
        """The likely rows from about there on, by the rows since the last summary."""
        first = np.flatnonzero(self.found[:-1]).max(initial=-1) + 1
        start = max(start - _LAST_ROWS, first)
        return np.append(np.zeros(start, bool), likely(self.cells[first:], self.who[start:]))

    def is_summary(self, row: int, closes: bool, earlier: Floats) -> bool:
        """Of the last speaker's rows, of those since a summary or, if it `closes`, of all.

        An odd row above may be a statistic that we do not know, or a speaker named Max.
        """
        cells, found, odd = self.cells, self.found[:row], self.odd[:row]
        for skipped in (found | odd, found)[: 1 + (odd > found).any()]:
            last = (kept := np.flatnonzero(~skipped)).max(initial=0)
            breaks = (self.who[:last] != self.who[last], skipped[:last], False)[: 2 + closes]
            for before in {np.flatnonzero(each).max(initial=-1) for each in breaks}:
                if len(rows := kept[kept > before]) < 2:
                    continue
                if self.odd[row] and np.mean(cells[row] == len(rows)) > 0.75:  # their count
                    return True
                if sums_up(cells[row], cells, rows, earlier * (before < 0)):
                    return bool(self.odd[row]) or self._is_singular(row, rows)
        return False

    def _is_singular(self, row: int, rows: Indices) -> bool:
        """A copy of one of the rows proves nothing, and nor do values that many rows have."""
        near = slice(max(row - _LAST_ROWS, 0), row + _LAST_ROWS)
        ties = (self.cells[near] == self.cells[row])[~self.found[near]].sum(axis=0)
        return ties.min() <= 2 and not (self.cells[rows] == self.cells[row]).all(axis=1).any()


class SummaryFinder:
    """Takes a table's blocks in their order. It holds the rows or, of too many, the last."""

    def __init__(self, width: int) -> None:
        self._held: _Rows | None = None
        self._earlier, self._misses = np.zeros((2, width)), 0
        self._they_lead = self._they_hide = False

    @np.errstate(all="ignore")
    def find(self, cells: Floats, speakers: pl.Series, odd: Flags) -> Flags:
        rows = _Rows(cells, speakers.hash().to_numpy(), odd, np.zeros_like(odd))
        # Where summaries stand above their rows, the table's very first row is one.
        upward, opens = _Rows._make(each[::-1] for each in rows), len(odd) and not self._held
        if self._they_lead or (opens and (odd[0] or upward.hints(len(odd))[-1])):
            SummaryFinder(cells.shape[1])._mark(upward, 0)
            self._they_lead |= rows.found[0]
            rows.found[:] &= self._they_lead
        if self._held:
            rows = _Rows._make(map(np.concatenate, zip(self._held, rows, strict=True)))
        self._mark(rows, start := len(rows.odd) - len(odd))
        is_long = self._earlier.any() or len(rows.odd) > _MOST_ROWS or rows.cells.size > _MOST_CELLS
        gone = slice(-_LAST_ROWS * is_long)
        self._earlier += totals(rows.cells[gone]) - totals(rows.cells[gone][rows.found[gone]])
        self._held = _Rows._make(each[gone.stop :] for each in rows)
        return rows.found[start:]

    def _mark(self, rows: _Rows, start: int) -> None:
        """Tries likely rows, odd ones and those below a summary, but fewer after many misses."""
        _, who, odd, found = rows
        hinted, row = rows.hints(start), max(start - 1, 1)
        due, closes = hinted | odd | np.roll(found, 1), np.arange(len(odd))[::-1] < _CLOSING_ROWS
        # Summaries that pass for recordings show themselves where the first speaker's rows end.
        edge = 3 + int(np.append(who[3:] != who[2:-1], True).argmax())
        due[edge - 3 : edge + 1] = due[-1:] = True
        while row < len(odd) - 1:
            rest = slice(row + 1, None)
            tried = (due[rest] | self._they_hide) & (closes[rest] | (self._misses < _MANY_MISSES))
            row += 1 + int((tried | hinted[rest] & (self._misses < _MOST_MISSES)).argmax())
            if not found[row]:
                found[row] = rows.is_summary(row, bool(closes[row]), self._earlier)
                due[row + 1 : row + 2] |= found[row]
                self._they_hide |= found[row] and not odd[row]
                self._misses = 0 if found[row] else self._misses + 1
                hinted = rows.hints(start) if self._misses == _MANY_MISSES else hinted
