"""Judging predictions: figures equal scikit-learn's, and intervals hold with few speakers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, ndtr
from scipy.stats import binom, binomtest
from sklearn.metrics import brier_score_loss, precision_score, recall_score, roc_auc_score

from voicescreen_training.evidence.performance import auc_within, performance, retake_coverage
from voicescreen_training.statistics.auc import auc
from voicescreen_training.statistics.intervals import share_interval
from voicescreen_training.statistics.predictions import Predictions


def predictions(takes, slope=1.0, shift=0.0, seed=0):
    """From no fold of ours. The true log-odds are `shift + slope` times the stated ones."""
    random = np.random.default_rng(seed)
    scores = random.normal(0, 1.5, len(takes)).round(1)
    labels = 1.0 * (random.uniform(size=len(takes)) < expit(shift + slope * scores))
    speakers = np.repeat(np.arange(len(takes)), takes)
    return Predictions.of_model(speakers, labels[speakers], scores[speakers], 0.4)


@given(st.integers(0, 2**31))
def test_auc_equals_scikit_learns_for_many_scores_or_many_weights_even_with_ties(seed):
    random = np.random.default_rng(seed)
    labels = random.permutation(np.arange(30) % 3 > 0).astype(float)
    scores, weights = random.normal(size=(30, 3)).round(), random.exponential(size=(30, 3))
    assert auc(scores, labels) == pytest.approx([roc_auc_score(labels, each) for each in scores.T])
    assert auc(scores[:, 0], labels, weights) == pytest.approx(
        [roc_auc_score(labels, scores[:, 0], sample_weight=each) for each in weights.T]
    )


def test_figures_equal_scikit_learns_and_count_each_speaker_once_however_many_takes():
    once = predictions([1] * 60)
    measured, labels, referred = performance(once), once.labels, once.referred
    assert [
        getattr(measured, name).value
        for name in ("sensitivity", "specificity", "ppv", "npv", "auc", "brier")
    ] == pytest.approx(
        [
            *(recall_score(labels, referred, pos_label=label) for label in (1, 0)),
            *(precision_score(labels, referred, pos_label=label) for label in (1, 0)),
            roc_auc_score(labels, once.risks),
            brier_score_loss(labels, once.risks),
        ],
        abs=1e-6,
    )
    for name, figure in performance(predictions(np.arange(60) % 9 + 1)):
        assert dict(figure) == pytest.approx(dict(getattr(measured, name)), abs=1e-4), name


@pytest.mark.parametrize(("slope", "shift"), [(1.7, 0), (0.6, 0), (1, -0.8)])
def test_calibration_finds_timid_bold_and_high_risks(slope, shift):
    measured = performance(predictions([1] * 5000, slope, shift))
    assert measured.calibration_slope.value == pytest.approx(slope, rel=0.07)
    assert measured.calibration_slope.low < slope < measured.calibration_slope.high
    assert measured.calibration_intercept.value == pytest.approx(shift, abs=0.08)


@pytest.mark.parametrize("true", [0.5, 0.8, 0.9, 0.95, 0.99])
def test_a_shares_interval_covers_the_truth_with_24_speakers(true):
    intervals = [share_interval(hits / 24, 24) for hits in range(25)]
    covers = [each.low <= true <= each.high for each in intervals]
    assert binom.pmf(np.arange(25), 24, true) @ covers >= 0.95


def test_a_perfect_result_is_not_called_certain():
    assert share_interval(1, 40).low == pytest.approx(binomtest(40, 40).proportion_ci().low, 1e-5)
    labels = np.repeat([0.0, 1], 10)
    measured = performance(Predictions.of_model(np.arange(20), labels, 2 * labels - 1))
    assert (measured.auc.value, measured.calibration_slope) == (1, None)
    assert 0.7 < measured.auc.low < 0.9


@pytest.mark.parametrize("gap", [0, 1.5, 2.8])
def test_the_interval_of_a_finished_models_auc_covers_the_truth_with_8_healthy_speakers(gap):
    random, labels = np.random.default_rng(0), 1.0 * (np.arange(32) < 24)
    draws = (random.normal(size=32) + gap * labels for _ in range(300))
    held_out = (Predictions.of_model(np.arange(32), labels, scores) for scores in draws)
    found = [auc_within(each, each.folds) for each in held_out]
    assert 0.93 <= np.mean([each.low <= ndtr(gap / 2**0.5) <= each.high for each in found]) < 1


def test_retake_coverage_counts_pairs_of_takes_and_each_speaker_once():
    speakers, scores = np.array([0, 0, 0, 1, 1, 2]), np.array([0, 1, 2.0, 5, 5.1, 9])
    held_out = Predictions.of_model(speakers, 1.0 * (speakers > 0), scores, retake_spread=1)
    assert retake_coverage(held_out).value == pytest.approx((2 / 3 + 1) / 2)
    entered_twice = Predictions.joined([held_out] * 2)
    assert retake_coverage(entered_twice) == retake_coverage(held_out)
