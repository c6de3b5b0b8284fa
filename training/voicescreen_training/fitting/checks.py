"""Reasons to stop before fitting, each with the way on."""

import math

import numpy as np

from voicescreen.catalogue import describe
from voicescreen.common.arrays import Floats
from voicescreen.common.text import quoted
from voicescreen.errors import InputError
from voicescreen_training.cohort import Cohort
from voicescreen_training.fitting.procedure import Recipe
from voicescreen_training.fitting.sample import Sample
from voicescreen_training.fitting.threshold import patients_needed
from voicescreen_training.statistics.auc import separation
from voicescreen_training.statistics.speakers import speaker_means

GIVEAWAY_AUC = 0.99
_HEALTHY_NEEDED = 3
_MISSING_CODES = (99, 999, 9999, 99999)


def check_cohort(cohort: Cohort, recipe: Recipe) -> None:
    if not cohort.is_binary:
        raise InputError(
            f"{cohort.label} holds {len(np.unique(cohort.target))} different numbers; fit needs "
            "a yes/no label. Correct it, or use `voicescreen-train audit` for a numeric target."
        )
    labels = speaker_means(cohort.target, cohort.speakers)
    mixed = [quoted(cohort.speaker_ids[code]) for code in np.flatnonzero(labels % 1).tolist()]
    if mixed:
        raise InputError(
            f"Speaker {', '.join(mixed[:10])} has recordings with both labels. Correct "
            f"{cohort.label}, or give different people different ids."
        )
    _check_size(int(labels.sum()), int((1 - labels).sum()), recipe)

    for name, column in zip(cohort.features, cohort.values.T, strict=True):
        if name not in cohort.vouched_for:
            _refuse_placeholders(name, column, cohort)
    strengths = separation(cohort.values, cohort.target)
    for name, strength in zip(cohort.features, strengths, strict=True):
        if strength >= GIVEAWAY_AUC and name not in cohort.vouched_for:
            raise InputError(
                f"{name} gives the label away: alone it has AUC {strength:.3f}, which no voice "
                f"measure reaches. Leave it out with --exclude {quoted(name)} or, if it really is "
                f"measured from the voice, keep it with --allow {quoted(name)}."
            )


def _refuse_placeholders(name: str, column: Floats, cohort: Cohort) -> None:
    """Training on a stand-in for "not measured" would also teach the service to accept it."""
    coded = np.isin(np.abs(column), _MISSING_CODES)
    real = column[~coded & (column != 0)]
    if len(real) < len(column) / 2:
        return
    suspect = coded & (np.abs(column - np.median(real)) > 3 * np.ptp(real))
    entry = describe(name, real.min(), real.max())
    if entry and entry.zero_is_missing:
        suspect |= column == 0
    if suspect.any():
        row = suspect.argmax()
        speaker = cohort.speaker_ids[cohort.speakers[row]]
        raise InputError(
            f"{name} is {column[row]:g} for speaker {quoted(speaker)}, and the like in "
            f"{suspect.sum() - 1} more rows. That usually marks a failed measurement. "
            f"Remove those rows or, if the values are real, add --allow {quoted(name)}."
        )


def _check_size(patients: int, healthy: int, recipe: Recipe) -> None:
    # Each fold must keep enough speakers after its share has been held out.
    kept = (recipe.folds - 1) / recipe.folds
    needed = max(math.ceil(patients_needed(recipe.sensitivity) / kept), recipe.folds)
    if patients < needed:
        raise InputError(
            f"There are too few speakers with the disease to aim at {recipe.sensitivity:g} "
            f"sensitivity: {patients}, where {needed} are needed. Add speakers, or lower "
            "--sensitivity."
        )
    needed = max(math.ceil(_HEALTHY_NEEDED / kept), recipe.folds)
    if healthy < needed:
        raise InputError(
            f"There are too few healthy speakers: {healthy}, where {needed} are needed so that "
            "every fold holds one. Add healthy speakers."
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
        needed = patients_needed(recipe.sensitivity)
        if others.sum() < needed or (1 - others).sum() < _HEALTHY_NEEDED:
            raise InputError(
                f"Without site {quoted(name)} there are too few speakers: {needed} with the "
                f"disease and {_HEALTHY_NEEDED} without are needed. Add speakers, or drop --site."
            )
