"""A call is made only where the evidence has earned it, by one rule through every interface."""

import json
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import voicescreen
from tests.servers import run
from tests.training.simulated import simulated
from tests.training.sites import fitted
from voicescreen.audio import TASKS
from voicescreen.results import Options

ITALIAN, ENGLISH = voicescreen.load("reading"), voicescreen.load("reading-en")
STORED = Path(__file__).with_name("format-2")
EXTRACTOR = TASKS["reading"].extractor
LOW = {"pitch_range_log2": 2.3, "pause_length_log2": -1.5, "pause_share_pct": 18.0}
HIGH = {"pitch_range_log2": 0.7, "pause_length_log2": 0.3, "pause_share_pct": 50.0}
NONE = "inconclusive"

# The model, the language that is stated, and the rulings below and above the threshold.
RULINGS = [
    ("reading", "it", [("clear", None), ("refer", None)]),
    ("reading", "IT-ch", [("clear", None), ("refer", None)]),
    ("reading", "en", [(NONE, "language")] * 2),
    ("reading", None, [(NONE, "language")] * 2),
    ("reading-en", "en", [(NONE, "no_patients_tested"), ("refer", None)]),
    ("reading-en", "it", [(NONE, "language")] * 2),
]


def rulings(answers):
    return [(each["call"], each["no_call_reason"]) for each in answers]


def table(*rows):
    return pl.DataFrame([{"extractor": EXTRACTOR, **row} for row in rows])


@pytest.mark.parametrize(("name", "language", "expected"), RULINGS)
def test_every_interface_rules_alike(client, tmp_path, name, language, expected):
    model, route = voicescreen.load(name), f"/v1/models/{name}/screen"
    query = {"language": language or ""}
    rows = [LOW | {"speaker": "a"}, HIGH | {"speaker": "b"}]
    stating = [row | {"Language": language} for row in rows]
    single = [client.post(route, json=row, params=query).json() for row in rows]
    study = client.post(f"{route}/batch", json=rows, params=query).json()
    table(*stating).write_csv(tmp_path / "m.csv")
    run("voicescreen", "screen", "m.csv", "--model", name, "-o", "out.csv", cwd=tmp_path)
    for answers in (
        single,
        study["recordings"],
        study["speakers"],
        [client.post(route, json=row).json() for row in stating],
        client.post(f"{route}/batch", json=stating).json()["speakers"],
        [model.screen(row, language=language).model_dump() for row in rows],
        model.screen_table(table(*rows), language=language).to_dicts(),
        pl.read_csv(tmp_path / "out.speakers.csv").to_dicts(),
    ):
        assert rulings(answers) == expected
    for answer in single:
        assert answer["risk"] > 0
        assert len(answer["shap"]["contributions"]) == len(answer["lime"]["weights"]) == 3
        if answer["no_call_reason"] == "language":
            assert f"language={model.spec.language}" in answer["summary"]
            assert (answer["borderline"], answer["population"]["thousand"]) == (False, None)


@given(st.lists(st.floats(0, 5), min_size=3, max_size=3), st.sampled_from(["en", "it", None]))
def test_volunteers_alone_never_clear_and_quote_no_sensitivity(values, language):
    answer = ENGLISH.screen(dict(zip(LOW, values, strict=True)), language=language)
    refers = language == "en" and answer.risk >= answer.threshold
    assert answer.call == ("refer" if refers else NONE)
    assert (answer.model.sensitivity, answer.population.ppv, answer.population.npv) == (None,) * 3


def test_they_say_that_this_rules_nothing_out(client):
    summary = ENGLISH.screen(LOW, language="en").summary
    assert "nothing stands out" in summary
    assert "does not rule the disease out" in summary
    described = client.get("/v1/models/reading-en").json()
    assert (described["can_clear"], described["target_sensitivity"]) == (False, None)
    assert not re.search(r'sensitivity":(?!null)', client.get("/v1/models/reading-en").text)


def test_a_stored_model_of_volunteers_stops_clearing_and_keeps_referring():
    model = voicescreen.load(STORED / "volunteers")
    answers = [model.screen(each).model_dump() for each in model.spec.examples.values()]
    assert rulings(answers) == [(NONE, "no_patients_tested"), ("refer", None)]
    assert answers[1]["model"]["sensitivity"] is None


