"""Telling what a cohort's columns are: labels, identifiers or measures."""

import re

import numpy as np
import polars as pl

from voicescreen.common.arrays import Floats, Indices
from voicescreen.common.text import quoted
from voicescreen.errors import InputError

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_LEADING_ZEROS = re.compile(r"(?<![\d.])0+(?=\d)")
_ID_WORDS = frozenset(
    "id row record recording rec take visit session trial repetition rep subject speaker patient "
    "participant mrn date timestamp".split()
)
_COUNTER_WORDS = frozenset("idx index number num no nr seq serial year".split())  # if whole numbers
_BY_NAME = "its name marks it as an id or a counter"
_FILE_SUFFIX = r"(?i)\.(wav|flac|mp3|m4a|ogg|opus|webm|aiff?)$"
_COVARIATE_WORDS = frozenset(["age", "sex", "gender", "site"])
_DISEASE = frozenset(
    "1 true yes y pd pwpd parkinson parkinsons parkinson's patient case positive disease".split()
)
_HEALTH = frozenset("0 -1 false no n hc healthy control normal negative".split())


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def is_usual_covariate(name: str) -> bool:
    """As in `age`, `Age (years)` or `patient_sex`."""
    return not _COVARIATE_WORDS.isdisjoint(_words(name))


def identifier_reason(name: str, numbers: Floats, speakers: Indices) -> str | None:
    """Say why a numeric column is bookkeeping and not a measure, if it is."""
    known = ~np.isnan(numbers)
    numbers, speakers = numbers[known], speakers[known]
    if not len(numbers):
        return None  # unreadable throughout, which is reported with its cause later
    if np.ptp(numbers) == 0:
        return "it has one value"
    words = _words(name) or [""]
    if words[-1] in _ID_WORDS or words[0] in ("id", "unnamed"):
        return _BY_NAME
    if (numbers != np.round(numbers)).any():
        return None
    distinct, people = len(np.unique(numbers)), len(np.unique(speakers))
    if words[-1] in _COUNTER_WORDS or (words[-1].endswith("id") and distinct == len(numbers)):
        return _BY_NAME
    if distinct == len(numbers) and (np.ptp(numbers) < distinct or (np.diff(numbers) > 0).all()):
        return "it numbers the rows"
    if people == len(numbers):
        return None
    order = np.lexsort((numbers, speakers))
    steps = np.diff(numbers[order])[np.diff(speakers[order]) == 0]
    if (steps == 0).all() and distinct == people:
        return "it identifies the speaker"
    # A counter may have gaps where takes were discarded, but it never repeats.
    if (steps > 0).all() and (steps == 1).mean() >= 0.7:
        return "it counts each speaker's recordings"
    return None


def read_target(
    name: str, text: pl.Series, numbers: Floats, positive: str | None
) -> tuple[Floats, str | None]:
    """Return the label as numbers and, if it is yes/no, the value that was taken as 1: disease."""
    is_numeric = bool(np.isfinite(numbers).all())
    if is_numeric:
        text = pl.Series(numbers).cast(pl.String).str.strip_suffix(".0")
    text = text.str.to_lowercase()
    levels = text.unique().sort().to_list()
    listed = ", ".join(map(quoted, levels[:8])) + ", …" * (len(levels) > 8)
    if len(levels) == 1:
        raise InputError(f"Every row has {name} {listed}. The table needs both kinds of speaker.")
    if len(levels) > 2:
        if is_numeric and positive is None:
            return numbers, None
        raise InputError(
            f"{name} has {len(levels)} values ({listed}), where a yes/no label has two. "
            "Correct them, or remove the rows of the other groups."
        )
    if positive is not None:
        disease = positive.strip().lower().removesuffix(".0")
        if disease not in levels:
            raise InputError(f"--positive is {quoted(positive)}, but {name} holds {listed}.")
    # In a column called `healthy`, 1 may well mean the opposite.
    elif {*levels} & _DISEASE and {*levels} & _HEALTH and _HEALTH.isdisjoint(_words(name)):
        [disease] = {*levels} & _DISEASE
    else:
        raise InputError(f"{name} holds {listed}. Say which one means disease with --positive.")
    return (text == disease).to_numpy().astype(float), disease


def refuse_recording_ids(name: str, ids: pl.Series, target: Floats) -> None:
    """Ids such as S01_1, S01_2 would put one speaker on both sides of a split."""
    if ids.is_unique().all() and ids.str.contains(_FILE_SUFFIX).all():
        raise InputError(
            f"{name} names files, such as {quoted(ids[0])}, and one person may have several. "
            "Add a column that holds the speaker alone, and name that."
        )
    stems = ids.str.extract(r"^(.+)[_\-. ]\d+$")
    if stems.has_nulls() or not ids.is_unique().all():
        return
    people = stems.n_unique()
    labelled = pl.DataFrame({"stem": stems, "target": target}).n_unique()
    if 8 <= people <= len(ids) / 2 and labelled == people:
        raise InputError(
            f"{name} seems to name recordings, not speakers: {quoted(ids[0])} would be a recording "
            f"of {quoted(stems[0])}. Add a column that holds the speaker alone, and name that."
        )


def refuse_respelt_ids(name: str, ids: pl.Series) -> None:
    """One speaker typed in two ways would be on both sides of a split."""
    seen: dict[str, str] = {}
    for each in ids.unique(maintain_order=True):
        plain = "".join(filter(str.isprintable, each.casefold().replace(" ", "")))
        first = seen.setdefault(_LEADING_ZEROS.sub("", plain), each)
        if first != each:
            raise InputError(
                f"{name} holds {quoted(first)} and {quoted(each)}, which may be one speaker. "
                "Spell them alike or, if they are two people, more differently."
            )


def refuse_summary_row(numbers: Floats, row: int) -> None:
    """A spreadsheet's closing row of totals or averages is not a recording."""
    body, last = numbers[:-1], numbers[-1]
    measured = ~np.isnan(numbers).any(axis=0) & (np.ptp(numbers, axis=0) > 0)
    if len(body) < 8 or measured.sum() < 2:
        return
    for summary, word in ((body.sum(axis=0), "totals"), (body.mean(axis=0), "averages")):
        matches = np.abs(last - summary) < body.std(axis=0) / 1000
        if matches[measured].sum() >= max(2, measured.sum() / 2):
            raise InputError(f"Row {row} holds the {word} of the rows above it. Remove it.")
