"""Reading the label: who has the disease."""

import re

import numpy as np
import polars as pl

from voicescreen.common.arrays import Flags, Floats
from voicescreen.common.text import listed, quoted
from voicescreen.errors import InputError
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


def names_a_class(word: str) -> bool:
    return word in _ILL or word in _WELL


def missing_labels(sheet: Sheet, place: int, positive: str | None) -> Flags:
    """A word for a gap, such as "-" or "none", is the other label if nothing else can be."""
    text, blank = sheet.text(place).str.to_lowercase(), sheet.blank(place)
    plain = {*text.filter(~blank)}
    if len(plain) == 1 and (positive or plain == {"+"}):
        words = text.filter(blank).drop_nulls()
        other = "-" if plain == {"+"} else words[0] if words.n_unique() == 1 else None
        return blank & text.ne_missing(other).to_numpy() if other else blank
    return blank


def read_target(
    sheet: Sheet, place: int, positive: str | None, *, needs_both: bool
) -> tuple[Floats, str | None, bool]:
    """The label as numbers, the value that was taken as disease, and whether it is yes/no."""
    name, text = sheet.names[place], _label_text(sheet, place)
    levels = {*text}
    holds = listed(map(quoted, sorted(levels)), 8)
    if len(levels) == 1 and needs_both:
        raise InputError(f"Every row has {name} {holds}. The table needs both kinds of speaker.")
    if len(levels) > 2:
        if np.isfinite(sheet.numbers[:, place]).all() and positive is None:
            return sheet.numbers[:, place], None, False
        raise InputError(
            f"{name} has {len(levels)} values ({holds}), where a yes/no label has two. "
            "Correct them, or remove the rows of the other groups."
        )
    ill, well = _ILL, _WELL
    if not any(map(_NAMES_HEALTH.match, words_in(name))):
        ill, well = ill | _YES, well | _NO
    if positive is not None:
        disease: str | None = positive.strip().lower().removesuffix(".0")
        if disease not in levels and (len(levels) == 2 or not levels <= _WELL | _NO):
            raise InputError(f"--positive is {quoted(positive)}, but {name} holds {holds}.")
    elif len(levels & ill) <= 1 and len(levels & well) <= 1 and levels <= ill | well:
        disease = next(iter(levels & ill), None)
    else:
        raise InputError(f"{name} holds {holds}. Say which value means disease with --positive.")
    return text.eq_missing(disease).to_numpy().astype(float), disease, True


def _label_text(sheet: Sheet, place: int) -> pl.Series:
    text, numbers = sheet.text(place), pl.Series(sheet.numbers[:, place], nan_to_null=True)
    return numbers.cast(pl.String).str.strip_suffix(".0").fill_null(text).str.to_lowercase()