def test_a_doubt_about_one_take_withholds_its_speakers_call():
    rows = [
        HIGH | {"speaker": speaker, "language": language, "voices": voices}
        for speaker, language, voices in [
            *[("a", "it", "one")] * 2,
            *[("b", "it", "one"), ("b", "it", "Unchecked")],
            *[("c", None, "one"), ("c", "it", "one")],
        ]
    ]
    speakers = ITALIAN.screen_table(table(*rows), level="speakers").to_dicts()
    assert rulings(speakers) == [("refer", None), (NONE, "voices_unchecked"), (NONE, "language")]


def test_an_unclear_language_is_refused_naming_the_cause(client):
    route = "/v1/models/reading/screen"
    [fault] = client.post(f"{route}?language=Italian", json=HIGH).json()["detail"]
    assert (fault["loc"], "two-letter" in fault["msg"]) == (["query", "language"], True)
    rows = [HIGH | {"language": each} for each in ("it", "Italian", "en", None)]
    study = client.post(f"{route}/batch?language=it", json=rows).json()
    assert [(each["row"], each["call"]) for each in study["recordings"]] == [
        (1, "refer"),
        (4, "refer"),
    ]
    assert [each["code"] for each in study["errors"]] == [
        "invalid_language",
        "conflicting_language",
    ]


def test_a_model_with_no_language_takes_no_notice_of_one(model, example):
    assert model.screen(example | {"language": "Klingon"}, language="fi") == model.screen(example)


@pytest.mark.parametrize(
    ("languages", "name"), [(["en"], "reading-en"), (["fi", "it"], "reading"), ([None], "reading")]
)
def test_a_table_of_measures_finds_its_model(client, tmp_path, languages, name):
    table(*(HIGH | {"language": each} for each in languages)).write_csv(file := tmp_path / "m.csv")
    study = client.post("/v1/screen/batch", content=file.read_bytes()).json()
    assert {each["model"]["name"] for each in study["recordings"]} == {name}
    assert json.loads(run("voicescreen", "screen", file, "--json").stdout) == study


def test_a_table_for_two_models_is_refused_naming_both(client):
    rows = table(HIGH | {"language": "it"}, HIGH | {"language": "en"}).to_dicts()
    [fault] = client.post("/v1/screen/batch", json=rows).json()["detail"]
    assert "reading for it and reading-en for en" in fault["msg"]


def test_the_earlier_extractors_tables_go_to_its_own_models_alone(tmp_path):
    table(HIGH | {"extractor": "voicescreen-reading/1"}).write_csv(file := tmp_path / "m.csv")
    result = run("voicescreen", "screen", file, "--model", STORED / "reading", "--json")
    assert json.loads(result.stdout)["recordings"][0]["call"] == "refer"
    for options in ([], ["--model", "reading"]):
        result = run("voicescreen", "screen", file, *options)
        assert (result.returncode, "`voicescreen measure` again" in result.stderr) == (1, True)
    with pytest.raises(voicescreen.InputError, match="come from 'voicescreen-reading/2'"):
        voicescreen.load(STORED / "reading").screen_table(table(HIGH))


def test_new_healthy_people_are_spread_evenly_over_the_percentiles():
    model, healthy = fitted(simulated(100, 600)), simulated(0, 2000, seed=7)
    means = np.array([healthy.values[healthy.speakers == n].mean(axis=0) for n in range(2000)])
    scores = model.score(means, Options(explain="none"))
    shares = [np.mean(scores.healthy_percentile <= each) for each in (10, 50, 90)]
    assert shares == pytest.approx([0.1, 0.5, 0.9], abs=0.06)
    assert (np.diff(scores.healthy_percentile[scores.risk.argsort()]) >= 0).all()


@pytest.mark.parametrize("healthy", [19, 20])
def test_a_percentile_needs_twenty_healthy_speakers(healthy):
    model = fitted(simulated(20, healthy))
    answer = model.screen(model.spec.examples["patient-like"])
    assert (answer.healthy_percentile is None) == (healthy < 20)
