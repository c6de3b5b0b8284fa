"""Knowing the recordings that a model was made from, by the aggregates in its file alone."""

import numpy as np

from voicescreen.common.arrays import Floats, significant_digits
from voicescreen.model_file import ModelFile
from voicescreen_training.cohort.contents import Cohort

_TELLING, _CERTAIN = 5, 9  # significant digits in one value
_FEWEST_HITS, _SHARE_OF_HITS = 2, 0.1
_ROUNDING = 0.01  # standard deviations


def was_made_from(spec: ModelFile, cohort: Cohort) -> bool:
    """Whether the cohort is, or overlaps, a table that the model was fitted or adapted on.

    The file holds each measure's extremes. Saved again, sorted or joined to other rows, the table
    still has those very values.
    """
    adapted = spec.adaptation
    if cohort.sha256 in (spec.provenance.data_sha256, *(adapted.earlier_sha256 if adapted else ())):
        return True
    columns = dict(zip(cohort.features, cohort.values.T, strict=True))
    for table in (spec.features, adapted.ranges if adapted else []):
        ends = [(each.name, end) for each in table for end in each.observed]
        hits = np.array([_holds(columns[name], end) for name, end in ends], bool)
        digits = np.array([significant_digits(end) for _, end in ends])
        # A long value may still be a plain ratio, such as a count over a fixed time.
        if (hits & (digits >= _CERTAIN)).sum() > len(ends) / 20:
            return True
        if hits[digits >= _TELLING].sum() >= max(
            _FEWEST_HITS, _SHARE_OF_HITS * np.sum(digits >= _TELLING)
        ):
            return True
    # Rounded values meet by chance. The size of the table, with every mean and spread, does not.
    return len(cohort.values) == spec.evidence.recordings and all(
        max(abs(column.mean() - each.mean), abs(column.std() - each.std)) < _ROUNDING * each.std
        for each, column in zip(spec.features, cohort.values.T, strict=True)
    )


def _holds(column: Floats, value: float) -> bool:
    return bool(np.isclose(column, value, rtol=1e-8, atol=0).any())
