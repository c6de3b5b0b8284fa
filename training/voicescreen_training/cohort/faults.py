"""Every cell that cannot be used, found in one pass and reported together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from voicescreen.catalogue import Measure, look_up
from voicescreen.common.arrays import Flags, Floats
from voicescreen.common.text import listed, quoted
from voicescreen.errors import InputError, Problem
from voicescreen.model_file import Column
from voicescreen.scoring.inputs import Inputs
from voicescreen.tables import ROW, SURPLUS
from voicescreen.tables.short_rows import SHORT_ROW_ADVICE, shifted_left
from voicescreen_training.cohort.sheet import Sheet

_FAR_CODES = (99, 999, 9999, 99999)
_NEGATIVE_CODES = (-1, -9)
_ROWS_LISTED = 100


@dataclass(frozen=True)
class Fault:
    column: str
    rows: Flags
    cause: str
    """Completes "In rows 3 and 7, COLUMN …"."""
    example: str = ""


def shifts(sheet: Sheet, used: Iterable[int]) -> Iterator[Fault]:
    advice = "Look for a stray separator or an unquoted decimal comma."
    yield Fault("the row", sheet.frame[SURPLUS].to_numpy() > 0, "has too many cells", advice)
    short = shifted_left(sheet.frame, used).to_numpy()
    yield Fault("the row", short, "has too few cells", SHORT_ROW_ADVICE)


def gaps_in(sheet: Sheet, place: int, gaps: Flags) -> Iterator[Fault]:
    if not gaps.any():
        return
    name, text = sheet.names[place], sheet.text(place)
    empty = text.is_null().to_numpy()
    yield Fault(name, gaps & empty, "is empty")
    if words := text.filter(gaps & ~empty).unique(maintain_order=True).to_list():
        why = sheet.reader.why_unreadable(words[0]) or ""
        yield Fault(name, gaps & ~empty, f"holds {listed(map(quoted, words), 3)}", why)


def own_inputs(sheet: Sheet, features: list[int]) -> Inputs:
    """The checks that a model fitted on the sound part of each column would make."""
    columns = []
    for place in features:
        name, values = sheet.names[place], sheet.numbers[:, place]
        values = values[np.isfinite(values)]
        if entry := look_up(name):
            values = _sound_part(values, entry)
        low, high = (values.min(), values.max()) if len(values) else (0, 0)
        columns.append(Column(name=name, minimum=low, maximum=high))
    return Inputs(columns)


def _sound_part(values: Floats, entry: Measure) -> Floats:
    """All of it, where the column is in another unit throughout and barely touches the range."""
    measured = values[values != 0] if entry.zero_is_missing else values
    possible = (entry.lowest <= measured) & (measured <= entry.highest)
    if not possible.any():
        return values
    inside, outside = np.abs(measured[possible]), np.abs(measured[~possible])
    if possible.mean() < 0.5 and outside.min() < 3 * np.median(inside):
        return values
    return measured[possible]


def impossible_values(sheet: Sheet, inputs: Inputs, found: dict[int, int]) -> Iterator[Fault]:
    """What screening would refuse. `found` maps each input to its column."""
    values = np.full((len(sheet.numbers), len(inputs.all)), np.nan)
    values[:, list(found)] = sheet.numbers[:, list(found.values())]
    faults: dict[tuple[str | None, str], Fault] = {}
    for row, problems in inputs.check(values).items():
        for each in problems:
            if each.code != "missing":
                if (each.field, each.code) not in faults:
                    name = sheet.names[found[inputs.names.index(str(each.field))]]
                    example = f"In row {sheet.frame[ROW][row]}, {each.message}"
                    rows = np.zeros(len(values), bool)
                    faults[each.field, each.code] = Fault(name, rows, "is impossible", example)
                faults[each.field, each.code].rows[row] = True
    yield from faults.values()


def placeholders(name: str, column: Floats) -> Fault:
    """Training on a stand-in for "not measured" would also teach the service to accept it."""
    far, negative = np.isin(np.abs(column), _FAR_CODES), np.isin(column, _NEGATIVE_CODES)
    real = column[np.isfinite(column) & ~far & ~negative]
    suspect = np.zeros(len(column), bool)
    if len(real) >= len(column) / 4:
        suspect = far & (np.abs(column - np.median(real)) > 3 * np.ptp(real))
        suspect |= negative & (real.min() >= 0) & (real % 1 > 0).any()
    codes = listed(f"{code:g}" for code in np.unique(column[suspect]))
    return Fault(name, suspect, f"is {codes}, which usually marks a failed measurement")


def refusal(sheet: Sheet, faults: list[Fault]) -> InputError:
    """One line for each cause. Columns that fail alike in the same rows share theirs."""
    alike: dict[tuple[str, bytes], list[Fault]] = defaultdict(list)
    for fault in faults:
        alike[fault.cause, fault.rows.tobytes()].append(fault)
    problems = []
    for first, *others in alike.values():
        rows = sheet.frame[ROW].filter(first.rows)
        names = listed(each.column for each in (first, *others))
        message = (
            f"In row{'s' * (len(rows) > 1)} {listed(rows, _ROWS_LISTED)}, "
            f"{'each of ' * bool(others)}{names} {first.cause}. {first.example}"
        )
        problems.append(Problem("faulty_cells", message.strip(), first.column))
    count = np.any([fault.rows for fault in faults], axis=0).sum()
    remedy = (
        f"That is {count:,} of {len(sheet.numbers):,} rows, and nothing is imputed. Mend them, or "
        "leave them out with --drop-incomplete. --exclude leaves out a column, and --allow keeps "
        "one whose odd values are real."
    )
    return InputError.of([*problems, Problem("faulty_cells", remedy)])
