"""Proof that a model was made from a cohort, by the aggregates in its file alone.

A small part of a training table, or new recordings of its speakers, leave no proof.
"""

import numpy as np

from voicescreen.common.arrays import significant_digits
from voicescreen.model_file import ModelFile
from voicescreen_training.cohort.contents import Cohort

_TELLING_DIGITS = 5
_FEWEST_HITS = 3  # a measure that takes few values, such as a pause's length, gives two by chance


def was_made_from(spec: ModelFile, cohort: Cohort) -> bool:
    """It is the same file, holds a fifth of the exact extremes, or has every mean and spread."""
    adapted = spec.adaptation
    if cohort.sha256 in (spec.provenance.data_sha256, *(adapted.earlier_sha256 if adapted else ())):
        return True
    columns = dict(zip(cohort.features, cohort.values.T, strict=True))
    for table in (spec.features, adapted.ranges if adapted else []):
        hits = [
            np.isclose(columns[each.name], end, rtol=1e-8, atol=0).any()
            for each in table
            for end in each.observed
            if significant_digits(end) >= _TELLING_DIGITS
        ]
        if sum(hits) >= max(_FEWEST_HITS, len(hits) / 5):
            return True
    return len(cohort.values) == spec.evidence.recordings and all(
        max(abs(column.mean() - each.mean), abs(column.std() - each.std)) < each.std / 100
        for each, column in zip(spec.features, cohort.values.T, strict=True)
    )
