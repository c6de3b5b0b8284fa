"""Telling what a cohort's columns are: measures, covariates or bookkeeping."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from voicescreen.audio import Task
from voicescreen.audio.equipment import EQUIPMENT_COLUMNS
from voicescreen.catalogue import look_up
from voicescreen.collection.sheets import BOOKKEEPING, MEASURED_KEYS, PATH
from voicescreen.common.arrays import Floats, Indices
from voicescreen.common.languages import LANGUAGE
from voicescreen.common.text import listed, name_key
from voicescreen.errors import InputError
from voicescreen_training.cohort.contents import Columns
from voicescreen_training.cohort.sheet import Sheet

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_ID_WORDS = frozenset(
    "id row record recording rec take visit session trial repetition rep subject speaker patient "
    "participant mrn date timestamp".split()
)
_COUNTER_WORDS = frozenset("idx index number num no nr seq serial year".split())  # if whole numbers
_BY_NAME = "its name marks it as an id or a counter"
_COVARIATE_WORDS = frozenset(["age", "sex", "gender", "site"])


def words_in(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def is_equipment(name: str) -> bool:
    return name_key(name) in map(name_key, EQUIPMENT_COLUMNS)


def is_usual_covariate(name: str) -> bool:
    """As in `age`, `Age (years)`, `patient_sex` or `codec`."""
    words = words_in(name)
    if words[-1:] == ["id"]:  # site_id is a covariate, but site_subject_id names people
        words = words[-2:]
    return is_equipment(name) or not _COVARIATE_WORDS.isdisjoint(words)


def _identifier_reason(name: str, numbers: Floats, speakers: Indices) -> str:
    """Say why a numeric column is bookkeeping and not a measure, if it is."""
    known = ~np.isnan(numbers)
    numbers, speakers = numbers[known], speakers[known]
    distinct, people = len(np.unique(numbers)), len(np.unique(speakers))
    if distinct < 2:  # one that is unreadable throughout is reported later, with its cause
        return "it has one value" * distinct
    words = words_in(name) or [""]
    if words[-1] in _ID_WORDS or words[0] in ("id", "unnamed"):
        return _BY_NAME
    if (numbers != np.round(numbers)).any():
        return ""
    if words[-1] in _COUNTER_WORDS or (words[-1].endswith("id") and distinct == len(numbers)):
        return _BY_NAME
    if distinct == len(numbers) and (np.ptp(numbers) < distinct or (np.diff(numbers) > 0).all()):
        return "it numbers the rows"
    order = np.lexsort((numbers, speakers))
    steps = np.diff(numbers[order])[np.diff(speakers[order]) == 0]
    if len(steps) and (steps == 0).all() and distinct == people:
        return "it identifies the speaker"
    # A counter may have gaps where takes were discarded, but it never repeats.
    if len(steps) and (steps > 0).all() and (steps == 1).mean() >= 0.7:
        return "it counts each speaker's recordings"
    return ""


@dataclass(frozen=True)
class Roles:
    features: list[int]
    covariates: list[int]
    left_out: dict[str, str]


def sort_columns(
    sheet: Sheet, columns: Columns, ids: pl.Series, taken: set[int | None], task: Task | None
) -> Roles:
    """Sort the columns that are neither `taken` nor ours into features, covariates and others."""
    speakers = ids.fill_null("").rank("dense").to_numpy().astype(np.intp)
    given = columns.allow, columns.features, columns.exclude, [*columns.covariates, columns.site]
    allowed, chosen, excluded, named = ({*map(sheet.table.require, filter(None, e))} for e in given)
    for place in (chosen | named) & taken | chosen & (excluded | named) | named & excluded:
        raise InputError(f"{sheet.names[place]} is given two roles. Keep one of them.")

    roles = Roles([], [], {})
    for place, name in enumerate(sheet.names):
        if place in taken or (name_key(name) in {*BOOKKEEPING, LANGUAGE} and place not in named):
            continue
        if place in excluded:
            reason = "it was excluded"
        elif not sheet.is_numeric(place) and sheet.blank(place).all():
            reason = "it is empty"
        elif place in named or (is_usual_covariate(name) and place not in chosen):
            roles.covariates.append(place)
            reason = "it is a covariate, reported apart"
        else:
            reason = _why_no_measure(sheet, place, speakers, place in allowed)
        if reason and place in chosen:
            raise InputError(
                f"{name} cannot be a feature: {reason}. "
                "Remove it from --feature or, if it is a measure, add --allow."
            )
        if chosen and place not in chosen:
            reason = reason or "it was not chosen"
        elif not chosen and task and name_key(name) not in map(name_key, task.candidates):
            reason = reason or f"it is no candidate for {task.holds}"
        if not reason:
            roles.features.append(place)
        elif name or reason != "it is empty":
            roles.left_out[name or f"column {place + 1}"] = reason
    return roles


def unknown_people(sheet: Sheet, roles: Roles, columns: Columns) -> Iterator[str]:
    """Columns are known by their English names alone, so one in another language is not."""
    known = {word for place in roles.covariates for word in words_in(sheet.names[place])}
    lacking = sorted({"age", "sex"} - known - ({"sex"} if "gender" in known else set()))
    used = {*roles.covariates, *map(sheet.table.find, (columns.speaker, columns.label or PATH))}
    others = [name for place, name in enumerate(sheet.names) if name and place not in used]
    others = [name for name in others if name_key(name) not in MEASURED_KEYS and not look_up(name)]
    if lacking and (others or not columns.covariates):
        yield (
            f"No column is known to hold {' or '.join(lacking)}, so that was not checked. If one "
            f"does, name it with --covariate. Other columns: {listed(others, 20) or 'none'}."
        )


def _why_no_measure(sheet: Sheet, place: int, speakers: Indices, is_allowed: bool) -> str:
    name, numbers = sheet.names[place], sheet.numbers[:, place]
    if not sheet.is_numeric(place):
        return "" if look_up(name) else "it holds text"  # a known measure's cells are to be mended
    if name_key(name) in ("", "id"):
        return "it is an id, or has no name"
    return "" if is_allowed and np.nanstd(numbers) else _identifier_reason(name, numbers, speakers)


def check_features(features: list[int], task: Task | None) -> None:
    if task and not features:
        raise InputError(
            f"The table has none of the candidates for {task.holds}: {', '.join(task.candidates)}. "
            "Measure the recordings again, or name measures with --feature."
        )
    if not features:
        raise InputError("No column can serve as a measure. The table needs columns of numbers.")
