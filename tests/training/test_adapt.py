"""`adapt`: what it gives back, what it refuses, and that its model is a model like any other."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import voicescreen
from benchmarks.adapting import sakar_draws
from tests.servers import run_train
from tests.synthetic import oxford_like
from tests.training.simulated import simulated
from tests.training.sites import adapted, as_model, fitted, rates, site, toward_disease
from voicescreen import InputError
from voicescreen.results import Options
from voicescreen.scoring.library import library_lime
from voicescreen_training.adaptation import adapt_model
from voicescreen_training.fitting.procedure import Recipe
from voicescreen_training.reports.folder import adapted_files
from voicescreen_training.validation.run import validate_model


@pytest.fixture(scope="module")
def parent():
    return fitted(simulated(100, 100))


def test_twenty_volunteers_bring_a_shifted_site_back():
    parent = fitted(simulated(1000, 1000))  # so large that its own luck hardly counts
    offsets = toward_disease(parent)
    home, away = (site(3000, 3000, each, seed=500) for each in (0, offsets))
    draws = [rates(adapted(parent, site(0, 20, offsets, seed=n)), away) for n in range(1, 101)]
    assert rates(parent, away)[1] < rates(parent, home)[1] - 0.3
    assert np.mean(draws, axis=0) == pytest.approx(rates(parent, home, 0.9), abs=0.03)


def test_so_they_do_on_sakar(cohorts):
    home, away, after = np.swapaxes(
        sakar_draws(cohorts / "sakar2018/pd_speech_features.csv", 2), 0, 1
    )
    assert np.abs(away - home).max(axis=1).mean() > 0.3
    assert after.mean(axis=0) == pytest.approx(home.mean(axis=0), abs=0.08)  # of only two parents


def test_the_specificity_that_is_asked_for_sets_the_threshold_if_the_volunteers_are_enough(parent):
    made = adapt_model(parent, site(0, 200, 2), Recipe(repeats=1, specificity=0.7))
    assert rates(as_model(made.spec), site(9, 3000, 2, seed=2))[1] == pytest.approx(0.7, abs=0.05)
    assert made.spec.adaptation.specificity.value == pytest.approx(0.7, abs=0.03)
    with pytest.raises(InputError, match="40, where 132 are needed"):
        adapt_model(parent, site(0, 40), Recipe(specificity=0.99))


def test_one_wild_value_does_not_move_the_site(parent):
    volunteers = site(0, 20, 3)
    wild = replace(volunteers, values=volunteers.values.copy())
    wild.values[0] = 1e6
    people = site(500, 500, 3, seed=2)
    with_it, without = (rates(adapted(parent, each), people) for each in (wild, volunteers))
    assert with_it == pytest.approx(without, abs=0.05)


def test_with_patients_it_mends_what_is_no_offset_and_its_evidence_holds(parent):
    found, stated = [], []
    for seed in range(1, 13):
        model = adapted(parent, site(40, 40, 2, scale=0.3, seed=seed))
        evidence = model.spec.evidence.recording
        found.append(rates(model, site(2000, 2000, 2, scale=0.3, seed=99)))
        stated.append([evidence.sensitivity.value, evidence.specificity.value])
        assert (model.makes_calls, model.spec.adaptation.slope > 1.5) == (True, True)
    assert 0.89 < np.mean(found, axis=0)[0] < 0.94
    assert np.mean(stated, axis=0) == pytest.approx(np.mean(found, axis=0), abs=0.04)


def test_a_site_where_the_model_ranks_backwards_gets_no_calls(parent):
    model = adapted(parent, site(40, 40, strength=-1))
    assert (model.makes_calls, model.spec.adaptation.slope > 0) == (False, True)


@pytest.mark.parametrize("patients", [0, 20])
def test_a_speakers_prediction_owes_nothing_to_their_own_fold(parent, patients):
    people = site(patients, 20, 1)
    before = adapt_model(parent, people, Recipe(repeats=1))
    in_fold = before.held_out.folds == 0
    kept, *others = np.unique(before.held_out.speakers[in_fold])
    changed = people.values + 50 * np.isin(people.speakers, others)[:, None]
    after = adapt_model(parent, replace(people, values=changed), Recipe(repeats=1))
    own = before.held_out.speakers == kept
    for part in ("log_odds", "thresholds"):
        assert (getattr(after.held_out, part) == getattr(before.held_out, part))[own].all()
    assert (after.held_out.log_odds != before.held_out.log_odds)[~in_fold].all()


@pytest.mark.parametrize("patients", [0, 20])
def test_the_file_scores_as_was_tested_and_its_explanations_are_exact(parent, patients):
    made = adapt_model(parent, site(patients, 20, 5, scale=0.7), Recipe(repeats=1))
    model, values = as_model(made.spec), site(10, 10, 5, seed=2).values
    exact = model.score(values, Options())
    library = model.score(values, Options(engine="library", explain="shap"))
    log_odds = exact.contributions.sum(axis=1) + model.spec.intercept
    np.testing.assert_allclose(log_odds, made.adapted.log_odds(values), atol=1e-9)
    np.testing.assert_allclose(
        exact.risk, model.to_sklearn().predict_proba(values)[:, 1], atol=1e-9
    )
    np.testing.assert_allclose(exact.contributions, library.contributions, atol=1e-9)
    sampled = library_lime(model.spec, values[:1], 300_000)
    np.testing.assert_allclose(exact.lime.weights[:1], sampled.weights, atol=0.004)

    card = adapted_files(made, "here")["card.md"].decode()
    assert f"adapted from **parent**, version `{parent.version}`" in card
    notice = model.screen(model.spec.examples["patient-like"]).model.notice
    assert ("sensitivity is not known" in card, "clears nobody" in notice) == (not patients,) * 2


def test_few_volunteers_widen_the_interval(parent):
    values, options = site(20, 20, seed=2).values, Options(explain="none")
    models = parent, *(adapted(parent, site(0, count)) for count in (300, 15))
    own, many, few = (
        np.mean((s := m.score(values, options)).risk_high - s.risk_low) for m in models
    )
    assert own * 0.95 < many < few * 0.9


@pytest.mark.parametrize(
    ("patients", "healthy", "message"),
    [(0, 14, "14, where 15 are needed"), (11, 30, "11, where 12 are"), (20, 0, "0, where 4 are")],
)
def test_too_few_speakers_are_refused_with_the_number_needed(parent, patients, healthy, message):
    with pytest.raises(InputError, match=message):
        adapted(parent, site(patients, healthy))


def test_the_command_keeps_the_checks_of_a_measure_whose_range_moves_past_zero(tmp_path):
    frame = oxford_like(60).with_columns(pl.col("MDVP:Jitter(%)") / 20, status=0)
    frame.write_csv(tmp_path / "site.csv")
    command = "adapt oxford site.csv --speaker speaker --all-healthy --out here".split()
    result = run_train(*command, cwd=tmp_path)
    assert "Every speaker is taken as healthy" in result.stdout
    model = voicescreen.load(tmp_path / "here")
    assert model.spec.features[model.features.index("MDVP:Jitter(%)")].minimum < 0
    assert [model.screen(each).call for each in model.spec.examples.values()] == [
        "inconclusive",
        "refer",
    ]
    for value, cause in ((0.784, "percentage"), (0, "failed measurement")):
        with pytest.raises(InputError, match=cause):
            model.screen(frame.row(0, named=True) | {"MDVP:Jitter(%)": value})

    again = run_train("adapt", "here", *command[2:], cwd=tmp_path)
    assert (again.returncode, "also an input" in again.stderr) == (1, True)


@pytest.mark.parametrize("command", ["adapt", "validate"])
@pytest.mark.parametrize("options", [[], ["--all-healthy", "--label", "PD_status"]])
def test_who_is_ill_is_never_guessed(tmp_path, command, options):
    oxford_like(60).with_columns(PD_status=pl.int_range(60) // 30).write_csv(tmp_path / "s.csv")
    result = run_train(
        command, "oxford", "s.csv", "--speaker", "speaker", *options, "--out", "o", cwd=tmp_path
    )
    assert (result.returncode, (tmp_path / "o").exists()) == (1, False)
    assert "--label COL or" in result.stderr


def test_a_models_language_comes_from_the_user_and_is_never_inherited():
    def cohort(*stated, given=None, seed=1):
        return replace(site(20, 20, seed=seed), languages=frozenset(stated), given_language=given)

    italian = fitted(cohort("IT", "it-CH"))
    assert italian.spec.language == "it"
    assert adapted(italian, cohort(None, "de", given="de", seed=2)).spec.language == "de"
    for people, message in (
        (cohort(None, seed=2), "as in --language it"),
        (cohort("it", "en", seed=2), "holds en, it"),
        (cohort("it", None, seed=2), "holds gaps, it"),
        (cohort("it", given="en", seed=2), "own language is it"),
        (cohort("Italian", seed=2), "two-letter"),
    ):
        with pytest.raises(InputError, match=message):
            adapted(italian, people)
    result = validate_model(italian, cohort("en", seed=2)).result
    assert (result.model.makes_calls, result.verdict.outcome != "holds") == (False, True)
