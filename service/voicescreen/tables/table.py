"""A table as every format delivers it: a header, and numbered rows in chunks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from python_calamine import CellError

from voicescreen.common.text import listed, name_key, quoted
from voicescreen.errors import InputError, Problem, TooLargeError

ROW = "row"
SURPLUS = "surplus"
MAX_COLUMNS = 5000
CHUNK_CELLS = 400_000
_BYTES_PER_CELL = 4  # lets through an upload of one digit to a cell

MISSHAPEN = {
    1: Problem(
        "too_many_cells",
        "The row has more cells than the header has names, so its values may have shifted. "
        "Look for a stray separator, an unquoted decimal comma, or a column without a name.",
    ),
    -1: Problem(
        "too_few_cells",
        "The row has fewer cells than the rows around it, so its values may have shifted. "
        "Give it a separator for every column, even where the cell is empty.",
    ),
}
"""What each value of SURPLUS says of a row. It is 0 for a sound one."""


@dataclass(frozen=True)
class Limits:
    """How much a caller is willing to read, and what to do about more."""

    rows: int | None = None
    unpacked_bytes: int = 2**30
    remedy: str = "Split it, or save it as CSV."

    def check_rows(self, count: int) -> None:
        if self.rows is not None and count > self.rows:
            raise TooLargeError(f"The table has more than {self.rows:,} rows. {self.remedy}")

    def check_cells(self, rows: int, width: int) -> None:
        """A caller who limits the rows holds them all, and even an absent cell takes memory."""
        self.check_rows(rows)
        most = self.unpacked_bytes // _BYTES_PER_CELL
        if self.rows is not None and rows * width > most:
            raise TooLargeError(
                f"The table has more than {most:,} cells, empty ones included. {self.remedy}"
            )

    def check_unpacked(self, size: int) -> None:
        if size > self.unpacked_bytes:
            raise TooLargeError(
                f"The table unpacks to over {self.unpacked_bytes // 2**20:,} MiB. {self.remedy}"
            )


NO_LIMITS = Limits()


@dataclass(frozen=True)
class Wanted:
    """How to know the table, and its header. Names are as `name_key` writes them."""

    keys: frozenset[str]
    measures: frozenset[str] = frozenset()
    sheet: str | None = None


@dataclass
class Table:
    """Each chunk has the columns "0", "1", … in the header's order, since names may repeat.

    It also has ROW, the row's number in the user's file, and SURPLUS.
    """

    header: list[str]
    chunks: Iterator[pl.DataFrame]
    expected_chunks: int = 1
    sheet: str | None = None
    other_sheets: Sequence[str] = ()
    """Those that hold anything."""

    @cached_property
    def first(self) -> pl.DataFrame:
        """The first chunk, which `chunks` then lacks."""
        return next(self.chunks)

    def name(self, place: int | None) -> str | None:
        return None if place is None else self.header[place]

    @cached_property
    def _keys(self) -> list[str]:
        return [*map(name_key, self.header)]

    def find(self, name: str) -> int | None:
        """The place of the one column with this name, whatever its case or punctuation."""
        key = name_key(name)
        places = [i for i, each in enumerate(self._keys) if each == key]
        exact = [i for i in places if self.header[i] == name]
        if len(places) > 1 and len(exact) != 1:
            names = " and ".join(quoted(self.header[i]) for i in places[:5])
            raise InputError(f"{names} could both be {quoted(name)}. Remove or rename one of them.")
        return next(iter(exact or places), None)

    def require(self, name: str) -> int:
        place = self.find(name)
        if place is None:
            raise InputError(f"There is no column {quoted(name)}. {list_columns(self.header)}")
        return place


def only_sheet(sheet: str | None, others: Sequence[str]) -> str:
    return f"Only the sheet {quoted(sheet)} was read, and not {listed(map(quoted, others))}."


def list_columns(header: Sequence[str]) -> str:
    names = [quoted(name) for name in header if name]
    return f"The header has {listed(names, 30) or 'no names'}."


def check_width(width: int) -> None:
    if width > MAX_COLUMNS:
        raise TooLargeError(f"The table has more than {MAX_COLUMNS:,} columns. Remove some.")


def chunk_rows(width: int) -> int:
    return max(CHUNK_CELLS // max(width, 1), 1)


def cell_text(cell: object) -> str:
    """Excel and pandas turn 7 into 7.0; as an id it must read 7. A float's text loses nothing."""
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    if isinstance(cell, CellError):
        return cell.value
    return quoted(cell) if isinstance(cell, list | dict) else str(cell)


def typed_table(header: list[str], frames: Iterable[pl.DataFrame], rows: int) -> Table:
    """A table from frames that came with their own header and types."""
    check_width(len(header))
    chunks = max(-(-rows // chunk_rows(len(header))), 1)
    return Table([name.strip() for name in header], _numbered(frames), chunks)


def _numbered(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    row = 1
    for frame in frames:
        yield as_chunk(frame, np.arange(row, row := row + len(frame)))


def as_chunk(columns: Iterable[pl.Series], numbers: Any) -> pl.DataFrame:
    """Of a format in which no cell can be pushed along its row."""
    named = (each.alias(str(place)) for place, each in enumerate(columns))
    surplus = pl.Series(SURPLUS, np.zeros(len(numbers), np.int32))
    return pl.DataFrame([pl.Series(ROW, numbers, pl.UInt32), *named, surplus])
