"""Checked rows: a table's measures, whose each row is, and what is wrong in it.

Screening and training both start from these.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from voicescreen.audio.quality import REFUSAL_FIELDS
from voicescreen.common.arrays import Flags, Floats, Indices
from voicescreen.common.text import quoted
from voicescreen.errors import Problem
from voicescreen.results import Source
from voicescreen.scoring.inputs import MAX_ID_LENGTH, Inputs, not_a_number
from voicescreen.tables import ROW, SURPLUS, Table
from voicescreen.tables.cells import NumberReader, as_text, cells_of, no_text, text_at
from voicescreen.tables.people import oxford_speakers, speakers_named
from voicescreen.tables.summaries import find_summaries, worded_rows
from voicescreen.tables.table import MISSHAPEN

ID_COLUMNS = ("id", "name", "recording", "recording id", "file", "file name", "path")
SUMMARY = Problem(
    "summary_row", "The row sums up other rows, as an average or a total does. It is no recording."
)

_NAMES_A_TAKE = re.compile(r"(?i)(?<![a-z])(visit|take|session|trial|date|rec(ording)?|instance)")


@dataclass(frozen=True)
class Rows:
    labels: pl.DataFrame
    """Whose each row is: `row`, `id` and `speaker`."""
    takes: pl.Series
    """What tells a speaker's recordings apart, or null."""
    values: Floats
    problems: dict[int, list[Problem]]
    """By place in this block."""
    worded: Sequence[int] = ()
    """The rows that are named like a summary, but were not shown to be one."""
    source: Source | None = None
    own: Sequence[pl.Series] = ()
    """The user's other columns, where an export is to carry them."""
    doubts: Indices | None = None
    heard: Sequence[Mapping[str, object]] = ()
    """For audio: what each row's answer holds beside the measures."""

    @property
    def usable(self) -> Flags:
        usable = np.ones(len(self.values), bool)
        usable[list(self.problems)] = False
        return usable


class RowChecker:
    """`found` maps each of the inputs to its column. `first` is the table's first chunk."""

    def __init__(
        self,
        table: Table,
        first: pl.DataFrame,
        inputs: Inputs,
        found: dict[int, int],
        speaker: int | None,
        id_column: str | None = None,
    ) -> None:
        self._table, self._inputs, self.found = table, inputs, found
        self.numbers = NumberReader(first, list(found.values()))
        ids = [place for name in ID_COLUMNS if (place := table.find(name)) is not None]
        ids = [table.require(id_column), *ids] if id_column else ids
        self.id, self._needs_speaker = next(iter(ids), None), speaker is not None
        # Without a column of speakers, names such as phon_R01_S01_3 still say who spoke.
        named = (i for i in ids if oxford_speakers(text_at(first, i)).count())
        self.speaker = next(named, None) if speaker is None else speaker
        takes = [i for i, name in enumerate(table.header) if _NAMES_A_TAKE.search(name)]
        self._takes = [i for i in ids if i != speaker][:1] or [i for i in takes if i != speaker]

    def check(self, chunk: pl.DataFrame) -> Rows:
        values = np.full((len(chunk), len(self._inputs.all)), np.nan)
        values[:, list(self.found)] = self.numbers.read(chunk)
        problems = {
            row: [self._in_users_terms(problem, chunk, row) for problem in faults]
            for row, faults in self._inputs.check(values).items()
        }
        first = 0 if chunk["0"].dtype == pl.String else None  # where "Average" often stands
        texts = {i: text_at(chunk, i) for i in {first, self.id, self.speaker, *self._takes}}
        ids, who = texts[self.id], texts[self.speaker]
        speakers = speakers_named(who) if self._needs_speaker else oxford_speakers(who)
        codes, causes = (cells_of(self._table, chunk, name) for name in REFUSAL_FIELDS)
        for row in codes.is_not_null().arg_true():
            problems[row] = [Problem(codes[row], causes[row] or "Its audio was refused.")]
        for faulty, problem in self._row_faults(chunk, ids, speakers):
            for row in faulty.arg_true():
                problems.setdefault(row, []).insert(0, problem)
        worded = worded_rows([*texts.values()])
        summaries = find_summaries(values, speakers, worded)
        problems |= {row: [SUMMARY] for row in np.flatnonzero(summaries).tolist()}
        if problems:  # cut short, two speakers could become one, so a long one is no speaker
            unnamed = (speakers.str.len_chars() > MAX_ID_LENGTH) | pl.Series(summaries)
            ids, speakers = ids.str.head(MAX_ID_LENGTH), speakers.set(unnamed, None)
        takes = [texts[place] for place in self._takes] or [no_text(len(chunk))]
        if len(takes) > 1:
            joined = pl.concat_str([*map(pl.lit, takes)], separator="\t", ignore_nulls=True)
            takes = [as_text(pl.select(joined).to_series())]
        labels = pl.DataFrame({"row": chunk[ROW], "id": ids, "speaker": speakers})
        return Rows(labels, takes[0], values, problems, [n for n in worded if n not in problems])

    def _row_faults(
        self, chunk: pl.DataFrame, ids: pl.Series, speakers: pl.Series
    ) -> Iterator[tuple[pl.Series, Problem]]:
        """The last is reported first."""
        if self._needs_speaker and self.speaker is not None:
            name = self._table.header[self.speaker]
            message = f"{name} is empty, or holds a word such as NA. Give the speaker on every row."
            yield speakers.is_null(), Problem("missing", message, name)
        for surplus, problem in MISSHAPEN.items():
            yield chunk[SURPLUS] == surplus, problem
        for name, cells in (("id", ids), ("speaker", speakers)):
            message = f"The {name} is longer than {MAX_ID_LENGTH} characters. Shorten it."
            yield cells.str.len_chars() > MAX_ID_LENGTH, Problem("invalid_id", message, name)

    def _in_users_terms(self, problem: Problem, chunk: pl.DataFrame, row: int) -> Problem:
        """Name the column as the file does, and quote a cell that was not a number."""
        place = self._inputs.names.index(str(problem.field))
        position = self.found[place]
        cell = chunk.item(row, str(position)) if problem.code == "missing" else None
        if cell is not None and (text := str(cell).strip()):
            problem = not_a_number(self._inputs.all[place], text)
            if why := self.numbers.why_unreadable(text):
                problem = Problem("ambiguous_number", f"{problem.field} is {quoted(text)}. {why}")
        return replace(problem, field=self._table.header[position])
