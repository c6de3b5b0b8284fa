"""Figures from held-out predictions. In each of them, every speaker counts equally."""

import numpy as np

from voicescreen.common.arrays import Flags, Floats, Indices
from voicescreen.evidence import Estimate, Performance
from voicescreen.scoring.retakes import retake_reach
from voicescreen_training.statistics.auc import auc
from voicescreen_training.statistics.calibration import calibration_intercept, calibration_slope
from voicescreen_training.statistics.intervals import auc_interval, mean_interval, share_interval
from voicescreen_training.statistics.predictions import Predictions
from voicescreen_training.statistics.speakers import speaker_means


def performance(held_out: Predictions) -> Performance:
    """For predictions that hold both kinds of speaker."""
    labels, risks = held_out.labels, held_out.risks
    stated = held_out.log_odds, labels, held_out.weights
    return Performance.model_validate(
        {
            **shares(held_out),
            "auc": auc_within(held_out, held_out.folds),
            "pooled_auc": auc_within(held_out, held_out.repeats),
            "brier": mean_interval(speaker_means((risks - labels) ** 2, held_out.speakers)),
            "mean_risk": mean_interval(speaker_means(risks, held_out.speakers)),
            "calibration_slope": calibration_slope(*stated),
            "calibration_intercept": calibration_intercept(*stated),
        }
    )


def shares(held_out: Predictions) -> dict[str, Estimate | None]:
    """The figures that follow from the calls alone."""
    ill, referred = held_out.labels == 1, held_out.referred
    has_both = np.ptp(held_out.labels) > 0
    return {
        "sensitivity": sensitivity(held_out),
        "specificity": specificity(held_out),
        "ppv": _share(held_out, ill, among=referred & has_both),
        "npv": _share(held_out, ~ill, among=~referred & has_both),
    }


def sensitivity(held_out: Predictions) -> Estimate | None:
    return _share(held_out, held_out.referred, among=held_out.labels == 1)


def specificity(held_out: Predictions) -> Estimate | None:
    return _share(held_out, ~held_out.referred, among=held_out.labels == 0)


def auc_within(held_out: Predictions, groups: Indices) -> Estimate | None:
    """AUC over the patient-healthy pairs that share a group, such as a fold or an age band."""
    groups_of_both = [group for group in held_out.split(groups) if group.count(1) * group.count(0)]
    if not groups_of_both:
        return None
    aucs, pairs, partners = [], [], np.zeros(held_out.speakers.max() + 1)
    for group in groups_of_both:
        patients, healthy = group.count(1), group.count(0)
        aucs.append(auc(group.log_odds, group.labels, group.weights)[0])
        pairs.append(patients * healthy)
        partners[group.speakers] += np.where(group.labels == 1, healthy, patients)
    # A speaker with few partners tells little, so this counts speakers by Kish's formula.
    sizes = (partners[np.unique(held_out.speakers[held_out.labels == label])] for label in (1, 0))
    patients_worth, healthy_worth = (each.sum() ** 2 / (each**2).sum() for each in sizes)
    return auc_interval(
        float(np.average(aucs, weights=pairs)),
        patients_worth,
        healthy_worth,
        max(sum(pairs) / len(np.unique(held_out.repeats)), 1),
        cross_validated=bool(held_out.ranked_by_peers.any()),
    )


def retake_coverage(recordings: Predictions) -> Estimate | None:
    """The share of a speaker's other takes that lie in one take's `retake_interval`."""
    speakers, shares = [], []
    for takes in recordings.split(recordings.sittings):
        # A row that was entered twice is no second take, and would always be covered.
        ordered = np.unique(takes.log_odds.round(12))
        count, reach = len(ordered), retake_reach(takes.retake_spreads[0], 1)
        if count > 1 and np.isfinite(reach):
            later = np.searchsorted(ordered, ordered + reach, "right") - np.arange(1, count + 1)
            speakers.append(takes.speakers[0])
            shares.append(2 * later.sum() / (count * (count - 1)))
    if not shares:
        return None
    by_speaker: Floats = speaker_means(np.array(shares), np.array(speakers))
    return share_interval(by_speaker.mean(), len(by_speaker))


def _share(held_out: Predictions, hits: Flags, among: Flags) -> Estimate | None:
    if not among.any():
        return None
    weights = held_out.weights[among]
    return share_interval(np.average(hits[among], weights=weights), weights.sum())
