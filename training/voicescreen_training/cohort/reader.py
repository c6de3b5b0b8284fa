"""Reading a table, or recordings, as a cohort."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from voicescreen.audio.quality import UNCHECKED, VOICES_FIELD
from voicescreen.audio.tasks import task_of
from voicescreen.collection.sheets import MEASURED_KEYS
from voicescreen.common.arrays import Flags, Floats, Indices
from voicescreen.common.files import path_text
from voicescreen.common.languages import LANGUAGE
from voicescreen.common.text import counted, listed, name_key, quoted
from voicescreen.errors import InputError
from voicescreen.scoring.inputs import EXTRACTOR_FIELD
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.study.rows import match_columns
from voicescreen.tables import ROW
from voicescreen.tables.labels import LabelColumns
from voicescreen.tables.people import oxford_speakers, speakers_in
from voicescreen.tables.repeats import RepeatFinder
from voicescreen.tables.summaries import SummaryFinder
from voicescreen_training.cohort import faults
from voicescreen_training.cohort.contents import Cohort, Columns, Identities
from voicescreen_training.cohort.details import detail_rows, spread_details
from voicescreen_training.cohort.labels import missing_labels, read_target
from voicescreen_training.cohort.leaks import refuse_leaky_ids
from voicescreen_training.cohort.roles import (
    Roles,
    check_features,
    sort_columns,
)
from voicescreen_training.cohort.sheet import Sheet
from voicescreen_training.cohort.source import Audio, open_source

_AS_NAMED = Audio()


def read_cohort(
    table: Path, columns: Columns, audio: Audio = _AS_NAMED, model: LoadedModel | None = None
) -> Cohort:
    """`table` may also be a folder of recordings.

    For a `model`, the measures are the model's, and one kind of speaker is enough.
    """
    source = open_source(table, columns, audio, model)
    reader = _Reader(source.sheet, columns, model)
    cohort = reader.read()
    return replace(
        cohort,
        sha256=source.sha256,
        source=path_text(Path(table.name)),
        omissions=[*source.omissions, *cohort.omissions],
    )


@dataclass
class _Reader:
    """`sheet` shrinks as rows are set aside."""

    sheet: Sheet
    columns: Columns
    model: LoadedModel | None

    def __post_init__(self) -> None:
        table, columns = self.sheet.table, self.columns
        self._speaker = table.require(columns.speaker)
        self._label, self._time, self._site = (
            table.require(name) if name else None
            for name in (columns.label, columns.time, columns.site)
        )
        if self._speaker == self._label:
            raise InputError("--speaker and --label name one column. They must be two.")
        self._labels = LabelColumns.of(table, None, self._speaker)
        self._vouched_for = frozenset(table.header[table.require(name)] for name in columns.allow)
        self._extractor = _read_extractor(self.sheet)
        self._task = None if self.model else task_of(self._extractor)
        self._matched: dict[int, int] = {}
        if self.model:
            if self._extractor:
                self.model.inputs.check_extractor(self._extractor)
            self._matched = match_columns(table, self.model.inputs)
            for name in columns.exclude:
                if name_key(name) in map(name_key, self.model.features):
                    raise InputError(f"The model needs {name}, so it cannot be excluded.")

    def read(self) -> Cohort:
        roles, omissions = self._roles(), []
        for step in (self._set_aside_summaries, self._set_aside_details, self._set_aside_repeats):
            if note := step(roles):
                omissions.append(note)
                roles = self._roles()
        if note := self._set_aside_faults(roles):
            omissions.append(note)
        cohort = self._cohort(roles, omissions)
        if cohort.speaker_column not in self._vouched_for:
            spare = self._spare(roles)
            refuse_leaky_ids(
                cohort, {self.sheet.names[i]: speakers_in(self.sheet.text(i)) for i in spare}
            )
        return cohort

    def _ids(self) -> pl.Series:
        return speakers_in(self.sheet.text(self._speaker))

    def _speakers(self) -> tuple[list[str], Indices]:
        ids, codes = np.unique(self._ids().fill_null("").to_numpy(), return_inverse=True)
        return ids.tolist(), codes

    def _roles(self) -> Roles:
        taken = {self._speaker, self._label, self._time, self.sheet.table.find(EXTRACTOR_FIELD)}
        roles = sort_columns(
            self.sheet,
            self.columns,
            self._speakers()[1],
            taken | {*self._matched.values()},
            self._task,
        )
        if self.model:
            used = [self._matched[place] for place in range(len(self.model.features))]
            return Roles(used, roles.covariates, {})
        check_features(self.sheet, roles.features, self._task)
        return roles

    def _spare(self, roles: Roles) -> list[int]:
        """The columns that have no role, were not measured, and were not excluded by the user."""
        used = {self._speaker, self._label, *roles.features, *roles.covariates}
        used |= {*self._matched.values(), *map(self.sheet.table.require, self.columns.exclude)}
        keys = enumerate(map(name_key, self.sheet.names))
        return [place for place, key in keys if place not in used and key not in MEASURED_KEYS]

    def _label_gaps(self) -> dict[int, Flags]:
        if self._label is None:
            return {}
        return {self._label: missing_labels(self.sheet, self._label, self.columns.positive)}

    def _set_aside(self, rows: Flags, because: str) -> str | None:
        numbers = self.sheet.frame[ROW].filter(rows)
        if rows.all():
            raise InputError(f"The table holds no recording, because each row {because}.")
        self.sheet = self.sheet.where(~rows)
        return (
            f"Each of these rows was left out, because it {because}: {listed(numbers)}."
            if len(numbers)
            else None
        )

    def _set_aside_summaries(self, roles: Roles) -> str | None:
        captions = self._labels.read(self.sheet.frame).captions
        found = SummaryFinder().find(captions, self.sheet.numbers[:, roles.features])
        return self._set_aside(found, "sums up other rows")

    def _set_aside_repeats(self, roles: Roles) -> str | None:
        frame, values = self.sheet.frame, self.sheet.numbers[:, roles.features]
        # With the label in its name, a copy under another label stays, and is refused.
        names = self._labels.read(frame).takes
        if self._label is not None:
            names += "\t" + self.sheet.text(self._label).fill_null("")
        repeats = RepeatFinder().find(
            self._ids(), names, frame[ROW], values, np.asarray(np.isfinite(values).all(axis=1))
        )
        certain = [place for place, repeat in repeats.items() if repeat.is_certain]
        return self._set_aside(
            np.isin(np.arange(len(frame)), certain), "repeats an earlier recording"
        )

    def _set_aside_details(self, roles: Roles) -> str | None:
        details = {place: self.sheet.gaps(place) for place in roles.covariates} | self._label_gaps()
        apart, ids = detail_rows(self.sheet, roles.features, details), self._ids()
        self.sheet = spread_details(self.sheet, ids, details).where(~apart)
        if not apart.any():
            return None
        unheard = len({*ids.drop_nulls()} - {*ids.filter(~apart)})
        return (
            f"{counted(apart.sum(), 'row')} held a speaker's details and no measure."
            + f" No recording was found for {counted(unheard, 'speaker')}." * bool(unheard)
        )

    def _faults(self, roles: Roles) -> Iterator[faults.Fault]:
        sheet = self.sheet
        gaps = {self._speaker: self._ids().is_null().to_numpy()} | self._label_gaps()
        gaps |= {
            place: sheet.gaps(place) for place in (self._time, self._site) if place is not None
        }
        gaps |= {place: np.isnan(sheet.numbers[:, place]) for place in roles.features}
        yield from faults.shifts(sheet, [*gaps, *roles.covariates, *self._labels.places])
        for place, rows in gaps.items():
            yield from faults.gaps_in(sheet, place, rows)
        if self.model:
            inputs, found = self.model.inputs, self._matched
        else:
            inputs = faults.own_inputs(sheet, roles.features)
            found = dict(enumerate(roles.features))
        impossible = list(faults.impossible_values(sheet, inputs, found))
        yield from (fault for fault in impossible if fault.column not in self._vouched_for)
        settled = self._vouched_for | {fault.column for fault in impossible}
        for place in roles.features:
            if sheet.names[place] not in settled:
                yield faults.placeholders(sheet.names[place], sheet.numbers[:, place])

    def _set_aside_faults(self, roles: Roles) -> str | None:
        found = [fault for fault in self._faults(roles) if fault.rows.any()]
        if not found:
            return None
        faulty, ids = np.any([fault.rows for fault in found], axis=0), self._ids()
        if not self.columns.drop_incomplete or faulty.all():
            raise faults.refusal(self.sheet, found)
        self.sheet = self.sheet.where(~faulty)
        lost = len({*ids.drop_nulls()} - {*self._ids()})
        return (
            f"Of {counted(len(faulty), 'row')}, {faulty.sum():,} "
            f"{'was' if faulty.sum() == 1 else 'were'} dropped for a missing or impossible value."
            + f" That left no recording of {counted(lost, 'speaker')}."
            * bool(lost)
        )

    def _cohort(self, roles: Roles, omissions: list[str]) -> Cohort:
        sheet, names = self.sheet, self.sheet.names
        ids, speakers = self._speakers()
        if self._label is None:
            target, positive, is_binary = np.zeros(len(speakers)), None, True
        else:
            target, positive, is_binary = read_target(
                sheet, self._label, self.columns.positive, needs_both=not self.model
            )
        is_derived = oxford_speakers(sheet.text(self._speaker)).count() > 0
        return Cohort(
            features=self.model.features if self.model else [names[i] for i in roles.features],
            values=np.ascontiguousarray(sheet.numbers[:, roles.features]),
            speakers=speakers,
            target=target,
            label=None if self._label is None else names[self._label],
            positive=positive,
            is_binary=is_binary,
            covariates={names[place]: sheet.column(place) for place in roles.covariates},
            time=None if self._time is None else _read_time(sheet, self._time),
            left_out=roles.left_out,
            identities=Identities(
                ids,
                sheet.frame[ROW].to_list(),
                self._labels.read(sheet.frame).ids.to_list(),
            ),
            speaker_column=names[self._speaker],
            column_to_remember=None if is_derived else names[self._speaker],
            site=None if self._site is None else names[self._site],
            vouched_for=self._vouched_for,
            extractor=self._extractor,
            languages=self._languages(),
            given_language=self.columns.language,
            omissions=[*omissions, *self._unchecked()],
        )

    def _languages(self) -> frozenset[str | None]:
        table = self.sheet.table
        place = table.find(LANGUAGE)
        if place is None or place in map(table.require, self.columns.exclude):
            return frozenset([None])
        return frozenset(self.sheet.text(place).unique())

    def _unchecked(self) -> Iterator[str]:
        place = self.sheet.table.find(VOICES_FIELD)
        if count := place is not None and int((self.sheet.text(place) == UNCHECKED).sum()):
            yield f"Nothing listened for a second voice in {counted(count, 'recording')}."


def _read_time(sheet: Sheet, place: int) -> Floats:
    column = sheet.column(place)
    if sheet.is_numeric(place):
        return column
    unclear = InputError(f"{sheet.names[place]} must hold numbers, or dates written as 2024-03-31.")
    if not sheet.text(place).str.contains(r"^\d{4}-").all():
        raise unclear
    try:
        moments = np.char.upper(column).astype("datetime64[s]")
    except ValueError:
        raise unclear from None
    days: Floats = (moments - moments.min()) / np.timedelta64(1, "D")
    return days


def _read_extractor(sheet: Sheet) -> str | None:
    place = sheet.table.find(EXTRACTOR_FIELD)
    if place is None:
        return None
    found: list[str] = sheet.text(place).filter(~sheet.blank(place)).unique().sort().to_list()
    if len(found) > 1:
        raise InputError(
            f"The table mixes measures from {' and '.join(map(quoted, found[:3]))}. "
            "Measure all the recordings again with one release."
        )
    return next(iter(found), None)
