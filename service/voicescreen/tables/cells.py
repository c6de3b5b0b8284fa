"""Cells as text and as numbers."""

import string
from collections.abc import Sequence

import numpy as np
import polars as pl

from voicescreen.common.arrays import Floats
from voicescreen.errors import InputError
from voicescreen.tables.table import ROW, SURPLUS, Table

_MISSING = (
    r"^(?i)(<?n[./]?a\.?>?|nan|null|none|nil|missing|unknown|\\n|[-–—?.]+|#[a-z/0]+[!?]|#n/a)$"
)
_GARBLED_END = r"[\x80-\xff\u0152-\u0192\u02c6\u02dc\u2013-\u2122]{2}\xa0$"
_SAMPLE_ROWS = 200
_NO_TEXT = pl.Series([None], dtype=pl.String)
# 1,234 and 1.234 may be a thousand and more, where the file's decimal mark is the other one.
_MAYBE_THOUSANDS = r"^[+-]?[1-9]\d{0,2}[%s]\d{3}$"


def without_empty_rows(chunk: pl.DataFrame) -> pl.DataFrame:
    cells = chunk.drop(ROW, SURPLUS)
    if not as_text(cells.to_series()).has_nulls():
        return chunk
    filled = pl.any_horizontal(pl.all().str.strip_chars() != "").fill_null(False)
    return chunk.filter(cells.select(filled).to_series() | (chunk[SURPLUS] > 0))


def as_text(column: pl.Series) -> pl.Series:
    """Cells without surrounding spaces; empty ones are null."""
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object, pl.Duration):
        raise InputError(f"A column holds {column.dtype} values. Give it as text or numbers.")
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    text = column.cast(pl.String)
    if not (text.str.strip_chars() == text).all():
        # After two such signs, a no-break space is a letter of a name in another code page.
        text = text.str.strip_chars_start().str.strip_chars_end(string.whitespace)
        text = text.str.strip_chars_end().zip_with(~text.str.contains(_GARBLED_END), text)
    return text.set(empty, None) if (empty := text == "").any() else text


def no_text(count: int) -> pl.Series:
    return _NO_TEXT.new_from_index(0, count)


def text_at(chunk: pl.DataFrame, place: int | None) -> pl.Series:
    """Empty where there is no such column."""
    return no_text(len(chunk)) if place is None else as_text(chunk[str(place)])


def cells_of(table: Table, chunk: pl.DataFrame, name: str) -> pl.Series:
    return text_at(chunk, table.find(name))


def is_missing(text: pl.Series) -> pl.Series:
    """Empty, or a word that programs and people write in place of a value."""
    return text.str.contains(_MISSING).fill_null(True)


class NumberReader:
    """Reads columns as numbers, with the decimal mark of the first rows' unambiguous cells."""

    def __init__(self, first_chunk: pl.DataFrame, places: Sequence[int]) -> None:
        self._names = [str(place) for place in places]
        head = first_chunk.head(_SAMPLE_ROWS)
        texts = [column for name in self._names if (column := head[name]).dtype == pl.String]
        self.decimal_comma = False
        if texts and (cells := pl.concat(texts)).str.contains(",", literal=True).any():
            cells = cells.filter(~cells.str.strip_chars().str.contains(_MAYBE_THOUSANDS % ",."))
            commas, points = (cells.str.contains(rf"\d[{mark}]\d").sum() for mark in ",.")
            self.decimal_comma = commas > points

    def read(self, chunk: pl.DataFrame) -> Floats:
        """One column for each place, with NaN where a cell is not a number."""
        numbers = np.empty((len(self._names), len(chunk)))
        texts = {}
        for place, name in enumerate(self._names):
            column = chunk[name]
            if column.dtype.is_numeric():
                numbers[place] = column.to_numpy()
            else:
                texts[place] = column if column.dtype == pl.String else as_text(column)
        if texts:  # as one long column, since each call into polars has a fixed cost
            parsed = self._parse(pl.concat(texts.values())).to_numpy()
            numbers[list(texts)] = parsed.reshape(len(texts), len(chunk))
        return numbers.T

    def _parse(self, text: pl.Series) -> pl.Series:
        other = "." if self.decimal_comma else ","
        # Swapping the marks makes a cell that uses the other one fail here.
        usual = text.str.replace_many([",", "."], [".", ","]) if self.decimal_comma else text
        numbers = usual.cast(pl.Float64, strict=False)
        if numbers.null_count() == text.null_count():
            return numbers
        failed = (numbers.is_null() & text.is_not_null()).arg_true()
        odd = text.gather(failed).str.strip_chars()
        mended = odd.str.replace_many([",", "−"], [".", "-"]).cast(pl.Float64, strict=False)
        return numbers.scatter(failed, mended.set(odd.str.contains(_MAYBE_THOUSANDS % other), None))

    def why_unreadable(self, cell: str) -> str | None:
        """Explain a cell that looks like a number but was not read as one."""
        other, mark = (".", "comma") if self.decimal_comma else (",", "point")
        if other in cell and cell.lstrip("+-−").replace(",", "").replace(".", "").isdigit():
            return (
                f"Its {other!r} may separate thousands, to judge by the file's other numbers. "
                f"Write the number with a decimal {mark} alone."
            )
        return None
