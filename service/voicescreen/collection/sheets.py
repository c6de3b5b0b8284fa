"""A manifest or a sheet of people, as columns of text."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path

import polars as pl

from voicescreen.audio import TASKS
from voicescreen.audio.equipment import EQUIPMENT_COLUMNS
from voicescreen.audio.quality import REFUSAL_FIELDS, VOICES_FIELD
from voicescreen.common.terminal import tell
from voicescreen.common.text import name_key
from voicescreen.errors import InputError
from voicescreen.scoring.inputs import EXTRACTOR_FIELD
from voicescreen.tables import ROW, SURPLUS, Wanted, read_table
from voicescreen.tables.cells import cells_of, text_at
from voicescreen.tables.table import MISSHAPEN, NO_LIMITS, Limits, only_sheet

PATH, FOLDER = "path", "folder"

_MEASURES = [measure.name for task in TASKS.values() for measure in task.measures]
BOOKKEEPING = frozenset(map(name_key, (EXTRACTOR_FIELD, VOICES_FIELD, *REFUSAL_FIELDS)))
MEASURED_KEYS = BOOKKEEPING.union(map(name_key, (*_MEASURES, *EQUIPMENT_COLUMNS)))
"""The columns that measuring fills in."""


def read_columns(
    source: Path | bytes, wanted: Collection[str], sheet: str | None, limits: Limits = NO_LIMITS
) -> pl.DataFrame:
    """The named columns, less those that measuring fills in. Twins gain their places."""
    with read_table(source, Wanted(frozenset(wanted), sheet=sheet), limits) as table:
        frame = pl.concat(table.chunks)
    for row, surplus in frame.filter(frame[SURPLUS] != 0)[ROW, SURPLUS].iter_rows():
        raise InputError(f"In row {row}: {MISSHAPEN[surplus].message}")
    if table.other_sheets:
        tell(only_sheet(table.sheet, table.other_sheets))
    if PATH in wanted:
        table.header[table.require(PATH)] = PATH
        for row in frame[ROW].filter(cells_of(table, frame, PATH).is_null()):
            raise InputError(f"Row {row} has no {PATH}. Mend or remove it.")
    keys = Counter(map(name_key, table.header))
    return pl.DataFrame(
        text_at(frame, place).alias(name + f" ({place + 1})" * (keys[key] > 1))
        for place, name in enumerate(table.header)
        if (key := name_key(name)) and key not in MEASURED_KEYS
    )


def column_called(frame: pl.DataFrame, name: str) -> str | None:
    return next((each for each in frame.columns if name_key(each) == name_key(name)), None)
