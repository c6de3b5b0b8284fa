"""Excel workbooks: which sheet, and its cells as a person sees them."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any, BinaryIO

import polars as pl
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from voicescreen.common.text import listed, quoted
from voicescreen.errors import InputError, Problem
from voicescreen.tables.gaps import closed_up
from voicescreen.tables.header import (
    SEARCH_ROWS,
    find_header,
    has_number,
    is_upper_header,
    read_header,
    without_later_headers,
)
from voicescreen.tables.table import Limits, Table, Wanted, as_chunk, cell_text, chunk_rows


def read_workbook(file: BinaryIO, wanted: Wanted, limits: Limits) -> Table:
    file, numbers = closed_up(file, limits)
    file.seek(0)
    book = CalamineWorkbook.from_filelike(file)
    kinds = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    sheets = {e.name: book.get_sheet_by_name(e.name, load_merged_cells=True) for e in kinds}
    heads = {
        name: [[*map(cell_text, row)] for row in _rows(sheet, numbers, SEARCH_ROWS)]
        for name, sheet in sheets.items()
        if sheet.end
    }
    hidden = {each.name for each in kinds if each.visible != SheetVisibleEnum.Visible}
    head = heads[name := _choose(heads, hidden, wanted)]
    heading = find_header(head, wanted)
    named = [head[heading.place], *filter(is_upper_header, head[: heading.place][-1:])]
    width = max((i + 1 for row in named for i, cell in enumerate(row) if cell.strip()), default=1)
    header = read_header([row[:width] for row in head], numbers, heading)
    rows, step = _rows(sheets[name], numbers), chunk_rows(width)
    # Making text of the cells takes longer than loading them, so too many are refused first.
    limits.check_rows(sum(float in map(type, row[:width]) for row in rows[heading.place + 1 :]))
    starts = range(heading.place + 1, len(rows), step)
    frames = (_chunk(rows[i : i + step], numbers[i : i + step], width) for i in starts)
    chunks = without_later_headers(frames, header, head[heading.place], wanted)
    return Table(header, chunks, len(starts), name, [each for each in heads if each != name])


def _rows(sheet: CalamineSheet, numbers: Sequence[int], most: int | None = None) -> list[list[Any]]:
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, nrows=most, preserve_errors=True)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        span = rows[bisect_left(numbers, top + 1) : bisect_right(numbers, bottom + 1)]
        for row in span[1:]:  # a merged cell holds for all its rows
            row[left : left + 1] = span[0][left : left + 1]
    return rows


def _choose(sheets: dict[str, list[list[str]]], hidden: set[str], wanted: Wanted) -> str:
    """The sheet that the user named, or else the one visible sheet that holds such a table."""
    if not sheets:
        raise InputError("The workbook is empty. It needs a header and a row for each recording.")
    if wanted.sheet is not None:
        for name in sheets:
            if name.strip().casefold() == wanted.sheet.strip().casefold():
                return name
        raise _ask(f"No sheet called {quoted(wanted.sheet)} holds anything.", list(sheets))
    headings = {name: find_header(rows, wanted) for name, rows in sheets.items()}
    enough = min(max(each.named for each in headings.values()), 2)
    tables = [name for name in sheets if enough and headings[name].named >= enough]
    below = {name: sheets[name][headings[name].place + 1 :] for name in tables}
    tables = [name for name in tables if any(map(has_number, below[name]))] or tables
    visible = [name for name in tables or sheets if name not in hidden]
    if not visible:
        raise _ask("The table is on a hidden sheet.", tables or list(sheets))
    if tables and len(visible) > 1:
        raise _ask("Several sheets each hold such a table.", visible)
    return max(visible, key=lambda name: headings[name][:3])


def _ask(cause: str, names: list[str]) -> InputError:
    message = f"{cause} Choose from {listed(map(quoted, names), 30)} with the option `sheet`."
    return InputError.of([Problem("choose_sheet", message, "sheet", {"choices": names})])


def _chunk(rows: list[list[Any]], numbers: Sequence[int], width: int) -> pl.DataFrame:
    """What stands beside the table is a remark."""
    columns = zip(*(row[:width] for row in rows), strict=True)
    texts = (pl.Series([*map(cell_text, each)], dtype=pl.String) for each in columns)
    return as_chunk(texts, numbers[: len(rows)])
