"""CSV and TSV as people save them, read in blocks so that memory stays flat."""

import csv
import io
from collections.abc import Collection, Iterator
from itertools import chain, islice, takewhile
from typing import BinaryIO, TextIO

import chardet
import polars as pl

from voicescreen.errors import InputError, TooLargeError
from voicescreen.tables.formulas import restored
from voicescreen.tables.table import (
    HEADER_SEARCH_ROWS,
    OVERFLOW,
    ROW,
    Table,
    check_width,
    chunk_rows,
    find_header,
    text_frame,
)

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_SEPARATORS = ",;\t|"
_BLOCK = 2**21
_MAX_LINE = 2**20


def open_text(file: BinaryIO) -> TextIO:
    # Plain ASCII says nothing about the encoding, so the sample is the first block that is not.
    blocks = iter(lambda: file.read(2**16), b"")
    sample = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
    sample += file.read(4)  # the rest of a character that the block's end cut in two
    encoding = chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"]
    file.seek(0)
    return io.TextIOWrapper(file, encoding or "utf-8")


def read_delimited(text: TextIO, size: int, wanted: Collection[str]) -> Table:
    head = list(islice(_lines(text), HEADER_SEARCH_ROWS))
    if not "".join(head).strip():
        raise InputError("The table is empty. It needs a header and one row for each recording.")

    found = {
        each: find_header(list(csv.reader(head, delimiter=each, skipinitialspace=True)), wanted)
        for each in _SEPARATORS
        if each == "," or any(each in line for line in head)
    }
    separator = max(found, key=lambda each: found[each][:2])
    place = found[separator][2]
    records = csv.reader(head, delimiter=separator, skipinitialspace=True)
    header = [cell.strip() for cell in next(islice(records, place, None))]
    check_width(len(header))
    rest = "".join(head[records.line_num :])
    chunks = _chunks(rest, text, separator, len(header), place + 2)
    return Table(header, (_mark_spill(chunk, header) for chunk in chunks), size // _BLOCK + 1)


def _mark_spill(chunk: pl.DataFrame, header: list[str]) -> pl.DataFrame:
    """Spreadsheets leave unnamed columns at the end. A number there was pushed out of place."""
    unnamed = [str(place) for place in takewhile(lambda i: not header[i], range(len(header))[::-1])]
    if not unnamed:
        return chunk
    spilled = pl.any_horizontal(pl.col(unnamed).str.contains(r"^\s*-?[\d.]+\s*$")).fill_null(False)
    return chunk.with_columns(pl.col(OVERFLOW) | spilled)


def _lines(text: TextIO) -> Iterator[str]:
    while line := text.readline(_MAX_LINE):
        if len(line) == _MAX_LINE:
            raise TooLargeError("A line is longer than 1 MiB. Check that the file is a table.")
        yield line


def _chunks(
    start: str, text: TextIO, separator: str, width: int, row: int
) -> Iterator[pl.DataFrame]:
    while block := start + text.read(_BLOCK) + next(_lines(text), ""):
        start = ""
        if not block.strip(separator + "\n"):  # spreadsheets can leave a million empty rows
            row += block.count("\n")
            continue
        # Polars is several times faster, but stops at the stray quotes that `csv` takes as text.
        # It also fills out short rows, which would make a block of empty lines huge.
        plain = block.count("\n") * width <= _BLOCK and _quotes_are_tidy(block, separator)
        frames = (
            [_read_plain(block, separator, width)]
            if plain
            else _read_untidy(block, text, separator, width, row)
        )
        for frame in frames:
            if "'" in block:
                frame = frame.with_columns(restored(pl.col(pl.String)))
            yield frame.with_row_index(ROW, row)
            row += len(frame)


def _quotes_are_tidy(block: str, separator: str) -> bool:
    """Whether quotes only ever wrap a whole cell, on one line."""
    cell = rf'(?:"(?:[^"\n]|"")*"|[^"{separator}\n]*)'
    whole = rf"^(?:{cell}[{separator}\n])*{cell}$"
    return '"' not in block or pl.Series([block]).str.contains(whole).item()


def _read_plain(block: str, separator: str, width: int) -> pl.DataFrame:
    spare = [str(width), str(width + 1)]
    return (
        pl.read_csv(
            block.encode(),
            has_header=False,
            separator=separator,
            schema={str(i): pl.String for i in range(width + len(spare))},
            truncate_ragged_lines=True,
            missing_columns="insert",
            extra_columns="ignore",
            raise_if_empty=False,
        )
        .with_columns(
            pl.any_horizontal(pl.col(spare).str.strip_chars() != "")
            .fill_null(False)
            .alias(OVERFLOW)
        )
        .drop(spare)
    )


def _read_untidy(
    block: str, text: TextIO, separator: str, width: int, first_row: int
) -> Iterator[pl.DataFrame]:
    lines = io.StringIO(block).readlines()
    # A quoted cell may run on past the block, so the reader can draw on the file too.
    reader = csv.reader(chain(lines, _lines(text)), delimiter=separator, skipinitialspace=True)

    def records() -> Iterator[list[str]]:
        row = first_row
        while (line := reader.line_num) < len(lines):
            try:
                cells = next(reader)
            except csv.Error:
                raise _unclosed_quote(row) from None
            if reader.line_num > line + 1 and any(
                "\n" in cell and cell.count(separator) >= width - 1 > 0 for cell in cells
            ):
                raise _unclosed_quote(row)
            yield cells
            row += 1

    remaining = records()
    while rows := list(islice(remaining, chunk_rows(width))):
        yield text_frame(rows, width)


def _unclosed_quote(row: int) -> InputError:
    return InputError(
        f'Row {row} opens a quote (") that swallows the rows below it. Close or remove the quote.'
    )
