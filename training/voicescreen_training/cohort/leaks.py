"""Speaker ids that would put one person on both sides of a split.

No list of spellings can cover them. So each way of joining ids into fewer people is tried, and is
believed if the ids that it joins share a label and sound alike.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise

import numpy as np
import polars as pl
from scipy.stats import mannwhitneyu, rankdata

from voicescreen.audio.formats import SUFFIXES
from voicescreen.common.arrays import Floats, Indices
from voicescreen.common.text import quoted
from voicescreen.errors import InputError
from voicescreen.tables.people import near_twins, token_spans
from voicescreen_training.cohort.contents import Cohort
from voicescreen_training.cohort.labels import names_a_class
from voicescreen_training.statistics.speakers import deviations, speaker_means

_TAKE = re.compile(r"(?<=\d)[\W_]*(v|visit|t|take|rec|recording|rep|session|trial)[\W_]*\d+$")
_FEWEST_PEOPLE = 8
_SHARING_A_LABEL = 0.9
_ALIKE = 0.85  # the mean squared distance, as a share of that between strangers
_BY_CHANCE = 1e-4  # dozens of joinings are tried on each cohort
_MOST_TOKENS = 8
_MOST_PAIRS = 2000
_MOST_TAKES = 12  # a larger group of ids may be a site or a batch


def refuse_leaky_ids(cohort: Cohort, other_columns: dict[str, pl.Series]) -> None:
    """`other_columns` may name the real speaker. Each has an entry for each row."""
    name, ids = cohort.speaker_column, list(cohort.identities.speakers)
    vouch = f"If each id really is another person, add --allow {quoted(name)}."
    alone = f"Add a column that holds the speaker alone, and name that. {vouch}"
    if twins := near_twins(pl.Series(ids)):
        groups = "; ".join(" and ".join(map(quoted, each[:3])) for each in twins[:20])
        raise InputError(
            f"{name} holds ids that may be one speaker: {groups}. Spell them alike. {vouch}"
        )
    if all(each.lower().endswith(tuple(SUFFIXES)) for each in ids):
        raise InputError(
            f"{name} names files, such as {quoted(ids[0])}, and a person may have several. {alone}"
        )
    voices = _Voices(cohort)
    first_rows = np.unique(cohort.speakers, return_index=True)[1]
    for column, cells in other_columns.items():
        if pair := voices.one_person(cells.gather(first_rows).to_list()):
            raise InputError(
                f"{name} seems to name recordings, not speakers: {_both(ids, pair)} sound alike "
                f"and share their {column}, as others do. Say --speaker {quoted(column)}. {vouch}"
            )
    if pair := (
        _one_within_another(ids, voices)
        or _sharing_a_part(ids, voices, one_row_each=len(ids) == len(cohort.speakers))
        or voices.neighbours(np.argsort(first_rows))
        or voices.neighbours(np.arange(len(ids)))  # as they sort, which finds S011 and S012
    ):
        raise InputError(
            f"{name} seems to name recordings or visits, not speakers: {_both(ids, pair)} look "
            f"like one person, who would be on both sides of a split. {alone}"
        )


def _both(ids: list[str], pair: tuple[int, int]) -> str:
    return " and ".join(quoted(ids[code]) for code in pair)


def _one_within_another(ids: list[str], voices: "_Voices") -> tuple[int, int] | None:
    """S01 beside S01_again or redo_S01, and S01_v1 beside S01_v2."""
    codes = {_TAKE.sub("", each.casefold()): code for code, each in enumerate(ids)}
    for code, each in enumerate(map(str.casefold, ids)):
        spans = token_spans(each)
        parts = (*(each[:end] for _, end in spans), *(each[start:] for start, _ in spans))
        for other in (codes.get(part, code) for part in parts):
            if other != code and voices.labels[other] == voices.labels[code]:
                return min(code, other), max(code, other)
    return None


def _sharing_a_part(
    ids: list[str], voices: "_Voices", one_row_each: bool
) -> tuple[int, int] | None:
    tokens = [tuple(each[a:b].casefold() for a, b in token_spans(each)) for each in ids]
    # Rows that differ in an id's last part alone need not sound alike, unless the rest of the id
    # explains why they share a label.
    by_label = (
        one_row_each and bool(np.ptp(voices.labels)) and not any(map(names_a_class, tokens[0]))
    )
    found = voices.one_person([each[:-1] for each in tokens], by_label)
    return found or next(filter(None, map(voices.one_person, _with_parts_dropped(tokens))), None)


def _with_parts_dropped(ids: list[tuple[str, ...]]) -> Iterator[list[Hashable]]:
    for count in range(1, min(max(map(len, ids)), _MOST_TOKENS)):
        yield [each[:count] for each in ids]
        yield [each[-count:] for each in ids]
        yield [each[:count] + each[count + 1 :] for each in ids]


class _Voices:
    """Each id's mean voice, in ranks, less the mean of its class."""

    def __init__(self, cohort: Cohort) -> None:
        self._means = speaker_means(cohort.values, cohort.speakers)
        self.labels = (cohort.speaker_labels >= 0.5) * np.intp(cohort.is_binary)
        self._points: Floats = deviations(rankdata(self._means, axis=0), self.labels)

    def one_person(
        self, keys: Sequence[Hashable], by_label: bool = False
    ) -> tuple[int, int] | None:
        """Two ids of one person, if the ids that share a key are."""
        groups = defaultdict(list)
        for code, key in enumerate(keys):
            if key:
                groups[key].append(code)
        joined = [group for group in groups.values() if len(group) > 1]
        pure = [group for group in joined if not np.ptp(self.labels[group])]
        if len(pure) < max(_FEWEST_PEOPLE, _SHARING_A_LABEL * len(joined)):
            return None
        pairs = np.array([pair for group in pure for pair in pairwise(group)])
        if by_label and len(keys) / 2 < sum(map(len, pure)) <= _MOST_TAKES * len(pure):
            return pure[0][0], pure[0][1]
        strangers = np.random.default_rng(0).integers(len(keys), size=(_MOST_PAIRS, 2))
        return self._closest(pairs, strangers[strangers[:, 0] != strangers[:, 1]][: 4 * len(keys)])

    def neighbours(self, order: Indices) -> tuple[int, int] | None:
        """Two ids of one person, if rows that follow each other mostly are."""
        if len(order) < 2 * _MOST_TAKES:
            return None
        order = order[np.argsort(self.labels[order], kind="stable")]
        steps = np.diff(self._means[order], axis=0)
        is_sorted = np.maximum((steps >= 0).mean(axis=0), (steps <= 0).mean(axis=0)) > 0.9
        if (is_sorted & ((steps != 0).mean(axis=0) > 0.5)).any():
            return None  # neighbours in a table that is sorted by a measure are alike anyway
        near, far = (np.column_stack([order[:-lag], order[lag:]]) for lag in (1, _MOST_TAKES))
        return self._closest(near, far)

    def _closest(self, pairs: Indices, strangers: Indices) -> tuple[int, int] | None:
        """The closest of `pairs`, provided that on the whole they are closer than strangers."""
        strangers = strangers[self.labels[strangers[:, 0]] == self.labels[strangers[:, 1]]]
        if not len(strangers):
            return None
        near, far = (
            ((self._points[each[:_MOST_PAIRS, 0]] - self._points[each[:_MOST_PAIRS, 1]]) ** 2).sum(
                1
            )
            for each in (pairs, strangers)
        )
        if near.mean() >= _ALIKE * far.mean():
            return None
        if mannwhitneyu(near, far, alternative="less").pvalue > _BY_CHANCE:
            return None
        first, second = pairs[near.argmin()]
        return int(first), int(second)
