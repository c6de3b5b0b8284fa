"""Making a workbook safe to load.

Its reader fills in every cell above and to the left of the last value. One stray space in row a
million would cost a gigabyte, so the empty rows of such a sheet are closed up first.
"""

import io
import re
import zipfile
from pathlib import PurePosixPath
from typing import BinaryIO
from xml.etree import ElementTree

from voicescreen.tables.table import Limits

_ROW_END = re.compile(rb"</(?:\w+:)?row>")
_ROW_START = re.compile(rb"<(\w+:|)row\b")
_REFERENCE = re.compile(rb' r="([A-Z]{1,9})(\d{1,9})"')
_FAR_COLUMN = re.compile(rb' r="([A-Z]{2,9})\d+"[^<>/]*>')
_BYTES_PER_CELL = 32
_EMPTY_ROWS_LEFT = 1000


def closed_up(file: BinaryIO, limits: Limits) -> tuple[BinaryIO, dict[str, list[int]]]:
    """The workbook and, for each sheet that was closed up, the number that each row had."""
    with zipfile.ZipFile(file) as archive:
        limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
        cells, changed, numbers = 0, {}, {}
        for member in (name for name in archive.namelist() if "worksheets/" in name):
            sheet = archive.read(member)
            rows = {
                int(found[2]): text
                for text in _ROW_END.split(sheet)[:-1]
                if (b"v>" in text or b"is>" in text) and (found := _REFERENCE.search(text))
            }
            height = max(rows, default=0)
            if height > len(rows) + _EMPTY_ROWS_LEFT:
                changed[member], height = _renumbered(sheet, rows), len(rows)
                numbers[PurePosixPath(member).name] = list(rows)
            cells += height * max(map(_column_number, {b"Z", *_FAR_COLUMN.findall(sheet)}))
            limits.check_unpacked(cells * _BYTES_PER_CELL)
        if not changed:
            file.seek(0)
            return file, {}
        with zipfile.ZipFile(copy := io.BytesIO(), "w") as smaller:
            for member in archive.namelist():
                smaller.writestr(member, changed.get(member) or archive.read(member))
        copy.seek(0)
        return copy, {name: numbers[part] for name, part in _parts(archive) if part in numbers}


def _renumbered(sheet: bytes, rows: dict[int, bytes]) -> bytes:
    first, data_end = _ROW_START.search(sheet), sheet.rfind(b"</", 0, sheet.rfind(b"sheetData>"))
    if not first:
        raise zipfile.BadZipFile("a sheet has cells but no rows")
    body = (
        b"<%srow>%s</%srow>"
        % (first[1], _REFERENCE.sub(rb' r="\g<1>%d"' % new, _cells(text)), first[1])
        for new, text in enumerate(rows.values(), 1)
    )
    return b"".join([sheet[: first.start()], *body, sheet[data_end:]])


def _cells(text: bytes) -> bytes:
    """What follows the last opening of a row."""
    return _ROW_START.split(text)[-1].partition(b">")[2]


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))


def _parts(archive: zipfile.ZipFile) -> list[tuple[str, str]]:
    """Each sheet's name, and that of the file which holds it."""
    book, links = (
        ElementTree.fromstring(archive.read(f"xl/{name}"))
        for name in ("workbook.xml", "_rels/workbook.xml.rels")
    )
    targets = {link.get("Id"): PurePosixPath(link.get("Target", "")).name for link in links}
    return [
        (sheet.get("name", ""), targets.get(link, ""))
        for sheet in book.iterfind(".//{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id")
    ]
