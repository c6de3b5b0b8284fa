"""What `fit` writes for a paper agrees with its card, and the predictions go no further."""

import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder
from scipy.special import expit, logit

import voicescreen
from tests.servers import run_train

ROOT = Path(__file__).parents[2]


def test_the_predictions_give_the_cards_figures_and_the_tables(clinic_folder):
    evidence = voicescreen.load(clinic_folder).spec.evidence
    predictions = pl.read_csv(clinic_folder / "predictions.csv")
    table = pl.read_csv(clinic_folder.parent / "cohort.csv")
    assert predictions["speaker", "label"].rows() == table["who", "ill"].rows()
    assert predictions.group_by("speaker").agg(pl.col("fold").n_unique())["fold"].max() == 1
    patients, healthy = (predictions.filter(label=label) for label in (1, 0))
    assert patients["referred"].mean() == pytest.approx(
        evidence.recording.sensitivity.value, abs=1e-6
    )

    points = pl.read_csv(clinic_folder / "paper/operating-points.csv").filter(level="speaker")
    assert points.filter(rule="model")["specificity"].item() == evidence.speaker.specificity.value
    cleared = points.filter(threshold=0.3)["specificity"].item()
    assert cleared == pytest.approx((healthy["speaker_risk"] < 0.3).mean(), abs=1e-6)

    curves = pl.read_csv(clinic_folder / "paper/decision-curve.csv")
    for point in curves.gather_every(7).iter_rows(named=True):
        prevalence, concern = point["prevalence"], point["threshold_probability"]
        cut = expit(logit(concern) - logit(prevalence) + logit(20 / 36))
        found, needless = ((each["speaker_risk"] >= cut).mean() for each in (patients, healthy))
        benefit = found * prevalence - needless * (1 - prevalence) * concern / (1 - concern)
        assert point["refer_by_risk"] == pytest.approx(benefit)

    people = pl.read_csv(clinic_folder / "paper/cohort.csv").rows()
    assert people[:2] == [("Speakers", "20", "16", "36"), ("Recordings", "60", "48", "108")]
    assert b"<image" not in (clinic_folder / "paper/performance.svg").read_bytes()
    assert (clinic_folder / "paper/decision-curve.pdf").read_bytes().startswith(b"%PDF")


def test_the_coefficients_are_the_whole_model(clinic_folder):
    model, table = (
        voicescreen.load(clinic_folder),
        pl.read_csv(clinic_folder / "paper/coefficients.csv"),
    )
    terms = {each.name: each.to_numpy() for each in table[1:]}
    values = np.array([7.0, 10.0, 11.0, 30.0])
    scaled = (values.clip(terms["clipped_below"], terms["clipped_above"]) - terms["mean"]) / terms[
        "sd"
    ]
    risk = expit(table["coefficient"][0] + scaled @ terms["coefficient"])
    assert model.screen(dict(zip(terms["term"], values, strict=True))).risk == pytest.approx(risk)
    card = (clinic_folder / "card.md").read_text()
    assert (model.version in card, "TRIPOD+AI" in card) == (True, True)


def test_predictions_are_never_packaged(clinic_folder, tmp_path):
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(clinic_folder, tmp_path / "models/clinic")
    shutil.copytree(clinic_folder, tmp_path / "models/clinic/replaced/1")
    for builder in (WheelBuilder, SdistBuilder):
        files = [Path(each.path) for each in builder(str(tmp_path)).recurse_included_files()]
        names = {each.name for each in files if each.suffix != ".png" and "models" in each.parts}
        assert names == {"model.json", "card.md"}
        assert not any("replaced" in each.parts for each in files)


def test_a_fit_into_a_used_folder_keeps_the_earlier_model_and_says_where(clinic_folder, tmp_path):
    folder = shutil.copytree(clinic_folder, tmp_path / "clinic")
    (folder / "shifts.png").write_text("from an adapted model")
    (folder / "notes.txt").write_text("mine")
    before = {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}
    options = "--speaker who --label ill --repeats 1 --jobs 1 --keep 1 --out".split()
    result = run_train("fit", clinic_folder.parent / "cohort.csv", *options, folder)
    kept = folder / "replaced/1"
    assert f"kept in {kept}" in result.stderr
    assert before.pop(Path("notes.txt")) == (folder / "notes.txt").read_bytes()
    assert {path.relative_to(kept): path.read_bytes() for path in kept.rglob("*.*")} == before
    assert (len(voicescreen.load(folder).features), (folder / "shifts.png").exists()) == (1, False)
