"""Reading a table, or recordings, as a cohort."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from voicescreen.audio.quality import REFUSAL_FIELDS, UNCHECKED, VOICES_FIELD
from voicescreen.audio.tasks import task_of
from voicescreen.collection import Naming
from voicescreen.common.arrays import Flags
from voicescreen.common.files import path_text
from voicescreen.common.languages import LANGUAGE
from voicescreen.common.text import counted, listed, name_key, quoted
from voicescreen.errors import InputError, Problem
from voicescreen.scoring.inputs import EXTRACTOR_FIELD, Inputs
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.study.findings import Findings
from voicescreen.study.rows import SUMMARY, RowChecker, Rows, match_columns
from voicescreen.tables import ROW
from voicescreen.tables.people import oxford_speakers, speakers_in
from voicescreen.tables.table import only_sheet
from voicescreen_training.cohort import faults
from voicescreen_training.cohort.contents import Cohort, Columns
from voicescreen_training.cohort.details import detail_rows, spread_details
from voicescreen_training.cohort.labels import missing_labels, read_groups
from voicescreen_training.cohort.leaks import doubt_about_ids, refuse_leaky_ids
from voicescreen_training.cohort.roles import Roles, check_features, sort_columns, unknown_people
from voicescreen_training.cohort.sheet import Sheet
from voicescreen_training.cohort.source import open_source

_AS_NAMED = Naming()
_SET_ASIDE = {SUMMARY.code: "it sums up other rows", "repeated": "it repeats an earlier recording"}
_OTHER_GROUP, _DETAILS = "it is of another group", "it holds a person's details and no measure"


def read_cohort(
    table: Path, columns: Columns, naming: Naming = _AS_NAMED, model: LoadedModel | None = None
) -> Cohort:
    """`table` may also be a folder of recordings.

    For a `model`, the measures are the model's, and one kind of speaker is enough.
    """
    sheet, sha256 = open_source(table, columns, naming, model)
    cohort = _Reader(sheet, columns, model).read()
    if cohort.speaker_column not in cohort.vouched_for:
        refuse_leaky_ids(cohort)
        cohort.notes.extend(filter(None, [doubt_about_ids(cohort)]))
    return replace(cohort, sha256=sha256, source=path_text(Path(table.name)))


class _Reader:
    """`sheet` shrinks as rows are set aside, and `_reasons` says why, by their numbers."""

    def __init__(self, sheet: Sheet, columns: Columns, model: LoadedModel | None) -> None:
        self.sheet, self.columns, self.model, table = sheet, columns, model, sheet.table
        self._speaker = table.require(columns.speaker)
        self._label, self._time, self._site = (
            table.require(name) if name else None
            for name in (columns.label, columns.time, columns.site)
        )
        if self._speaker == self._label:
            raise InputError("--speaker and --label name one column. They must be two.")
        self._vouched_for = frozenset(table.header[table.require(name)] for name in columns.allow)
        self._reasons: dict[int, str] = {}
        self._extractor, *others = [*sheet.cells(EXTRACTOR_FIELD).drop_nulls().unique()] or [None]
        if others:
            raise InputError(
                f"The table mixes measures from {listed(map(quoted, [self._extractor, *others]))}. "
                "Measure all the recordings again with one release."
            )
        if model and self._extractor:
            model.inputs.check_extractor(self._extractor)
        self._matched = match_columns(table, model.inputs) if model else {}
        for name in columns.exclude:
            if model and name_key(name) in map(name_key, model.features):
                raise InputError(f"The model needs {name}, so it cannot be excluded.")

    def read(self) -> Cohort:
        roles = self._roles()
        details = {place: self.sheet.gaps(place) for place in roles.covariates} | self._label_gaps()
        spread_details(whole := self.sheet, self._ids(), details)
        codes = self.sheet.cells(REFUSAL_FIELDS[0]).to_list()
        self._set_aside({n: f"its audio was refused ({e})" for n, e in enumerate(codes) if e})
        measured = np.array([not code for code in codes])
        details = {place: gaps[measured] for place, gaps in details.items()}
        apart = detail_rows(self.sheet, roles.features, details)
        self._set_aside(dict.fromkeys(np.flatnonzero(apart), _DETAILS))
        rows, findings = self._checked(roles := self._roles())
        causes = {place: _SET_ASIDE.get(found[0].code) for place, found in rows.problems.items()}
        spare = {place: cause for place, cause in causes.items() if cause}
        if self._set_aside(spare):  # a row of totals can hide what a column is
            rows, findings = self._checked(roles := self._roles())
        if problems := self._faults(rows, roles):
            if not self.columns.drop_incomplete or len(problems) == len(rows.values):
                raise faults.refusal(problems, self.sheet.frame[ROW])
            self._set_aside(dict.fromkeys(problems, "it has a missing or impossible value"))
        return self._cohort(whole, roles, rows, [each.message for each in findings.warnings])

    def _ids(self) -> pl.Series:
        return speakers_in(self.sheet.text(self._speaker))

    def _label_gaps(self) -> dict[int, Flags]:
        if self._label is None:
            return {}
        return {self._label: missing_labels(self.sheet, self._label, self.columns)}

    def _roles(self) -> Roles:
        task = None if self.model else task_of(self._extractor)
        taken = {self._speaker, self._label, self._time, *self._matched.values()}
        roles = sort_columns(self.sheet, self.columns, self._ids(), taken, task)
        if self.model:
            used = map(self._matched.__getitem__, range(len(self.model.features)))
            return replace(roles, features=[*used])
        check_features(roles.features, task)
        return roles

    def _set_aside(self, reasons: dict[int, str]) -> bool:
        if len(reasons) == len(numbers := self.sheet.frame[ROW]):
            raise InputError(f"No row is left to use. The first is not, because {reasons[0]}.")
        self._reasons |= {numbers[int(place)]: reason for place, reason in reasons.items()}
        self.sheet = self.sheet.where(~np.isin(np.arange(len(numbers)), [*reasons]))
        return bool(reasons)

    def _checked(self, roles: Roles) -> tuple[Rows, Findings]:
        """As screening would check them, for the model or for one fitted on the sound values."""
        sheet, findings = self.sheet, Findings()
        ranges = (faults.sound_range(sheet.names[i], sheet.numbers[:, i]) for i in roles.features)
        inputs = self.model.inputs if self.model else Inputs([*ranges])
        inputs.match(inputs.names)  # a request could not tell `Alpha` from `ALPHA`
        found = self._matched or dict(enumerate(roles.features))
        rows = RowChecker(sheet.table, inputs, found, self._speaker, None).check(sheet.frame)
        # With the label in its name, a copy under another label stays, and is refused.
        takes = rows.takes + "\t" + sheet.text(self._label).fill_null("")
        return findings.examined(replace(rows, takes=takes)), findings

    def _faults(self, rows: Rows, roles: Roles) -> dict[int, list[Problem]]:
        """A user can vouch for a column's odd values, but not for its gaps."""
        sheet, problems = self.sheet, dict[int, list[Problem]]()
        for row, found in rows.problems.items():
            is_whole = np.isfinite(rows.values[row, : len(roles.features)]).all()
            if left := [e for e in found if not is_whole or e.field not in self._vouched_for]:
                problems[row] = left
        needed = (self._time, self._site, *roles.features)
        gaps = {place: sheet.gaps(place) for place in needed if place is not None}
        for place, flags in (gaps | self._label_gaps()).items():
            name = sheet.names[place]
            for row in np.flatnonzero(flags).tolist():
                problems.setdefault(row, [Problem("missing", f"{name} has no value.", name)])
        for place in (*roles.features, *roles.covariates):
            name, column = sheet.names[place], sheet.numbers[:, place]
            for row in faults.stand_ins(column) if name not in self._vouched_for else ():
                message = f"{name} is {column[row]:g}, which usually marks an unknown value."
                problems.setdefault(row, [Problem("stand_in", message, name)])
        return problems

    def _cohort(self, whole: Sheet, roles: Roles, rows: Rows, notes: list[str]) -> Cohort:
        groups = read_groups(self.sheet, self._label, self.columns, needs_both=not self.model)
        is_other = np.isnan(groups.target)
        kept = np.isin(rows.labels[ROW], self.sheet.frame[ROW])
        everyone, values = self._ids(), rows.values[kept, : len(roles.features)]
        others = pl.DataFrame({"group": groups.of(self.sheet), "speaker": everyone})
        others = others.with_columns(values=values).filter(is_other)
        if both := {*others["speaker"]} & {*everyone.filter(~is_other)}:
            raise InputError(f"{quoted(min(both))} stands in two groups. Correct the label.")
        self._set_aside(dict.fromkeys(np.flatnonzero(is_other), _OTHER_GROUP))
        sheet, names, table = self.sheet, self.sheet.names, self.sheet.table
        ids, speakers = np.unique(self._ids().to_numpy(), return_inverse=True)
        reasons = pl.Series(map(self._reasons.get, whole.frame[ROW]), dtype=pl.String)
        who = speakers_in(whole.text(self._speaker)).set(reasons == _SET_ASIDE[SUMMARY.code], None)
        flow = {ROW: whole.frame[ROW], "speaker": who, "group": groups.of(whole), "reason": reasons}
        if table.other_sheets:
            notes.append(only_sheet(table.sheet, table.other_sheets))
        if unchecked := int((sheet.cells(VOICES_FIELD) == UNCHECKED).sum()):
            notes.append(f"{counted(unchecked, 'recording')} had no check for a second voice.")
        is_excluded = LANGUAGE in map(name_key, self.columns.exclude)
        is_derived = oxford_speakers(sheet.text(self._speaker)).count() > 0
        return Cohort(
            features=self.model.features if self.model else [names[i] for i in roles.features],
            values=np.ascontiguousarray(values[~is_other]),
            speakers=speakers,
            target=groups.target[~is_other],
            label=table.name(self._label),
            positive=groups.positive,
            is_binary=groups.is_binary,
            covariates={names[place]: sheet.column(place) for place in roles.covariates},
            time=None if self._time is None else sheet.days(self._time),
            left_out={} if self.model else roles.left_out,
            ids=ids.tolist(),
            speaker_column=names[self._speaker],
            column_to_remember=None if is_derived else names[self._speaker],
            site=table.name(self._site),
            vouched_for=self._vouched_for,
            extractor=self._extractor,
            languages=frozenset([None] if is_excluded else sheet.cells(LANGUAGE).unique()),
            given_language=self.columns.language,
            flow=pl.DataFrame(flow).join(rows.labels[ROW, "id"], ROW, "left").sort(ROW),
            others=others,
            notes=[*notes, *unknown_people(sheet, roles, self.columns)],
        )
