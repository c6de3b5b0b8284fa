"""A table's rows as a model's inputs, with what is wrong in each."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

import numpy as np
import polars as pl

from voicescreen.audio.quality import VOICES_FIELD
from voicescreen.common.arrays import Flags, Floats, Indices
from voicescreen.common.languages import LANGUAGE, language_code
from voicescreen.common.text import listed, name_key, quoted
from voicescreen.errors import InputError, Problem
from voicescreen.results import Options, Source, TableChoices
from voicescreen.scoring.choice import choose_model
from voicescreen.scoring.inputs import EXTRACTOR_FIELD, MAX_ID_LENGTH, Inputs, not_a_number
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.study.carried import carried, own_columns
from voicescreen.tables import ROW, SURPLUS, Table, Wanted
from voicescreen.tables.cells import NumberReader, as_text, no_text
from voicescreen.tables.labels import ID_COLUMNS, LabelColumns, Labels, id_places
from voicescreen.tables.people import oxford_speakers, speakers_in
from voicescreen.tables.short_rows import SHORT_ROW_ADVICE, shifted_left
from voicescreen.tables.summaries import SummaryFinder
from voicescreen.tables.table import list_columns

STATED = (LANGUAGE, VOICES_FIELD)

_BLOCK_ROWS = 12_000  # bounds scoring's working arrays, however narrow the table
_EARLIER_ROWS = 200
_OVERFLOW = Problem(
    "too_many_cells",
    "The row has more cells than the header has names, so its values may have shifted. "
    "Look for a stray separator, an unquoted decimal comma, or a column without a name.",
)
_SHIFTED = Problem("too_few_cells", f"The row has fewer cells than the header. {SHORT_ROW_ADVICE}")
_SUMMARY = Problem(
    "summary_row", "The row sums up other rows, as an average or a total does. It is no recording."
)


@dataclass(frozen=True)
class Rows:
    labels: pl.DataFrame
    """Whose each row is: `row`, `id` and `speaker`."""
    takes: pl.Series
    """What tells a speaker's recordings apart, or null."""
    values: Floats
    problems: dict[int, list[Problem]]
    """By place in this block."""
    source: Source | None = None
    own: Sequence[pl.Series] = ()
    """The user's other columns, where an export is to carry them."""
    stated: pl.DataFrame | None = None
    """What each row says of its language and its voices, where the table has either column."""
    doubts: Indices | None = None
    heard: Sequence[Mapping[str, object]] = ()
    """For audio: what each row's answer holds beside the measures."""

    def doubted(self, model: LoadedModel, options: Options) -> Self:
        """With `doubts`. A row whose language is unclear is rejected."""
        if not model.can_doubt:
            return self
        doubts, problems = np.full(len(self.values), model.doubts(options)), dict(self.problems)
        if self.stated is not None:
            for fields, rows in self.stated.with_row_index().group_by(STATED):
                try:
                    doubts[rows["index"]] = model.doubts(options, *fields)
                except InputError as error:
                    problems |= {row: problems.get(row, error.problems) for row in rows["index"]}
        return replace(self, doubts=doubts, problems=problems)

    @property
    def usable(self) -> Flags:
        usable = np.ones(len(self.values), bool)
        usable[list(self.problems)] = False
        return usable


def wanted_by(model: LoadedModel, choices: TableChoices) -> Wanted:
    """How `read_table` knows a study."""
    speaker = choices.speaker or model.spec.speaker_column or "speaker"
    others = frozenset({name_key(speaker), EXTRACTOR_FIELD})
    return Wanted(model.inputs.keys, others, choices.sheet or None)


def model_for(table: Table, models: Sequence[LoadedModel], options: Options) -> LoadedModel:
    """The first of `models`, unless the table's first rows are for another of them."""
    if len(models) == 1 or (place := table.find(EXTRACTOR_FIELD)) is None:
        return models[0]
    first = next(table.chunks)
    table.chunks = chain([first], table.chunks)
    extractor = as_text(first[str(place)]).drop_nulls().first()
    return choose_model(models, extractor, languages_in(_cells(table, first, LANGUAGE), options))


def languages_in(cells: pl.Series, options: Options) -> list[str | None]:
    """Those that choose the model. A cell that is no language costs its own row, later."""
    codes = []
    for cell in cells.unique(maintain_order=True):
        with suppress(InputError):
            codes.append(language_code(cell))
    return [options.language] if options.language else codes


def _cells(table: Table, chunk: pl.DataFrame, name: str) -> pl.Series:
    place = table.find(name)
    return no_text(len(chunk)) if place is None else as_text(chunk[str(place)])


def other_columns(table: Table, model: LoadedModel, choices: TableChoices) -> dict[str, int]:
    """Those that hold no measure, id or speaker."""
    speaker = _speaker_place(table, choices.speaker, model.spec.speaker_column)
    labels = LabelColumns.of(table, choices.id, speaker)
    used = {*match_columns(table, model.inputs).values(), speaker, labels.id}
    return own_columns(table.header, used | {table.find(EXTRACTOR_FIELD)})


def read_rows(
    table: Table, model: LoadedModel, choices: TableChoices, carry: Sequence[str] = ()
) -> Iterator[Rows]:
    """`carry` names `other_columns`, of this table or of others in the study."""
    first = next(table.chunks)
    reader = RowReader(table, first, model, choices)
    places = other_columns(table, model, choices) if carry else {}
    for chunk in chain([first], table.chunks):
        for start in range(0, max(len(chunk), 1), _BLOCK_ROWS):
            block = chunk.slice(start, _BLOCK_ROWS)
            yield replace(reader.read(block), own=carried(block, places, carry))


