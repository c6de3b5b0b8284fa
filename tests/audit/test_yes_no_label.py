import re

import numpy as np
import polars as pl
import pytest

from tests.audit.synthetic import FEATURES, cohort, run_quickly
from tests.drawing import drawing

MARKUP = r"<script>alert(1)</script> $\notmath{$ 声"


@pytest.fixture(scope="module")
def leaky_table():
    return (
        cohort(fingerprint=3)
        .with_columns(diagnosed=pl.col("label") * 2.5 + pl.col("mb") / 100)
        .rename({"mc": MARKUP})
    )


@pytest.fixture(scope="module")
def leaky(leaky_table, tmp_path_factory):
    with drawing():
        return run_quickly(leaky_table, tmp_path_factory.mktemp("leaky"))


def test_a_planted_identity_leak_is_found(leaky):
    assert leaky.results["verdict"]["leak"] == "found"
    assert leaky.results["classification"]["auc_optimism"]["low"] > 0.05
    assert leaky.results["structure"]["identification"]["accuracy"] > 0.6
    assert leaky.output.startswith("Identity leaks")


def test_no_leak_is_reported_where_rows_are_independent(tmp_path):
    results = run_quickly(cohort(fingerprint=0, signal=1.5), tmp_path).results
    assert results["verdict"]["leak"] == "none"
    assert results["structure"]["identification"]["accuracy"] < 0.15
    assert max(each["speaker_wise"]["auc"] for each in results["classification"]["models"]) > 0.75


def test_twelve_models_are_compared_and_the_baseline_cannot_leak(leaky):
    comparison = leaky.results["classification"]
    baseline, *others = comparison["models"]
    assert len(others) == 11
    assert baseline["record_wise"]["auc"] == baseline["speaker_wise"]["auc"] == 0.5
    for metric, mean in comparison["mean_optimism"].items():
        gaps = [each["record_wise"][metric] - each["speaker_wise"][metric] for each in others]
        assert mean == pytest.approx(np.mean(gaps))


def test_a_column_that_gives_the_label_away_is_left_out_and_named(leaky):
    table = leaky.results["table"]
    assert [(each["column"], each["kept"]) for each in table["give_aways"]] == [
        ("diagnosed", False)
    ]
    assert "diagnosed" not in table["features"]
    assert "diagnosed is nearly a copy of the label" in leaky.text("audit.html")


def test_the_page_stands_alone_and_escapes_column_names(leaky):
    page = leaky.text("audit.html")
    addresses = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert sum(address.startswith("data:image/png") for address in addresses) == 4
    assert all(address.startswith("data:") for address in addresses)
    assert "<script" not in page
    assert "&lt;script&gt;" in page


def test_the_report_holds_no_speaker_and_no_row(leaky, leaky_table):
    report = leaky.text("audit.json") + leaky.text("audit.html")
    assert "person-" not in report
    assert not any(repr(value)[:10] in report for value in leaky_table["ma"])


def test_a_label_that_varies_within_every_speaker_is_audited(tmp_path):
    on_medication = pl.col("visit") % 2
    table = cohort(fingerprint=1, signal=0, subjects=12).with_columns(
        label=on_medication, ma=pl.col("ma") + 2 * on_medication
    )
    results = run_quickly(table, tmp_path).results
    structure = results["structure"]
    assert structure["variance"]["subjects_whose_label_varies"] == 12
    assert structure["variance"]["between_share"] == pytest.approx(0)
    assert structure["associations"][0]["feature"] == "ma"
    assert structure["associations"][0]["spearman_within"] > 0.5
    assert results["verdict"]["leak"] == "none"


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (cohort(fingerprint=1, rows=1), "Every subject has one row"),
        (cohort(fingerprint=1, subjects=7), "at least 4 speakers with each label"),
        (cohort(fingerprint=1, subjects=8, rows=2)[[0, *range(1, 16, 2)]], "too small"),
        (cohort(fingerprint=1).with_columns(label=1), "Every row has label"),
        (cohort(fingerprint=0, signal=50).drop(FEATURES[1:]), "keep them with --allow"),
        (
            cohort(fingerprint=1).select("who", "label", ma=(pl.col("who") == "person-0x") * 0.5),
            "nothing to learn from",
        ),
    ],
)
def test_a_table_that_cannot_be_audited_is_refused_with_the_reason(table, message, tmp_path):
    run = run_quickly(table, tmp_path)
    assert run.exit_code == 1
    assert message in run.output
    assert not (run.folder / "audit.json").exists()


def test_time_is_refused_and_not_ignored(tmp_path):
    run = run_quickly(cohort(fingerprint=1), tmp_path, "--time", "visit")
    assert (run.exit_code, "--exclude" in run.output) == (1, True)


def test_a_quick_audit_of_a_wide_table_names_the_models_that_it_leaves_out(tmp_path):
    table = cohort(fingerprint=1, subjects=16, rows=3)
    noise = np.random.default_rng(0).normal(size=(100, len(table)))
    wide = table.with_columns(pl.Series(f"x{n}", each) for n, each in enumerate(noise))
    results = run_quickly(wide, tmp_path).results
    left_out = ["Gradient boosting", "Histogram boosting", "MLP"]
    assert results["classification"]["left_out"] == left_out
    assert len(results["classification"]["models"]) == 9
    assert ", ".join(left_out) in " ".join(results["verdict"]["findings"])
