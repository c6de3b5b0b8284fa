"""What training asks of a cell beyond what screening does, and the report of every fault."""

from collections import defaultdict

import numpy as np
import polars as pl

from voicescreen.catalogue import look_up
from voicescreen.common.arrays import Floats
from voicescreen.common.text import listed
from voicescreen.errors import InputError, Problem
from voicescreen.model_file import Column

_FAR_CODES = (99, 999, 9999, 99999)
_NEGATIVE_CODES = (-1, -9)


def sound_range(name: str, values: Floats) -> Column:
    """A known measure's possible values, or all if the column is in another unit throughout."""
    values = values[np.isfinite(values)]
    if entry := look_up(name):
        measured = values[values != 0] if entry.zero_is_missing else values
        possible = (entry.lowest <= measured) & (measured <= entry.highest)
        inside, outside = np.abs(measured[possible]), np.abs(measured[~possible])
        if len(inside) and (len(inside) >= len(outside) or outside.min() >= 3 * np.median(inside)):
            values = measured[possible]
    low, high = (values.min(), values.max()) if len(values) else (0, 0)
    return Column(name=name, minimum=low, maximum=high)


def stand_ins(column: Floats) -> list[int]:
    """Training on a code for "not measured" would also teach the service to accept it."""
    far, negative = np.isin(np.abs(column), _FAR_CODES), np.isin(column, _NEGATIVE_CODES)
    real = column[np.isfinite(column) & ~far & ~negative]
    if len(real) < len(column) / 4:
        return []
    far &= np.abs(column - np.median(real)) > 3 * np.ptp(real)
    negative &= (real.min() >= 0) & (len(np.unique(real)) > 2)
    return pl.Series(far | negative).arg_true().to_list()


def refusal(problems: dict[int, list[Problem]], numbers: pl.Series) -> InputError:
    """One line for each cause. Columns that fail alike in the same rows share theirs."""
    places = defaultdict(list)
    for row in sorted(problems):
        for each in problems[row]:
            places[each.code, each.field].append((row, each))
    alike = defaultdict(list)
    for (code, _), found in places.items():
        alike[code, tuple(row for row, _ in found)].append(found[0][1])
    lines = []
    for (_, rows), (first, *others) in alike.items():
        also = f" So it is with {listed(each.field for each in others)}." * bool(others)
        where = f"In row{'s' * (len(rows) > 1)} {listed(numbers.gather([*rows]), 100)}"
        lines.append(Problem("faulty_cells", f"{where}: {first.message}{also}", first.field))
    remedy = (
        f"That is {len(problems):,} of {len(numbers):,} rows, and nothing is imputed. Mend them, "
        "or leave them out with --drop-incomplete. --exclude leaves out a column, and --allow "
        "keeps one whose odd values are real."
    )
    return InputError.of([*lines, Problem("faulty_cells", remedy)])
