"""Rows of totals and averages, which a spreadsheet puts among its recordings."""

import numpy as np
import polars as pl

from voicescreen.common.arrays import Flags, Floats

_PLAIN = (
    r"(?i)^(.* )?(averages?|avg|means?|median|(sub)?totals?|std\.? ?dev\.?|standard deviation|"
    r"minimum|maximum|mittelwert|durchschnitt|summe|moyenne|promedio|totale|gemiddelde)"
    r"( \(.*\)| values?)?:?$"
)
# Each of these is also somebody's name or initials, so it counts only beside another summary.
_DOUBTFUL = r"(?i)^(sum|sd|std|sem|se|min|max|media|count|n|range|iqr|variance|\d\d%):?$"
_CLOSING_ROWS = 8
_FEWEST_ROWS = 3
_TOLERANCE = 0.001  # standard deviations


class SummaryFinder:
    """Knows them by their label or, where they close a block of rows, by their values."""

    def __init__(self) -> None:
        self._sums: Floats | float = 0.0
        """Of the rows so far: their count, their values and their squares, by column."""

    def find(self, labels: list[pl.Series], values: Floats) -> Flags:
        """`labels` are the columns in which such a row would be named."""
        found = np.zeros(len(values), bool)
        labels = [column for column in labels if not column.str.contains(r"[0-9]$").all()]
        for column in labels:
            found |= column.str.contains(_PLAIN).fill_null(False).to_numpy()
        start = max(len(values) - _CLOSING_ROWS, 0)
        self._add(values[:start][~found[:start]] if found.any() else values[:start])
        for row in range(start, len(values)):
            found[row] |= self._sums_up(values[row])
            if not found[row]:
                self._add(values[row : row + 1])
        for column in labels:
            rows = column.str.contains(_DOUBTFUL).arg_true().to_list()
            words = dict(zip(rows, column.gather(rows).str.to_lowercase(), strict=True))
            for row, word in words.items():
                beside = [each for each in (row - 1, row + 1) if 0 <= each < len(found)]
                found[row] |= any(found[i] or words.get(i, word) != word for i in beside)
        return found

    def _add(self, values: Floats) -> None:
        known = np.abs(values) < 1e100
        values = np.where(known, values, 0)
        self._sums += np.array([known.sum(0), values.sum(0), np.einsum("ij,ij->j", values, values)])

    def _sums_up(self, row: Floats) -> bool:
        counts, totals, squares = np.asarray(self._sums)
        means = totals / np.maximum(counts, 1)
        spreads = np.sqrt(np.maximum(squares / np.maximum(counts, 1) - means**2, 0))
        telling = (counts >= _FEWEST_ROWS) & (spreads > 1e-6 * np.abs(means)) & ~np.isnan(row)
        telling &= row % 1 != 0  # whole numbers meet their mean by chance
        return any(
            (telling & (np.abs(row - summary) < _TOLERANCE * spreads)).sum()
            >= max(2, telling.sum() / 2)
            for summary in (means, totals)
        )
