"""Fitting: no leakage, equal speakers, and a sensitivity that meets its target."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import kstest
from sklearn.linear_model import LogisticRegression

from tests.training.simulated import simulated, true_figures
from voicescreen_training.cohort import Columns, read_cohort
from voicescreen_training.evidence.summary import site_evidence
from voicescreen_training.fitting.chance import chance_p
from voicescreen_training.fitting.folds import run_fold
from voicescreen_training.fitting.penalties import INVERSE_PENALTIES, log_odds_by_penalty
from voicescreen_training.fitting.procedure import (
    Recipe,
    fit_model,
    fit_procedure,
    out_of_fold_log_odds,
)
from voicescreen_training.fitting.sample import Sample
from voicescreen_training.fitting.threshold import choose_threshold
from voicescreen_training.statistics.bootstrap import class_bootstrap_weights
from voicescreen_training.statistics.predictions import Predictions
from voicescreen_training.statistics.speakers import speaker_means
from voicescreen_training.statistics.splits import speaker_folds
from voicescreen_training.training import evaluate, train

SAMPLE = Sample.of(simulated(24, 16))


@given(st.integers(0, 2**31), st.integers(4, 30), st.integers(4, 30))
def test_no_speaker_is_on_both_sides_and_each_fold_holds_both_classes(seed, patients, healthy):
    random = np.random.default_rng(seed)
    people = np.arange(patients + healthy)
    speakers = random.permutation(np.repeat(people, random.integers(1, 6, len(people))))
    labels = 1.0 * (speakers < patients)
    splits = speaker_folds(speakers * 3, labels, 4, 1, seed)
    assert sorted(np.concatenate([held_out for _, held_out in splits])) == list(range(len(labels)))
    for known, held_out in splits:
        assert not set(speakers[known]) & set(speakers[held_out])
        assert set(labels[held_out]) == {0, 1}


@pytest.mark.parametrize("keep", [None, 2])
def test_nothing_about_held_out_speakers_reaches_selection_scaling_or_threshold(keep):
    known, held_out = speaker_folds(SAMPLE.speakers, SAMPLE.labels, 4, 1, 0)[0]
    values, labels = SAMPLE.values.copy(), SAMPLE.labels.copy()
    labels[held_out] = 1 - labels[held_out]
    # Every measure of every held-out row but the first, which is the witness.
    values[held_out[1:]] += 1000 * labels[held_out[1:], None] * np.arange(1, 9)
    honest, tampered = (
        run_fold(each, known, held_out, Recipe(keep=keep), 0, 0)
        for each in (SAMPLE, replace(SAMPLE, values=values, labels=labels))
    )
    assert list(honest.columns) == list(tampered.columns)
    for field in ("log_odds", "thresholds", "retake_spreads"):
        assert getattr(honest.recordings, field)[0] == getattr(tampered.recordings, field)[0]
    for size, small in honest.small_models.items():
        assert small.log_odds[0] == tampered.small_models[size].log_odds[0]


@pytest.mark.parametrize("keep", [None, 2])
def test_an_inner_fold_never_hears_the_other_takes_of_a_speaker_that_it_scores(keep):
    witness, *other_takes = np.flatnonzero(SAMPLE.speakers == 0)
    values = SAMPLE.values.copy()
    values[other_takes] += 1000 * np.arange(1, 9)
    honest, tampered = (
        out_of_fold_log_odds(each, Recipe(keep=keep))[:, :, witness]
        for each in (SAMPLE, replace(SAMPLE, values=values))
    )
    np.testing.assert_allclose(honest, tampered, rtol=0, atol=1e-12)


@pytest.mark.parametrize(("rows", "columns"), [(120, 1), (120, 8), (40, 90)])
def test_all_penalties_at_once_equal_scikit_learn_one_by_one(rows, columns):
    random = np.random.default_rng(columns)
    labels, weights = 1.0 * (np.arange(rows) % 3 > 0), random.uniform(0.2, 2, rows)
    known = random.normal(size=(rows, columns)) + random.normal(size=(rows, 1)) + labels[:, None]
    unseen = random.normal(size=(9, columns))
    expected = [
        LogisticRegression(C=each, tol=1e-10, max_iter=9999)
        .fit(known, labels, weights)
        .decision_function(unseen)
        for each in INVERSE_PENALTIES
    ]
    found = log_odds_by_penalty(known, labels, weights, unseen)
    np.testing.assert_allclose(found, expected, rtol=0.01, atol=0.01)


@pytest.mark.parametrize("patients", [24, 500])  # the larger is solved in two parts
def test_a_models_refits_equal_scikit_learn_on_reweighted_speakers(patients):
    cohort = simulated(patients, patients, unequal=True)
    made, sample = train(cohort, Recipe(repeats=1), jobs=1), Sample.of(cohort)
    drawn = class_bootstrap_weights(sample.speaker_labels, np.random.default_rng(0), 199)
    library = LogisticRegression(C=made.spec.provenance.inverse_penalty, tol=1e-10, max_iter=999)
    for refit, weights in [*zip(made.spec.refits, drawn, strict=True)][::22]:
        by_row = weights[cohort.speakers] * sample.weights
        library.fit(made.fitted.standardised(cohort.values), cohort.target, by_row)
        expected = [*library.intercept_, *library.coef_[0]]
        assert [refit.intercept, *refit.coefficients] == pytest.approx(expected, abs=1e-4)


def test_the_penalty_follows_the_data():
    chosen = [
        fit_procedure(Sample.of(simulated(100, 100, strength=each)), Recipe()).pipeline[-1].C
        for each in (0, 1.5)
    ]
    assert chosen[0] < 0.01 < 0.1 < chosen[1]


def test_a_speaker_with_many_takes_counts_as_one_in_the_fit():
    rows = np.append(np.arange(len(SAMPLE.labels)), np.tile([0, 1, 2], 50))
    usual, lopsided = (fit_procedure(each, Recipe()) for each in (SAMPLE, SAMPLE.take(rows)))
    risks = expit(lopsided.log_odds(SAMPLE.values))
    assert risks.mean() == pytest.approx(24 / 40, abs=0.01)
    assert risks == pytest.approx(expit(usual.log_odds(SAMPLE.values)), abs=0.15)


def test_the_hardest_patient_does_not_decide_the_threshold():
    scores, speakers = np.random.default_rng(0).normal(size=24), np.arange(24)
    harder = np.where(scores == scores.min(), scores.min() - 1, scores)
    usual, after = (choose_threshold(each, speakers, 0.9) for each in (scores, harder))
    assert after == pytest.approx(usual, abs=0.02)


@pytest.mark.parametrize(("size", "unequal"), [((24, 8), False), ((100, 60), True)])
def test_true_sensitivity_meets_its_target_on_average_without_giving_much_away(size, unequal):
    unseen = simulated(3000, 100, seed=999)
    cohorts = (simulated(*size, unequal=unequal, seed=n) for n in range(60))
    fits = (fit_procedure(Sample.of(each), Recipe()) for each in cohorts)
    found = [true_figures(each, unseen)["recording", "sensitivity"] for each in fits]
    assert 0.9 <= np.mean(found) <= 0.935


def test_with_labels_shuffled_between_oxford_speakers_the_model_makes_no_call(cohorts):
    oxford = read_cohort(cohorts / "oxford/parkinsons.data", Columns("name", "status"))
    labels, random = speaker_means(oxford.target, oxford.speakers), np.random.default_rng(0)
    shuffled = [
        replace(oxford, target=random.permutation(labels)[oxford.speakers]) for _ in range(20)
    ]
    found = [evaluate(each, Recipe(repeats=1), 1)[1] for each in shuffled]
    # With 8 healthy speakers one shuffle's AUC has an sd of 0.17; this is three standard errors.
    assert np.mean([each.speaker.auc.value for each in found]) == pytest.approx(0.5, abs=0.12)
    assert sum(each.beats_chance for each in found) <= 1


@pytest.mark.parametrize(("keep", "sites"), [(None, 1), (1, 1), (None, 2)])
def test_without_a_signal_the_p_value_is_uniform_whatever_is_chosen(keep, sites):
    samples = (Sample.of(simulated(24, 8, strength=0, seed=seed)) for seed in range(40))
    found = [chance_p(replace(e, sites=e.speakers % sites), Recipe(keep=keep)) for e in samples]
    assert kstest(found, "uniform").pvalue > 0.01
    assert np.mean(np.array(found) <= 0.025) <= 0.1


def test_a_small_cohort_with_a_signal_mostly_beats_chance():
    samples = (Sample.of(simulated(24, 8, seed=seed)) for seed in range(40))
    assert np.mean([chance_p(each, Recipe()) <= 0.025 for each in samples]) >= 0.65


def test_oxford_beats_chance_however_the_labels_and_folds_are_dealt(cohorts):
    oxford = Sample.of(read_cohort(cohorts / "oxford/parkinsons.data", Columns("name", "status")))
    assert max(chance_p(oxford, Recipe(), seed) for seed in range(10)) <= 0.025


def test_two_sites_of_noise_that_train_each_other_seldom_beat_chance(model):
    def external_auc(seed):
        sample = Sample.of(simulated(40, 40, strength=0, seed=seed))
        sites = []
        for site in (0, 1):
            there = sample.speakers % 2 == site
            fitted = fit_model(sample.take(np.flatnonzero(~there)), np.arange(8), 0.01)
            test = sample.take(np.flatnonzero(there))
            scores = Predictions.of_model(test.speakers, test.labels, fitted.log_odds(test.values))
            sites.append(site_evidence(str(site), [], scores, []))
        evidence = model.spec.evidence.model_copy(update={"held_out_sites": sites})
        return evidence.most_external("speaker").auc

    found = [external_auc(seed) for seed in range(200)]
    assert np.mean([each.low > 0.5 for each in found]) <= 0.05
    assert np.mean([each.low <= 0.5 <= each.high for each in found]) >= 0.92
