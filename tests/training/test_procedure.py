"""The statistics: no leakage, and a sensitivity that holds."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from tests.synthetic import cohort
from voicescreen_training.cohort import Columns, read_cohort
from voicescreen_training.evaluation import evaluate, sample_of
from voicescreen_training.folds import run_fold
from voicescreen_training.metrics import Predictions, Resampler
from voicescreen_training.procedure import Recipe, Sample, choose_threshold, fit_procedure
from voicescreen_training.selection import speaker_means
from voicescreen_training.splits import speaker_folds


@pytest.fixture
def made_up(tmp_path):
    cohort().write_csv(tmp_path / "cohort.csv")
    return read_cohort(tmp_path / "cohort.csv", Columns("who", "ill"))


@given(st.integers(0, 2**31), st.integers(4, 30), st.integers(4, 30))
def test_no_speaker_is_on_both_sides_and_each_fold_holds_both_classes(seed, patients, healthy):
    random = np.random.default_rng(seed)
    people = np.arange(patients + healthy)
    speakers = random.permutation(np.repeat(people, random.integers(1, 6, len(people))))
    labels = 1.0 * (speakers < patients)
    splits = speaker_folds(speakers * 3, labels, 4, 1, seed)
    assert sorted(np.concatenate([held_out for _, held_out in splits])) == list(range(len(labels)))
    for train, held_out in splits:
        assert not set(speakers[train]) & set(speakers[held_out])
        assert set(labels[held_out]) == {0, 1}


def test_nothing_about_held_out_speakers_reaches_selection_scaling_or_threshold(made_up):
    sample, recipe = sample_of(made_up), Recipe(keep=2)
    train, held_out = speaker_folds(sample.speakers, sample.labels, 4, 1, 0)[0]
    values, labels = sample.values.copy(), sample.labels.copy()
    labels[held_out] = 1 - labels[held_out]
    values[held_out[1:], 2:] = 1000 * labels[held_out[1:], None]
    honest, tampered = (
        run_fold(each, train, held_out, recipe, 0, 0)
        for each in (sample, replace(sample, values=values, labels=labels))
    )
    assert honest.threshold == tampered.threshold
    assert list(honest.columns) == list(tampered.columns) == [0, 1]
    assert list(honest.recordings.risks) == list(tampered.recordings.risks)


@pytest.mark.parametrize("patients", [9, 20, 150])
@pytest.mark.parametrize("sensitivity", [0.8, 0.9])
def test_the_threshold_keeps_its_promise_on_new_speakers_without_giving_much_away(
    patients, sensitivity
):
    random = np.random.default_rng(patients)

    def risks(count):
        return np.exp(np.repeat(random.normal(size=count), 4) + random.normal(0, 0.5, 4 * count))

    speakers, unseen = np.repeat(np.arange(patients), 4), risks(20_000)
    found = [
        (unseen >= choose_threshold(risks(patients), speakers, sensitivity)).mean()
        for _ in range(200)
    ]
    assert sensitivity <= np.mean(found) <= sensitivity + 1 / patients + 0.03


def test_the_promise_survives_the_step_from_inner_fits_to_the_final_one():
    def sample(frame):
        speakers = np.arange(len(frame)) // 3
        return Sample(
            frame[:, 2:].to_numpy(), 1.0 * frame["ill"].to_numpy(), speakers, 0 * speakers
        )

    unseen = sample(cohort(5000, 0, effect=0.5, seed=999))
    fits = (
        fit_procedure(sample(cohort(100, 100, effect=0.5, seed=n)), Recipe()) for n in range(20)
    )
    found = [(expit(each.log_odds(unseen.values)) >= each.threshold).mean() for each in fits]
    assert 0.905 <= np.mean(found) <= 0.94


def test_figures_equal_scikit_learns_and_intervals_count_speakers_not_rows():
    random = np.random.default_rng(0)
    speakers = np.arange(60)
    labels, folds = 1.0 * (speakers % 2), speakers // 20
    risks = (random.uniform(0, 0.7, 60) + 0.3 * labels).round(1)
    once = Predictions(speakers, labels, risks, risks >= 0.5, folds, 0 * folds)
    resampler = Resampler(labels, 0)
    measured = resampler.performance(once)
    by_fold = [roc_auc_score(labels[folds == fold], risks[folds == fold]) for fold in range(3)]
    assert measured.auc.value == pytest.approx(np.mean(by_fold), abs=1e-6)
    assert measured.pooled_auc.value == pytest.approx(roc_auc_score(labels, risks), abs=1e-6)
    assert measured.ppv.value == pytest.approx(labels[risks >= 0.5].mean(), abs=1e-6)
    assert measured.npv.value == pytest.approx(1 - labels[risks < 0.5].mean(), abs=1e-6)
    assert measured.auc.low < measured.auc.value < measured.auc.high
    assert resampler.performance(Predictions.joined([once] * 8)) == measured


def test_with_labels_shuffled_between_oxford_speakers_auc_is_at_chance(cohorts):
    oxford = read_cohort(cohorts / "oxford/parkinsons.data", Columns("name", "status"))
    labels, random = speaker_means(oxford.target, oxford.speakers), np.random.default_rng(0)
    shuffled = [
        replace(oxford, target=random.permutation(labels)[oxford.speakers]) for _ in range(12)
    ]
    aucs = [evaluate(each, Recipe(repeats=1), 1).evidence.speaker.auc.value for each in shuffled]
    # With 8 healthy speakers one shuffle's AUC has an sd of 0.17; this is three standard errors.
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.15)
