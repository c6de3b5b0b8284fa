"""Excel workbooks: which sheet, and its cells as a person sees them."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO

import polars as pl
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from voicescreen.common.text import listed, quoted
from voicescreen.errors import InputError, Problem
from voicescreen.tables.gaps import closed_up
from voicescreen.tables.header import (
    SEARCH_ROWS,
    find_header,
    has_values,
    is_upper_header,
    read_header,
    without_later_headers,
)
from voicescreen.tables.table import (
    ROW,
    Limits,
    Table,
    Wanted,
    cell_text,
    chunk_rows,
    no_surplus,
)


@dataclass(frozen=True)
class _Sheet:
    cells: CalamineSheet
    is_visible: bool
    numbers: Sequence[int]
    """Of its rows, in the user's file."""

    def rows(self, count: int | None = None) -> list[list[Any]]:
        rows: list[list[Any]] = self.cells.to_python(
            skip_empty_area=False, nrows=count, preserve_errors=True
        )
        for (top, left), (bottom, _) in self.cells.merged_cell_ranges:
            span = rows[bisect_left(self.numbers, top + 1) : bisect_right(self.numbers, bottom + 1)]
            if span and left < len(span[0]):  # a merged cell holds for all its rows
                for row in span[1:]:
                    row[left] = span[0][left]
        return rows


def read_workbook(file: BinaryIO, wanted: Wanted, limits: Limits) -> Table:
    file, numbers = closed_up(file, limits)
    book = CalamineWorkbook.from_filelike(file)
    sheets = {
        each.name: _Sheet(
            book.get_sheet_by_name(each.name, load_merged_cells=True),
            each.visible == SheetVisibleEnum.Visible,
            numbers.get(each.name, range(1, 2**31)),
        )
        for each in book.sheets_metadata
        if each.typ == SheetTypeEnum.WorkSheet
    }
    sheets = {name: sheet for name, sheet in sheets.items() if sheet.cells.end}
    heads = {name: _as_text(sheet.rows(SEARCH_ROWS)) for name, sheet in sheets.items()}
    name = _choose(sheets, heads, wanted)
    sheet, head = sheets[name], heads[name]

    heading = find_header(head, wanted)
    named = [head[heading.place], *filter(is_upper_header, head[: heading.place][-1:])]
    width = max((i + 1 for row in named for i, cell in enumerate(row) if cell.strip()), default=1)
    header = read_header([row[:width] for row in head], sheet.numbers, heading)
    rows, step = sheet.rows(), chunk_rows(width)
    # Making text of the cells takes longer than loading them, so too many are refused first.
    limits.check_rows(sum(float in map(type, row[:width]) for row in rows[heading.place + 1 :]))
    starts = range(heading.place + 1, len(rows), step)
    frames = (_frame(rows[i : i + step], sheet.numbers[i : i + step], width) for i in starts)
    chunks = without_later_headers(frames, header, head[heading.place], wanted)
    return Table(header, chunks, len(starts), name, [each for each in sheets if each != name])


def _choose(sheets: dict[str, _Sheet], heads: dict[str, list[list[str]]], wanted: Wanted) -> str:
    """The sheet that the user named, or else the one visible sheet that holds such a table."""
    if not sheets:
        raise InputError("The workbook is empty. It needs a header and a row for each recording.")
    if wanted.sheet is not None:
        for name in sheets:
            if name.strip().casefold() == wanted.sheet.strip().casefold():
                return name
        raise _ask(f"No sheet called {quoted(wanted.sheet)} holds anything.", list(sheets))
    headings = {name: find_header(rows, wanted) for name, rows in heads.items()}
    enough = min(max(each.named for each in headings.values()), 2)
    tables = [name for name in sheets if enough and headings[name].named >= enough]
    tables = [name for name in tables if has_values(heads[name], headings[name])] or tables
    visible = [name for name in tables or sheets if sheets[name].is_visible]
    if not visible:
        raise _ask("The table is on a hidden sheet.", tables or list(sheets))
    if tables and len(visible) > 1:
        raise _ask("Several sheets each hold such a table.", visible)
    return max(visible, key=headings.__getitem__)


def _ask(cause: str, names: list[str]) -> InputError:
    message = f"{cause} Choose from {listed(map(quoted, names), 30)} with the option `sheet`."
    return InputError.of([Problem("choose_sheet", message, "sheet", {"choices": names})])


def _as_text(rows: list[list[Any]]) -> list[list[str]]:
    return [[*map(cell_text, row)] for row in rows]


def _frame(rows: list[list[Any]], numbers: Sequence[int], width: int) -> pl.DataFrame:
    """A cell cannot be pushed along a sheet's row, so what stands beside the table is a remark."""
    columns = zip(*(row[:width] for row in rows), strict=True)
    return pl.DataFrame(
        [
            pl.Series(ROW, numbers[: len(rows)], pl.UInt32),
            *(
                pl.Series(str(i), [*map(cell_text, each)], pl.String)
                for i, each in enumerate(columns)
            ),
            no_surplus(len(rows)),
        ]
    )
