"""`validate`: its figures, its verdicts, and what it writes."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import brier_score_loss, recall_score, roc_auc_score

import voicescreen
from tests.drawing import drawing
from tests.servers import run, run_train
from tests.synthetic import cohort, oxford_like
from tests.training.simulated import simulated
from tests.training.sites import (
    adapted,
    as_frame,
    drifted,
    fitted,
    of_speakers,
    site,
    toward_disease,
    verdicts_for,
)
from voicescreen import InputError
from voicescreen_training.cohort import Columns, read_cohort
from voicescreen_training.reports.validation import validation_files
from voicescreen_training.statistics.intervals import share_interval
from voicescreen_training.validation.results import Minimums
from voicescreen_training.validation.run import validate_model

FORMAT_1 = Path(__file__).parents[1] / "scoring/format-1/oxford"


@pytest.fixture(scope="module")
def parent():
    return fitted(simulated(150, 150))


@pytest.fixture(scope="module")
def validated():
    """Gives the result. Drawing is slow, so the files are made once for each kind of result."""
    drawn = set()

    def validated(model, people):
        made = validate_model(model, people)
        verdict, counts = made.result.verdict, np.bincount(people.speaker_labels.astype(int))
        if (kind := (model.name, verdict.outcome, *counts.clip(max=10))) not in drawn:
            drawn.add(kind)
            assert verdict.headline in validation_files(made, 0.01)["validation.html"].decode()
        return made.result

    return validated


@pytest.fixture(scope="module")
def sakar(cohorts, tmp_path_factory):
    """A folder with `m`, fitted on half of the speakers, and the others in `away.csv`."""
    folder = tmp_path_factory.mktemp("sakar")
    whole = pl.read_csv(
        cohorts / "sakar2018/pd_speech_features.csv", skip_rows=1, infer_schema=False
    )
    home, away = whole.with_columns(half=pl.col("id").cast(int) % 2).partition_by(
        "half", include_key=False
    )
    home.write_csv(folder / "home.csv")
    away.write_csv(folder / "away.csv")
    fit = "fit home.csv --speaker id --label class --repeats 1 --jobs 1 --out m"
    assert run_train(*fit.split(), cwd=folder).returncode == 0
    return folder


def test_a_wide_model_sees_no_drift_in_new_speakers_of_its_own_cohort(sakar):
    model, away = voicescreen.load(sakar / "m"), pl.read_csv(sakar / "away.csv", infer_schema=False)
    new = away.head(150).select(model.features).cast(float).to_numpy()
    assert len(drifted(model, new, 0.75)) < len(model.features) / 100
    assert len(drifted(model, new - new.std(axis=0), 0.75)) > len(model.features) / 4


def test_the_figures_equal_a_count_on_the_output_of_screen(sakar):
    for command in (
        "voicescreen-train validate m away.csv --speaker id --label class --out v",
        "voicescreen screen away.csv --model m --speaker id --explain none -o out.csv",
    ):
        assert run(*command.split(), cwd=sakar).returncode == 0
    found = json.loads((sakar / "v/validation.json").read_text())
    labels = dict(pl.read_csv(sakar / "away.csv", columns=["id", "class"]).rows())
    for level, file in (("speaker", "out.speakers.csv"), ("recording", "out.csv")):
        screened = pl.read_csv(sakar / file)
        truth, calls = [labels[each] for each in screened["speaker"]], screened["call"] == "refer"
        counted = {
            "sensitivity": recall_score(truth, calls.cast(int)),
            "specificity": recall_score(truth, calls.cast(int), pos_label=0),
            "auc": roc_auc_score(truth, screened["risk"]),
            "brier": brier_score_loss(truth, screened["risk"]),
        }
        assert {k: found[level][k]["value"] for k in counted} == pytest.approx(counted, abs=1e-6)
    predictions = pl.read_csv(sakar / "v/predictions.csv")
    assert predictions["row", "speaker", "risk"].equals(screened["row", "speaker", "risk"])
    assert not found["cohort"]["made_the_model"]
    assert sum(each["has_shifted"] + each["has_reversed"] for each in found["shifts"]) <= 2


@pytest.mark.parametrize(
    ("patients", "healthy", "shift", "strength", "outcome"),
    [
        (150, 150, 0, 1, "holds"),
        (150, 150, 1, 1, "needs_adapting"),
        (150, 150, -1, 1, "needs_adapting"),
        (150, 150, 0, 0, "does_not_work"),
        (5, 5, 0, 1, "too_small"),
        (150, 6, 0, 1, "too_small"),
        (1, 1, 0, 1, "too_small"),
        (0, 1, 0, 1, "too_small"),
        (0, 60, 0, 1, "too_small"),
        (0, 60, 1, 1, "needs_adapting"),
        (0, 60, -1, 1, "needs_adapting"),
        (60, 0, -1, 1, "needs_adapting"),
    ],
)
def test_the_verdict_follows_the_truth(
    validated, parent, patients, healthy, shift, strength, outcome
):
    result = validated(
        parent, site(patients, healthy, shift * toward_disease(parent), strength=strength)
    )
    assert result.verdict.outcome == outcome
    assert (result.speaker.sensitivity is None, result.speaker.specificity is None) == (
        not patients,
        not healthy,
    )
    assert (result.recording.auc is None) == (not patients or not healthy)


@pytest.mark.parametrize("size", [(24, 8), (22, 21)])
def test_a_small_parents_luck_does_not_decide_the_verdict(size):
    found = [verdicts_for(size, draw) for draw in range(12)]
    same = [each.get("The same, and the minimums are met") for each in found]
    assert len([*filter(None, same)]) >= 5
    assert same.count("needs_adapting") + same.count("does_not_work") <= 1
    assert "holds" not in [each.get("True sensitivity 0.79") for each in found]


def test_the_minimums_decide_and_are_reported(parent):
    people = site(150, 150)
    for least, outcome in ((0.4, "holds"), (0.57, "too_small"), (0.72, "needs_adapting")):
        result = validate_model(parent, people, Minimums(specificity=least)).result
        assert (result.verdict.outcome, result.minimums.specificity) == (outcome, least)
        assert f"{least:.0%}." in " ".join(result.verdict.findings)


def test_as_many_speakers_as_are_asked_for_settle_the_verdict_four_times_in_five(parent):
    pilot = site(25, 25)
    result = validate_model(parent, pilot).result
    needed, random = result.verdict.speakers_needed, np.random.default_rng(0)
    assert f"{needed.patients} patients and {needed.healthy} healthy" in result.verdict.advice
    shown = np.ones(400, bool)
    for (figure, least), count in zip(result.minimums, dict(needed).values(), strict=True):
        true = min(getattr(e, figure).value for e in (result.speaker, result.recording))
        hits = random.binomial(count, true, len(shown))
        shown &= [share_interval(each / count, count).low >= least for each in hits]
    assert 0.76 <= shown.mean() <= 0.92


def test_a_result_that_the_equipment_may_explain_does_not_hold(validated, parent):
    people = site(150, 150)
    later_takes = np.arange(900) % 3 > 0
    codec = np.where((people.target == 1) & later_takes, "aac", "flac")
    verdict = validated(parent, replace(people, covariates={"codec": codec})).verdict
    assert (verdict.outcome, "the disease from codec" in verdict.headline) == ("confounded", True)


def test_patients_are_not_taken_for_healthy(parent, tmp_path):
    as_frame(site(1, 1)).with_columns(ill=1).write_csv(tmp_path / "site.csv")
    with pytest.raises(InputError, match="--positive is 'PD'"):
        read_cohort(tmp_path / "site.csv", Columns("who", "ill", "PD"), model=parent)


def test_only_the_shifted_measure_is_named_whatever_the_share_of_patients(parent):
    offsets = np.eye(8)[2] * parent.spec.features[2].std
    for patients, healthy in ((20, 200), (200, 20), (0, 100)):
        shifts = validate_model(parent, site(patients, healthy, offsets)).result.shifts
        assert [each.measure for each in shifts if each.has_shifted] == ["m2"]
        assert shifts[0].shift.low < 1 < shifts[0].shift.high


@pytest.mark.parametrize("change", [{"strength": 0.2}, {"strength": -1}])
def test_where_the_shift_is_no_offset_adapting_is_said_not_to_have_worked(
    validated, parent, change
):
    model = adapted(parent, site(0, 20, 1, **change))
    verdict = validated(model, site(80, 80, 1, seed=2, **change)).verdict
    assert verdict.outcome == "does_not_work"
    assert verdict.headline.startswith("Adapting did not work")


@pytest.mark.parametrize("scale", [1, 0.2])
def test_a_model_of_volunteers_never_holds_until_it_has_met_patients(validated, parent, scale):
    model = adapted(parent, site(0, 40, 1, scale=scale))
    result = validated(model, site(80, 80, 1, seed=2, scale=scale))
    assert (result.verdict.outcome, result.model.speaker.sensitivity) == ("needs_adapting", None)
    assert "before it clears anyone" in result.verdict.headline


def test_recordings_that_made_the_model_prove_nothing_in_any_form(parent):
    home, volunteers = replace(site(150, 150, seed=0), sha256="saved again"), site(0, 20, 1)
    child = adapted(parent, volunteers)
    to_ten_digits = np.vectorize(lambda value: float(f"{value:.10g}"))
    for model, people in (
        (parent, home),
        (parent, replace(home, values=to_ten_digits(home.values))),
        (parent, of_speakers(home, np.arange(0, 300, 2))),
        (parent, replace(home, values=home.values.round(2))),
        (child, home),
        (child, replace(volunteers, sha256="saved again")),
    ):
        assert validate_model(model, people).result.verdict.outcome == "proves_nothing"
        with pytest.raises(InputError, match="made from these recordings"):
            adapted(model, people)


def test_a_file_in_format_1_is_validated_and_adapted_with_patients(validated, tmp_path):
    old, table = voicescreen.load(FORMAT_1), tmp_path / "site.csv"
    oxford_like(60, per_speaker=1).with_columns(ill=pl.col("PPE").rank() > 30).write_csv(table)
    people = read_cohort(table, Columns("speaker", "ill"), model=old)
    assert validated(old, people).shifts[0].shift
    assert adapted(old, people).spec.adaptation.parent_version == old.version
    healthy = of_speakers(people, np.flatnonzero(people.speaker_labels == 0))
    assert validate_model(old, healthy).result.shifts[0].shift is None
    with pytest.raises(InputError, match="Fit it again"):
        adapted(old, healthy)


def test_only_the_predictions_name_speakers_and_users_text_stays_text(clinic_folder, tmp_path):
    cohort(seed=5).with_columns(**{"<i>site</i>": pl.col("who").str.tail(1) < "5"}).write_csv(
        tmp_path / "<b>.csv"
    )
    options = "--speaker who --label ill --out v".split()
    with drawing():
        ran = run_train("validate", clinic_folder, "<b>.csv", *options, cwd=tmp_path)
    assert ran.returncode == 0
    files = [path for path in (tmp_path / "v").rglob("*") if path.is_file()]
    assert [path.name for path in files if b"person0" in path.read_bytes()] == ["predictions.csv"]
    page = (tmp_path / "v/validation.html").read_text()
    assert ("&lt;i&gt;site" in page, "<i>" in page, "<b>" in page) == (True, False, False)
