"""Cells as text and as numbers."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from voicescreen.errors import InputError
from voicescreen.scoring.arrays import Floats
from voicescreen.tables.table import OVERFLOW, ROW

_OXFORD_NAME = r"^(?i)(phon_R\d+_S\d+)_\d+$"
_SAMPLE_ROWS = 200
# 1,234 and 1.234 may be a thousand and more, where the file's decimal mark is the other one.
_MAYBE_THOUSANDS = r"^[+-]?[1-9]\d{0,2}[%s]\d{3}$"


def without_empty_rows(chunk: pl.DataFrame) -> pl.DataFrame:
    cells = chunk.drop(ROW, OVERFLOW)
    if not as_text(cells.to_series()).has_nulls():
        return chunk
    filled = pl.any_horizontal(pl.all().str.strip_chars() != "").fill_null(False)
    return chunk.filter(cells.select(filled).to_series() | chunk[OVERFLOW])


def as_text(column: pl.Series) -> pl.Series:
    """Cells without surrounding spaces; empty ones are null."""
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object, pl.Duration):
        raise InputError(f"A column holds {column.dtype} values. Give it as text or numbers.")
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return column.cast(pl.String).str.strip_chars().replace("", None)


def oxford_speakers(names: pl.Series) -> pl.Series:
    """`phon_R01_S01_3` is a recording of `phon_R01_S01`. Other names give null."""
    return names.str.extract(_OXFORD_NAME)


class NumberReader:
    """Reads columns as numbers, with the decimal mark that the first rows mostly use."""

    def __init__(self, first_chunk: pl.DataFrame, places: Sequence[int]) -> None:
        self._names = [str(place) for place in places]
        texts = first_chunk.head(_SAMPLE_ROWS).select(self._names).select(pl.selectors.string())
        cells = pl.concat([pl.Series(dtype=pl.String), *texts])
        commas, points = (cells.str.contains(rf"\d[{mark}]\d").sum() for mark in ",.")
        self.decimal_comma = commas > points

    def read(self, chunk: pl.DataFrame) -> Floats:
        """One column for each place, with NaN where a cell is not a number."""
        columns = [
            each if each.dtype.is_numeric() else self._parse(each) for each in chunk[self._names]
        ]
        numbers = pl.DataFrame(columns).cast(pl.Float64)
        return np.asarray(numbers.to_numpy(order="c", writable=True), np.float64)

    def _parse(self, column: pl.Series) -> pl.Series:
        text = column if column.dtype == pl.String else as_text(column)
        other = "." if self.decimal_comma else ","
        if not self.decimal_comma:
            numbers = text.cast(pl.Float64, strict=False)
            if numbers.null_count() == text.null_count():
                return numbers
        text = text.str.strip_chars()
        plain = text.str.replace_many([",", "−"], [".", "-"]).cast(pl.Float64, strict=False)
        return plain.set(text.str.contains(_MAYBE_THOUSANDS % other).fill_null(False), None)

    def why_unreadable(self, cell: str) -> str | None:
        """Explain a cell that looks like a number but was not read as one."""
        other, mark = (".", "comma") if self.decimal_comma else (",", "point")
        if other in cell and cell.lstrip("+-−").replace(",", "").replace(".", "").isdigit():
            return (
                f"The file's decimal mark is a {mark}, so the {other!r} may separate thousands. "
                f"Write the number with a decimal {mark} alone."
            )
        return None
