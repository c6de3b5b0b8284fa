"""Reading the label: who has the disease."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from voicescreen.common.arrays import Flags, Floats
from voicescreen.common.text import listed, quoted
from voicescreen.errors import InputError
from voicescreen_training.cohort.contents import Columns
from voicescreen_training.cohort.roles import words_in
from voicescreen_training.cohort.sheet import Sheet

_YES = frozenset("1 true yes y + +ve pos positive".split())
_NO = frozenset("0 -1 false no n - -ve neg negative".split())
_ILL = frozenset(
    "pd pwpd pwp parkinson parkinsons parkinson's patient patients case cases disease".split()
)
_WELL = frozenset("hc healthy control controls ctrl normal".split())
# In a column with such a name, "yes" may well mean the opposite of disease.
_NAMES_HEALTH = re.compile(
    r"(c|k)on?tr|ctr?l|health|gesund|normal|unaffect|neg|volunt"
    r"|(hcs?|no[nt]?|without|free|well|sa(n[oi]s?|ins?)|temoins?)$"
)


@dataclass(frozen=True)
class Groups:
    target: Floats
    """For each row: 1 or 0, or NaN in a further group. If not `is_binary`, the label's number."""
    place: int | None = None
    positive: str | None = None
    negative: str | None = None
    is_binary: bool = True

    def of(self, sheet: Sheet) -> pl.Series:
        """The name of each row's group, or null."""
        if self.place is None or not self.is_binary:
            return pl.Series(["healthy" if self.is_binary else "all"] * len(sheet.frame))
        names = {self.negative: "healthy", self.positive: "patients", None: None}
        return pl.Series([names.get(e, e) for e in _label_text(sheet, self.place)], dtype=pl.String)


def missing_labels(sheet: Sheet, place: int, columns: Columns) -> Flags:
    """A word for a gap, such as "-" or "none", is the other label if nothing else can be."""
    text, blank = sheet.text(place).str.to_lowercase(), sheet.blank(place)
    plain, words = {*text.filter(~blank)}, {*text.filter(blank).drop_nulls()}
    other = _as_label(columns.negative) or ("-" if plain == {"+"} else None)
    if not other and columns.positive and len(plain) == len(words) == 1:
        [other] = words
    return blank & text.ne_missing(other).to_numpy() if other else blank


def read_groups(sheet: Sheet, place: int | None, columns: Columns, *, needs_both: bool) -> Groups:
    if place is None:
        return Groups(np.zeros(len(sheet.frame)))
    name, text = sheet.names[place], _label_text(sheet, place)
    levels, (disease, health) = {*text}, map(_as_label, (columns.positive, columns.negative))
    holds = listed(map(quoted, sorted(levels)), 8)
    if len(levels) == 1 and needs_both:
        raise InputError(f"Every row has {name} {holds}. The table needs both kinds of speaker.")
    if len(levels) > 2 and not disease and np.isfinite(sheet.numbers[:, place]).all():
        return Groups(sheet.numbers[:, place], place, is_binary=False)
    if len(levels) > 2 or health:
        if disease == health or not {disease, health} <= levels:
            raise InputError(
                f"{name} holds {holds}. Say which of these are the patients with --positive, and "
                "which the healthy with --negative. Any other group is reported, not trained on."
            )
        target = text.replace_strict({disease: 1.0, health: 0.0}, default=np.nan).to_numpy()
        return Groups(target, place, disease, health)
    ill, well = _ILL, _WELL
    if not any(map(_NAMES_HEALTH.match, words_in(name))):
        ill, well = ill | _YES, well | _NO
    if disease:
        if disease not in levels and (len(levels) == 2 or not levels <= _WELL | _NO):
            raise InputError(f"--positive is {quoted(columns.positive)}, but {name} holds {holds}.")
    elif len(levels & ill) <= 1 and len(levels & well) <= 1 and levels <= ill | well:
        disease = next(iter(levels & ill), None)
    else:
        raise InputError(f"{name} holds {holds}. Say which value means disease with --positive.")
    target = text.eq_missing(disease).to_numpy().astype(float)
    return Groups(target, place, disease, next(iter(levels - {disease}), None))


def _as_label(given: str | None) -> str | None:
    return given and given.strip().lower().removesuffix(".0")


def _label_text(sheet: Sheet, place: int) -> pl.Series:
    text, numbers = sheet.text(place), pl.Series(sheet.numbers[:, place], nan_to_null=True)
    return numbers.cast(pl.String).str.strip_suffix(".0").fill_null(text).str.to_lowercase()
