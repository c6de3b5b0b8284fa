"""pandas or polars in, the same kind out."""

from typing import Any, get_args

import numpy as np
import polars as pl

from voicescreen.errors import InputError
from voicescreen.results import Level, Options, TableChoices
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.study.flat import FlatSink
from voicescreen.study.reader import StudyReader
from voicescreen.study.run import screen_study
from voicescreen.tables.records import column_of
from voicescreen.tables.table import typed_table

_LONG = 20_000  # rows, from which threads gain more than they cost


def screen_frame(
    model: LoadedModel, frame: Any, options: Options, level: Level, choices: TableChoices
) -> Any:
    if level not in get_args(Level):
        raise InputError(f"level is {level!r}. It must be 'recordings' or 'speakers'.")
    if type(frame).__name__ == "LazyFrame" or not hasattr(frame, "columns"):
        raise InputError(f"screen_table takes a pandas or polars DataFrame, not {type(frame)}.")
    header, cells = (frame.columns, frame) if isinstance(frame, pl.DataFrame) else _polars(frame)
    rows = StudyReader(typed_table(header, [cells], len(cells)), [model], choices, options).blocks()
    parts: list[pl.DataFrame] = []
    sink = FlatSink(model, options, {level: parts.append})
    screen_study(model, rows, options, [sink], overlap=len(cells) > _LONG)
    if isinstance(frame, pl.DataFrame):
        return pl.concat(parts)
    import pandas as pd

    index = frame.index if level == "recordings" else None
    result = pd.DataFrame({each.name: each.to_numpy() for each in pl.concat(parts)}, index=index)
    return result.astype({"borderline": "boolean"})  # a rejected row would make it `object`


def _polars(frame: Any) -> tuple[list[str], pl.DataFrame]:
    """Column by column through numpy: polars' own conversions need pyarrow for text."""
    named_levels = [name for name in frame.index.names if name and name not in frame.columns]
    source = frame.reset_index(named_levels) if named_levels else frame
    columns = [_from_pandas(column).alias(str(i)) for i, (_, column) in enumerate(source.items())]
    return [*map(str, source.columns)], pl.DataFrame(columns)


def _from_pandas(column: Any) -> pl.Series:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "fiu":
        return pl.Series(column.to_numpy(), nan_to_null=True)
    return column_of(column.astype(object).where(column.notna(), None).tolist())
