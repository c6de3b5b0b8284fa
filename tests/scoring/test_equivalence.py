"""The exact engine against scikit-learn, shap and lime, each built from the raw training table."""

import numpy as np
import polars as pl
import pytest
import shap
from hypothesis import given
from hypothesis import strategies as st
from lime.lime_tabular import LimeTabularExplainer
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import voicescreen
from tests.synthetic import oxford_like
from voicescreen.model_file import Refit
from voicescreen.scoring.library import library_lime
from voicescreen_training.fitting.export import describe_feature

LIME_SAMPLES = 500_000


def model_over(table, coefficients, intercept=0.3):
    """A model with these coefficients, and the same thing made by scikit-learn alone."""
    features = [
        describe_feature(f"x{j}", "all", coefficient, column)
        for j, (coefficient, column) in enumerate(zip(coefficients, table.T, strict=True))
    ]
    refits = [Refit(intercept=intercept, coefficients=coefficients)]
    changes = {"features": features, "unused": [], "intercept": intercept, "refits": refits}
    spec = voicescreen.load().spec.model_copy(update=changes)
    pipeline = make_pipeline(MinMaxScaler(clip=True), StandardScaler(), LogisticRegression())
    pipeline.fit(table, np.arange(len(table)) % 2)
    pipeline[-1].coef_, pipeline[-1].intercept_ = np.array([coefficients]), np.array([intercept])
    return voicescreen.Model("synthetic", spec, "0"), pipeline


def screen(model, row, **options):
    return model.screen(dict(zip(model.features, row, strict=True)), **options)


def in_order(model, items, value):
    by_name = {item.feature: getattr(item, value) for item in items}
    return [by_name[name] for name in model.features]


def assert_risk_and_shap_agree(model, pipeline, table, answers):
    scaled = pipeline[:-1].transform(table)
    explainer = shap.LinearExplainer(pipeline[-1], shap.maskers.Independent(scaled, len(table)))
    contributions = [in_order(model, a.shap.contributions, "contribution") for a in answers]
    risks = pipeline.predict_proba(table)[:, 1]
    np.testing.assert_allclose([a.risk for a in answers], risks, rtol=0, atol=1e-9)
    np.testing.assert_allclose(model.to_sklearn().predict_proba(table)[:, 1], risks, 0, 1e-9)
    np.testing.assert_allclose(contributions, explainer.shap_values(scaled), rtol=0, atol=1e-9)
    assert answers[0].shap.base_value == pytest.approx(explainer.expected_value, abs=1e-9)


def assert_lime_agrees(model, pipeline, table, row, samples=LIME_SAMPLES):
    explainer = LimeTabularExplainer(table, feature_selection="none", random_state=1)
    found = explainer.explain_instance(row, pipeline.predict_proba, num_samples=samples)
    exact = screen(model, row).lime
    weights = [weight for _, weight in sorted(found.local_exp[1])]
    assert in_order(model, exact.weights, "weight") == pytest.approx(weights, abs=0.002)
    assert exact.intercept == pytest.approx(found.intercept[1], abs=0.003)
    assert exact.local_prediction == pytest.approx(found.local_pred[0], abs=0.005)
    assert exact.r2 == pytest.approx(found.score, abs=0.005)


@pytest.mark.parametrize("name", ["oxford", "oxford-pitch"])
def test_served_oxford_answers_equal_the_libraries(cohorts, client, name):
    frame = pl.read_csv(cohorts / "oxford/parkinsons.data")
    model = voicescreen.load(name)
    table = frame.select(model.features).to_numpy()
    logistic = LogisticRegression(C=model.spec.provenance.inverse_penalty)
    pipeline = make_pipeline(MinMaxScaler(clip=True), StandardScaler(), logistic)
    takes = frame.select(pl.len().over(pl.col("name").str.head(12)))["len"].to_numpy()
    pipeline.fit(table, frame["status"], logisticregression__sample_weight=195 / 32 / takes)
    # Solvers stop near, not at, the optimum; from there on the comparison is exact.
    assert logistic.coef_[0] == pytest.approx(
        [f.coefficient for f in model.spec.features], abs=2e-3
    )
    logistic.coef_, logistic.intercept_ = (
        model.to_sklearn()[-1].coef_,
        np.array([model.spec.intercept]),
    )

    posted = (client.post(f"/v1/models/{name}/screen", json=row) for row in frame.to_dicts())
    answers = [voicescreen.Screening.model_validate(each.json()) for each in posted]
    assert len(answers) == 195
    assert not any(answer.warnings for answer in answers)
    assert_risk_and_shap_agree(model, pipeline, table, answers)
    assert_lime_agrees(model, pipeline, table, table[32])


