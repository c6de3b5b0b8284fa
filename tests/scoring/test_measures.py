"""Values that no voice gives are refused, and unusual real ones are not."""

import json
import re

import polars as pl
import pytest

from voicescreen import InputError
from voicescreen.catalogue import OXFORD

RATIOS = [each.name for each in OXFORD if each.unit.startswith("fraction")]


def faults(response):
    assert response.status_code == 422, response.text
    return {each["loc"][-1]: each for each in response.json()["detail"]}


@pytest.mark.parametrize(
    ("name", "sent", "code", "advice"),
    [
        ("MDVP:Jitter(%)", 0.784, "wrong_unit", "percentage, the value is 0.00784"),
        ("MDVP:Shimmer", 4.374, "wrong_unit", "percentage, the value is 0.04374"),
        ("MDVP:Jitter(Abs)", 0.07, "wrong_unit", "milliseconds, the value is 0.00007"),
        ("MDVP:Jitter(Abs)", 70, "wrong_unit", "microseconds, the value is 0.00007"),
        ("spread1", 0, "placeholder_zero", "nothing is filled in"),
        ("PPE", 0.0, "placeholder_zero", "nothing is filled in"),
        ("spread1", 4.8, "impossible_value", "-15 to 0"),
        ("MDVP:Flo(Hz)", 230, "inconsistent", "above MDVP:Fhi(Hz)"),
        ("HNR", True, "not_a_number", "measured value"),
        ("HNR", None, "not_a_number", "null"),
        ("HNR", "21", "not_a_number", "'21'"),
        ("HNR", [21], "not_a_number", "measured value"),
        ("HNR", 10**400, "not_a_number", "finite"),
        ("MDVP:RAP", None, "not_a_number", "leave it out"),
        ("id", {"a": 1}, "invalid_id", "text"),
        ("extractor", "praat", "wrong_extractor", "'praat'"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_value_is_named_with_its_remedy(client, model, example, name, sent, code, advice):
    [fault] = faults(client.post("/v1/screen", json=example | {name: sent})).values()
    assert (fault["loc"], fault["type"]) == (["body", name], code)
    assert advice in fault["msg"]
    with pytest.raises(InputError, match=re.escape(fault["msg"])):
        model.screen(example | {name: sent})


@pytest.mark.parametrize("literal", ["NaN", "Infinity", "-Infinity", "1e999"])
def test_numbers_that_are_not_finite_name_their_field(client, example, literal):
    body = json.dumps(example | {"HNR": "here"}).replace('"here"', literal)
    assert list(faults(client.post("/v1/screen", content=body))) == ["HNR"]


def test_each_missing_measure_is_named_and_unused_ones_are_optional(client, model, example):
    needed = {name: example[name] for name in model.features}
    assert (
        client.post("/v1/screen", json=needed).content
        == client.post("/v1/screen", json=example).content
    )
    del needed["PPE"], needed["DFA"]
    assert set(faults(client.post("/v1/screen", json=needed))) == {"PPE", "DFA"}


def test_names_match_in_any_case_or_punctuation_but_only_once(client, model, example):
    respelt = {re.sub(r"\W+", "_", name).upper(): value for name, value in example.items()}
    assert model.screen(respelt | {"ID": "007"}) == model.screen(example | {"id": "007"})
    message = faults(client.post("/v1/screen", json=example | {"ppe": 0.3}))["PPE"]["msg"]
    assert "'PPE' and 'ppe'" in message


def test_a_wild_measure_is_clipped_and_named(model, example):
    highest = next(f.maximum for f in model.spec.features if f.name == "MDVP:Fhi(Hz)")
    wild, edge = (model.screen(example | {"MDVP:Fhi(Hz)": value}) for value in (1900, highest))
    assert wild.risk == edge.risk
    assert [(w.code, w.feature) for w in wild.warnings] == [
        ("outside_training_range", "MDVP:Fhi(Hz)")
    ]
    assert not edge.warnings
    assert 1900 in [each.value for each in wild.shap.contributions]


def test_every_oxford_ratio_is_refused_as_a_percentage(cohorts, model):
    frame = pl.read_csv(cohorts / "oxford/parkinsons.data")
    for name, factor in [*((name, 100) for name in RATIOS), ("MDVP:Jitter(Abs)", 1e3)]:
        errors = model.screen_table(frame.with_columns(pl.col(name) * factor))["error"]
        assert errors.str.contains("If it was given as").sum() == 195, name


def test_every_real_jitter_shimmer_and_noise_value_is_scored(cohorts, model, example):
    names = [each.name for each in OXFORD if each.family in ("jitter", "shimmer", "noise")]
    home = pl.read_csv(cohorts / "telemonitoring/parkinsons_updrs.data", infer_schema_length=None)
    sakar = pl.read_csv(
        cohorts / "sakar2018/pd_speech_features.csv", skip_rows=1, infer_schema_length=None
    )
    for real in (home[:, 6:19], sakar[:, 9:20].hstack(sakar[:, 21:23])):
        frame = real.rename(dict(zip(real.columns, names, strict=True)))
        others = {name: pl.lit(value) for name, value in example.items() if name not in names}
        assert model.screen_table(frame.with_columns(**others))["error"].count() == 0
