"""A table as rows for a model: which model, which columns, and what stands against a call."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from voicescreen.audio.quality import VOICES_FIELD
from voicescreen.common.languages import LANGUAGE, language_code
from voicescreen.common.text import name_key
from voicescreen.errors import InputError
from voicescreen.results import Options, Source, TableChoices
from voicescreen.scoring.choice import choose_model
from voicescreen.scoring.inputs import EXTRACTOR_FIELD
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.study.columns import apart_from_ours
from voicescreen.study.rows import ID_COLUMNS, RowChecker, Rows, match_columns
from voicescreen.tables import Table, Wanted
from voicescreen.tables.cells import cells_of, no_text, text_at
from voicescreen.tables.people import speakers_in

_BLOCK_ROWS = 12_000  # bounds scoring's working arrays, however narrow the table


def wanted_by(model: LoadedModel, choices: TableChoices) -> Wanted:
    """How `read_table` knows a study."""
    speaker = name_key(choices.speaker or model.spec.speaker_column or "speaker")
    measures = model.inputs.keys
    return Wanted(measures | {speaker, EXTRACTOR_FIELD}, measures, choices.sheet or None)


class StudyReader:
    """For the first of `models`, unless the table's first rows are for another of them."""

    def __init__(
        self, table: Table, models: Sequence[LoadedModel], choices: TableChoices, options: Options
    ) -> None:
        self._table, self._options, first = table, options, table.first
        extractor = next(self._extractors(first), None)
        languages = cells_of(table, first, LANGUAGE) if extractor else no_text(0)
        able = models if extractor else models[:1]
        self.model = model = choose_model(able, extractor, languages_in(languages, options))
        if extractor:  # before the columns, since it explains why they are missing
            model.inputs.check_extractor(extractor)
        named = _speaker_place(table, choices.speaker, model.spec.speaker_column)
        is_settled = named is None or choices.speaker
        speaker = named if is_settled or speakers_in(text_at(first, named)).count() else None
        found = match_columns(table, model.inputs)
        self.checker = checker = RowChecker(table, model.inputs, found, speaker, choices.id)
        used = {*found.values(), named, checker.id, table.find(EXTRACTOR_FIELD)}
        self.other_columns: dict[str, int] = {}
        for place, name in enumerate(table.header):
            if place not in used and (name := apart_from_ours(name)):
                name += f" ({place + 1})" * (name in self.other_columns)
                self.other_columns[name] = place
        self.source = Source(
            sheet=table.sheet,
            other_sheets=list(table.other_sheets),
            id_column=table.name(checker.id),
            speaker_column=table.name(checker.speaker),
        )

    def blocks(self, carry: Sequence[str] = ()) -> Iterator[Rows]:
        """`carry` names `other_columns`, of this table or of others in the study."""
        for chunk in chain([self._table.first], self._table.chunks):
            for extractor in self._extractors(chunk):
                self.model.inputs.check_extractor(extractor)
            for start in range(0, max(len(chunk), 1), _BLOCK_ROWS):
                block = chunk.slice(start, _BLOCK_ROWS)
                own = [self._carried(block, name).alias(name) for name in carry]
                rows = replace(self.checker.check(block), source=self.source, own=own)
                if self.model.can_doubt:
                    stated = (cells_of(self._table, block, n) for n in (LANGUAGE, VOICES_FIELD))
                    rows = doubted(rows, self.model, self._options, *stated)
                yield rows

    def _carried(self, chunk: pl.DataFrame, name: str) -> pl.Series:
        """Empty if this table lacks the column, or it cannot be written as text."""
        with suppress(InputError):
            return text_at(chunk, self.other_columns.get(name))
        return no_text(len(chunk))

    def _extractors(self, chunk: pl.DataFrame) -> Iterator[str]:
        if (place := self._table.find(EXTRACTOR_FIELD)) is not None:
            yield from filter(None, text_at(chunk, place).unique(maintain_order=True))


def languages_in(cells: Iterable[str | None], options: Options) -> list[str | None]:
    """Those that choose the model. A cell that is no language costs its own row, later."""
    codes = []
    for cell in dict.fromkeys(cells):
        with suppress(InputError):
            codes.append(language_code(cell))
    return [options.language] if options.language else codes


def doubted(rows: Rows, model: LoadedModel, options: Options, *stated: pl.Series) -> Rows:
    """With `doubts`, from each row's language and voices. An unclear language rejects its row."""
    doubts, problems = np.zeros(len(rows.values), np.intp), dict(rows.problems)
    frame = pl.DataFrame(dict(zip("ab", stated, strict=True))).with_row_index()
    for fields, alike in frame.group_by("a", "b"):
        try:
            doubts[alike["index"]] = model.doubts(options, *fields)
        except InputError as error:
            problems |= {row: problems.get(row, error.problems) for row in alike["index"]}
    return replace(rows, doubts=doubts, problems=problems)


def _speaker_place(table: Table, named: str | None, remembered: str | None) -> int | None:
    """A remembered name such as `id` may be a recording's in this table, so it comes last."""
    if named:
        return table.require(named)
    names = ["speaker"]
    if remembered:
        names.insert(name_key(remembered) in map(name_key, ID_COLUMNS), remembered)
    return next((place for name in names if (place := table.find(name)) is not None), None)
