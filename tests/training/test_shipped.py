"""The committed models are what the documented command makes of the public cohorts."""

import functools
import json
from pathlib import Path

import polars as pl
import pytest

import voicescreen
from models import rebuild
from tests.nested import leaves
from tests.servers import run, run_train
from voicescreen.audio import TASKS

MODELS = Path(__file__).parents[2] / "models"


def content(folder):
    stored = json.loads((folder / "model.json").read_text())
    # These follow the installed libraries, and the last bits of audio measures.
    del stored["version"], stored["provenance"]["libraries"], stored["provenance"]["data_sha256"]
    return leaves(stored)


def _run_here(package, *arguments):
    command = "voicescreen" + "-train" * package.endswith("training")
    return run(command, *arguments, "--jobs", 1).returncode


@pytest.fixture(scope="module")
def rebuilt(cohorts, tmp_path_factory):
    """Gives a folder with that model and, under `tables`, the measures of its recordings."""
    root = tmp_path_factory.mktemp("rebuilt")

    @functools.cache
    def rebuilt(name):
        rebuild.rebuild(name, root, root / "tables", _run_here)
        return root

    return rebuilt


@pytest.mark.parametrize("name", ["oxford", "oxford-pitch", "reading", "reading-en", "vowel"])
def test_a_shipped_model_matches_a_refit(rebuilt, name):
    assert content(rebuilt(name) / name) == {
        path: pytest.approx(value, rel=1e-3, abs=1e-4) if isinstance(value, float) else value
        for path, value in content(MODELS / name).items()
    }
    cards = [(root / name / "card.md").read_text("utf-8") for root in (rebuilt(name), MODELS)]
    assert f"Version `{voicescreen.load(name).version}`" in cards[1]
    refitted, shipped = (each.partition("`.")[2].partition("## Provenance")[0] for each in cards)
    assert refitted == shipped


def test_a_model_of_the_equipment_is_flagged_and_fails_at_another_clinic(rebuilt, tmp_path):
    measured = pl.read_csv(rebuilt("vowel") / "tables/vowel/measures.csv", infer_schema=False)
    for name in ("italian", "uams"):
        measured.filter(site=name).write_csv(tmp_path / f"{name}.csv")
    roles = ["--speaker", "speaker", "--label", "status"]
    everything = [f"--feature={each.name}" for each in TASKS["vowel"].measures]
    options = [*roles, *everything, "--repeats", 2, "--jobs", 1, "--out", "m"]
    fit = run_train("fit", "italian.csv", *options, cwd=tmp_path)
    for text in (fit.stdout, (tmp_path / "m/card.md").read_text()):
        assert "The equipment predicts the label: sample_rate_hz" in text
    result = run_train("validate", "m", "uams.csv", *roles, "--out", "v", cwd=tmp_path)
    assert result.stdout.startswith("The model does not work here.")
    assert "age alone" in result.stdout


def test_oxford_meets_its_target_and_is_calibrated(rebuilt):
    model = voicescreen.load(rebuilt("oxford") / "oxford")
    evidence = model.spec.evidence
    assert (len(model.features), evidence.folds * evidence.repeats) == (16, 40)
    assert evidence.recording.sensitivity.value >= 0.90
    assert evidence.recording.specificity.value >= 0.47
    assert 0.7 <= evidence.recording.calibration_slope.value <= 1.45
    assert 0.92 <= evidence.retake_coverage.value <= 0.98
    assert evidence.recording.brier.value <= 0.15
    assert evidence.recording.mean_risk.value == pytest.approx(evidence.prevalence, abs=0.02)
    assert evidence.speaker.auc.value >= 0.82
    pitch = voicescreen.load(rebuilt("oxford-pitch") / "oxford-pitch")
    assert pitch.features == ["spread1", "PPE"]
    assert pitch.spec.evidence.recording.specificity.value >= 0.5


def test_reading_has_earned_its_calls(rebuilt):
    evidence = voicescreen.load(rebuilt("reading") / "reading").spec.evidence
    [age] = [each for each in evidence.covariates if each.name == "age"]
    assert (evidence.speaker.auc.value >= 0.88, age.adjusted.auc.value >= 0.85) == (True, True)
    for level in (evidence.recording, evidence.speaker):
        assert level.sensitivity.value >= 0.90
        assert level.specificity.value >= 0.65


@pytest.mark.parametrize(("task", "least"), [("vowel", 0.93), ("reading", 0.96)])
def test_real_recordings_pass_as_their_own_task(rebuilt, task, least):
    refusals = pl.read_csv(rebuilt(task) / f"tables/{task}/measures.csv")["refusal"]
    assert refusals.null_count() >= least * len(refusals) > 100


def test_ordinary_readers_are_scored_and_a_tenth_of_the_native_ones_referred(rebuilt):
    root = rebuilt("reading-en")
    assert (
        pl.read_csv(root / "tables/reading-en/measures.csv")["refusal"].null_count() >= 0.96 * 210
    )
    spec = voicescreen.load(root / "reading-en").spec
    assert 0.05 <= 1 - spec.adaptation.specificity.value <= 0.15
    card = (root / "reading-en/card.md").read_text("utf-8")
    for fact in ("age over 50", "Weinberger", "CC BY-NC-SA", "another text", "health is unknown"):
        assert fact in card
