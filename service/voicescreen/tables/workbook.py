"""Excel workbooks."""

import re
import zipfile
from collections.abc import Collection, Iterable
from typing import BinaryIO

from python_calamine import CalamineWorkbook

from voicescreen.errors import InputError
from voicescreen.scoring.inputs import shown
from voicescreen.tables.table import (
    HEADER_SEARCH_ROWS,
    Limits,
    Table,
    check_width,
    chunk_rows,
    find_header,
    numbered,
    text_frame,
)

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>/]*>')
_BYTES_PER_CELL = 32


def read_workbook(file: BinaryIO, wanted: Collection[str], limits: Limits) -> Table:
    _check_size(file, limits)
    file.seek(0)
    book = CalamineWorkbook.from_filelike(file)
    heads, merits = {}, {}
    for name in book.sheet_names:
        sheet = book.get_sheet_by_name(name)
        heads[name] = _as_text(sheet.to_python(skip_empty_area=False, nrows=HEADER_SEARCH_ROWS))
        merits[name] = find_header(heads[name], wanted)
    if not any(filled for _, filled, _ in merits.values()):
        raise InputError("The workbook is empty. It needs a header and a row for each recording.")

    best = max(merits, key=lambda name: merits[name][:2])
    named, _, place = merits[best]
    rivals = [name for name in merits if named and merits[name][0] == named]
    if len(rivals) > 1:
        raise InputError(
            f"The sheets {' and '.join(map(shown, rivals[:5]))} each hold such a table. "
            "Save the one that you mean as a file of its own."
        )
    header = [cell.strip() for cell in heads[best][place]]
    check_width(len(header))
    rows = book.get_sheet_by_name(best).to_python(skip_empty_area=False)
    step = chunk_rows(len(header))
    starts = range(place + 1, len(rows), step)
    frames = (text_frame(_as_text(rows[start : start + step]), len(header)) for start in starts)
    return Table(header, numbered(frames, place + 2), len(starts))


def _check_size(file: BinaryIO, limits: Limits) -> None:
    """A small file can unpack hugely, and one far cell makes the reader fill all before it."""
    with zipfile.ZipFile(file) as archive:
        limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
        for member in archive.namelist():
            if "worksheets/" not in member:
                continue
            columns, last_row = {b""}, 0
            for cell in _FILLED_CELL.finditer(archive.read(member)):
                columns.add(cell[1])
                last_row = max(last_row, int(cell[2]))
            width = max(map(_column_number, columns))
            limits.check_unpacked(width * last_row * _BYTES_PER_CELL)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))


def _as_text(rows: Iterable[Iterable[object]]) -> list[list[str]]:
    # Excel stores 7 as 7.0; as an id it must read 7. A float's text loses nothing.
    return [
        [str(cell).removesuffix(".0") if type(cell) is float else str(cell) for cell in row]
        for row in rows
    ]
