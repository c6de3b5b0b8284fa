import numpy as np
import polars as pl
import pytest

from tests.audit.synthetic import FEATURES, cohort, run_quickly
from voicescreen_training.audit.run import audit_cohort
from voicescreen_training.cohort import Columns, read_cohort


def audit(table, folder, *, time=None, jobs=1):
    table.write_csv(folder / "cohort.csv")
    read = read_cohort(folder / "cohort.csv", Columns("who", "label", time=time))
    return audit_cohort(read, quick=True, jobs=jobs)


def fits(result, name):
    return next(each.designs for each in result.regression.models if each.model == name)


def test_a_planted_identity_leak_is_found(tmp_path):
    verdict = audit(cohort(fingerprint=3, numeric=True, rows=12), tmp_path).verdict
    assert (verdict.leak, verdict.through) == ("found", ["features"])


@pytest.mark.parametrize("signal", [0, 1])
def test_no_leak_is_reported_where_rows_are_independent(signal, tmp_path):
    table = cohort(fingerprint=0, numeric=True, rows=12, signal=signal)
    assert audit(table, tmp_path).verdict.leak == "none"


def test_covariates_that_name_the_subject_are_exposed(tmp_path):
    code = pl.col("who").str.extract(r"(\d+)").cast(int)
    table = cohort(fingerprint=0, numeric=True, rows=12).with_columns(
        age=50 + code // 2, sex=(code % 2).replace_strict({0: "f", 1: "m"})
    )
    run = run_quickly(table, tmp_path, "--time", "visit")
    assert run.results["verdict"]["through"] == ["covariates"]
    assert run.results["structure"]["covariate_combinations"] == 32
    lookup = run.results["regression"]["models"][-1]["designs"]
    assert lookup["random_rows"]["r2"] > 0.6 > 0.2 > lookup["unseen_subjects"]["r2"]
    assert "Known subjects, later" in run.text("audit.html")


def test_baselines_appear_only_where_they_are_honest_and_see_only_the_past(tmp_path):
    table = cohort(fingerprint=1, numeric=True, rows=10).sample(fraction=1, shuffle=True, seed=0)
    result = audit(table, tmp_path, time="visit")
    own_mean, last_score = fits(result, "Subject's own mean"), fits(result, "Subject's last score")
    assert list(own_mean) == ["random_rows", "later_rows"]
    assert list(last_score) == ["later_rows"]
    # The label rises by 0.1 a visit; visits 0 to 6 train, and 7 to 9 are predicted.
    assert last_score["later_rows"].mae == pytest.approx(0.2)
    assert own_mean["later_rows"].mae == pytest.approx(0.5)


def test_rows_of_one_visit_are_never_divided(tmp_path):
    table = cohort(fingerprint=1, numeric=True).with_columns(pl.col("visit") // 3)
    table = table.with_columns(label=pl.col("label").first().over("who") + pl.col("visit"))
    last_score = fits(audit(table, tmp_path, time="visit"), "Subject's last score")
    assert last_score["later_rows"].mae == pytest.approx(1)


def test_variance_and_correlations_are_told_apart_between_and_within_subjects(tmp_path):
    table = cohort(fingerprint=0, numeric=True, signal=0)
    own_mean = pl.col("label").mean().over("who")
    table = table.with_columns(
        ma=pl.col("ma") + own_mean, mb=pl.col("label") - own_mean + 1e-3 * pl.col("mb")
    )
    structure = audit(table, tmp_path).structure
    assert structure.variance.within == pytest.approx(np.var(0.1 * np.arange(6)))
    assert structure.variance.between == pytest.approx(table.select(own_mean.var(0)).item())
    found = {each.feature: each for each in structure.associations}
    assert found["ma"].spearman_between > 0.8 > 0.2 > abs(found["ma"].spearman_within)
    assert found["mb"].spearman_within > 0.9 > 0.5 > abs(found["mb"].spearman_between)


def test_duplicates_are_counted(tmp_path):
    table = cohort(fingerprint=1, numeric=True)
    misfiled = table[2:5].with_columns(who=pl.lit("person-9x"))
    relabelled = table[5:6].with_columns(label=pl.col("label") + 1)
    again = table[:2].with_columns(visit=pl.col("visit") + 100)
    found = audit(pl.concat([table, again, misfiled, relabelled]), tmp_path).structure.duplicates
    assert (found.rows, found.across_subjects, found.with_another_label) == (6, 3, 1)


@pytest.mark.parametrize(("options", "kept"), [((), False), (("--feature", "SubScore"), True)])
def test_a_near_copy_of_the_label_is_named_and_left_out_unless_asked_for(options, kept, tmp_path):
    table = cohort(fingerprint=1, numeric=True).with_columns(
        subscore=pl.col("label") + pl.col("mb") / 10
    )
    run = run_quickly(table, tmp_path, *options)
    assert ("subscore" in run.results["table"]["features"]) == kept
    assert "subscore is nearly a copy" in " ".join(run.output.split())


def test_the_number_of_workers_changes_nothing(tmp_path):
    table = cohort(fingerprint=1, numeric=True)
    assert audit(table, tmp_path, jobs=2) == audit(table, tmp_path, jobs=1)


def test_a_table_with_one_repeated_subject_still_gets_a_report(tmp_path):
    table = cohort(fingerprint=1, numeric=True, subjects=6, rows=2, signal=50)
    table = table[[0, *range(1, 12, 2)]]
    run = run_quickly(table.drop("visit", *FEATURES[1:]), tmp_path, "--allow", "ma")
    assert run.results["structure"]["rows_per_subject"]["subjects_by_rows"] == {"1": 5, "2": 1}
    assert run.results["table"]["give_aways"][0]["kept"]
    assert "name the subject" not in run.output


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (cohort(fingerprint=1, numeric=True, subjects=4), "at least 5 subjects"),
        (cohort(fingerprint=1, numeric=True).with_columns(visit=1), "rows at different times"),
    ],
)
def test_a_table_that_cannot_be_audited_is_refused_with_the_reason(table, message, tmp_path):
    run = run_quickly(table, tmp_path, "--time", "visit")
    assert run.exit_code == 1
    assert message in run.output
