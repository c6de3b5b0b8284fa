"""CSV and TSV as people save them, read in blocks."""

from collections.abc import Iterator
from itertools import chain, islice, takewhile
from statistics import median_low

import polars as pl

from voicescreen.catalogue import look_up
from voicescreen.common.text import name_key
from voicescreen.errors import InputError, TooLargeError
from voicescreen.scoring.advice import refuse_praat_report
from voicescreen.tables.formulas import restored
from voicescreen.tables.header import (
    NUMBER,
    SEARCH_ROWS,
    find_header,
    read_header,
    without_later_headers,
)
from voicescreen.tables.table import MAX_COLUMNS, ROW, SURPLUS, Table, Wanted, chunk_rows

_SEPARATORS = ",;\t|"
_MAX_LINE = 2**20
_QUOTE = "\0"  # which no text holds
_SPARE_CELLS = 2
_RARE = 0.1


def read_delimited(lines: Iterator[str], size: int, wanted: Wanted) -> Table:
    head = list(islice(lines, SEARCH_ROWS))
    if not (start := _joined(head)).strip():
        raise InputError("The table is empty. It needs a header and one row for each recording.")
    parsed = {each: _ragged_rows(head, each) for each in _SEPARATORS if each in start + ","}
    headings = {each: find_header(rows, wanted) for each, rows in parsed.items()}
    separator = max(headings, key=lambda each: (headings[each].named, headings[each].filled))
    rows, heading = parsed[separator], headings[separator]
    if heading.named < 2:
        refuse_praat_report(start)
    header = read_header(rows, range(1, len(rows) + 1), heading)
    if _has_row_names(header, rows[heading.place + 1 :], wanted):
        header = ["", *header]

    # Some programs end every row with a separator.
    widths = [len(row) for row in rows[heading.place + 1 :] if len(row) > 1]
    usual_cells = max(len(header), median_low(widths or [0]))
    chunks = _chunks(chain(head, lines), separator, header, usual_cells, heading.place + 2)
    expected = size * len(head) // (len(start) * chunk_rows(len(header))) + 1
    return Table(
        header, without_later_headers(chunks, header, rows[heading.place], wanted), expected
    )


def _has_row_names(header: list[str], rows: list[list[str]], wanted: Wanted) -> bool:
    """R gives its first column no name. Then the measures hold numbers one place further on."""
    rows = [[*map(str.strip, row)] for row in rows if len(row) > 1]
    if not rows or any(len(row) != len(header) + 1 for row in rows):
        return False
    numeric = [any(map(NUMBER.fullmatch, column)) for column in zip(*rows, strict=True)]
    numeric[0] &= [row[0] for row in rows] != [str(n + 1) for n in range(len(rows))]
    places = [
        i for i, name in enumerate(header) if name_key(name) in wanted.measures or look_up(name)
    ]
    return all(numeric[i + 1] for i in places) and not all(numeric[i] for i in places)


def _joined(lines: list[str]) -> str:
    if max(map(len, lines), default=0) > _MAX_LINE:
        raise TooLargeError("A line is longer than 1 MiB. Check that the file is a table.")
    block = "".join(lines)
    if _QUOTE in block:
        raise UnicodeError
    return block if block.endswith("\n") else block + "\n"


def _with_sure_quotes(block: str, separator: str) -> str:
    """A quote counts only where it opens a cell, as in a spreadsheet. Elsewhere it is text.

    Those that count become a character of their own. One that is never closed ends the result.
    """
    if '"' not in block:
        return block
    cell = rf'(^|[{separator}\n]) *"((?:[^"]|"")*)(?:"([^{separator}\n]*)|\z)'
    marked = pl.Series([block]).str.replace_all(cell, f"${{1}}{_QUOTE}${{2}}${{3}}{_QUOTE}")
    return str(marked.item()).replace('""', '"')


def _parse(marked: str, separator: str, width: int) -> pl.DataFrame:
    frame = pl.read_csv(
        marked.encode(),
        has_header=False,
        separator=separator,
        quote_char=_QUOTE if _QUOTE in marked else None,
        schema={str(place): pl.String for place in range(width)},
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
        raise_if_empty=False,
    )
    return frame.with_columns(restored(pl.all())) if "'" in marked else frame


