"""Which columns the audit's models may see."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from voicescreen.common.arrays import Floats
from voicescreen.common.text import name_key
from voicescreen.errors import InputError
from voicescreen_training.audit.results import GiveAway
from voicescreen_training.cohort import Cohort
from voicescreen_training.fitting.checks import GIVEAWAY_AUC
from voicescreen_training.statistics.auc import separation
from voicescreen_training.statistics.effects import spearman

# Beyond this, a single column is more likely a second record of the label than a measurement.
GIVEAWAY_CORRELATION = 0.9


def set_aside_give_aways(cohort: Cohort, allowed: Collection[str]) -> tuple[Cohort, list[GiveAway]]:
    """Leave out each feature that nearly copies the label, unless it is `allowed`.

    Such a column scores well under every split, and so would hide the leak of identity.
    """
    if cohort.is_binary:
        strengths = separation(cohort.values, cohort.target)
    else:
        strengths = np.abs([spearman(column, cohort.target) or 0 for column in cohort.values.T])
    trusted = set(map(name_key, (*allowed, *cohort.vouched_for)))
    found = [
        GiveAway(
            column=name,
            measure="auc" if cohort.is_binary else "correlation",
            strength=strength,
            kept=name_key(name) in trusted,
        )
        for name, strength in zip(cohort.features, strengths, strict=True)
        if strength >= (GIVEAWAY_AUC if cohort.is_binary else GIVEAWAY_CORRELATION)
    ]
    dropped = {each.column: "it is nearly a copy of the label" for each in found if not each.kept}
    kept = [index for index, name in enumerate(cohort.features) if name not in dropped]
    if not kept:
        raise InputError(
            f"Every feature is nearly a copy of {cohort.label}: {', '.join(dropped)}. "
            "If they are real measurements, keep them with --allow."
        )
    remaining = replace(
        cohort,
        features=[cohort.features[index] for index in kept],
        values=cohort.values[:, kept],
        left_out=cohort.left_out | dropped,
    )
    return remaining, found


def covariate_matrix(cohort: Cohort) -> Floats:
    """The covariates as numbers. Trees need only tell text, or a gap, from the other values."""
    return np.column_stack(
        [
            np.nan_to_num(column, nan=np.nanmin(column, initial=0) - 1)
            if column.dtype.kind == "f"
            else np.unique(column, return_inverse=True)[1]
            for column in cohort.covariates.values()
        ]
    ).astype(np.float64)
