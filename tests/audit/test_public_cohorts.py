"""The two published studies, in quick mode. docs/references.md has the full runs."""

import pytest

from tests.audit.synthetic import run_command

QUICK = ["--quick", "--repeats", "1", "--jobs", "1"]


def test_oxford_leaks_and_has_the_published_effect_sizes(cohorts, tmp_path):
    table = cohorts / "oxford/parkinsons.data"
    results = run_command(table, tmp_path, "--speaker", "name", "--label", "status", *QUICK).results
    assert results["verdict"]["leak"] == "found"
    found = {each["feature"]: each for each in results["structure"]["associations"]}
    published = {
        "spread1": (2.033, 0.927),
        "PPE": (1.910, 0.922),
        "spread2": (1.459, 0.859),
        "MDVP:Shimmer": (1.235, 0.828),
        "MDVP:APQ": (1.220, 0.875),
    }
    for name, figures in published.items():
        assert (found[name]["cohens_d"], found[name]["auc"]) == pytest.approx(figures, abs=0.01)


def test_telemonitoring_models_learn_who_and_not_how_ill(cohorts, tmp_path):
    table = cohorts / "telemonitoring/parkinsons_updrs.data"
    roles = ["--speaker", "subject#", "--label", "total_UPDRS", "--time", "test_time"]
    few = ["--feature", "HNR", "--feature", "DFA"]
    results = run_command(table, tmp_path, *roles, *few, *QUICK).results
    assert results["structure"]["variance"]["between_share"] == pytest.approx(0.93, abs=0.005)
    assert "covariates" in results["verdict"]["through"]
    models = {each["model"]: each["designs"] for each in results["regression"]["models"]}
    published = {
        ("Subject's own mean", "random_rows"): 0.932,
        ("Subject's own mean", "later_rows"): 0.825,
        ("Subject's last score", "later_rows"): 0.946,
        ("Forest, covariates", "random_rows"): 0.844,
        ("Forest, covariates", "later_rows"): 0.705,
    }
    for (model, design), r2 in published.items():
        assert models[model][design]["r2"] == pytest.approx(r2, abs=0.02)
    assert models["Forest, covariates"]["unseen_subjects"]["r2"] < 0
