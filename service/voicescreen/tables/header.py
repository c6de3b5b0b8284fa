"""Finding the header of a sheet or a text file, so that no row of data is taken for a title."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from voicescreen.common.text import name_key
from voicescreen.errors import InputError
from voicescreen.scoring.advice import BARE_NUMBERS
from voicescreen.tables.cells import as_text
from voicescreen.tables.table import MAX_COLUMNS, ROW, Wanted, check_width

SEARCH_ROWS = 100
NUMBER = re.compile(r"[+\-−]?(\d+|\d*(?P<fraction>[.,]\d+))([eE][+-]?\d+)?")

_APART = "save each as a file of its own, or give them all the same columns in one order."


class Heading(NamedTuple):
    """A row that may be the header. The first of the greatest is."""

    named: int
    """How many of the wanted columns it names."""
    is_text: bool
    filled: int
    place: int


def find_header(rows: Sequence[Sequence[str]], wanted: Wanted) -> Heading:
    def heading(place: int) -> Heading:
        cells = [cell for cell in map(str.strip, rows[place][: MAX_COLUMNS + 1]) if cell]
        # Most of these rows are data, and this passes over their numbers quickly.
        words = [cell for cell in cells if cell.strip("0123456789.,-")]
        named = len(wanted.keys.intersection(map(name_key, words)))
        return Heading(named, 2 * len(words) > len(cells), len(cells), place)

    return max(map(heading, range(len(rows))), key=lambda e: e[:3], default=Heading(0, False, 0, 0))


def read_header(
    rows: Sequence[Sequence[str]], numbers: Sequence[int], heading: Heading
) -> list[str]:
    """The columns' names. `numbers` are those of the rows in the user's file."""
    *above, header = ([cell.strip() for cell in row] for row in rows[: heading.place + 1])
    check_width(len(header))
    if not heading.named and not heading.is_text:
        raise InputError(f"The table has no header. {BARE_NUMBERS}")
    for number, cells in zip(numbers, above, strict=False):
        if _holds_values(cells, heading.filled):
            raise InputError(
                f"Row {number} holds values, but stands above the header in row "
                f"{numbers[heading.place]}. Remove it if it is no recording. If the file joins "
                f"several tables, {_APART}"
            )
    upper = above[-1] if above and is_upper_header(above[-1]) else []
    # In a header of two rows, a name such as `id` often stands in the upper one alone.
    return [name or "".join(upper[place : place + 1]) for place, name in enumerate(header)]


def is_upper_header(cells: Sequence[str]) -> bool:
    """A title fills one cell, and a line such as "Speaker, Ann Lee" the first two."""
    return sum(map(bool, cells)) > 1 and any(cells[2:])


def _holds_values(cells: list[str], header_cells: int) -> bool:
    """A title may hold a year or a version. A recording shows at least two of these signs."""
    numbers = [*map(NUMBER.fullmatch, cells)]
    has_fraction = any(found and found["fraction"] for found in numbers)
    has_run = any(map(all, pairwise(numbers)))
    return any(numbers) and has_fraction + has_run + (sum(map(bool, cells)) >= header_cells) > 1


def without_later_headers(
    chunks: Iterable[pl.DataFrame], header: list[str], first: Sequence[str], wanted: Wanted
) -> Iterator[pl.DataFrame]:
    """Joined exports repeat the header. One that differs would put values under wrong names.

    `first` is the header's own row, which may lack names that stand above it.
    """
    keys, known = [*map(name_key, first)], wanted.keys | {*map(name_key, header)} - {""}
    other = None  # the row of a different header. Without numbers below it, it is a remark
    for chunk in chunks:
        repeats, wordy = [], _without_numbers(chunk)
        for row, *cells, surplus in wordy.iter_rows():
            found = [name_key(cell or "") for cell in cells]
            if len(known.intersection(found)) > 1:
                if _trimmed(found) == _trimmed(keys) and surplus <= 0:
                    repeats.append(row)
                else:
                    other = other or row
        if other and any(map(has_number, chunk.filter(pl.col(ROW) > other).iter_rows())):
            raise InputError(
                f"Row {other} is a second header, and its columns differ from the first's. "
                f"Where a file joins several tables, {_APART}"
            )
        yield chunk.filter(~pl.col(ROW).is_in(repeats)) if repeats else chunk


def has_number(row: Iterable[object]) -> bool:
    return any(isinstance(cell, str) and NUMBER.fullmatch(cell.strip()) for cell in row)


def _trimmed(keys: list[str]) -> str:
    return ",".join(keys).strip(",")


def _without_numbers(chunk: pl.DataFrame) -> pl.DataFrame:
    """The rows that have no number in a column that mostly has."""
    probe = chunk.row(len(chunk) // 2)[1:-1] if len(chunk) else ()
    places = [place for place, cell in enumerate(probe) if NUMBER.fullmatch((cell or "").strip())]
    if not places:
        return chunk
    return chunk.filter(
        ~as_text(chunk[str(places[0])]).str.contains(r"^[^\p{L}]*\d").fill_null(False)
    )
