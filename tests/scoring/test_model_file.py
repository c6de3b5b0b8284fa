import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import voicescreen
from tests.nested import leaves
from tests.servers import free_port, run_apart
from voicescreen.model_folders import shipped_folders

# Written, with their answers, by the first commit that had each format.
STORED = sorted(Path(__file__).parent.glob("format-*/*/"))


def edited(change):
    def damage(path):
        content = json.loads(path.read_text())
        change(content)
        path.write_text(json.dumps(content))

    return damage


DAMAGE = {
    "Cannot read": Path.unlink,
    "not JSON": lambda path: path.write_bytes(path.read_bytes()[:500]),
    "no format_version": lambda path: path.write_text("[]"),
    "Upgrade voicescreen": edited(lambda content: content.update(format_version=99, novel=1)),
    "features.0.std": edited(lambda content: content["features"][0].update(std=0)),
    "one coefficient for each": edited(lambda content: content["features"].pop()),
    "does not match its version": edited(lambda content: content.update(threshold=0.1)),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_bad_model_file_stops_start_up_with_its_cause(tmp_path, cause):
    folder = shutil.copytree(shipped_folders()["oxford"], tmp_path / "mine")
    DAMAGE[cause](folder / "model.json")
    with pytest.raises(voicescreen.ModelError, match=cause):
        voicescreen.load(folder)
    result = run_apart("voicescreen", "serve", "--models", tmp_path, "--port", free_port())
    assert result.returncode == 1
    assert cause in result.stderr
    assert str(folder / "model.json") in result.stderr


def test_an_unknown_name_lists_the_shipped_models():
    with pytest.raises(
        voicescreen.ModelError, match="oxford, oxford-pitch, reading, reading-en, vowel"
    ):
        voicescreen.load("oxfrod")


def test_a_name_that_is_both_shipped_and_a_local_folder_is_not_guessed(tmp_path, monkeypatch):
    shutil.copytree(STORED[0].with_name("own"), tmp_path / "oxford")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(voicescreen.ModelError, match="names both"):
        voicescreen.load("oxford")
    assert (len(voicescreen.load("./oxford").features), len(voicescreen.load().features)) == (2, 16)


@pytest.mark.parametrize("folder", STORED, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_released_file_opens_whole_and_gives_the_answers_it_always_gave(folder):
    model = voicescreen.load(folder)
    stored = json.loads((folder / "model.json").read_text())
    assert f"format-{stored.pop('format_version')}" == folder.parent.name
    assert stored.pop("version") == model.version
    assert model.spec.model_dump(mode="json", exclude_unset=True) == stored
    kept = "risk", "risk_interval", "threshold", "shap", "lime", "warnings"
    for case in json.loads((folder / "answers.json").read_text()):
        now, then = model.screen(case["measures"]).model_dump(mode="json"), case["answer"]
        assert leaves({key: now[key] for key in kept}) == pytest.approx(
            leaves({key: then[key] for key in kept}), abs=1e-6
        )
        assert now["population"]["risk"] == pytest.approx(then["population"]["risk"])
        assert now["retake_interval"] == pytest.approx(then.get("retake_interval"))
        is_earned = model.makes_calls and (model.spec.has_met_patients or then["call"] == "refer")
        assert now["call"] == (then["call"] if is_earned else "inconclusive")


def test_the_service_starts_and_answers_without_the_heavy_libraries():
    script = (
        "import sys, voicescreen, voicescreen.cli, voicescreen.http.app as http;"
        "http.create_app(); model = voicescreen.load();"
        "model.screen(model.spec.examples['patient-like']); print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "fastapi" in loaded
    assert not loaded & {
        "sklearn",
        "shap",
        "lime",
        "scipy",
        "polars",
        "pandas",
        "av",
        "parselmouth",
        "onnxruntime",
        "huggingface_hub",
    }