class RowReader:
    def __init__(
        self, table: Table, first: pl.DataFrame, model: LoadedModel, choices: TableChoices
    ) -> None:
        self._header, self._inputs = table.header, model.inputs
        self._extractor = table.find(EXTRACTOR_FIELD)
        self._check_extractor(first)
        self._table = table
        places = [*map(table.find, STATED)] if model.can_doubt else []
        self._stated = [place for place in places if place is not None]
        self._found = match_columns(table, model.inputs)
        self._numbers = NumberReader(first, list(self._found.values()))
        self._summaries = SummaryFinder()
        self._earlier: list[pl.DataFrame] = []
        speaker = _speaker_place(table, choices.speaker, model.spec.speaker_column)
        self._columns = LabelColumns.of(table, choices.id, speaker)
        self._needs_speaker = speaker is not None and (
            bool(choices.speaker) or speakers_in(first[str(speaker)]).count() > 0
        )
        # Without a column of speakers, names such as phon_R01_S01_3 still say who spoke.
        ids = [] if self._needs_speaker else [*dict.fromkeys([self._columns.id, *id_places(table)])]
        self._named = [
            i for i in ids if i is not None and oxford_speakers(as_text(first[str(i)])).count()
        ][:1]
        used = self._named[0] if self._named else speaker
        self._source = Source(
            sheet=table.sheet,
            other_sheets=list(table.other_sheets),
            id_column=None if self._columns.id is None else table.header[self._columns.id],
            speaker_column=None if used is None else table.header[used],
        )

    def read(self, chunk: pl.DataFrame) -> Rows:
        self._check_extractor(chunk)
        values = np.full((len(chunk), len(self._inputs.all)), np.nan)
        values[:, list(self._found)] = self._numbers.read(chunk)
        problems = {
            row: [self._in_users_terms(problem, chunk, row) for problem in faults]
            for row, faults in self._inputs.check(values).items()
        }
        found = self._columns.read(chunk)
        labels = self._labels(chunk, found)
        for faulty, problem in self._row_faults(chunk, labels):
            for row in faulty.arg_true():
                problems.setdefault(row, []).insert(0, problem)
        if (summaries := self._summaries.find(found.captions, values)).any():
            problems |= {row: [_SUMMARY] for row in np.flatnonzero(summaries).tolist()}
            labels = labels.with_columns(labels["speaker"].set(pl.Series(summaries), None))
        if any(faults[0].code == "invalid_id" for faults in problems.values()):
            # Cut short, two speakers could become one.
            fits = pl.col("speaker").str.len_chars() <= MAX_ID_LENGTH
            labels = labels.with_columns(
                pl.col("id").str.head(MAX_ID_LENGTH), pl.when(fits).then("speaker")
            )
        self._earlier = [chunk.tail(_EARLIER_ROWS)]
        stated = None
        if self._stated:
            stated = pl.DataFrame({name: _cells(self._table, chunk, name) for name in STATED})
        return Rows(labels, found.takes, values, problems, self._source, stated=stated)

    def cells(self, chunk: pl.DataFrame) -> dict[str, float | str]:
        """The first row's filled cells by the model's names: numbers, or else their text."""
        numbers = self._numbers.read(chunk)[0]
        texts = (as_text(chunk[str(position)])[0] for position in self._found.values())
        return {
            self._inputs.names[place]: float(number) if np.isfinite(number) else text
            for place, number, text in zip(self._found, numbers, texts, strict=True)
            if text is not None
        }

    def _check_extractor(self, chunk: pl.DataFrame) -> None:
        if self._extractor is not None:
            for extractor in as_text(chunk[str(self._extractor)]).drop_nulls().unique():
                self._inputs.check_extractor(extractor)

    def _labels(self, chunk: pl.DataFrame, found: Labels) -> pl.DataFrame:
        speakers = found.speakers
        for place in self._named:
            speakers = speakers.fill_null(oxford_speakers(as_text(chunk[str(place)])))
        return pl.DataFrame({"row": chunk[ROW], "id": found.ids, "speaker": speakers})

    def _row_faults(
        self, chunk: pl.DataFrame, labels: pl.DataFrame
    ) -> Iterator[tuple[pl.Series, Problem]]:
        """The last is reported first."""
        if self._needs_speaker and self._columns.speaker is not None:
            column = self._header[self._columns.speaker]
            message = (
                f"{column} is empty, or holds a word such as NA. Give the speaker on every row."
            )
            yield labels["speaker"].is_null(), Problem("missing", message, column)
        yield chunk[SURPLUS] > 0, _OVERFLOW
        used = [*self._found.values(), *self._named, *self._columns.places, *self._stated]
        yield shifted_left(chunk, used, self._earlier), _SHIFTED
        for name in ("id", "speaker"):
            message = f"The {name} is longer than {MAX_ID_LENGTH} characters. Shorten it."
            yield labels[name].str.len_chars() > MAX_ID_LENGTH, Problem("invalid_id", message, name)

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


def _speaker_place(table: Table, named: str | None, remembered: str | None) -> int | None:
    """A remembered name such as `id` may be a recording's in this table, so it comes last."""
    if named:
        return table.require(named)
    names = ["speaker"]
    if remembered:
        names.insert(name_key(remembered) in map(name_key, ID_COLUMNS), remembered)
    return next((place for name in names if (place := table.find(name)) is not None), None)


def match_columns(table: Table, inputs: Inputs) -> dict[int, int]:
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