def _ragged_rows(lines: list[str], separator: str) -> list[list[str]]:
    """Each row with just the cells that it has. Polars would fill short ones out."""
    counts = _cell_counts(marked := _with_sure_quotes(_joined(lines), separator), separator)
    rows = _parse(marked, separator, min(max(counts), MAX_COLUMNS) + 1).iter_rows()
    return [[cell or "" for cell in row[:count]] for row, count in zip(rows, counts, strict=False)]


def _chunks(
    lines: Iterator[str], separator: str, header: list[str], usual_cells: int, first_row: int
) -> Iterator[pl.DataFrame]:
    row, width, short_rows, all_rows = 1, len(header), 0, 0
    while some := list(islice(lines, chunk_rows(width))):
        if not (block := _joined(some)).lstrip(separator + " \n"):
            row += len(some)  # spreadsheets can leave a million empty rows
            continue
        marked = _with_sure_quotes(block, separator)
        # A quoted cell may run on past the block.
        while marked.endswith(_QUOTE) and (more := list(islice(lines, SEARCH_ROWS))):
            if len(marked) - marked.rindex(_QUOTE, 0, -1) > _MAX_LINE:
                break
            marked = _with_sure_quotes(block := block + _joined(more), separator)
        frame = _parse(marked, separator, width + _SPARE_CELLS).with_row_index(ROW, row)
        if _QUOTE in marked and (len(frame) != block.count("\n") or marked.endswith(_QUOTE)):
            _refuse_open_quote(frame, separator, width, is_open=marked.endswith(_QUOTE))
        below_header = frame.slice(max(first_row - row, 0))
        chunk = _with_surplus(below_header, marked, separator, header, usual_cells)
        # Some programs leave out a row's empty last cells, and then many rows are short.
        short_rows += int((chunk[SURPLUS] < 0).sum())
        all_rows += chunk["0"].count() or len(chunk)
        is_exception = all_rows > 2 and short_rows <= max(all_rows * _RARE, 1)
        yield chunk if is_exception else chunk.with_columns(chunk[SURPLUS].clip(0))
        row += len(frame)


def _refuse_open_quote(frame: pl.DataFrame, separator: str, width: int, is_open: bool) -> None:
    """A cell of several lines is a note, unless it holds whole rows or runs to the end."""
    cells = pl.col(pl.String)
    holds_rows = cells.str.count_matches(separator, literal=True) >= max(width - 1, 1)
    rows = frame.filter(pl.any_horizontal(cells.str.contains("\n") & holds_rows))[ROW]
    if len(rows) or is_open:
        raise InputError(
            f'Row {rows[0] if len(rows) else frame[ROW][-1]} opens a quote (") that swallows the '
            "rows below it. Close or remove the quote."
        )


def _with_surplus(
    frame: pl.DataFrame, marked: str, separator: str, header: list[str], usual_cells: int
) -> pl.DataFrame:
    """`frame` holds the last rows of `marked`."""
    spare, last = frame.columns[-_SPARE_CELLS:], frame[str(len(header) - 1)]
    # Spreadsheets leave unnamed columns at the end. A number there was pushed out of place too.
    unnamed = [str(i) for i in takewhile(lambda i: not header[i], range(len(header))[::-1])]
    spilled = pl.any_horizontal(
        pl.col(spare).str.contains(r"\S"), pl.col(unnamed).str.contains(r"^\s*-?[\d.]+\s*$")
    )
    lacking = pl.lit(0)
    if last.has_nulls():
        cells = _cell_counts(marked, separator).tail(len(frame))
        is_filled = frame.select(pl.sum_horizontal(pl.col(pl.String).is_not_null()) > 1).to_series()
        lacking = pl.lit(is_filled & (cells < len(header) - len(unnamed))).cast(pl.Int32)
        # Where rows end in an empty cell, that may be all that a stray separator pushes out.
        if (is_filled & last.is_null()).any():
            spilled |= pl.lit(is_filled & (cells > usual_cells))
    surplus = pl.when(spilled).then(1).otherwise(-lacking).cast(pl.Int32)
    return frame.with_columns(surplus.alias(SURPLUS)).drop(spare)


def _cell_counts(marked: str, separator: str) -> pl.Series:
    """The parser gives a cell that is absent and one that is empty alike."""
    lines = "".join(marked.split(_QUOTE)[::2]).removesuffix("\n").split("\n")
    return pl.Series([line.count(separator) + 1 for line in lines])
