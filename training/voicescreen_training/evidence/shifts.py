"""Which of a site's measures have shifted from training, and how."""

from collections.abc import Iterator

import numpy as np
from pydantic import Field
from scipy import stats

from voicescreen.common.arrays import Floats
from voicescreen.common.text import listed
from voicescreen.evidence import TAIL, Estimate, Record
from voicescreen.model_file import Feature, ModelFile
from voicescreen_training.cohort import Cohort
from voicescreen_training.cohort.offsets import Reference
from voicescreen_training.statistics.intervals import error_interval
from voicescreen_training.statistics.speakers import deviations, equal_weights, speaker_means

_FEWEST_SPEAKERS = 3
_OTHER_SPREAD, _SPEAKERS_FOR_SPREAD = 1.5, 15


class Shift(Record):
    """Sizes are in the measure's training standard deviations."""

    measure: str
    shift: Estimate | None = Field(description="From training speakers of the same kind.")
    has_shifted: bool
    spread: float | None = Field(description="Its standard deviation, over that in training.")
    outside_range: float = Field(description="The share of recordings that are clipped.")
    gap_in_training: float | None = Field(description="Patients' mean less healthy speakers'.")
    gap_here: Estimate | None
    has_reversed: bool = Field(description="Patients clearly differ the other way here.")


def shifts(spec: ModelFile, cohort: Cohort) -> list[Shift]:
    """The largest first. Marks allow for the number of measures, and intervals do not."""
    count, weights = len(spec.features), equal_weights(cohort.speakers)
    weights /= weights.sum()
    freedom = cohort.patients + cohort.healthy - 2
    past_luck = stats.t.isf(TAIL / count, max(freedom, 1))
    moves, move_errors, shifted, spreads = _moves(spec, cohort, past_luck)
    gaps, gap_errors = _gaps_here(spec, cohort)
    trained, trained_errors = np.transpose([_gap_in_training(spec, each) for each in spec.features])
    reverse = (gaps * trained < 0) & (np.abs(gaps) > 2 * gap_errors)
    reverse &= np.abs(gaps - trained) > past_luck * np.hypot(gap_errors, trained_errors)

    def estimate(value: float, error: float) -> Estimate | None:
        return None if np.isnan(value) else error_interval(value, error, freedom)

    found = [
        Shift(
            measure=feature.name,
            shift=estimate(moves[i], move_errors[i]),
            has_shifted=bool(shifted[i] == 1),
            spread=_known(spreads[i]),
            outside_range=round(
                weights @ (column != column.clip(feature.minimum, feature.maximum)), 6
            ),
            gap_in_training=_known(trained[i]),
            gap_here=estimate(gaps[i], gap_errors[i]),
            has_reversed=bool(reverse[i]),
        )
        for i, (feature, column) in enumerate(zip(spec.features, cohort.values.T, strict=True))
    ]
    return sorted(
        found,
        key=lambda e: (not e.has_shifted, -abs(e.shift.value if e.shift else e.outside_range)),
    )


def beyond_offsets(found: list[Shift], speakers: int) -> Iterator[str]:
    """Sentences on the differences that adapting cannot remove."""
    if reverse := [each.measure for each in found if each.has_reversed]:
        yield (
            f"Patients here differ the other way in {listed(reverse, 4)}. That is no offset, so "
            "adapting cannot remove it."
        )
    spreads = [each.spread for each in found if each.spread]
    if spreads and speakers >= _SPEAKERS_FOR_SPREAD:
        typical = np.median(spreads)
        if not 1 / _OTHER_SPREAD <= typical <= _OTHER_SPREAD:
            yield (
                f"The measures spread {typical:.1f} times as widely here as in training. That is "
                "no offset, so trust only a threshold that was set on this site's patients."
            )


def _known(value: float) -> float | None:
    return round(value, 6) if np.isfinite(value) else None


def _moves(spec: ModelFile, cohort: Cohort, past_luck: float) -> Floats:
    """Rows of shifts, their standard errors, marks and spreads. NaN where they cannot be told."""
    values, reference = cohort.values, Reference.of(spec, cohort.target, cohort.speakers)
    if not reference or cohort.patients + cohort.healthy < _FEWEST_SPEAKERS:
        return np.full((4, len(spec.features)), np.nan)
    baseline, weights = reference.baseline, reference.weights
    # One wild value is no shift, so none may lie further from the middle than training's span.
    middle, span = np.median(values, axis=0), reference.highest - reference.lowest
    values = values.clip(middle - span, middle + span)
    means = speaker_means(values, cohort.speakers)
    within = deviations(means, cohort.speaker_labels.astype(np.intp))
    variance = np.bincount(cohort.speakers, weights) ** 2 @ within**2
    stds = np.sqrt(weights @ (values - weights @ values) ** 2)
    spreads = stds / np.where(baseline.stds > 0, baseline.stds, np.nan)
    return np.array([*baseline.shifts(weights @ values, variance, past_luck), spreads])


def _gap_in_training(spec: ModelFile, feature: Feature) -> tuple[float, float]:
    ill, well, evidence = feature.patients, feature.healthy, spec.evidence
    if not (ill and well):
        return np.nan, np.nan
    error = (ill.std**2 / evidence.patients + well.std**2 / evidence.healthy) ** 0.5
    return (ill.mean - well.mean) / feature.std, error / feature.std


def _gaps_here(spec: ModelFile, cohort: Cohort) -> Floats:
    """Rows of gaps and their standard errors."""
    if min(cohort.patients, cohort.healthy) < 2:
        return np.full((2, len(spec.features)), np.nan)
    means = speaker_means(cohort.values, cohort.speakers) / [each.std for each in spec.features]
    ill, well = (means[cohort.speaker_labels == label] for label in (1, 0))
    errors = np.sqrt(ill.var(axis=0, ddof=1) / len(ill) + well.var(axis=0, ddof=1) / len(well))
    return np.array([ill.mean(axis=0) - well.mean(axis=0), errors])
