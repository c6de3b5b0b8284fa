"""A table's rows as a model's inputs, with what is wrong in each."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import polars as pl

from voicescreen.common.arrays import Floats
from voicescreen.common.text import name_key, quoted
from voicescreen.errors import InputError, Problem
from voicescreen.scoring.inputs import EXTRACTOR_FIELD, MAX_ID_LENGTH, Inputs, not_a_number
from voicescreen.tables import OVERFLOW, ROW, Table
from voicescreen.tables.cells import NumberReader, as_text, no_text
from voicescreen.tables.people import oxford_speakers, speakers_in
from voicescreen.tables.table import list_columns

_ID_COLUMNS = ("id", "name", "recording", "recording id", "file", "file name", "path")
_BLOCK_ROWS = 12_000  # bounds scoring's working arrays, however narrow the table


@dataclass(frozen=True)
class Rows:
    labels: pl.DataFrame
    """Whose each row is: `row`, `id` and `speaker`."""
    values: Floats
    problems: dict[int, list[Problem]]
    """By place in this block."""


def header_keys(inputs: Inputs, speaker: str | None) -> frozenset[str]:
    """The names by which `read_table` knows a study's header."""
    return inputs.keys | {name_key(speaker or "speaker")}


def read_rows(table: Table, inputs: Inputs, speaker: str | None = None) -> Iterator[Rows]:
    first = next(table.chunks)
    reader = _RowReader(table, first, inputs, speaker)
    for chunk in chain([first], table.chunks):
        for start in range(0, max(len(chunk), 1), _BLOCK_ROWS):
            yield reader.read(chunk.slice(start, _BLOCK_ROWS))


class _RowReader:
    def __init__(
        self, table: Table, first: pl.DataFrame, inputs: Inputs, speaker: str | None
    ) -> None:
        self._header, self._inputs = table.header, inputs
        self._extractor = table.find(EXTRACTOR_FIELD)
        self._check_extractor(first)
        self._found = match_columns(table, inputs)
        self._numbers = NumberReader(first, list(self._found.values()))
        self._ids = [place for name in _ID_COLUMNS if (place := table.find(name)) is not None]
        self._speaker = table.require(speaker) if speaker else table.find("speaker")
        self._needs_speaker = self._speaker is not None and (
            bool(speaker) or as_text(first[str(self._speaker)]).count() > 0
        )

    def read(self, chunk: pl.DataFrame) -> Rows:
        self._check_extractor(chunk)
        values = np.full((len(chunk), len(self._inputs.all)), np.nan)
        values[:, list(self._found)] = self._numbers.read(chunk)
        problems = {
            row: [self._in_users_terms(problem, chunk, row) for problem in found]
            for row, found in self._inputs.check(values).items()
        }
        labels = self._labels(chunk)
        for faulty, problem in self._row_faults(chunk, labels):
            for row in faulty.arg_true():
                problems.setdefault(row, []).insert(0, problem)
        cut = pl.col("id", "speaker").str.head(MAX_ID_LENGTH)
        return Rows(labels.with_columns(cut), values, problems)

    def _check_extractor(self, chunk: pl.DataFrame) -> None:
        if self._extractor is not None:
            for extractor in as_text(chunk[str(self._extractor)]).drop_nulls().unique():
                self._inputs.check_extractor(extractor)

    def _labels(self, chunk: pl.DataFrame) -> pl.DataFrame:
        nobody = no_text(len(chunk))
        names = [as_text(chunk[str(place)]) for place in self._ids]
        speakers = nobody
        if self._speaker is not None:
            speakers = speakers_in(chunk[str(self._speaker)])
        if not self._needs_speaker:
            for each in names:
                speakers = speakers.fill_null(oxford_speakers(each))
        return pl.DataFrame({"row": chunk[ROW], "id": [*names, nobody][0], "speaker": speakers})

    def _row_faults(
        self, chunk: pl.DataFrame, labels: pl.DataFrame
    ) -> Iterator[tuple[pl.Series, Problem]]:
        for name in ("id", "speaker"):
            message = f"The {name} is longer than {MAX_ID_LENGTH} characters. Shorten it."
            yield labels[name].str.len_chars() > MAX_ID_LENGTH, Problem("invalid_id", message, name)
        if self._needs_speaker and self._speaker is not None:
            column = self._header[self._speaker]
            message = f"{column} is empty. Give the speaker on every row."
            yield labels["speaker"].is_null(), Problem("missing", message, column)
        message = (
            "The row has more cells than the header has names, so its values may have shifted. "
            "Look for a stray separator or an unquoted decimal comma."
        )
        yield chunk[OVERFLOW], Problem("too_many_cells", message)

    def _in_users_terms(self, problem: Problem, chunk: pl.DataFrame, row: int) -> Problem:
        """Name the column as the file does, and quote a cell that was not a number."""
        place = self._inputs.names.index(str(problem.field))
        position = self._found[place]
        cell = chunk.item(row, str(position)) if problem.code == "missing" else None
        if cell is not None and (text := str(cell).strip()):
            problem = not_a_number(self._inputs.all[place], text)
            if why := self._numbers.why_unreadable(text):
                message = f"{problem.field} is {quoted(text)}. {why}"
                problem = Problem("ambiguous_number", message)
        return replace(problem, field=self._header[position])


def id_column(table: Table) -> int | None:
    return next((place for name in _ID_COLUMNS if (place := table.find(name)) is not None), None)


def match_columns(table: Table, inputs: Inputs) -> dict[int, int]:
    try:
        return inputs.match(table.header)
    except InputError as error:
        absent = [str(each.field) for each in error.problems if each.code == "missing"]
        if not absent:
            raise
        message = (
            f"The table has no column for {', '.join(absent[:30])}{', …' * (len(absent) > 30)}, "
            f"which the model needs. {list_columns(table.header)} "
            "Add or rename the columns, or choose another model."
        )
        raise InputError.of([Problem("missing", message, absent[0])]) from None
