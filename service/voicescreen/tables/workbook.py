"""Excel workbooks."""

import re
import zipfile
from collections.abc import Collection, Iterable
from typing import BinaryIO

from python_calamine import CalamineWorkbook

from voicescreen.common.text import quoted
from voicescreen.errors import InputError
from voicescreen.tables.table import (
    HEADER_SEARCH_ROWS,
    Limits,
    Table,
    cell_text,
    check_width,
    chunk_rows,
    find_header,
    numbered,
    text_frame,
)

_CELL_ROW = re.compile(rb'<c r="[A-Z]+(\d{1,9})"')
_FAR_COLUMN = re.compile(rb'<c r="([A-Z]{2,9})\d+"[^>/]*>')
_BYTES_PER_CELL = 32


def read_workbook(file: BinaryIO, wanted: Collection[str], limits: Limits) -> Table:
    _check_size(file, limits)
    file.seek(0)
    book = CalamineWorkbook.from_filelike(file)
    sheets = {name: book.get_sheet_by_name(name) for name in book.sheet_names}
    identities, merits = {}, {}
    for name, sheet in sheets.items():
        identities[name] = _as_text(
            sheet.to_python(skip_empty_area=False, nrows=HEADER_SEARCH_ROWS)
        )
        merits[name] = find_header(identities[name], wanted)
    if not any(filled for _, filled, _ in merits.values()):
        raise InputError("The workbook is empty. It needs a header and a row for each recording.")

    best = max(merits, key=lambda name: merits[name][:2])
    named, _, place = merits[best]
    rivals = [name for name in merits if named and merits[name][0] == named]
    if len(rivals) > 1:
        raise InputError(
            f"The sheets {' and '.join(map(quoted, rivals[:5]))} each hold such a table. "
            "Save the one that you mean as a file of its own."
        )
    header = [cell.strip() for cell in identities[best][place]]
    check_width(len(header))
    last_row, _ = sheets[best].end or (0, 0)
    limits.check_rows(last_row - place)
    rows = sheets[best].to_python(skip_empty_area=False)
    step = chunk_rows(len(header))
    starts = range(place + 1, len(rows), step)
    frames = (text_frame(_as_text(rows[start : start + step]), len(header)) for start in starts)
    return Table(header, numbered(frames, place + 2), len(starts))


def _check_size(file: BinaryIO, limits: Limits) -> None:
    """A small file can unpack hugely, and one far cell makes the reader fill all before it."""
    with zipfile.ZipFile(file) as archive:
        limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
        sheets = (archive.read(name) for name in archive.namelist() if "worksheets/" in name)
        limits.check_unpacked(sum(map(_cells_spanned, sheets)) * _BYTES_PER_CELL)


def _cells_spanned(sheet: bytes) -> int:
    last = _CELL_ROW.match(sheet, max(sheet.rfind(b"<c ", 0, sheet.rfind(b"</c>")), 0))
    width = max(map(_column_number, {b"Z", *_FAR_COLUMN.findall(sheet)}))
    return width * int(last[1]) if last else 0


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))


def _as_text(rows: Iterable[Iterable[object]]) -> list[list[str]]:
    return [[*map(cell_text, row)] for row in rows]
