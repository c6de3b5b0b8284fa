"""A model that has not shown that it beats chance makes no call, through any interface."""

import json
from pathlib import Path

import polars as pl
import pytest

import voicescreen
from tests.servers import run, run_train
from tests.synthetic import cohort
from voicescreen.evidence import Estimate

FORMAT_1 = Path(__file__).parent / "format-1" / "own"


def test_fit_says_so_and_every_answer_keeps_its_risk_and_explanations(tmp_path):
    cohort(effect=0).rename({"who": "speaker"}).write_csv(tmp_path / "noise.csv")
    options = "--speaker speaker --label ill --repeats 2 --jobs 1 --out own".split()
    fitted = run_train("fit", "noise.csv", *options, cwd=tmp_path)
    assert "Every answer will be `inconclusive`" in fitted.stdout
    card = (tmp_path / "own/card.md").read_text("utf-8")
    assert "makes no call" in card
    assert "1,000 people" not in card

    screen = ("voicescreen", "screen", "noise.csv", "--model", "own")
    study = json.loads(run(*screen, "--json", cwd=tmp_path).stdout)
    answers = study["recordings"] + study["speakers"]
    assert {each["risk"] >= each["threshold"] for each in answers} == {True, False}
    for each in answers:
        assert (each["call"], bool(each["shap"] and each["lime"])) == ("inconclusive", True)
        assert "Instead" in each["summary"]
        assert "beats chance" in each["model"]["notice"]
        assert each["population"]["ppv"] == each["population"]["prevalence"]
    assert "108 inconclusive, 0 rejected" in run(*screen, "-o", "out.csv", cwd=tmp_path).stderr
    for name in ("out.csv", "out.speakers.csv"):
        assert set(pl.read_csv(tmp_path / name)["call"]) == {"inconclusive"}
    shown = run(*screen, cwd=tmp_path).stdout
    assert "108 recordings, 108 inconclusive" in shown
    assert "refers from" not in shown


def with_auc(performance, value, low):
    return performance.model_copy(update={"auc": Estimate(value=value, low=low, high=0.9)})


@pytest.mark.parametrize(
    ("unseen", "sites", "call"),
    [
        ((0.7, 0.51), [], "refer"),
        ((0.7, 0.5), [], "inconclusive"),
        ((0.85, 0.8), [(0.55, 0.4), (0.58, 0.45)], "inconclusive"),
        ((0.85, 0.8), [(0.8, 0.68), (0.35, 0.2)], "inconclusive"),
        ((0.6, 0.45), [(0.68, 0.49), (0.68, 0.49)], "refer"),
    ],
)
def test_the_most_external_evidence_in_a_format_1_file_decides(tmp_path, unseen, sites, call):
    spec = voicescreen.load(FORMAT_1).spec
    site = voicescreen.load("vowel").spec.evidence.held_out_sites[0]
    changes = {
        "speaker": with_auc(spec.evidence.speaker, *unseen),
        "held_out_sites": [
            site.model_copy(update={"speaker": with_auc(site.speaker, *auc)}) for auc in sites
        ],
    }
    changed = spec.model_copy(update={"evidence": spec.evidence.model_copy(update=changes)})
    (tmp_path / "model.json").write_text(changed.to_json())
    assert voicescreen.load(tmp_path).screen(spec.examples["patient-like"]).call == call


def test_the_service_counts_inconclusive_answers_as_neither_call(client):
    example = voicescreen.load("vowel").spec.examples["patient-like"]
    assert client.post("/v1/models/vowel/screen", json=example).json()["call"] == "inconclusive"
    lines = client.get("/metrics").text.splitlines()
    [counted] = [line for line in lines if "calls_total" in line and 'model="vowel"' in line]
    assert 'call="inconclusive"' in counted
