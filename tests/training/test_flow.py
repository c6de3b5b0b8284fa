"""Nobody vanishes between a clinic's table and its report."""

import shutil
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import voicescreen
from tests.servers import run_train
from tests.synthetic import cohort
from tests.training.sites import fitted, site
from voicescreen_training.cohort import Columns, read_cohort
from voicescreen_training.cohort.familiar import was_made_from

PERSON = pl.int_range(pl.len()) // 3
IS_REFUSED = PERSON.is_in([0, 1, 30]) | (pl.int_range(pl.len()) == 6)
TABLE = cohort(30, 20, seed=3).with_columns(
    pl.when(~IS_REFUSED).then(pl.col("alpha", "beta", "gamma", "delta")),
    refusal=pl.when(IS_REFUSED).then(pl.lit("too_noisy")),
    ill=pl.when(PERSON < 20)
    .then(pl.lit("PD"))
    .when(PERSON < 30)
    .then(pl.lit("ET"))
    .otherwise(pl.lit("HC")),
    Età=pl.format("{} anni", 40 + PERSON),
)
ROLES = "--speaker who --label ill --positive PD --negative HC".split()


@pytest.mark.parametrize("command", ["fit", "adapt", "validate"])
def test_each_command_gives_the_flow_the_other_groups_and_what_it_does_not_know(
    clinic_folder, tmp_path, command
):
    TABLE.write_csv(tmp_path / "t.csv")
    before = ["--repeats", 1, "--jobs", 1] if command == "fit" else [clinic_folder]
    result = run_train(command, *before, "t.csv", *ROLES, "--out", "o", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    refused, other = "its audio was refused (too_noisy)", "it is of another group"
    assert pl.read_csv(tmp_path / "o/paper/flow.csv").rows() == [
        ("In the table", "patients", 60, 20),
        ("In the table", "et", 30, 10),
        ("In the table", "healthy", 60, 20),
        (f"Left out, because {refused}", "patients", 7, 2),
        (f"Left out, because {other}", "et", 30, 10),
        (f"Left out, because {refused}", "healthy", 3, 1),
        ("Analysed", "patients", 53, 18),
        ("Analysed", "healthy", 57, 19),
    ]
    model = voicescreen.load(clinic_folder if command == "validate" else tmp_path / "o")
    people = model.screen_table(TABLE.filter(ill="ET"), level="speakers", speaker="who")
    share = (people["risk"] >= model.spec.threshold).mean()
    [(group, count, referred, *_)] = pl.read_csv(tmp_path / "o/paper/other-groups.csv").rows()
    assert (group, count, referred) == ("et", 10, pytest.approx(share))
    report = tmp_path / "o" / ("validation.html" if command == "validate" else "card.md")
    for text in (result.stdout, report.read_text("utf-8")):
        for fact in ("too_noisy", f"{share:.0%} reach the threshold", "--covariate", "Età"):
            assert fact in text
        assert ("Only you can know" in text) == (command != "fit")


def test_another_group_is_never_trained_on(tmp_path):
    cohorts = []
    for frame in (TABLE, TABLE.filter(pl.col("ill") != "ET")):
        frame.write_csv(tmp_path / "t.csv")
        cohorts.append(read_cohort(tmp_path / "t.csv", Columns("who", "ill", "PD", "HC")))
    for part in ("values", "target", "speakers"):
        np.testing.assert_array_equal(*(getattr(each, part) for each in cohorts))


def test_validate_does_not_write_into_a_models_folder(clinic_folder, tmp_path):
    folder = shutil.copytree(clinic_folder, tmp_path / "m")
    TABLE.write_csv(tmp_path / "t.csv")
    result = run_train("validate", "m", "t.csv", *ROLES, "--out", "m", cwd=tmp_path)
    assert (result.returncode, "holds a model" in result.stderr) == (1, True)
    own = "predictions.csv"
    assert (folder / own).read_bytes() == (clinic_folder / own).read_bytes()


def test_a_measure_that_takes_few_values_proves_no_overlap():
    def people(seed):
        made = site(30, 30, seed=seed)
        values = made.values[:, :3].copy()
        values[:, 0] = np.log2(np.round(values[:, 0] - values[:, 0].mean()).clip(-1, 1) / 10 + 0.41)
        return replace(made, features=made.features[:3], values=values)

    model = fitted(people(0))
    assert not any(was_made_from(model.spec, people(seed)) for seed in range(1, 20))
    assert was_made_from(model.spec, people(0))