def synthetic_cases():
    random = np.random.default_rng(0)
    skewed = random.lognormal(size=(300, 5))
    tied = np.column_stack(
        [
            random.choice([0.0, 1, 2, 5], 300, p=[0.4, 0.3, 0.2, 0.1]),
            np.minimum(random.normal(size=300), -0.9),  # most at the maximum: one bin holds all
            np.repeat([0.0, 4], 150),  # the median falls in a gap: an empty bin
            random.normal(size=300),
        ]
    )
    return {
        "large coefficients": (skewed, [9.0, -14, 6, 3, -0.1], skewed[0]),
        "two features": (skewed[:, :2], [1.5, -0.7], skewed[1, :2]),
        "one feature": (skewed[:, :1], [2.0], skewed[2, :1]),
        "tied values": (tied, [1.0, 0.8, -1.2, 0.5], tied[0]),
        "inside an empty bin": (tied, [1.0, 0.8, -1.2, 0.5], np.array([2, -0.9, 1, 0.0])),
        "beyond the range": (tied, [1.0, 0.8, -1.2, 0.5], np.array([9, 3, 4, -20.0])),
    }


@pytest.mark.parametrize("case", synthetic_cases())
def test_synthetic_models_equal_the_libraries(case):
    table, coefficients, row = synthetic_cases()[case]
    model, pipeline = model_over(table, coefficients)
    assert_risk_and_shap_agree(model, pipeline, table, [screen(model, each) for each in table])
    # A steep model's risk is nearly 0 or 1, so lime's own noise needs more samples to fall.
    samples = LIME_SAMPLES * (3 if case == "large coefficients" else 1)
    assert_lime_agrees(model, pipeline, table, row, samples)


def test_a_bin_of_one_value_is_sampled_at_that_value_by_both_engines():
    random = np.random.default_rng(1)
    floor = np.maximum(random.normal(size=400), 0) - 1e6  # lime alone would sample 0 here
    table = np.column_stack([floor, random.normal(size=400)])
    model, _ = model_over(table, [1.5, 1.0])
    row = table[floor.argmin()]
    exact = in_order(model, screen(model, row).lime.weights, "weight")
    assert exact[0] < -0.2
    assert library_lime(model.spec, row[None], 200_000).weights[0] == pytest.approx(
        exact, abs=0.004
    )


def test_the_library_engine_agrees_with_the_default(model, example):
    exact, library = model.screen(example), model.screen(example, engine="library")
    assert library.risk == exact.risk
    assert in_order(model, library.shap.contributions, "contribution") == pytest.approx(
        in_order(model, exact.shap.contributions, "contribution"), abs=1e-9
    )
    weights = [in_order(model, each.lime.weights, "weight") for each in (exact, library)]
    assert weights[0] != weights[1]
    assert weights[0] == pytest.approx(weights[1], abs=0.015)


@given(seed=st.integers(0, 2**32), rows=st.integers(1, 70))
def test_a_row_is_scored_alike_to_the_last_bit_in_any_company(model, seed, rows):
    frame = oxford_like(rows, seed)
    together = model.screen_table(frame).drop("row")
    assert together.equals(model.screen_table(frame.reverse()).drop("row").reverse())
    last, alone = together.row(-1, named=True), model.screen(frame.row(-1, named=True))
    assert (last["risk"], last["risk_low"], last["risk_high"]) == (alone.risk, *alone.risk_interval)
    assert all(last[f"lime:{each.feature}"] == each.weight for each in alone.lime.weights)
    assert last["lime_r2"] == alone.lime.r2


@given(seed=st.integers(0, 2**32), prevalence=st.floats(1e-6, 1 - 1e-6))
def test_every_answer_is_consistent_with_itself(model, seed, prevalence):
    answer = model.screen(oxford_like(1, seed).row(0, named=True), prevalence=prevalence)
    parts = [each.contribution for each in answer.shap.contributions]
    weights = [each.weight for each in answer.lime.weights]
    assert expit(answer.shap.base_value + sum(parts)) == pytest.approx(answer.risk, abs=1e-12)
    assert sum(answer.shap.families.values()) == pytest.approx(sum(parts), abs=1e-12)
    assert answer.lime.intercept + sum(weights) == pytest.approx(answer.lime.local_prediction)
    for effects in (parts, weights):
        assert len(effects) == 16
        assert effects == sorted(effects, key=abs, reverse=True)
    assert answer.risk_interval[0] <= answer.risk <= answer.risk_interval[1]
    assert (answer.call == "refer") == (answer.risk >= answer.threshold)
    assert answer.summary.lower().startswith(answer.call)
    assert answer.population.ppv > prevalence


def test_population_figures_follow_bayes(model, example):
    at_home = model.screen(example, prevalence=model.spec.evidence.prevalence)
    assert at_home.population.risk == pytest.approx(at_home.risk)
    answer = model.screen(example)
    found, false_alarms = 0.01 * answer.model.sensitivity, 0.99 * (1 - answer.model.specificity)
    assert answer.population.ppv == pytest.approx(found / (found + false_alarms))
    assert answer.population.npv == pytest.approx(
        (0.99 - false_alarms) / (1 - found - false_alarms)
    )
