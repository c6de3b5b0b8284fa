"""What an answer says of itself: its reasons, how firm it is, and the evidence that it quotes."""

import pandas as pd
import polars as pl
import pytest
from scipy.special import logit

import voicescreen
from tests.servers import run
from tests.synthetic import oxford_like
from voicescreen.evidence import Estimate


def changed(name, **evidence):
    spec = voicescreen.load(name).spec
    return spec.model_copy(update={"evidence": spec.evidence.model_copy(update=evidence)})


def with_figures(performance, **values):
    figures = {k: Estimate(value=v, low=v - 0.05, high=v + 0.05) for k, v in values.items()}
    return performance.model_copy(update=figures)


def test_oxford_summaries_name_only_stable_measures_that_push_toward_the_call(cohorts, model):
    labels = {each.name: each.label for each in model.inputs.used}
    named = 0
    for row in pl.read_csv(cohorts / "oxford/parkinsons.data").to_dicts():
        answer = model.screen(row)
        for each in answer.shap.contributions:
            if any(f"{w} {labels[each.feature]} is " in answer.summary for w in ("because", "and")):
                named += 1
                assert each.stability >= 0.9
                assert (each.contribution > 0) == (answer.call == "refer")
    assert named > 195


def test_borderline_means_that_an_interval_holds_the_threshold_and_advises_a_retake(model):
    answers = [model.screen(row) for row in oxford_like(200).to_dicts()]
    causes = set()
    for each in answers:
        intervals = each.risk_interval, each.retake_interval
        holds = tuple(low < each.threshold <= high for low, high in intervals)
        assert each.borderline == any(holds) == ("Record again" in each.summary)
        assert each.retake_interval[0] < each.risk < each.retake_interval[1]
        causes.add(holds)
    assert {(False, False), (False, True), (True, True)} <= causes


def test_more_takes_narrow_a_speakers_retake_interval(model, example):
    frame = pl.DataFrame([example | {"speaker": who} for who in "abbbb"])
    one, four = model.screen_table(frame, level="speakers").to_dicts()
    widths = [logit(each["retake_high"]) - logit(each["retake_low"]) for each in (one, four)]
    assert widths == pytest.approx([2 * model.spec.retake_spread * k**0.5 for k in (2, 1.25)])
    assert (one["retake_low"], one["retake_high"]) == model.screen(example).retake_interval


def test_pandas_can_filter_on_borderline_although_a_row_was_rejected(model):
    rows = oxford_like(20).to_dicts()
    result = model.screen_table(pd.DataFrame([rows[0] | {"PPE": 0}, *rows]))
    assert len(result[result.borderline]) + len(result[~result.borderline]) == 20


def test_the_terminal_marks_borderline_calls_and_gives_the_strongest_measures_direction(tmp_path):
    oxford_like(30).write_csv(tmp_path / "study.csv")
    shown = run("voicescreen", "screen", tmp_path / "study.csv").stdout
    for words in ("retake", "? Borderline", "raises", "lowers", "calibration slope"):
        assert words in " ".join(shown.split())


def test_answers_quote_held_out_sites_where_there_are_any():
    sites = [
        site.model_copy(
            update={
                "patients": patients,
                "recording": with_figures(site.recording, sensitivity=found, specificity=0.5),
                "speaker": with_figures(site.speaker, auc=0.85, specificity=0.5),
            }
        )
        for site, patients, found in zip(
            voicescreen.load("vowel").spec.evidence.held_out_sites,
            (10, 30),
            (0.9, 0.7),
            strict=True,
        )
    ]
    spec = changed("oxford", held_out_sites=sites)
    answer = voicescreen.Model("own", spec, "0").screen(spec.examples["patient-like"])
    quoted = answer.model
    assert (quoted.tested_on, quoted.sensitivity, quoted.specificity) == (
        "held-out sites",
        0.75,
        0.5,
    )
    assert answer.population.ppv == pytest.approx(0.0075 / (0.0075 + 0.495))


def test_a_model_that_clears_few_healthy_people_says_so_whatever_its_auc(model, example):
    spec = changed(
        "oxford", recording=with_figures(model.spec.evidence.recording, specificity=0.24)
    )
    answer = voicescreen.Model("own", spec, "0").screen(example)
    for text in (answer.summary, answer.model.notice):
        assert "clears only 24% of healthy people" in text
    assert "clears only" not in model.screen(example).model.notice
