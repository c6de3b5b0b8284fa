"""Knowing the recordings that a model was made from, by the aggregates in its file alone."""

import numpy as np

from voicescreen.common.arrays import Floats, significant_digits
from voicescreen.model_file import ModelFile
from voicescreen_training.cohort.contents import Cohort

_PAST_CHANCE = 5  # significant digits in one value
_FEWEST_HITS, _SHARE_OF_HITS = 2, 0.1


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
        hits = np.array([_holds(columns[name], end) for name, end in ends])
        telling = np.array([significant_digits(end) >= _PAST_CHANCE for _, end in ends])
        if len(ends) and hits[telling].sum() >= max(_FEWEST_HITS, _SHARE_OF_HITS * telling.sum()):
            return True
    # Coarse values, such as scores, meet by chance. Their means and spreads do not.
    return all(
        np.allclose([column.mean(), column.std()], [feature.mean, feature.std], rtol=1e-6, atol=0)
        for feature, column in zip(spec.features, cohort.values.T, strict=True)
    )


def _holds(column: Floats, value: float) -> bool:
    return bool(np.isclose(column, value, rtol=1e-8, atol=0).any())
