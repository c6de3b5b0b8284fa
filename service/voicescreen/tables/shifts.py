"""Rows of a text file that are shorter than its header.

Such a row either leaves out its empty last cells, which is harmless, or has lost a cell in the
middle, which puts the rest under wrong names. Only the other rows can tell the two apart.
"""

from collections.abc import Iterable

import numpy as np
import polars as pl

from voicescreen.tables.table import ROW, SURPLUS

SHORT_ROW_ADVICE = (
    "Its last values look like those of later columns, so they may have shifted. "
    "Give it a separator for every column, even where the cell is empty."
)

_LACKING, _PLACE, _TEXT = pl.col("lacking"), pl.col("place"), pl.col("text")
# "S12" and "T3" have one form, and so have "Bari" and "San Marino", or "-4.8" and "0.25".
_FORM = (
    _TEXT.str.strip_chars_start("+-−")
    .str.replace_all(r"\p{L}+(?:[ '-]\p{L}+)*", "a")
    .str.replace_all(r"\d+", "0")
)


def shifted_left(chunk: pl.DataFrame, used: Iterable[int]) -> pl.Series:
    """The short rows whose cells, from the last `used` column on, would all fit further right."""
    lacking = -chunk[SURPLUS].to_numpy()
    if not (lacking > 0).any():
        return pl.Series(np.zeros(len(chunk), bool))
    last_column = chunk.drop(ROW, SURPLUS).width - 1
    last_used = max(used)
    last_place = last_column - _LACKING
    places = range(min(last_used, last_column - lacking.max()), last_column + 1)
    cells = (
        chunk.select(ROW, *map(str, places), lacking=lacking)
        .unpivot(index=[ROW, "lacking"], variable_name="place", value_name="text")
        .with_columns(_PLACE.cast(pl.Int32), _TEXT.str.strip_chars())
        .filter(_TEXT != "", last_place >= _PLACE)
        .with_columns(form=_FORM, at_home=(_LACKING == 0).any().over(_PLACE, _TEXT))
    )
    fits = _stands_further_right(cells, "text") | (
        _stands_further_right(cells, "form") & ~cells["at_home"]
    )
    matters = (_LACKING > 0) & (pl.min_horizontal(last_used, last_place) <= _PLACE)
    rows = cells.with_columns(fits=fits).filter(matters).group_by(ROW).agg(pl.col("fits").all())
    return chunk[ROW].is_in(rows.filter("fits")[ROW].implode())


def _stands_further_right(cells: pl.DataFrame, key: str) -> pl.Series:
    """Whether some row has the same `key` in a column that this cell could have come from."""
    later = cells.select(key, later=_PLACE)
    nearest = cells.join_asof(
        later,
        left_on="place",
        right_on="later",
        by=key,
        strategy="forward",
        allow_exact_matches=False,
        check_sortedness=False,
    )
    return (nearest["later"] - nearest["place"] <= nearest["lacking"]).fill_null(False)
