"""Rows of totals and averages, which a spreadsheet puts among its recordings."""

import numpy as np
import polars as pl

from voicescreen.common.arrays import Flags, Floats

_PLAIN = (
    r"averages?|avg|means?|median|(grand |sub)?totals?|std\.? ?dev\.?|standard deviation|overall|"
    r"minimum|maximum|mittelwert|durchschnitt|summe|moyenne|promedio|totale|gemiddelde"
)
# Each of these is also somebody's name or initials.
_DOUBTFUL = r"sum|sd|std|sem|se|min|max|media|count|n|range|iqr|variance|\d\d%"
_CLOSING_ROWS = 8
_FEWEST_ROWS = 3
_MOST_HINTS = 500  # in a block; with more, such a word is how the table names its recordings
_TOLERANCE = 0.001  # standard deviations
_ROUNDING = 0.005  # of the value, as with three significant digits


class SummaryFinder:
    """A plain label such as "Average" is enough. Any other row must hold the very figures."""

    def __init__(self) -> None:
        self._sums: Floats | float = 0.0
        """Of the rows so far: their count, their values and their squares, by column."""

    def find(self, labels: list[pl.Series], values: Floats) -> Flags:
        """`labels` are the columns in which such a row would be named."""
        labels = [column for column in labels if not column.str.contains(r"[0-9]$").all()]

        def saying(pattern: str) -> Flags:
            found = np.zeros(len(values), bool)
            for column in labels:
                found |= column.str.contains(f"(?i){pattern}").fill_null(False).to_numpy()
            return found

        found, doubtful = (saying(f"^({words}):?$") for words in (_PLAIN, _DOUBTFUL))
        hinted = np.flatnonzero(saying(rf"\b({_PLAIN}|{_DOUBTFUL})(\b|$)") & ~found)
        for row in hinted[:_MOST_HINTS].tolist():
            follows_one = row > 0 and doubtful[row] and found[row - 1]
            found[row] = follows_one or _is_a_statistic(values[row], values[:row], found[:row])

        start = max(len(values) - _CLOSING_ROWS, 0)
        self._add(values[:start][~found[:start]] if found.any() else values[:start])
        for row in range(start, len(values)):
            found[row] |= self._sums_up(values[row])
            if not found[row]:
                self._add(values[row : row + 1])
        return found

    def _add(self, values: Floats) -> None:
        known = np.abs(values) < 1e100
        values = np.where(known, values, 0)
        self._sums += np.array([known.sum(0), values.sum(0), np.einsum("ij,ij->j", values, values)])

    def _sums_up(self, row: Floats) -> bool:
        """Whether it is the mean or the sum of all the rows so far."""
        counts, totals, squares = np.asarray(self._sums)
        means = totals / np.maximum(counts, 1)
        spreads = np.sqrt(np.maximum(squares / np.maximum(counts, 1) - means**2, 0))
        telling = (counts >= _FEWEST_ROWS) & (spreads > 1e-6 * np.abs(means))
        with np.errstate(invalid="ignore"):
            telling &= row % 1 > 0  # whole numbers meet their mean by chance
        return _mostly_equal(row, np.array([means, totals]), _TOLERANCE * spreads, telling)


def _is_a_statistic(row: Floats, above: Floats, summaries: Flags) -> bool:
    """Of all the recordings above it, or of their last group."""
    recordings = np.flatnonzero(~summaries)
    last_group = np.split(recordings, np.flatnonzero(np.diff(recordings) > 1) + 1)[-1]
    for rows in (above[recordings], above[last_group]):
        telling = (np.abs(rows) < 1e100).all(axis=0) & np.isfinite(row)
        if len(rows) >= _FEWEST_ROWS and telling.any():
            rows = rows[:, telling]
            figures = np.array(
                [rows.mean(0), rows.sum(0), rows.min(0), rows.max(0), rows.std(0, ddof=1)]
            )
            if _mostly_equal(
                row[telling], figures, _ROUNDING * np.abs(figures), np.ptp(rows, 0) > 0
            ):
                return True
    return False


def _mostly_equal(row: Floats, figures: Floats, tolerance: Floats, telling: Flags) -> bool:
    matches = ((np.abs(row - figures) <= tolerance) & telling).sum(axis=1)
    return bool(matches.max() >= max(2, telling.sum() / 2))
