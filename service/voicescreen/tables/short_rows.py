"""Rows of a text file that are shorter than its header.

Such a row either leaves out its empty last cells, which is harmless, or has lost a cell in the
middle, which puts the rest under wrong names. Only the other rows can tell the two apart.
"""

from collections.abc import Iterable, Sequence

import polars as pl

from voicescreen.tables.table import ROW, SURPLUS

SHORT_ROW_ADVICE = (
    "Its values may have shifted into the wrong columns. "
    "Give it a separator for every column, even where the cell is empty."
)

_LACKING, _PLACE, _TEXT = pl.col("lacking"), pl.col("place"), pl.col("text")
# "S12" and "T3" have one form, and so have "Bari" and "San Marino", or "-4.8" and "28.25".
# A fraction below one has its own, which tells most voice measures from clinical scores.
_FORM = (
    _TEXT.str.strip_chars_start("+-−")
    .str.replace(r"^0?[.,]", "<")
    .str.replace_all(r"\p{L}+(?:[ '-]\p{L}+)*", "a")
    .str.replace_all(r"\d+", "0")
)


def shifted_left(
    block: pl.DataFrame, used: Iterable[int], earlier: Sequence[pl.DataFrame] = ()
) -> pl.Series:
    """The short rows in which no cell, from the last `used` column on, is clearly in its place.

    `earlier` rows are compared too, since a file's last block may be a single row.
    """
    if not (is_short := block[SURPLUS] < 0).any():
        return is_short
    chunk = pl.concat([*earlier, block])
    last_column = chunk.drop(ROW, SURPLUS).width - 1
    last_used, last_place = max(used), last_column - _LACKING
    places = range(min(last_used, last_column + chunk[SURPLUS].to_numpy().min()), last_column + 1)
    cells = (
        chunk.select(ROW, *map(str, places), lacking=-pl.col(SURPLUS))
        .unpivot(index=[ROW, "lacking"], variable_name="place", value_name="text")
        .with_columns(_PLACE.cast(pl.Int32), _TEXT.str.strip_chars())
        .filter(_TEXT != "", last_place >= _PLACE)
        .with_columns(form=_FORM)
    )
    stands_in_a_whole_row = (_LACKING == 0).any().over(_PLACE, _TEXT)
    is_like_its_column = (pl.len().over(_PLACE, "form") > 1) | (pl.len().over(_PLACE) < 3)
    in_place = cells.filter(
        pl.min_horizontal(last_used, last_place) <= _PLACE,
        ~_stands_further_right(cells, "text"),
        stands_in_a_whole_row | (is_like_its_column & ~_stands_further_right(cells, "form")),
    )
    return is_short & ~block[ROW].is_in(in_place[ROW].implode())


def _stands_further_right(cells: pl.DataFrame, key: str) -> pl.Series:
    """Whether some row has the same `key` in a column that this cell could have come from."""
    nearest = cells.join_asof(
        cells.select(key, later=_PLACE),
        left_on="place",
        right_on="later",
        by=key,
        strategy="forward",
        allow_exact_matches=False,
        check_sortedness=False,
    )
    return (nearest["later"] - nearest["place"] <= nearest["lacking"]).fill_null(False)
