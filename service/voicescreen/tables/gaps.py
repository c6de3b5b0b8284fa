"""Making a workbook safe to load.

Its reader fills in every cell above and to the left of the last value. One stray space in row a
million would cost a gigabyte, so rows that are empty in every sheet are closed up first.
"""

import io
import re
import zipfile
from collections.abc import Sequence
from typing import BinaryIO

from voicescreen.tables.table import Limits

_ROW_END = re.compile(rb"</(?:\w+:)?row>")
_REFERENCE = re.compile(rb' r="([A-Z]{1,9})(\d{1,9})"')
_FAR_COLUMN = re.compile(rb' r="([A-Z]{2,9})\d+"[^<>/]*>')
_BYTES_PER_CELL = 32
_EMPTY_ROWS_LEFT = 1000


def closed_up(file: BinaryIO, limits: Limits) -> tuple[BinaryIO, Sequence[int]]:
    """The workbook, and the number that each of its rows had."""
    with zipfile.ZipFile(file) as archive:
        limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
        sheets = {name: archive.read(name) for name in archive.namelist() if "worksheets/" in name}
        filled = [*map(_filled_rows, sheets.values())]
        kept = {row: new for new, row in enumerate(sorted({1}.union(*filled)), 1)}
        has_gaps = max(kept) > len(kept) + _EMPTY_ROWS_LEFT
        heights = (kept[max(rows)] if has_gaps else max(rows) for rows in filled)
        far = ({b"Z", *_FAR_COLUMN.findall(each)} for each in sheets.values())
        widths = (max(map(_column_number, letters)) for letters in far)
        limits.check_unpacked(_BYTES_PER_CELL * sum(map(int.__mul__, heights, widths)))
        if not has_gaps:
            return file, range(1, 2**31)

        def renumbered(cell: re.Match[bytes]) -> bytes:
            return b' r="%s%d"' % (cell[1], kept.get(int(cell[2]), 1))

        with zipfile.ZipFile(copy := io.BytesIO(), "w") as smaller:
            for name in archive.namelist():
                content = _REFERENCE.sub(renumbered, sheets.get(name, b"")) or archive.read(name)
                smaller.writestr(name, content)
    return copy, [*kept]


def _filled_rows(sheet: bytes) -> set[int]:
    rows = (text for text in _ROW_END.split(sheet)[:-1] if b"v>" in text or b"is>" in text)
    return {1, *(int(found[2]) for found in map(_REFERENCE.search, rows) if found)}


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
