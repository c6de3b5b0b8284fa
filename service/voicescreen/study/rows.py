"""Checked rows: a table's measures, whose each row is, and what is wrong in it.

Screening and training both start from these.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from voicescreen.audio.quality import REFUSAL_FIELDS
from voicescreen.common.arrays import Flags, Floats, Indices
from voicescreen.common.text import listed, quoted
from voicescreen.errors import InputError, Problem
from voicescreen.results import Source
from voicescreen.scoring.inputs import MAX_ID_LENGTH, Inputs, not_a_number
from voicescreen.tables import ROW, SURPLUS, Table
from voicescreen.tables.cells import NumberReader, as_text, cells_of, no_text, text_at
from voicescreen.tables.people import oxford_speakers, speakers_in
from voicescreen.tables.summaries import SummaryFinder, captioned
from voicescreen.tables.table import MISSHAPEN, list_columns

ID_COLUMNS = ("id", "name", "recording", "recording id", "file", "file name", "path")
SUMMARY = Problem(
    "summary_row", "The row sums up other rows, as an average or a total does. It is no recording."
)

Places = dict[int, int]

_PROBLEMS_SHOWN = 4
_NAMES_A_TAKE = re.compile(r"(?i)(?<![a-z])(visit|take|session|trial|date|rec(ording)?|instance)")


@dataclass(frozen=True)
class Rows:
    labels: pl.DataFrame
    """Whose each row is: `row`, `id` and `speaker`, or a `speaker` and their counts."""
    values: Floats
    problems: dict[int, list[Problem]]
    """By place in this block."""
    takes: pl.Series = field(default_factory=pl.Series)
    """What tells a speaker's recordings apart, or null."""
    worded: Sequence[int] = ()
    """The rows that are named like a summary, but were not shown to be one."""
    source: Source | None = None
    own: Sequence[pl.Series] = ()
    """The user's other columns, where an export is to carry them."""
    doubts: Indices | None = None
    heard: Sequence[Mapping[str, object]] = ()
    """For audio: what each row's answer holds beside the measures."""

    @cached_property
    def usable(self) -> Flags:
        return ~np.bincount([*self.problems], minlength=len(self.values)).astype(bool)

    @cached_property
    def errors(self) -> list[dict[str, Any]]:
        """One `RowError` for each row that is not usable, in order."""
        labels = self.labels[places := sorted(self.problems)].drop("measures", strict=False)
        errors = labels.to_dicts()
        for error, found in zip(errors, map(self.problems.__getitem__, places), strict=True):
            message = " ".join(each.message for each in found[:_PROBLEMS_SHOWN])
            if len(found) > _PROBLEMS_SHOWN:
                message += f" {len(found) - _PROBLEMS_SHOWN} more of its cells are at fault."
            error |= {"column": found[0].field, "code": found[0].code, "message": message}
        return errors


class RowChecker:
    def __init__(
        self, table: Table, inputs: Inputs, found: Places, speaker: int | None, id_: str | None
    ) -> None:
        self._table, self._inputs, self.found, first = table, inputs, found, table.first
        self.numbers = NumberReader(first, list(found.values()))
        self._summaries = SummaryFinder(len(found))
        ids = [place for name in ID_COLUMNS if (place := table.find(name)) is not None]
        ids = [table.require(id_), *ids] if id_ else ids
        self.id, self._needs_speaker = next(iter(ids), None), speaker is not None
        # Without a column of speakers, names such as phon_R01_S01_3 still say who spoke.
        named = (i for i in ids if oxford_speakers(text_at(first, i)).count())
        self.speaker = next(named, None) if speaker is None else speaker
        takes = [i for i, name in enumerate(table.header) if _NAMES_A_TAKE.search(name)]
        self._takes = [i for i in ids if i != speaker][:1] or [i for i in takes if i != speaker]

    def check(self, chunk: pl.DataFrame) -> Rows:
        values = np.full((len(chunk), len(self._inputs.all)), np.nan)
        values[:, list(self.found)] = numbers = self.numbers.read(chunk)
        problems = {
            row: [self._in_users_terms(problem, chunk, row) for problem in faults]
            for row, faults in self._inputs.check(values).items()
        }
        first = 0 if chunk["0"].dtype == pl.String else None  # where "Average" often stands
        texts = {i: text_at(chunk, i) for i in {first, self.id, self.speaker, *self._takes}}
        ids, who = texts[self.id], texts[self.speaker]
        speakers = speakers_in(who) if self._needs_speaker else oxford_speakers(who)
        codes, causes = (cells_of(self._table, chunk, name) for name in REFUSAL_FIELDS)
        for row in codes.is_not_null().arg_true() if codes.count() else ():
            problems[row] = [Problem(codes[row], causes[row] or "It was refused.", "refusal")]
        for faulty, problem in self._row_faults(chunk, ids, speakers):
            for row in faulty.arg_true() if faulty.any() else ():
                problems.setdefault(row, []).insert(0, problem)
        worded, odd = captioned(texts.values(), len(chunk))
        summaries = self._summaries.find(numbers, speakers, odd)
        problems |= {row: [SUMMARY] for row in np.flatnonzero(summaries).tolist()}
        if problems:  # cut short, two speakers could become one, so a long one is no speaker
            unnamed = (speakers.str.len_chars() > MAX_ID_LENGTH) | pl.Series(summaries)
            ids, speakers = ids.str.head(MAX_ID_LENGTH), speakers.set(unnamed, None)
        takes, *more = [texts[place] for place in self._takes] or [no_text(len(chunk))]
        for each in more:
            takes = as_text(takes.fill_null("") + "\t" + each.fill_null(""))
        labels = pl.DataFrame({"row": chunk[ROW], "id": ids, "speaker": speakers})
        counted = [row for row in np.flatnonzero(worded).tolist() if row not in problems]
        return Rows(labels, values, problems, takes, counted)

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


def match_columns(table: Table, inputs: Inputs) -> Places:
    """The column of each of the inputs."""
    try:
        return inputs.match(table.header)
    except InputError as error:
        # A name that stands twice often explains the one that is absent.
        if twice := [each for each in error.problems if each.code != "missing"]:
            raise InputError.of(twice) from None
        absent = [str(each.field) for each in error.problems]
        message = (
            f"The table has no column for {listed(absent, 30)}, which the model needs. "
            f"{list_columns(table.header)} Add or rename the columns, or choose another model."
        )
        raise InputError.of([Problem("missing", message, absent[0])]) from None
