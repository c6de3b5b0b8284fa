"""Speaker ids that would put one person on both sides of a split.

How ids are spelt can stop a command. How their voices sound only warns, since people from one
clinic sound alike too.
"""

import re

import numpy as np
import polars as pl
from scipy.stats import mannwhitneyu, rankdata

from voicescreen.audio.formats import SUFFIXES
from voicescreen.common.text import quoted
from voicescreen.errors import InputError
from voicescreen.tables.people import near_twins
from voicescreen_training.cohort.contents import Cohort
from voicescreen_training.statistics.speakers import deviations, speaker_means

_TAKE = re.compile(
    r"((?<![a-z])(visit|take|rec|recording|rep|session|trial)|(?<=\d)[\W_]*[vt])[\W_]*\d+"
)
_TOKEN = re.compile(r"[^\W\d_]+|\d+")
_MOST_TAKES = 12
_ALIKE, _BY_CHANCE = 0.85, 1e-4  # neighbours' squared distance, as a share of that of strangers


def refuse_leaky_ids(cohort: Cohort) -> None:
    name, ids = cohort.speaker_column, list(cohort.ids)
    vouch = f"If each id really is another person, add --allow {quoted(name)}."
    alone = f"Add a column that holds the speaker alone, and name that. {vouch}"
    if twins := near_twins(pl.Series(ids)):
        groups = "; ".join(" and ".join(map(quoted, each[:3])) for each in twins[:20])
        raise InputError(
            f"{name} holds ids that may be one speaker: {groups}. Spell them alike. {vouch}"
        )
    if all(each.lower().endswith(SUFFIXES) for each in ids):
        raise InputError(
            f"{name} names files, such as {quoted(ids[0])}, and a person may have several. {alone}"
        )
    # S01 beside S01_again or redo_S01, and S01_take1 beside S01_take2, under one label.
    labels = cohort.speaker_labels * cohort.is_binary
    stems = [tuple(_TOKEN.findall(_TAKE.sub(" ", each.casefold()))) for each in ids]
    codes = {(stem, labels[code]): code for code, stem in enumerate(stems) if stem}
    for code, stem in enumerate(stems):
        for part in (part for cut in range(len(stem)) for part in (stem[:cut], stem[cut:])):
            if (other := codes.get((part, labels[code]), code)) != code:
                raise InputError(
                    f"{name} seems to name recordings or visits: {quoted(ids[other])} and "
                    f"{quoted(ids[code])} would be one person on both sides of a split. {alone}"
                )


def doubt_about_ids(cohort: Cohort) -> str | None:
    """A warning, if ids that follow each other, in the table or once sorted, sound alike."""
    labels = (cohort.speaker_labels >= 0.5) * np.intp(cohort.is_binary)
    voices = deviations(rankdata(speaker_means(cohort.values, cohort.speakers), axis=0), labels)
    in_the_table = np.argsort(np.unique(cohort.speakers, return_index=True)[1])
    for order in (in_the_table, np.arange(len(labels))) if len(labels) > 2 * _MOST_TAKES else ():
        ordered = voices[order[np.argsort(labels[order], kind="stable")]]
        near, far = (((ordered[n:] - ordered[:-n]) ** 2).sum(axis=1) for n in (1, _MOST_TAKES))
        if near.mean() < _ALIKE * far.mean() and mannwhitneyu(near, far).pvalue < _BY_CHANCE:
            return (
                f"Neighbouring ids in {cohort.speaker_column} sound alike. If they are one "
                "person's recordings, the figures flatter: name a column that holds the person "
                "alone. People from one clinic, or a sorted table, give this warning too."
            )
    return None
