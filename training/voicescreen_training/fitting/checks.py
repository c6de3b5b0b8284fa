"""Reasons to stop before fitting, each with the way on."""

import math

import numpy as np

from voicescreen.common.text import quoted
from voicescreen.errors import InputError
from voicescreen_training.cohort import Cohort
from voicescreen_training.cohort.checks import check_speakers
from voicescreen_training.fitting.procedure import Recipe
from voicescreen_training.fitting.sample import Sample
from voicescreen_training.fitting.threshold import speakers_needed
from voicescreen_training.statistics.auc import separation

GIVEAWAY_AUC = 0.99
_HEALTHY_NEEDED = 3


def check_cohort(cohort: Cohort, recipe: Recipe) -> None:
    check_speakers(cohort)
    _ = cohort.language  # which stops at a mix now, and not after the fitting
    check_size(cohort, recipe)
    strengths = separation(cohort.values, cohort.target)
    for name, strength in zip(cohort.features, strengths, strict=True):
        if strength >= GIVEAWAY_AUC and name not in cohort.vouched_for:
            raise InputError(
                f"{name} gives the label away: alone it has AUC {strength:.3f}, which no voice "
                f"measure reaches. Leave it out with --exclude {quoted(name)} or, if it really is "
                f"measured from the voice, keep it with --allow {quoted(name)}."
            )


def with_folds(speakers: int, recipe: Recipe) -> int:
    """How many it takes for each fold to keep this many, after its share has been held out."""
    return max(math.ceil(speakers * recipe.folds / (recipe.folds - 1)), recipe.folds)


def check_size(cohort: Cohort, recipe: Recipe) -> None:
    needed = with_folds(speakers_needed(recipe.sensitivity), recipe)
    if cohort.patients < needed:
        raise InputError(
            f"There are too few speakers with the disease to aim at {recipe.sensitivity:g} "
            f"sensitivity: {cohort.patients}, where {needed} are needed. Add speakers, or lower "
            "--sensitivity."
        )
    needed = with_folds(_HEALTHY_NEEDED, recipe)
    if cohort.healthy < needed:
        raise InputError(
            f"There are too few healthy speakers: {cohort.healthy}, where {needed} are needed so "
            "that every fold holds one. Add healthy speakers."
        )


def check_sites(sample: Sample, names: list[str], recipe: Recipe) -> None:
    """Each site must be testable, and the others must be enough to train on."""
    if len(names) < 2:
        raise InputError("--site names a column with one site. Holding one out needs two or more.")
    for code, name in enumerate(names):
        here = sample.sites == code
        if np.isin(sample.speakers[here], sample.speakers[~here]).any():
            raise InputError(
                f"A speaker at site {quoted(name)} was recorded at another site too, and would "
                "be on both sides of the split. Keep each speaker's recordings from one site."
            )
        if np.ptp(sample.labels[here]) == 0:
            raise InputError(
                f"Site {quoted(name)} has only one kind of speaker, so the site gives the label "
                "away and cannot be tested. Merge or remove it, or name the column as --covariate."
            )
        others = sample.take(np.flatnonzero(~here)).speaker_labels
        needed = speakers_needed(recipe.sensitivity)
        if others.sum() < needed or (1 - others).sum() < _HEALTHY_NEEDED:
            raise InputError(
                f"Without site {quoted(name)} there are too few speakers: {needed} with the "
                f"disease and {_HEALTHY_NEEDED} without are needed. Add speakers, or drop --site."
            )
