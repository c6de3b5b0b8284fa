"""A manifest or a sheet of people, as columns of text."""

from collections.abc import Collection
from pathlib import Path

import polars as pl

from voicescreen.audio import TASKS
from voicescreen.audio.equipment import EQUIPMENT_COLUMNS
from voicescreen.audio.quality import VOICES_FIELD
from voicescreen.common.terminal import tell
from voicescreen.common.text import name_key
from voicescreen.errors import InputError
from voicescreen.scoring.inputs import EXTRACTOR_FIELD
from voicescreen.tables import ROW, SURPLUS, Wanted, read_table
from voicescreen.tables.cells import as_text
from voicescreen.tables.short_rows import SHORT_ROW_ADVICE, shifted_left

PATH, SPEAKER = "path", "speaker"

_MEASURES = [measure.name for task in TASKS.values() for measure in task.measures]
MEASURED_KEYS = frozenset(
    map(name_key, (EXTRACTOR_FIELD, VOICES_FIELD, *_MEASURES, *EQUIPMENT_COLUMNS))
)
"""The columns that measuring fills in."""


def read_columns(
    source: Path | bytes, wanted: Collection[str], sheet: str | None, required: str | None = None
) -> pl.DataFrame:
    """The named columns, less those that measuring fills in. `required` may have no gap."""
    with read_table(source, Wanted(others=frozenset(wanted), sheet=sheet)) as table:
        frame = pl.concat(table.chunks)
    faults = [
        (frame[SURPLUS] > 0, "has more cells than the header. Mend or remove it."),
        (
            shifted_left(frame, range(len(table.header))),
            f"has fewer cells than the header. {SHORT_ROW_ADVICE}",
        ),
    ]
    if table.other_sheets:
        tell(table.sheets_left)
    names = {table.require(name): name for name in table.header if name_key(name)}
    if required:
        names[place := table.require(required)] = required
        faults.append(
            (as_text(frame[str(place)]).is_null(), f"has no {required}. Mend or remove it.")
        )
    for faulty, cause in faults:
        if faulty.any():
            raise InputError(f"Row {frame[ROW].filter(faulty)[0]} {cause}")
    return pl.DataFrame(
        as_text(frame[str(place)]).alias(name)
        for place, name in names.items()
        if name_key(name) not in MEASURED_KEYS
    )


def column_called(frame: pl.DataFrame, name: str) -> str | None:
    return next((each for each in frame.columns if name_key(each) == name_key(name)), None)
