"""Rows of totals and averages, which a spreadsheet puts among its recordings.

A row is one if it holds the mean, sum, minimum or maximum of two or more rows above it, to more
digits than chance could give. A word such as "Average" only says where to look.
"""

import numpy as np
import polars as pl

from voicescreen.common.arrays import Flags, Floats

_WORDS = (
    r"(?i)\b(averages?|avg|means?|median|(sub)?total[es]?|sum|std\w*|sd|overall|min(imum)?|"
    r"max(imum)?|mittelwert|durchschnitt|summe|moyenne|media|promedio|gemiddelde)\b"
)
_CLOSING_ROWS, _MOST_WORDED_ROWS = 8, 500
_NEARLY = 0.005  # of the value, as with three significant digits
_DIGITS_OF_PROOF = 7
_STEPS = 10.0 ** -np.arange(10)


def worded_rows(captions: list[pl.Series]) -> list[int]:
    named = (e for e in captions if e.count() and not e.str.contains(r"[0-9]$").all())
    return sorted({row for each in named for row in each.str.contains(_WORDS).arg_true()})


def find_summaries(values: Floats, speakers: pl.Series, worded: list[int], is_top: bool) -> Flags:
    """The rows above are the last speaker's, those since a summary, or all from the table's top."""
    places, found = np.arange(len(values)), np.zeros(len(values), bool)
    runs = speakers.rle_id().to_numpy()
    starts = np.roll(runs.searchsorted(runs), 1)  # of the run that the row before belongs to
    # Only a few rows are looked at closely: most are far from their speaker's mean.
    probe = np.nan_to_num(values[:, :3]).clip(-1e100, 1e100)
    sums, counts = np.cumulative_sum(probe, axis=0, include_initial=True), places - starts
    means = (sums[:-1] - sums[starts]) / np.maximum(counts, 1)[:, None]
    near = (np.abs(probe - means) <= _NEARLY * np.abs(means)).all(axis=1) & (counts > 1)
    near[1:] &= (probe[1:] != probe[:-1]).any(axis=1)
    anywhere, last = {*worded[:_MOST_WORDED_ROWS], *places[-_CLOSING_ROWS:]}, 0
    for row in sorted({*places[near], *anywhere}):
        for start in {starts[row], last, 0} if row in anywhere else {starts[row]}:
            if start or is_top or near[row] or row in worded:  # no row sums up a mere block
                found[row] |= _sums_up(values[row], values[start:row][~found[start:row]])
        last = row + 1 if found[row] else last
    return found


@np.errstate(all="ignore")  # wild values are left out once they have been added up
def _sums_up(row: Floats, above: Floats) -> bool:
    if len(above) < 2:
        return False
    figures = np.array([total := above.sum(axis=0), total / len(above), above.min(0), above.max(0)])
    known = (np.abs([row, *figures]) < 1e100).all(axis=0)
    cells, figures = row[known], figures[:, known]
    ticks = cells / _STEPS[:, None]  # `steps` has the last digit that each value was written to
    steps = np.where(np.abs(ticks - ticks.round()) < 1e-6, _STEPS[:, None], _STEPS[-1]).max(axis=0)
    digits = np.log10(np.maximum((figures[3] - figures[2]) / steps, 1))
    agreeing = (np.abs(cells - figures) <= 0.51 * steps) @ digits
    is_proved = agreeing.max() >= max(_DIGITS_OF_PROOF, 0.75 * digits.sum())
    return bool(is_proved and not (above[:, known] == cells).all(axis=1).any())
