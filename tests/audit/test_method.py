"""The audit's shortcuts give scikit-learn's answers, and its honest splits are honest."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import clone
from threadpoolctl import threadpool_limits

from benchmarks.audit import grid_search
from tests.audit.synthetic import FEATURES, cohort
from voicescreen.evidence import Estimate
from voicescreen_training.audit.folds import nested_folds, record_wise, speaker_wise
from voicescreen_training.audit.learners import learners
from voicescreen_training.audit.tuning import fit_fold
from voicescreen_training.audit.verdict import MATERIAL_AUC, leak_level

TABLE = cohort(fingerprint=1, subjects=16, signal=2).sample(fraction=1, shuffle=True, seed=0)
VALUES, LABELS = TABLE[FEATURES].to_numpy(), TABLE["label"].to_numpy()
SPEAKERS = np.unique(TABLE["who"].to_numpy(), return_inverse=True)[1]


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    with threadpool_limits(1):
        yield


def sides(folds):
    return [split for fold in folds for split in [(fold.train, fold.test), *fold.inner]]


@pytest.mark.parametrize("labels", [LABELS, TABLE["visit"].to_numpy() % 2])
def test_no_speaker_is_on_both_sides_at_any_level(labels):
    folds = nested_folds(speaker_wise, SPEAKERS, labels, repeats=10, seed=0, tuned=True)
    assert len(sides(folds)) == 40 * 4
    assert len({tuple(fold.test) for fold in folds}) > 30
    for train, test in sides(folds):
        assert not set(SPEAKERS[train]) & set(SPEAKERS[test])


@pytest.mark.parametrize("protocol", [record_wise, speaker_wise])
def test_tuning_never_sees_the_test_rows(protocol):
    for fold in nested_folds(protocol, SPEAKERS, LABELS, repeats=1, seed=0, tuned=True):
        assert [sorted([*fit, *held]) for fit, held in fold.inner] == [list(fold.train)] * 3


@pytest.mark.parametrize("learner", learners(seed=0), ids=lambda learner: learner.name)
def test_tuning_equals_grid_search(learner):
    if hasattr(learner.estimator, "bootstrap"):  # small forests take the same path, sooner
        learner = replace(learner, estimator=clone(learner.estimator).set_params(n_estimators=5))
    values = np.column_stack([VALUES, 3 * VALUES[:, 0]])
    fold = nested_folds(speaker_wise, SPEAKERS, LABELS, repeats=1, seed=0, tuned=True)[0]
    [ours] = fit_fold(values, LABELS, fold, [learner])
    search, test = grid_search(learner, values, LABELS, fold), values[fold.test]
    if hasattr(search, "decision_function"):
        np.testing.assert_allclose(ours.scores, search.decision_function(test))
    else:
        np.testing.assert_allclose(ours.scores, search.predict_proba(test)[:, 1])
    np.testing.assert_array_equal(ours.calls, search.predict(test))


@pytest.mark.parametrize(
    ("value", "low", "high", "leak"),
    [
        (0.04, 0.01, 0.20, "unclear"),
        (0.04, -0.01, 0.20, "unclear"),
        (0.03, 0.01, 0.07, "unclear"),
        (0.08, -0.01, 0.15, "unclear"),
        (0.02, 0.01, 0.04, "none"),
        (0.00, -0.07, 0.07, "none"),
        (0.08, 0.01, 0.15, "found"),
    ],
)
def test_no_leak_is_claimed_only_where_the_interval_supports_it(value, low, high, leak):
    assert leak_level(Estimate(value=value, low=low, high=high), MATERIAL_AUC) == leak


def test_held_out_rows_reach_neither_the_scaling_nor_the_choice_of_features():
    fold = nested_folds(speaker_wise, SPEAKERS, LABELS, repeats=1, seed=0, tuned=True)[0]
    tampered = VALUES.copy()
    tampered[fold.test[1:]] = 1000  # which also makes every feature collinear
    [honest], [after] = (fit_fold(v, LABELS, fold, learners(0)[1:2]) for v in (VALUES, tampered))
    assert honest.scores[0] == pytest.approx(after.scores[0], abs=1e-12)


def test_on_a_wide_table_a_costly_learner_gets_every_feature():
    wide = np.hstack([np.random.default_rng(0).normal(size=(len(VALUES), 60)), VALUES])
    [boosting] = [each for each in learners(seed=0) if each.name == "Gradient boosting"]
    fold = nested_folds(speaker_wise, SPEAKERS, LABELS, repeats=1, seed=0, tuned=True)[0]
    [held_out], search = (
        fit_fold(wide, LABELS, fold, [boosting]),
        grid_search(boosting, wide, LABELS, fold),
    )
    assert search.best_estimator_[-1].n_features_in_ == wide.shape[1]
    np.testing.assert_allclose(held_out.scores, search.decision_function(wide[fold.test]))
