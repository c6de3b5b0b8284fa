"""pandas or polars in, the same kind out."""

from typing import Any, TypeVar, cast, get_args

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

Frame = TypeVar("Frame")

_LONG = 20_000  # rows, from which threads gain more than they cost


def screen_frame(
    model: LoadedModel, frame: Frame, options: Options, level: Level, choices: TableChoices
) -> Frame:
    if level not in get_args(Level):
        raise InputError(f"level is {level!r}. It must be 'recordings' or 'speakers'.")
    if isinstance(frame, pl.DataFrame):
        return cast(Frame, _screen(model, frame.columns, frame, options, level, choices))
    if type(frame).__name__ == "LazyFrame" or not hasattr(frame, "columns"):
        raise InputError(f"screen_table takes a pandas or polars DataFrame, not {type(frame)}.")
    return cast(Frame, _screen_pandas(model, frame, options, level, choices))


def _screen(
    model: LoadedModel,
    header: list[str],
    frame: pl.DataFrame,
    options: Options,
    level: Level,
    choices: TableChoices,
) -> pl.DataFrame:
    rows = StudyReader(typed_table(header, [frame], len(frame)), [model], choices, options).blocks()
    parts: list[pl.DataFrame] = []
    screen_study(
        model, rows, options, [FlatSink(model, options, {level: parts.append})], len(frame) > _LONG
    )
    return pl.concat(parts)


def _screen_pandas(
    model: LoadedModel, frame: Any, options: Options, level: Level, choices: TableChoices
) -> Any:
    # Column by column through numpy: polars' own conversions need pyarrow for text.
    import pandas as pd

    named_levels = [name for name in frame.index.names if name and name not in frame.columns]
    source = frame.reset_index(named_levels) if named_levels else frame
    columns = [_from_pandas(column).alias(str(i)) for i, (_, column) in enumerate(source.items())]
    header = [str(name) for name in source.columns]
    result = _screen(model, header, pl.DataFrame(columns), options, level, choices)
    index = frame.index if level == "recordings" else None
    converted = pd.DataFrame({column.name: column.to_numpy() for column in result}, index=index)
    return converted.astype({"borderline": "boolean"})  # a rejected row would make it `object`


def _from_pandas(column: Any) -> pl.Series:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "fiu":
        return pl.Series(column.to_numpy(), nan_to_null=True)
    return column_of(column.astype(object).where(column.notna(), None).tolist())
