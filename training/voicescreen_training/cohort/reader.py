"""Reading a table as a cohort, and giving each column its role."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voicescreen.common.arrays import Floats, Indices
from voicescreen.common.text import name_key, quoted
from voicescreen.errors import InputError
from voicescreen.scoring.inputs import EXTRACTOR_FIELD
from voicescreen.tables import ROW, read_table
from voicescreen.tables.cells import oxford_speakers
from voicescreen.tables.table import Limits
from voicescreen_training.cohort.columns import (
    identifier_reason,
    is_usual_covariate,
    read_target,
    refuse_recording_ids,
    refuse_respelt_ids,
    refuse_summary_row,
)
from voicescreen_training.cohort.sheet import Sheet

MAX_ROWS = 100_000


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
    allow: Sequence[str] = ()
    """Measures that the user vouches for, whatever they look like."""


@dataclass(frozen=True)
class Cohort:
    features: list[str]
    values: Floats
    speakers: Indices
    target: Floats
    label: str
    covariates: dict[str, NDArray[Any]] = field(default_factory=dict)
    time: Floats | None = None
    left_out: dict[str, str] = field(default_factory=dict)
    sha256: str = ""
    source: str = ""
    speaker_ids: Sequence[str] = ()
    """For messages to the user alone; never written to a file."""
    positive: str | None = None
    """The label's value that means disease; None for a numeric label."""
    site: str | None = None
    extractor: str | None = None
    vouched_for: frozenset[str] = frozenset()
    """The measures that the user allowed, whatever they look like."""

    @property
    def is_binary(self) -> bool:
        return self.positive is not None


def read_cohort(table: Path, columns: Columns) -> Cohort:
    wanted = {name_key(columns.speaker), name_key(columns.label)}
    limits = Limits(MAX_ROWS, remedy="Keep fewer recordings of each speaker.")
    with read_table(table, wanted, limits) as opened:
        sheet = Sheet(opened)
    speaker, label = opened.require(columns.speaker), opened.require(columns.label)
    if speaker == label:
        raise InputError("--speaker and --label name one column. They must be two.")

    refuse_summary_row(sheet.numbers, sheet.frame[ROW][-1])
    ids = sheet.text(speaker)
    sheet.refuse_gaps(speaker, ids.is_null().to_numpy())
    ids = oxford_speakers(ids).fill_null(ids)
    refuse_respelt_ids(sheet.names[speaker], ids)
    speaker_ids, speakers = np.unique(ids.to_numpy().astype(str), return_inverse=True)
    # With --positive, words such as "-" or "none" may be the other label.
    empty = sheet.text(label).is_null().to_numpy()
    sheet.refuse_gaps(
        label,
        empty if columns.positive and sheet.text(label).n_unique() == 2 else sheet.blank(label),
    )
    target, positive = read_target(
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
        positive=positive,
        label=sheet.names[label],
        covariates={sheet.names[place]: sheet.complete(place) for place in covariates},
        time=None if time is None else _read_time(sheet, time),
        left_out=left_out,
        sha256=hashlib.sha256(table.read_bytes()).hexdigest(),
        source=table.name,
        speaker_ids=speaker_ids.tolist(),
        site=None if site is None else sheet.names[site],
        vouched_for=frozenset(sheet.names[opened.require(name)] for name in columns.allow),
        extractor=None if extractor is None else _read_extractor(sheet, extractor),
    )


def _sort_columns(
    sheet: Sheet, columns: Columns, speakers: Indices, taken: set[int | None]
) -> tuple[list[int], list[int], dict[str, str]]:
    """Sort the remaining columns into features, covariates, and those left out with a reason."""
    allowed = {sheet.table.require(name) for name in columns.allow}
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
        elif place in allowed and np.nanstd(sheet.numbers[:, place]):
            reason = ""
        else:
            reason = identifier_reason(name, sheet.numbers[:, place], speakers) or ""
        if reason and place in chosen:
            raise InputError(
                f"{name} cannot be a feature: {reason}. "
                "Remove it from --feature or, if it is a measure, add --allow."
            )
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
                f"{quoted(seen[name_key(name)])} and {quoted(name)} differ at most in letter case "
                "or punctuation, so a request could not tell them apart. Rename one of them."
            )
        seen[name_key(name)] = name
    return features, covariates, left_out


def _read_time(sheet: Sheet, place: int) -> Floats:
    column = sheet.complete(place)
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


def _read_extractor(sheet: Sheet, place: int) -> str:
    sheet.refuse_gaps(place, sheet.blank(place))
    found: list[str] = sheet.text(place).unique().sort().to_list()
    if len(found) > 1:
        raise InputError(
            f"The table mixes measures from {' and '.join(map(quoted, found[:3]))}. "
            "Measure all the recordings again with one release."
        )
    return found[0]
