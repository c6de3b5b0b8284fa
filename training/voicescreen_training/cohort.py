"""A user's table as a cohort: measures, speakers, a label and covariates."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from voicescreen.catalogue import name_key
from voicescreen.errors import InputError
from voicescreen.scoring.arrays import Flags, Floats, Indices
from voicescreen.scoring.inputs import EXTRACTOR_FIELD, shown
from voicescreen.tables import OVERFLOW, ROW, Table, read_table
from voicescreen.tables.cells import NumberReader, as_text, oxford_speakers
from voicescreen.tables.table import Limits
from voicescreen_training.columns import (
    identifier_reason,
    is_usual_covariate,
    read_target,
    refuse_recording_ids,
    refuse_respelt_ids,
    refuse_summary_row,
)

MAX_ROWS = 100_000
_LARGEST_MEASURE = 1e100  # its square must still fit in a float
_MISSING_WORDS = ["na", "n/a", "nan", "null", "none", "?", "-", "."]


@dataclass(frozen=True)
class Columns:
    """The roles that the user gave to columns, by name."""

    speaker: str
    label: str
    positive: str | None = None
    features: Sequence[str] = ()
    exclude: Sequence[str] = ()
    covariates: Sequence[str] = ()
    time: str | None = None
    site: str | None = None


@dataclass(frozen=True)
class Cohort:
    features: list[str]
    values: Floats
    speakers: Indices
    target: Floats
    is_binary: bool
    label: str
    covariates: dict[str, NDArray[Any]] = field(default_factory=dict)
    time: Floats | None = None
    left_out: dict[str, str] = field(default_factory=dict)
    sha256: str = ""
    source: str = ""
    speaker_ids: Sequence[str] = ()
    """For messages to the user alone; never written to a file."""
    site: str | None = None
    extractor: str | None = None


class _Sheet:
    """A whole table in memory, as both text and numbers."""

    def __init__(self, table: Table) -> None:
        self.table, self.names = table, table.header
        self.frame = pl.concat(table.chunks)
        if self.frame[OVERFLOW].any():
            raise InputError(
                f"Row {self.frame.filter(OVERFLOW)[ROW][0]} has more cells than the header. "
                "Look there for a stray separator or an unquoted decimal comma."
            )
        self.numbers = NumberReader(self.frame, range(len(self.names))).read(self.frame)
        self.numbers[~(np.abs(self.numbers) < _LARGEST_MEASURE)] = np.nan

    def text(self, place: int) -> pl.Series:
        return as_text(self.frame[str(place)])

    def blank(self, place: int) -> Flags:
        missing = self.text(place).str.to_lowercase().is_in(_MISSING_WORDS)
        return missing.fill_null(True).to_numpy()

    def is_numeric(self, place: int) -> bool:
        parsed = np.isfinite(self.numbers[:, place])
        return bool(parsed.all() or parsed.sum() > (~self.blank(place)).sum() / 2)

    def gaps(self, place: int) -> Flags:
        return np.isnan(self.numbers[:, place]) if self.is_numeric(place) else self.blank(place)

    def refuse_gaps(self, place: int, gaps: Flags, remedy: str = "") -> None:
        if gaps.any():
            rows = self.frame[ROW].filter(gaps)
            cell = self.text(place).filter(gaps)[0]
            raise InputError(
                f"{self.names[place]} has a missing or unreadable value in {len(rows)} of "
                f"{len(gaps)} rows: row {rows[0]} is {'empty' if cell is None else shown(cell)}. "
                f"Nothing is imputed, so fill in or remove "
                f"row{'s' * (len(rows) > 1)} {', '.join(map(str, rows[:10]))}"
                f"{', …' * (len(rows) > 10)}{remedy}."
            )

    def complete(self, place: int, remedy: str = "") -> NDArray[Any]:
        """The column as numbers or else as text, provided that nothing is missing."""
        self.refuse_gaps(place, self.gaps(place), remedy)
        if self.is_numeric(place):
            return self.numbers[:, place]
        return self.text(place).str.to_lowercase().to_numpy().astype(str)


def read_cohort(table: Path, columns: Columns) -> Cohort:
    wanted = {name_key(columns.speaker), name_key(columns.label)}
    limits = Limits(MAX_ROWS, remedy="Keep fewer recordings of each speaker.")
    with read_table(table, wanted, limits) as opened:
        sheet = _Sheet(opened)
    speaker, label = opened.require(columns.speaker), opened.require(columns.label)
    if speaker == label:
        raise InputError("--speaker and --label name one column. They must be two.")

    refuse_summary_row(sheet.numbers, sheet.frame[ROW][-1])
    ids = sheet.text(speaker)
    sheet.refuse_gaps(speaker, ids.is_null().to_numpy())
    ids = oxford_speakers(ids).fill_null(ids)
    refuse_respelt_ids(sheet.names[speaker], ids)
    speaker_ids, speakers = np.unique(ids.to_numpy().astype(str), return_inverse=True)
    sheet.refuse_gaps(label, sheet.blank(label))
    target, is_binary = read_target(
        sheet.names[label], sheet.text(label), sheet.numbers[:, label], columns.positive
    )
    refuse_recording_ids(sheet.names[speaker], ids, target)

    time = opened.require(columns.time) if columns.time else None
    site = opened.require(columns.site) if columns.site else None
    extractor = opened.find(EXTRACTOR_FIELD)
    features, covariates, left_out = _sort_columns(
        sheet, columns, speakers, taken={speaker, label, time, extractor}
    )
    remedy = ", or leave the column out with --exclude"
    return Cohort(
        features=[sheet.names[place] for place in features],
        values=np.column_stack([sheet.complete(place, remedy) for place in features]),
        speakers=speakers,
        target=target,
        is_binary=is_binary,
        label=sheet.names[label],
        covariates={sheet.names[place]: sheet.complete(place) for place in covariates},
        time=None if time is None else _read_time(sheet, time),
        left_out=left_out,
        sha256=hashlib.sha256(table.read_bytes()).hexdigest(),
        source=table.name,
        speaker_ids=speaker_ids.tolist(),
        site=None if site is None else sheet.names[site],
        extractor=None if extractor is None else _read_extractor(sheet, extractor),
    )


def _sort_columns(
    sheet: _Sheet, columns: Columns, speakers: Indices, taken: set[int | None]
) -> tuple[list[int], list[int], dict[str, str]]:
    """Sort the remaining columns into features, covariates, and those left out with a reason."""
    chosen, excluded, named = (
        {sheet.table.require(name) for name in names if name}
        for names in (columns.features, columns.exclude, [*columns.covariates, columns.site or ""])
    )
    for place in (chosen | named) & taken | chosen & (excluded | named) | named & excluded:
        raise InputError(f"{sheet.names[place]} is given two roles. Keep one of them.")

    features, covariates, left_out = [], [], {}
    for place, name in enumerate(sheet.names):
        if place in taken:
            continue
        usual = is_usual_covariate(name) and place not in chosen
        if place in excluded:
            reason = "it was excluded"
        elif place in named or (usual and not sheet.gaps(place).any()):
            covariates.append(place)
            reason = "it is a covariate, reported apart"
        elif usual:
            reason = "it is a covariate with missing values"
        elif not sheet.is_numeric(place):
            reason = "it is empty" if sheet.blank(place).all() else "it holds text"
        elif not name_key(name) or name_key(name) == "id":
            reason = "it is an id, or has no name"
        else:
            reason = identifier_reason(name, sheet.numbers[:, place], speakers) or ""
        if reason and place in chosen:
            raise InputError(f"{name} cannot be a feature: {reason}. Remove it from --feature.")
        if chosen and place not in chosen:
            reason = reason or "it was not chosen"
        if not reason:
            features.append(place)
        elif name or reason != "it is empty":
            left_out[name or f"column {place + 1}"] = reason

    if not features:
        raise InputError("No column can serve as a measure. The table needs columns of numbers.")
    seen: dict[str, str] = {}
    for name in (sheet.names[place] for place in features):
        if name_key(name) in seen:
            raise InputError(
                f"{shown(seen[name_key(name)])} and {shown(name)} differ at most in letter case or "
                "punctuation, so a request could not tell them apart. Rename one of them."
            )
        seen[name_key(name)] = name
    return features, covariates, left_out


def _read_time(sheet: _Sheet, place: int) -> Floats:
    column = sheet.complete(place)
    if sheet.is_numeric(place):
        return column
    try:
        moments = np.char.upper(column).astype("datetime64[s]")
    except ValueError:
        raise InputError(
            f"{sheet.names[place]} must hold numbers, or dates written as 2024-03-31."
        ) from None
    days: Floats = (moments - moments.min()) / np.timedelta64(1, "D")
    return days


def _read_extractor(sheet: _Sheet, place: int) -> str:
    sheet.refuse_gaps(place, sheet.blank(place))
    found: list[str] = sheet.text(place).unique().sort().to_list()
    if len(found) > 1:
        raise InputError(
            f"The table mixes measures from {' and '.join(map(shown, found[:3]))}. "
            "Measure all the recordings again with one release."
        )
    return found[0]
